# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: summary
description: Adds this scenario and its reports to the lane's summary.md, a Markdown table beside the ledger.
inputs:
  scenario: # its id
  work: # false if there never was one
steps:
  - set:
      steps_so_far: ${{ run.steps }}
      failed: "${{ steps_so_far | where({'status': 'fail'}) }}"
      whole:
        name: ${{ scenario }}
        step: ${{ failed[0].name | default('') }}
        status: ${{ 'pass' if run.ok else 'fail' }}
        ms: ${{ steps_so_far | map(attribute='ms') | sum }}
        detail: ${{ failed[0].detail | default('') }}
  - for_each: ${{ [whole] + run.reports }}
    steps:
      - for_each:
          - ${{ item.name }}
          - ${{ item.step | default('') }}
          - "${{ 'skipped: ' ~ item.detail if item.status == 'skipped' else item.status | replace('_', ' ') }}"
          - ${{ (item.ms / 1000) | round | int }} s
          - ${{ item.detail if item.status == 'fail' else '' }}
          - ${{ work.slug ~ '/' if work and not run.ok else '' }}
        as: text
        # What a server said stays text in its cell.
        set:
          cell: ${{ (text | redact | lines | join(' '))[:300] | replace('\\', '\\\\') | replace('|', '\\|') | replace('<', '\\<') | replace('[', '\\[') or '—' }}
        collect: {cells: cell}
      - set: {row: "| ${{ cells | join(' | ') }} |"}
    collect: {rows: row}
  - use: ledger.yaml
    with: {entry: {kind: summary, rows: "${{ rows }}"}}

  # Another scenario may add to the ledger meanwhile. Whichever ends last has then written all of it.
  - poll: {every: 1s, tries: 20}
    steps:
      - use: ledger.yaml
        capture: [entries, spend, {over: over_budget}]
      - set:
          parts: "${{ entries | where({'kind': 'summary'}) }}"
      - for_each: "${{ entries | where({'kind': 'kept'}) }}"
        allow_empty: true
        set: {line: "- ${{ item.what }} `${{ item.name }}`, until ${{ item.expires }}"}
        collect: {kept: line}
      - write:
          path: ${{ run.results }}/app-works/${{ run_id }}/summary.md
          text: |
            | Scenario | Step | Result | Duration | First failing observation | Evidence |
            |---|---|---|---|---|---|
            ${{ parts | map(attribute='rows') | flatten | sort | join('\n') }}

            Spend: ${{ spend.actionsMinutes }} / ${{ minutes_budget }} Actions minutes · ${{ spend.tokens }} / ${{ tokens_budget }} tokens${{ ' · reason: `budget`' if over else '' }}

            Left behind for investigation:

            ${{ kept | join('\n') or '—' }}
      - use: ledger.yaml
        expect:
          "entries | where({'kind': 'summary'}) | length": ${{ parts | length }}
