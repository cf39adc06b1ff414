# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: build-fails
description: A variant's Build fails in its class, or is blocked where that is allowed, and nothing is deployed.
inputs:
  work:
  live:
  variant:
  class:
  profile: ""
  blocked: "" # a reason for which the Build may be blocked instead
  names: "" # what the failure must name
steps:
  - use: push-variant.yaml
    with: [work, variant, profile, {onto: "${{ live.head }}"}]
    capture: [commit, cursor]

  # A blocked Build emits no event, so the list of Builds is watched beside the activity.
  - poll:
      every: ${{ deadlines.poll }}
      for: ${{ deadlines.failed_build }}
    steps:
      - use: activity.yaml
        with: [work]
      - get: ${{ work.api }}/builds
        expect:
          $.items[0].commitSha: ${{ commit }}
          $.items[0].status: {not: {one_of: [queued, running]}}
        capture: {id: "$.items[0].id"}

  - get: ${{ work.api }}/builds/${{ id }}
    expect:
      $.deployable: false
      $.imageDigest | default(none): null
      body: {contains: "${{ names or commit }}"}
    capture: {build: json}
  - if: build.status == 'blocked'
    expect: {build.blockedReason: "${{ blocked }}"}
  - if: build.status != 'blocked'
    use: wait-for.yaml
    with: [work, {event: build.failed, after: "${{ cursor }}", within: "${{ deadlines.live }}", never: [build.succeeded]}]
    expect:
      data.commitSha: ${{ commit }}
      data.failureClass: ${{ class }}
      build.failureClass: ${{ class }}

  - use: still-serving.yaml
    with: [work, live]
  - use: activity.yaml
    with: [work]
    capture: [events]
  - set: {since: "${{ events[cursor:] }}"}
    expect:
      since: {not: {contains: deploy.started}}
