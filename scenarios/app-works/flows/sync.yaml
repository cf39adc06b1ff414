# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: sync
description: Asks for a sync from the upstream, and waits for its event. The Work must then have one pull request, the sync's, still open.
inputs:
  work:
  event: upstream.synced # or upstream.conflict
steps:
  - use: activity.yaml
    with: [work]
    capture: [cursor]
  - post: ${{ work.api }}/upstream/sync
    timeout: ${{ deadlines.sync if run.env == 'standin' else deadlines.sync_answer }} # a stand-in's speed proves nothing
    expect: {status: 202}
  - use: wait-for.yaml
    with:
      - work
      - event
      - after: ${{ cursor }}
      - never: [upstream.synced, upstream.conflict]
      - within: ${{ deadlines.sync }}
  - use: pulls.yaml
    with: {repository: "${{ work.repository }}"}
    expect:
      pulls: {length: 1, each: {has: {head.ref: ever-works/upstream-sync, state: open}}}
    capture: {pull: "pulls[0]"}
outputs:
  - pull
  - cursor # from before the sync
