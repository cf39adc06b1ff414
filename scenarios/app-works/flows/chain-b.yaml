# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: chain-b
description: A merged change is built from its merge commit, deployed and declared live, in that order.
inputs:
  work:
  commit: # the merge commit
  after: # a cursor from before the merge
  build_within: ${{ deadlines.build }}
  deploy_within: ${{ deadlines.deploy }}
steps:
  - set: {cursor: "${{ after }}"}
  - for_each:
      change.merged: ${{ deadlines.merged }}
      build.succeeded: ${{ build_within }}
      deploy.succeeded: ${{ deploy_within }}
      smoke.passed: ${{ deadlines.smoke }}
      change.live: ${{ deadlines.live }}
    steps:
      - use: wait-for.yaml
        with: [work, {event: "${{ item.key }}", within: "${{ item.value }}", after: "${{ cursor }}"}]
        capture: [cursor, data]
      - if: item.key == 'build.succeeded'
        expect: {data.commitSha: "${{ commit }}"}
outputs: [cursor]
