# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: activity
description: A Work's whole activity, oldest first. The log only grows, so a count of rows serves as a cursor.
inputs: [work]
steps:
  - set: {rows: [], more: true}
  - while: more
    as: page
    steps:
      - get:
          url: /api/activity-log
          query: {workId: "${{ work.id }}", limit: 100, offset: "${{ (page - 1) * 100 }}"}
        capture: {found: $.activities, total: $.total}
      # A row that arrives between two pages pushes another onto both.
      - set:
          rows: ${{ found if page == 1 else (rows + found) | unique }}
          more: ${{ page * 100 < total }}
outputs:
  rows: ${{ rows | reverse | list }}
  events: ${{ rows | reverse | map(attribute='action') | map('replace', 'app.', '') | list }} # without `app.`
  cursor: ${{ rows | length }}
