# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: note-license
description: Notes for the evidence how the platform classed a Work's licence, while the Work is still there.
inputs: [work]
steps:
  - get: ${{ work.api }}/app-spec
    capture:
      class: $.licenseClass | default('unknown', true)
  - use: ledger.yaml
    with:
      entry: {kind: license, work: "${{ work.id }}", class: "${{ class }}"}
