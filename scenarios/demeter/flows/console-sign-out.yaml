# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: console-sign-out
description: >-
  Signs out with the sidebar's link, through Auth0's /v2/logout. Loading /logout as a page would loop, so the app must
  have started. A click that goes nowhere is clicked once more.
steps:
  - use: console-started.yaml
  - set:
      to_auth0: {url: {starts_with: "${{ auth0 }}/v2/logout"}}

  - &click
    name: Click the sign-out link
    click: {css: 'a[href="/logout"]', nth: 0}
    timeout: ${{ sign_out_limit }}
    expect:
      requests | where(to_auth0): {length: {at_least: 1}}
    capture: [requests]
    on_fail: ignore
  - set:
      went_nowhere: ${{ requests | default([]) | where(to_auth0) | length == 0 }}
  - <<: *click
    name: Click the sign-out link once more
    if: went_nowhere
    on_fail: stop

  - name: Auth0's /v2/logout redirects
    page: {}
    timeout: ${{ sign_out_limit }}
    expect:
      requests | where(to_auth0) | first | .status: {at_least: 300, less_than: 400}
    capture:
      target: requests | where(to_auth0) | first | .headers.location | url(auth0)

  - name: The browser arrives where Auth0 sent it
    page: {}
    timeout: ${{ sign_out_limit }}
    expect:
      url | url | .origin: ${{ target.origin }}
      url | url | .path: ${{ target.path }}

  - cookies: {}
    capture:
      names: cookies | map(attribute='name')
  - name: The session cookie is gone
    expect:
      names: {none: _session-v2}
outputs:
  summary: ${{ 'signed out at the second click, as the first went nowhere' if went_nowhere else 'signed out' }}
