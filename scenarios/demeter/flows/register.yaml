# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: register
description: Registers as an agent. The key, the claim token and the user code are secrets from then on.
inputs:
  agent: {name: e2e-contract}
steps:
  - id: register
    post:
      url: /api/agent/register
      json: {agent: "${{ agent }}"}
      show_body: false
    expect:
      status: 200
    # A line that is absent is for the contract suite to report.
    capture:
      id: body | regex('(?m)^DEMETER_PROJECT_ID=(\\S+)') | default('')
      key: body | regex('(?m)^DEMETER_API_KEY=(\\S+)') | default('') | secret
      claim_token: body | regex('/claim/(\\S+)') | default('') | secret
      user_code: body | regex('(?m)^DEMETER_USER_CODE=(\\S+)') | default('') | secret
outputs:
  - id
  - credentials: {dmtr-api-key: "${{ key }}", project-id: "${{ id }}"} # the headers of /api/agent/ports
  - answer:
      status: ${{ steps.register.status }}
      headers: ${{ steps.register.headers }}
      body: ${{ steps.register.body }}
