# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: pulls
description: A repository's pull requests, open or not, newest first.
inputs: [repository]
steps:
  - get: {url: "${{ github ~ '/repos/' ~ repository }}/pulls?state=all&per_page=100", bearer: "${{ secrets.github_user_token }}"}
    capture: {pulls: json}
outputs: [pulls]
