# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: refused
description: Posts to an agent route, which must refuse with this status and code, in the form that every error has.
inputs:
  route:
  body: # text
  status:
  error:
  headers: {}
steps:
  - id: call
    post:
      url: /api/agent/${{ route }}
      headers: "${{ headers | merge({'content-type': 'application/json'}) }}"
      body: ${{ body }}
      show_body: false
    expect:
      status: ${{ vars.status }}
      headers.content-type: {matches: '^application/json(;|$)'}
      headers.cache-control: no-store
      $.error: ${{ vars.error }}
      $.message | trim | length: {at_least: 1}
      $.docs: https://demeter.run/auth.md
      body: {leaks: false}
outputs:
  json: ${{ steps.call.json }}
  headers: ${{ steps.call.headers }}
