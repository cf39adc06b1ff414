# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: console-delete-projects
description: >-
  Deletes every project that the test user owns, through the form behind the settings' DELETE button. Each redirect
  names the next project, and the last names /. None is followed, as / creates a project for a user who has none.
steps:
  - &first_project
    name: Ask for the first project
    get: {url: /, session: browser}
    expect: {status: 3xx}
    capture: {next: location.path}
  - if:
      next: {starts_with: /login}
    steps:
      - use: console-enter.yaml
      - *first_project

  - set: {deleted: []}
  - name: Delete each project
    while: next != '/' or deleted == []
    steps:
      - name: The Console names a project
        expect:
          next: {matches: "^/[^/]+/ports$"}
      - set:
          namespace: ${{ (next | split('/'))[1] }}
      - name: Delete ${{ namespace }}
        id: delete
        post:
          url: /${{ namespace }}/settings
          session: browser
          form: {intent: DELETE_PROJECT}
        expect:
          status: {less_than: 400}
      - set:
          answer: ${{ steps.delete.location.path | default(next) }}
      - if:
          answer: {starts_with: /login}
        fail: the session was lost, so ${{ namespace }} is left behind
      - if:
          answer: {starts_with: "/${{ namespace }}/"}
        fail: the Console refused the delete, so ${{ namespace }} is left behind
      - set:
          deleted: ${{ deleted + [namespace] }}
          next: ${{ answer }}
outputs:
  summary: deleted ${{ deleted | join(', ') }}
