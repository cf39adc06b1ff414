# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: ledger
description: Adds to the file in which a lane's scenarios note their spend and their results, and reads it back.
inputs:
  entry: false
  file: false # by default the lane's
steps:
  - set:
      file: ${{ file or run.results ~ '/app-works/' ~ run_id ~ '/ledger.jsonl' }}
  - write: {path: "${{ file }}", text: "${{ entry | tojson ~ '\n' if entry else '' }}", append: true}
  - read: ${{ file }}
    capture: {entries: body | lines | map('json') | list}
  # A Work's latest entry holds its totals.
  - for_each: "${{ entries | where({'kind': 'spend'}) | map(attribute='work') | unique }}"
    allow_empty: true
    set:
      latest: "${{ entries | where({'kind': 'spend', 'work': item}) | last }}"
    collect: {totals: latest}
  - set:
      spend:
        actionsMinutes: ${{ totals | map(attribute='minutes') | sum }}
        tokens: ${{ totals | map(attribute='tokens') | sum }}
outputs:
  - entries
  - spend
  - over_budget: ${{ spend.actionsMinutes > minutes_budget | float or spend.tokens > tokens_budget | float }}
