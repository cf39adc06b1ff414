# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: github-calls
description: How many calls the fake GitHub has had. Two counts say something only while no other scenario shares the fake.
steps:
  - get: ${{ github }}/_control/calls
    capture: {count: $.count}
outputs: [count]
