# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: evidence
description: >-
  Adds this scenario and its reports to evidence/BLUEPRINT/RUN.json among the results, after a pass or a failure.
  blueprints.yaml says which Blueprint a scenario is evidence for, if any.
inputs:
  scenario: # its id
  work: # false if there never was one
steps:
  - set:
      own: ${{ run.steps }}
      blueprints: "${{ load('../blueprints.yaml') | values | where({'scenarios': {'contains': scenario | regex('^ACC-[A-Z0-9]+-[0-9]+') | default('')} }) }}"
  - name: Write the evidence
    if: blueprints != []
    steps:
      - set:
          blueprint: ${{ blueprints[0] }}
          file: ${{ load('../' ~ blueprint.spec) }}
          path: ${{ run.results }}/evidence/${{ file.spec.blueprint.id }}/${{ run_id }}.json
          whole:
            name: ${{ scenario }}
            status: ${{ 'pass' if run.ok else 'fail' }}
            ms: ${{ own | map(attribute='ms') | sum }}
            detail: "${{ (own | where({'status': 'fail'}))[0].detail | default('') }}"
      - for_each: ${{ [whole] + run.reports }}
        set:
          step:
            id: ${{ item.name }}
            result: "${{ 'skipped: ' ~ item.detail if item.status == 'skipped' else item.status | replace('_', ' ') }}"
            seconds: ${{ item.ms / 1000 }}
            observation: ${{ item.detail | redact }}
        collect: {results: step}
      - use: ledger.yaml
        with:
          entry: {kind: evidence, path: "${{ path }}", work: "${{ work.id if work else none }}", steps: "${{ results }}"}

      - use: head.yaml
        with: {repository: "${{ blueprint.repository }}"}
        poll: &patiently {every: "${{ deadlines.poll }}", tries: 3}
        capture: {blueprint_commit: commit}
      - if: blueprint.upstream.sha is not defined
        use: head.yaml
        with: {repository: "${{ blueprint.upstream.repo }}"}
        poll: *patiently
        capture: {upstream_commit: commit}
      # A platform that is down still gets its evidence.
      - get: {url: /api/version, bearer: null}
        capture: {platform_version: $.version | string}
        on_fail: ignore

      # Another scenario may add to the ledger meanwhile. Whichever ends last has then written all of it.
      - poll: {every: 1s, tries: 20}
        steps:
          - use: ledger.yaml
            capture: [entries]
          - set:
              parts: "${{ entries | where({'kind': 'evidence', 'path': path}) }}"
              ran: ${{ parts | map(attribute='steps') | flatten }}
          - for_each: ${{ blueprint.required | default([]) | reject('in', ran | map(attribute='id') | list) | list }}
            allow_empty: true
            set: {step: {id: "${{ item }}", result: not reached}}
            collect: {outstanding: step}
          - set:
              works: ${{ parts | map(attribute='work') | list }}
              spent: "${{ entries | where({'kind': 'spend', 'work': {'one_of': works} }) | groupby('work') | map('last') | map('last') | list }}"
              licenses: "${{ entries | where({'kind': 'license', 'work': {'one_of': works} }) }}"
              # One Work that saw another class is enough to unverify.
              license: "${{ (licenses | where({'class': {'not': file.spec.license.class} }) + licenses + [file.spec.license]) | first }}"
              evidence:
                schema: ever-works/templates/schema/evidence.schema.json
                blueprint: {id: "${{ file.spec.blueprint.id }}", version: "${{ file.spec.blueprint.version }}", sha: "${{ blueprint_commit }}"}
                upstream: {repo: "${{ blueprint.upstream.repo }}", sha: "${{ blueprint.upstream.sha | default(upstream_commit) }}", kind: pin}
                license: {spdx: "${{ file.spec.license.spdx }}", class: "${{ license.class }}", observed: "${{ licenses != [] }}"}
                platform: {environment: "${{ run.env }}", version: "${{ platform_version | default('unknown') }}"}
                lane: ${{ lane }}
                passCount: ${{ blueprint.pass_count }}
                runId: ${{ run_id }}
                startedAt: ${{ run.started_at }}
                finishedAt: ${{ now() }}
                steps: ${{ ran + outstanding }}
                spend:
                  actionsMinutes: ${{ spent | map(attribute='minutes') | sum }}
                  tokens: ${{ spent | map(attribute='tokens') | sum }}
                managedHosting: ${{ file | managed_lint(blueprint.image_user) }}
                evidenceUrl: ${{ env.APW_E2E_EVIDENCE_URL | default('') }}
          - expect:
              evidence: {schema: ../../../schemas/evidence.schema.json}
          - write: {path: "${{ path }}", json: "${{ evidence }}"}
          - use: ledger.yaml
            expect:
              "entries | where({'kind': 'evidence', 'path': path}) | length": ${{ parts | length }}
