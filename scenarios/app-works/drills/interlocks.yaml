# yaml-language-server: $schema=../../../schemas/drills.schema.json
description: Each interlock stops the run in its `setup`, before any scenario's first step.
drills:
  - name: a variable is not set
    scenario: &any ACC-13-18
    vars: {dns_zone: ""}
    fails_at: Every variable is set
    detail: {contains: APW_E2E_DNS_ZONE}

  - name: the API is not in the allow-list
    scenario: *any
    vars: {allowed_base_urls: "https://app.works.test"}
    fails_at: &origins "Interlock 1: the origins are allowed, and none is production"
    detail: {contains: API_URL is not in APW_E2E_ALLOWED_BASE_URLS, not: {contains: works.test}}

  - name: the allow-list lists production
    scenario: *any
    vars: {allowed_base_urls: "https://app.works.test https://api.works.test https://api.ever.works"}
    fails_at: *origins
    detail: {contains: is a production address, not: {contains: ever.works}}

  - name: the kubeconfig is for another cluster
    scenario: *any
    vars: {user_cluster_context: another-context}
    fails_at: "Interlock 2: the cluster's context is the listed one"
    detail: {contains: APW_E2E_USER_CLUSTER_CONTEXT, not: {contains: another-context}}

  - name: the stable upstream is a fork of somebody else's project
    scenario: *any
    state:
      github:
        repositories:
          apw-e2e-upstream/app-fixture-hello: {parent: ever-works/app-fixture-hello, source: ever-works/app-fixture-hello}
    fails_at: "Interlock 3: pull requests can only go to the test organization"
    detail: {contains: APW_E2E_UPSTREAM_ORG, not: {contains: ever-works}}

  - name: a budget is zero
    scenario: *any
    vars: {minutes_budget: "0"}
    fails_at: "Interlock 4: both budgets are above zero"
    detail: {contains: APW_E2E_ACTIONS_MINUTES_BUDGET}

  - name: the user may push to the stable upstream
    scenario: *any
    state:
      github:
        repositories:
          apw-e2e-upstream/app-fixture-hello: {permissions: [{login: apw-e2e-user, push: true}]}
    fails_at: &no-push "Interlock 5: the user cannot push to the stable upstream"
    detail: {contains: APW_E2E_GITHUB_USER may push, not: {contains: apw-e2e-user}}

  - name: GitHub does not say what the user may do
    scenario: *any
    faults:
      - {mock: github, route: "GET /repos/{owner}/{repo}", replace: {pattern: '"permissions"', with: '"other"'}}
    fails_at: *no-push
    detail: {contains: could not be read}

  # A drill cannot change a secret, so ACC-NEG-16 tries two tokens of one value.
  - name: the user's token is another of the estate's
    scenario: *any
    faults:
      - {mock: github, route: GET /user, replace: {pattern: apw-e2e-user, with: apw-e2e-estate}}
    fails_at: "Interlock 6: the platform's token is the user's own"
    detail: {contains: APW_E2E_GITHUB_USER_TOKEN, not: {contains: apw-e2e-estate}}

  - name: namespaces would not be test namespaces
    scenario: *any
    vars: {namespace_prefix: ew-}
    fails_at: "Interlock 7: namespaces start with apw-e2e-"
