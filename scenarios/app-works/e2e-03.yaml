# yaml-language-server: $schema=../../schemas/scenario.schema.json
name: ACC-E2E-03
description: Linking a repository proposes its App spec, and changes nothing else.
tags: [nightly]
envs: [standin, dev]
lock: estate
timeout: 10m
vars: {work: false}

steps:
  - use: flows/plain-work.yaml
    with: {scope: e03, mode: link}
    capture: [work, head]
  - set: {address: "${{ github ~ '/repos/' ~ work.upstream }}"}

  - name: One pull request adds only the App spec
    steps:
      - use: flows/pulls.yaml
        with: {repository: "${{ work.upstream }}"}
        expect: {"pulls | $[*].head.ref": [ever-works/app-setup]}
        capture: {number: "pulls[0].number"}
      - get: ${{ address }}/pulls/${{ number }}/files
        expect: {"$[*].filename": [.works/works.yml]}
      - get: ${{ work.api }}/upstream
        expect: {$.readiness.setupPullRequestNumber: "${{ number }}"}

  - name: No repository was made
    get: ${{ address }}/forks
    expect: {$: [], work.repository: "${{ work.upstream }}"}

  - name: Nothing was pushed to the default branch
    use: flows/head.yaml
    with: {repository: "${{ work.upstream }}"}
    expect: {commit: "${{ head }}"}

  - name: No workflow was disabled
    get: ${{ address }}/actions/workflows
    expect: {"$.workflows[*].state": {each: active}}

  - name: A sync is refused
    post: ${{ work.api }}/upstream/sync
    expect: {status: 422, $.code: no_upstream}

after_each:
  - name: The lane is within its budget
    use: flows/spend.yaml
    with: [work]

finally:
  - use: flows/finish.yaml
    with: [work, {scenario: ACC-E2E-03}]
