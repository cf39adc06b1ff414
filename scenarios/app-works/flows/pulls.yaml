# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: pulls
description: A repository's pull requests, open or not, newest first.
inputs: [repository]
steps:
  - get: ${{ github ~ '/repos/' ~ repository }}/pulls?state=all&per_page=100
    capture: {pulls: json}
outputs: [pulls]
