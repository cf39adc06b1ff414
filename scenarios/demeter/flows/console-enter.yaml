# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: console-enter
description: Signs the test user in at the Console's /login, and lands on a project's ports page.
steps:
  - id: login
    open: /login
  # With a live Auth0 session no form appears.
  - if: (steps.login.url | url).origin != console
    use: console-sign-in.yaml
  - name: The Console shows a project's ports
    page: {}
    timeout: 60s
    expect:
      url | url | .origin: ${{ console }}
      url | url | .path: {matches: "^/[^/]+/ports$"}
