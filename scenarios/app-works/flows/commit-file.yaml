# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: commit-file
description: Commits one file to a repository's default branch, as the user or, for an upstream, as the estate.
inputs:
  repository:
  path:
  text:
  as_estate: false
steps:
  - set:
      url: ${{ github ~ '/repos/' ~ repository ~ '/contents/' ~ path }}
      token: ${{ secrets.github_estate_token if as_estate else secrets.github_user_token }}
      change: {message: "Write ${{ path }}", content: "${{ text | base64 }}"}
  - get: {url: "${{ url }}", bearer: "${{ token }}"}
    expect: {status: {one_of: [200, 404]}}
    capture: {blob: $.sha | default(none)}
  - put: {url: "${{ url }}", bearer: "${{ token }}", json: "${{ change | merge({'sha': blob} if blob else {}) }}"}
    capture: {commit: $.commit.sha}
outputs: [commit]
