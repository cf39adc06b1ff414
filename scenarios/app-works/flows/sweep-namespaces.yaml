# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: sweep-namespaces
description: Removes the test namespaces that are more than a day old, which failed runs keep for investigation.
steps:
  - use: cluster-access.yaml
    capture: [cluster]
  - get: {url: "${{ cluster.url }}/api/v1/namespaces", bearer: "${{ cluster.token }}", tls: "${{ cluster.tls }}"}
    capture: {namespaces: "$.items | map(attribute='metadata') | list"}
  - for_each: "${{ namespaces | where({'name': {'starts_with': namespace_prefix}, 'creationTimestamp': {'less_than': now() | minus('24h')}}) }}"
    allow_empty: true
    use: remove-namespace.yaml
    with: {namespace: "${{ item.name }}"}
