# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: connect-cluster
description: >-
  Gives a Work its domain, its mail server and the test cluster, in a namespace of this run. The platform deploys by
  itself once it has these and an image. Clean-up removes the namespace, but keeps it for a day after a failure.
inputs:
  work:
  with_smtp: true
  settings: {} # more target settings, such as allowRoot
steps:
  - use: cluster-access.yaml
    capture: [cluster]
  - name: Remove the namespaces that earlier runs kept
    use: sweep-namespaces.yaml

  - name: Hand over the kubeconfig
    post:
      url: ${{ work.api }}/app-target/check
      json: {kubeconfig: "${{ secrets.kubeconfig }}", kubeContext: "${{ cluster.context }}"}
      show_body: false
    expect: {status: 202}
  - name: The platform reaches the cluster
    get: ${{ work.api }}/app-target
    poll: {every: "${{ deadlines.poll }}", for: "${{ deadlines.cluster_check }}"}
    expect: {$.clusterCheck.ok: true}

  - name: Add the domain
    use: add-domain.yaml
    with: [work, {host: "${{ work.host }}"}]

  - name: Name the mail server
    if: with_smtp
    put:
      url: ${{ work.api }}/app-dependencies/smtp
      json: {providerId: smtp-external, config: "${{ smtp }}"}
    expect: {status: 202}

  - set:
      namespace: ${{ work.namespace }}
      target_settings: {namespaceOverride: "${{ namespace }}", primaryDomain: "${{ work.host }}", autoDeploy: true}
  - name: The namespace is a test namespace
    expect:
      namespace: {starts_with: "${{ namespace_prefix }}"}
  - name: Deploy to the cluster
    put:
      url: ${{ work.api }}/app-target
      json: {target: your-cluster, settings: "${{ target_settings | merge(settings) }}"}
    expect: {$.target: your-cluster, $.namespace: "${{ namespace }}"}
    cleanup:
      - name: Remove the namespace
        if: run.ok
        use: remove-namespace.yaml
        with: [namespace]
      - name: Keep the namespace for a day
        if: not run.ok
        use: ledger.yaml
        with: {entry: {kind: kept, what: namespace, name: "${{ namespace }}", expires: "${{ now() | plus('24h') }}"}}
outputs: [cluster]
