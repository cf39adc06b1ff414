# yaml-language-server: $schema=../../schemas/scenario.schema.json
name: ACC-NEG-12
description: >-
  A prompted value is in no answer or event of the platform, and a generated one survives a new Deployment and a new
  Build. ACC-E2E-09 shows that it survives a sync.
tags: [kind, fixture]
envs: [standin, kind, dev]
lock: estate
timeout: 30m
vars: {work: false}

steps:
  - use: flows/fork-fixture.yaml
    with: {scope: n12}
    capture: [work]
  - use: flows/deploy-fixture.yaml
    with: [work]
    capture: [live]
  - name: Note the generated secret's fingerprint
    get: ${{ work.url }}/state
    capture: {fingerprint: $.secretFingerprint}

  - name: It survives a new Deployment
    steps:
      - post: {url: "${{ work.api }}/deploy", json: {}}
        expect: {status: 202}
        capture: {deployment: $.deploymentId}
      - use: flows/wait-for.yaml
        with: [work, {event: deploy.succeeded, after: "${{ live.cursor }}", within: "${{ deadlines.deploy }}"}]
        expect: {data.deploymentId: "${{ deployment }}"}
        capture: [cursor]
      - &same-secret
        get: ${{ work.url }}/state
        expect: {$.secretFingerprint: {equals: "${{ fingerprint }}"}}

  - name: It survives a new Build
    if: not fixture_image
    steps:
      - use: flows/commit-file.yaml
        with: {repository: "${{ work.repository }}", path: NOTES.md, text: "${{ run_id }}"}
        capture: [commit]
      - use: flows/redeployed.yaml
        with: [work, commit, {after: "${{ cursor }}"}]
      - *same-secret

  - name: The prompted values are set, and in no answer or event
    use: flows/work-answers.yaml
    with: [work]
    expect:
      answers | $['app-env'].entries[?@.name == 'FIXTURE_MAIL_TO'].set: [true]
      answers | tojson: {not: {any_of: [{contains: "${{ work.marker }}"}, {contains: "${{ work.mail_to }}"}]}}

after_each:
  - name: The lane is within its budget
    use: flows/spend.yaml
    with: [work]

finally:
  - use: flows/finish.yaml
    with: [work, {scenario: ACC-NEG-12}]
