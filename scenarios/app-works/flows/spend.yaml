# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: spend
description: >-
  Totals a Work's receipts, notes them in the lane's ledger, and fails with `budget` once the lane has spent more than
  it may. As a scenario's `after_each`, that stops the steps and starts the clean-up.
inputs:
  work: false # until there is one
  tasks: [] # the ids of the Tasks whose Runs count
  ledger: false # a file to use in place of the lane's
steps:
  - set: {minutes: [], tokens: []}
  - if: work != false
    steps:
      - get: ${{ work.api }}/builds
        poll: &patiently {every: "${{ deadlines.poll }}", tries: 3}
        capture: {builds: "$.items | map(attribute='id') | list"}
      - for_each: ${{ builds }}
        allow_empty: true
        get: ${{ work.api }}/builds/${{ item }}
        poll: *patiently
        # The minutes of checks are part of these. A Build that has not ended has no receipt.
        collect: {minutes: $.receipt.billableMinutes | default(0)}
      - for_each: ${{ tasks }}
        allow_empty: true
        get: /api/tasks/${{ item }}/cost
        poll: *patiently
        collect: {runs: "$.runs | map(attribute='runId') | list"}
      - for_each: ${{ runs | flatten }}
        allow_empty: true
        get: /api/runs/${{ item }}/receipt
        poll: *patiently
        collect: {tokens: $.cost.tokens.total}
      - if: none in tokens
        fail: "budget: a Run's receipt has no token count"

  - use: ledger.yaml
    with:
      file: ${{ ledger }}
      entry: "${{ {'kind': 'spend', 'work': work.id, 'minutes': minutes | sum, 'tokens': tokens | sum} if work else false }}"
    capture: {lane_spend: spend, over: over_budget}
  - if: over
    fail: >-
      budget: the lane has spent ${{ lane_spend.actionsMinutes }} of ${{ minutes_budget }} Actions minutes
      and ${{ lane_spend.tokens }} of ${{ tokens_budget }} tokens
outputs:
  spend: {actionsMinutes: "${{ minutes | sum }}", tokens: "${{ tokens | sum }}"} # this Work's own
