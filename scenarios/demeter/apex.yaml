# yaml-language-server: $schema=../../schemas/scenario.schema.json
name: apex
description: >-
  demeter.run serves website2, and hands the paths that the legacy app still owns to it.
  Each probe is one request on a connection of its own, with no cookies, and no redirect is followed.
tags: [check]
envs: [standin, production]
keep_going: true

defaults:
  http:
    service: site
    fresh: true
    timeout: 15s
    headers: {User-Agent: demeter-run-e2e, Cookie: null}

steps:
  # The legacy app has the same title, but serves its scripts from /build/_assets/.
  - name: The home page is website2's
    get: /
    timeout: 20s
    expect:
      status: {exists: true}
      body | replace('\u0000', ''): {contains: 'modulepreload" href="/assets/'}

  - name: /pricing answers 200
    get: /pricing
    expect:
      status: 200

  - name: /auth goes to Auth0
    get: /auth
    expect:
      status: 302
      location.origin: ${{ auth0 }}
      location.path: /authorize

  - name: /callbacks/auth0 without a code goes to /error
    get: /callbacks/auth0
    expect:
      status: 302
      location.origin: ${{ site }}
      location.path: /error

  - name: /webhooks/stripe is routed
    get: /webhooks/stripe
    expect:
      status: {not: 404}

  - name: /install/dmtrctl.sh goes to the latest installer
    get: /install/dmtrctl.sh
    expect:
      status: 302
      location.origin: ${{ github }}
      location.path: /demeter-run/cli/releases/latest/download/dmtrctl-installer.sh

  - name: /faq has moved to the legacy site
    get: /faq
    expect:
      status: 301
      location.origin: ${{ legacy }}
      location.path: /faq

  - name: A port's page has moved to the legacy site
    get: /ports/cardano-ogmios-port
    expect:
      status: 301
      location.origin: ${{ legacy }}
      location.path: /ports/cardano-ogmios-port

  - name: The favicon answers 200
    get: /assets/logos/favicon.ico
    expect:
      status: 200

  - name: The legacy site serves /faq
    get: ${{ legacy }}/faq
    expect:
      status: 200
