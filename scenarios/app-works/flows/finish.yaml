# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: finish
description: What a scenario does last, in its `finally`.
inputs:
  scenario: # its id
  work: false # if there never was one
steps:
  - use: evidence.yaml
    with: [scenario, work]
    on_fail: continue
  - name: Add to the lane's summary
    use: summary.yaml
    with: [scenario, work]
