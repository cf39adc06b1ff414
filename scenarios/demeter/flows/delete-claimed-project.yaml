# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: delete-claimed-project
description: >-
  Deletes one project through the Console's settings form, with the browser's session. A deleted namespace
  answers 500, and so does an outage, so only a redirect away from the project counts as the delete.
inputs: [namespace]
steps:
  - id: browser
    cookies: {}
  - name: Sign in again, as a sweep starts with an empty browser
    if: steps.browser.cookies == []
    steps:
      - open: /login
      - use: console-sign-in.yaml

  - name: Wait for the project's page
    id: look
    get: &project_page
      url: /${{ namespace }}/ports
      session: browser
      show_body: false
    poll: {every: 3s, for: 30s}
    expect: {status: 200}
    on_fail: ignore
  - if: not steps.look.ok
    fail: >-
      ${{ namespace }} was not deleted, as its page answered ${{ steps.look.status | default('nothing') }}.
      It may be on the test user's account; if the claim did not go through, it expires unclaimed in 7 days

  # Following the redirect to / would create "My First Project" for a user who is left with none.
  - name: Post the delete
    id: delete
    post:
      url: /${{ namespace }}/settings
      session: browser
      form: {intent: DELETE_PROJECT}
      show_body: false
    poll: {tries: 3, every: 5s}
    expect:
      status: 3xx
      location.path: {not: {matches: "^/${{ namespace }}(/|$)"}}
    on_fail: ignore
  - if: not steps.delete.ok
    fail: >-
      the delete of ${{ namespace }} is unconfirmed after 3 tries: the last answered
      ${{ steps.delete.status | default('nothing') }}${{ (' to ' ~ steps.delete.location.path) if steps.delete.location.path is defined else '' }}.
      It may be on the test user's account
  - if: {steps.delete.location.path: {matches: ^/login(/|$)}}
    fail: the Console refused the session, so ${{ namespace }} is still on the test user's account

  - name: The project's page fails to load twice in a row
    get: *project_page
    poll:
      every: 3s
      for: 60s
      stable: 2
      abort_on: {status: 3xx}
    expect:
      status: {at_least: 400}
    detail: the Console took the delete of ${{ namespace }}; if its page still loads, it may be on the test user's account
