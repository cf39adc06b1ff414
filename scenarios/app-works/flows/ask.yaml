# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: ask
description: Asks for a change, as the chat does, and gives the id of its Task.
inputs: [work, request]
steps:
  - post:
      url: ${{ work.api }}/evolve
      json: {request: "${{ request }}", createAgentFromTemplate: true}
    timeout: ${{ deadlines.task }}
    expect: {status: 202}
    capture: {task: $.taskId}
outputs: [task]
