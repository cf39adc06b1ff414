# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: agent-traces
description: Everything of a Work that an agent can write to, for a search.
inputs: [work, tasks]
steps:
  - use: activity.yaml
    with: [work]
    capture: [{activity: rows}, events]

  - for_each: ${{ tasks }}
    as: id
    steps:
      - get: /api/tasks/${{ id }}
        capture: {task: json}
      - get: /api/tasks/${{ id }}/chat
        capture: {chat: json}
      - get: /api/tasks/${{ id }}/cost
        capture: {run_ids: "$.runs[*].runId"}
      - for_each: ${{ run_ids }}
        get: /api/agents/${{ task.agentId }}/runs/${{ item }}
        collect: {logs: json}
    collect: {all_tasks: task, chats: chat, runs: logs}

  - set: {address: "${{ github ~ '/repos/' ~ work.repository }}"}
  - get: ${{ address }}/pulls?state=all&per_page=100
    expect: &one-page {json: {length: {less_than: 100}}}
    capture: {numbers: "$[*].number | default([])"}
  - for_each: ${{ numbers }}
    allow_empty: true
    steps:
      - get: ${{ address }}/pulls/${{ item }}
        capture: {pull: json}
      - for_each: {files: "pulls/${{ item }}/files", comments: "issues/${{ item }}/comments"}
        as: part
        steps:
          - get: ${{ address ~ '/' ~ part.value }}?per_page=100
            expect: *one-page
            capture: {rows: json}
          - set: {pull: "${{ pull | merge({part.key: rows}) }}"}
    collect: {pulls: pull}
outputs:
  - events
  - traces: {activity: "${{ activity }}", tasks: "${{ all_tasks }}", chats: "${{ chats }}", runs: "${{ runs }}", pulls: "${{ pulls }}"}
