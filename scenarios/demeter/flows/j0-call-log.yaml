# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: j0-call-log
description: The mock was sent the calls of J0's steps 1 to 5 and no others, apart from those of the contract tests.
inputs: [namespace, port_url]
steps:
  - get: /__mock/calls
    capture: {log: json}
  - for_each: ${{ log }}
    as: call
    set: {line: "${{ call.method }} ${{ call.path }} ${{ call.status | default('unanswered', true) }}"}
    collect: {lines: line}

  # The contract tests come between the port's creation and its first request, and use only the routes for agents.
  - set:
      request: GET ${{ (port_url | url).path }}/blocks/latest 200
      later: ${{ lines[2:] }}
  - while: {"later[0]": {starts_with: POST /api/agent/}}
    set: {later: "${{ later[1:] }}"}

  - set: {calls: "${{ lines[:2] + later }}"}
  - name: The calls
    expect:
      calls:
        - POST /api/agent/register 200
        - POST /api/agent/ports 200
        - ${{ request }}
        - GET /claim/*** 200
        - GET /login 200
        - POST /login 302
        - GET /claim/*** 200
        - GET /${{ namespace }}/ports 404
        - POST /claim/*** 302
        - GET /${{ namespace }}/ports 200
        - GET /${{ namespace }}/ports 200
        - ${{ request }}
