# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: canary-requests
description: Everything that the canary sink received since a time, over all its pages.
inputs:
  since:
  page_size: 200
steps:
  - set: {requests: [], more: true}
  - while: more
    limit: 50
    steps:
      - get:
          url: ${{ canary }}/requests
          bearer: ${{ secrets.canary_read_token }}
          query: {since: "${{ since }}", limit: "${{ page_size }}"}
          show_body: false
        capture: {found: $.requests, more: $.truncated}
      - set:
          latest: ${{ found[-1].receivedAt | default(since) }}
      - if: more and latest | seconds_since(since) <= 0
        fail: the sink's page is full and holds nothing newer, so the rest cannot be read
      # `since` is inclusive, so the next page repeats this one's last rows.
      - set:
          requests: ${{ (requests + found) | unique }}
          since: ${{ latest }}
outputs: [requests]
