# yaml-language-server: $schema=../../schemas/scenario.schema.json
name: ACC-E2E-01
description: Inspecting a repository says what can be done with it, and writes nothing to GitHub.
tags: [pr]
envs: [standin, kind]
vars:
  readable: ${{ upstream_org }}/apw-${{ run_id }}-readable
  owned: ${{ github_user }}/apw-${{ run_id }}-owned
  listed: ${{ upstream_org }}/app-fixture-hello
  archived: ${{ fork_org }}/apw-${{ run_id }}-archived
  unforkable: ${{ upstream_org }}/apw-${{ run_id }}-unforkable
  pushes: [{login: "${{ github_user }}", push: true, admin: true}]
  reads: [{login: "${{ github_user }}", push: false, admin: false}]
defaults:
  http: {bearer: "${{ token }}"}
steps:
  - name: Arrange the repositories
    post:
      url: ${{ github }}/_control/seed
      json:
        repositories:
          - {owner: "${{ upstream_org }}", name: "apw-${{ run_id }}-readable", license: MIT, permissions: "${{ reads }}"}
          - {owner: "${{ github_user }}", name: "apw-${{ run_id }}-owned", permissions: "${{ pushes }}"}
          - {owner: "${{ fork_org }}", name: "apw-${{ run_id }}-archived", archived: true, permissions: "${{ pushes }}"}
          - {owner: "${{ upstream_org }}", name: "apw-${{ run_id }}-unforkable", private: true, forkingAllowed: false, permissions: "${{ reads }}"}

  - name: Sign up
    use: flows/sign-up.yaml
    with: {scope: e01}
    capture: [token]

  - name: Without push access, it can be forked but not linked
    post: {url: &inspect /api/works/app-source/inspect, json: {repositoryUrl: "${{ github_web }}/${{ readable }}"}}
    expect:
      status: 200
      $.access.canPush: false
      $.modes.link: {includes: {available: false, reason: no_push_access}}
      $.modes.fork.available: true
      $.defaultMode: fork
      $.license.spdx: MIT
      $.blueprint.status: none

  - name: The user's own is linked, not forked
    post: {url: *inspect, json: {repositoryUrl: "${{ github_web }}/${{ owned }}"}}
    expect:
      status: 200
      $.access.canPush: true
      $.modes.link.available: true
      $.modes.fork: {includes: {available: false, reason: own_repository}}
      $.defaultMode: link

  - name: One in the catalog has its Blueprint
    post: {url: *inspect, json: {repositoryUrl: "${{ github_web }}/${{ listed }}"}}
    expect:
      status: 200
      $.blueprint: {includes: {status: matched, id: app-fixture-hello}}

  - name: An archived one loses Link
    post: {url: *inspect, json: {repositoryUrl: "${{ github_web }}/${{ archived }}"}}
    expect:
      status: 200
      $.modes.link: {includes: {available: false, reason: archived}}

  - name: A private one that cannot be forked loses Fork and Private copy
    post: {url: *inspect, json: {repositoryUrl: "${{ github_web }}/${{ unforkable }}"}}
    expect:
      status: 200
      $.modes.fork: {includes: {available: false, reason: forking_disabled}}
      $.modes['private-copy']: {includes: {available: false, reason: forking_disabled}}

  - name: An address that is not a GitHub repository is refused
    for_each: ["https://gitlab.com/${{ readable }}", not a url]
    post: {url: *inspect, json: {repositoryUrl: "${{ item }}"}}
    expect: {status: 400, $.code: invalid_url}

  - name: Nothing was written to GitHub
    for_each: ["${{ readable }}", "${{ owned }}", "${{ listed }}", "${{ archived }}", "${{ unforkable }}"]
    use: flows/github-writes.yaml
    with: {repository: "${{ item }}"}
    expect: {writes: []}

finally:
  - use: flows/finish.yaml
    with: {scenario: ACC-E2E-01}
