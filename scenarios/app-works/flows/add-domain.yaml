# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: add-domain
description: Adds a host of the test zone to a Work and verifies it. The zone must point all its hosts at the cluster's ingress.
inputs: [work, host]
steps:
  - post: {url: "/api/deploy/works/${{ work.id }}/domains", json: {domain: "${{ host }}"}}
    expect: {status: {one_of: [200, 201]}}
  - post: /api/deploy/works/${{ work.id }}/domains/${{ host }}/verify
    poll: {every: "${{ deadlines.poll }}", for: "${{ deadlines.cluster_check }}"}
    expect: {$.domain.verified: true}
