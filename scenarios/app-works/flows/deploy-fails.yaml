# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: deploy-fails
description: Waits for a Deployment to end badly, with a code that its record carries too.
inputs:
  work:
  after:
  event: [deploy.failed, deploy.rolled_back]
steps:
  - use: wait-for.yaml
    with:
      - work
      - event
      - after
      - within: ${{ deadlines.failed_deploy }}
      - tolerate: [job.failed, smoke.failed]
      - never: [deploy.succeeded]
    expect: {data.code: {length: {at_least: 1}}}
    capture: [data]
  - get: ${{ work.api }}/app-deployments
    expect:
      $.deployments[?@.id == '${{ data.deploymentId }}']: {each: {has: {state: {one_of: [ERROR, ROLLED_BACK]}, code: "${{ data.code }}"}}}
outputs:
  code: ${{ data.code }}
