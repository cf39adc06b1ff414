# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: wait-for
description: >-
  Waits for an event in a Work's activity. Rows up to the cursor do not count, so an old event cannot satisfy it.
  A failure event that comes first ends the wait at once. A read that fails is tried again.
inputs:
  work:
  event: # without `app.`, or a list of which any will do
  within: # one of `deadlines`
  after: 0 # the cursor of an earlier wait, or of activity.yaml
  tolerate: [] # failure events that may come first
  never: [] # more events that must not come first
  every: ${{ deadlines.poll }}
steps:
  - set:
      wanted: ${{ [event] if event is string else event }}
      decisive: ${{ wanted + never + failure_events | reject('in', tolerate) | list }}

  - id: wait
    use: activity.yaml
    with: [work]
    capture: [rows, events]
    poll:
      every: ${{ every }}
      for: ${{ within }}
      until: (events | default([]))[after:] | select('in', decisive) | list | length > 0
    on_fail: ignore

  - if: events is not defined
    fail: the activity could not be read within ${{ within }}
  - set:
      fresh: ${{ events[after:] }}
      hits: ${{ range(fresh | length) | zip(fresh) | selectattr('1', 'in', decisive) | map('first') | list }}
  - if: hits == []
    fail: no ${{ wanted | join(' or ') }} within ${{ within }}; seen since the cursor ${{ fresh | tojson }}
  - set:
      at: ${{ after + hits[0] }}
      row: ${{ rows[at] }}
      # Which of the two holds a Build's fields is unconfirmed.
      data: ${{ row.details | default({}, true) | merge(row.metadata | default({}, true)) }}
  - if: events[at] not in wanted
    fail: ${{ events[at] }} came instead of ${{ wanted | join(' or ') }}, with ${{ data | tojson }}
outputs:
  - event: ${{ events[at] }}
  - data
  - at: ${{ row.createdAt }}
  - cursor: ${{ at + 1 }}
