# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: merge
description: Merges a pull request as the person, unless someone else has moved the default branch.
inputs:
  repository:
  pull: # as GitHub gives it
  head: # where the default branch should be
steps:
  - use: head.yaml
    with: [repository]
    capture: [branch, commit]
  - if: commit != head
    fail: the head of ${{ repository }} moved unexpectedly, from ${{ head }} to ${{ commit }}
  - expect: {pull.base.ref: "${{ branch }}"}
  - put:
      url: ${{ github ~ '/repos/' ~ repository }}/pulls/${{ pull.number }}/merge
      json: {sha: "${{ pull.head.sha }}"}
    capture: {merged: $.sha}
outputs:
  commit: ${{ merged }}
