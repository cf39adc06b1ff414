# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: open-claim-link
description: Opens a registration's claim link, and signs in from there as the test user.
inputs:
  registered: # the body that register answered
steps:
  - set:
      link: ${{ registered | regex('(?m)^DEMETER_CLAIM_URL=(\\S+)') | default('') }}
      namespace: ${{ registered | regex('(?m)^DEMETER_PROJECT_NAMESPACE=(.*)') | default('') }}
  - if: {link: {not: {starts_with: "${{ console }}/"}}}
    fail: the claim link is not on ${{ console }}, so it is not opened
  - if: {namespace: {not: {matches: '^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$'}}}
    fail: register named no namespace that is a DNS label, so a claimed project could not be deleted

  - name: Open the claim link
    id: opened
    open: ${{ link }}
    expect:
      status: {exists: true}
  - if: steps.opened.status != 200
    fail: the claim page answered ${{ steps.opened.status }}

  - click: {role: link, name: Log in, nth: 0}

  - use: console-sign-in.yaml
    with:
      origin: ${{ console if run.env == 'mock' else auth0 }} # the mock has a form of its own
outputs: [namespace]
