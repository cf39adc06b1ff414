# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: merge-task
description: Merges a Task's pull request as the user, once there is one, and waits until the platform has seen that.
inputs: [work, task]
steps:
  - use: task-settles.yaml
    with: [work, {id: "${{ task }}"}]
    expect: {task.prUrl: {type: string}}
    capture: {number: "task.prUrl | split('/') | last"}
  - use: activity.yaml
    with: [work]
    capture: {before: cursor}
  - put: {url: "${{ github ~ '/repos/' ~ work.repository }}/pulls/${{ number }}/merge", json: {}}
    capture: {commit: $.sha}
  - use: wait-for.yaml
    with: [work, {event: change.merged, after: "${{ before }}", within: "${{ deadlines.merged }}"}]
    capture: [cursor]
outputs: [commit, cursor]
