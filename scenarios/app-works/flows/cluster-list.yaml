# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: cluster-list
description: >-
  A Work's objects in its namespace, by plural. It only reads. Of Secrets it asks for the metadata alone, with no other
  form accepted, and keeps just their names and the names of their keys, which `managedFields` records.
inputs:
  cluster: # {url, token, tls}, as cluster-access.yaml gives it
  namespace:
  work_id:
steps:
  - set:
      objects: {}
      query: {labelSelector: "ever-works.io/work-id=${{ work_id }}"}
  - for_each:
      deployments: apis/apps
      jobs: apis/batch
      cronjobs: apis/batch
      ingresses: apis/networking.k8s.io
      networkpolicies: apis/networking.k8s.io
      services: api
      configmaps: api
      persistentvolumeclaims: api
      pods: api
    steps:
      - get:
          <<: &access {bearer: "${{ cluster.token }}", tls: "${{ cluster.tls | default({}) }}", query: "${{ query }}"}
          url: ${{ cluster.url ~ '/' ~ item.value }}/v1/namespaces/${{ namespace }}/${{ item.key }}
        capture: [items]
      - set: {objects: "${{ objects | merge({item.key: items}) }}"}

  - get:
      <<: *access
      url: ${{ cluster.url }}/api/v1/namespaces/${{ namespace }}/secrets
      headers: {Accept: "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1"}
      show_body: false
    expect: {$.kind: PartialObjectMetadataList}
    capture: {found: "$.items | default([], true)"}
  - for_each: ${{ found }}
    allow_empty: true
    set:
      fields: ${{ item.metadata.managedFields | default([]) | map(attribute='fieldsV1') | list }}
      keys: ${{ fields | jsonpath("$[*]['f:data','f:stringData']") | map('keys') | flatten | reject('eq', '.') | list }}
      described:
        metadata: {name: "${{ item.metadata.name }}"}
        keyNames: ${{ keys | map('regex', '^f:(.*)') | unique }}
        setsImmutable: ${{ fields | selectattr('f:immutable', 'defined') | list != [] }}
    collect: {descriptions: described}
outputs:
  objects: "${{ objects | merge({'secrets': descriptions}) }}"
