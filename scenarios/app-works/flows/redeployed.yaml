# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: redeployed
description: A new commit is built and deployed, its smoke passes, and the app reports it.
inputs: [work, commit, after]
steps:
  - use: wait-for.yaml
    with: [work, after, {event: build.succeeded, within: "${{ deadlines.build }}"}]
    expect: {data.commitSha: "${{ commit }}"}
    capture: [cursor]
  - for_each: {deploy.succeeded: "${{ deadlines.deploy }}", smoke.passed: "${{ deadlines.smoke }}"}
    use: wait-for.yaml
    with: [work, {event: "${{ item.key }}", within: "${{ item.value }}", after: "${{ cursor }}"}]
    capture: [cursor]
  - get: ${{ work.url }}/marker
    poll: {every: "${{ deadlines.poll }}", for: "${{ deadlines.live }}"}
    expect: {$.sha: "${{ commit }}"}
