# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: head
description: The commit at the tip of a repository's default branch.
inputs: [repository]
steps:
  - get: {url: "${{ github }}/repos/${{ repository }}", bearer: "${{ secrets.github_user_token }}"}
    capture: {branch: $.default_branch}
  - get: {url: "${{ github }}/repos/${{ repository }}/branches/${{ branch }}", bearer: "${{ secrets.github_user_token }}"}
    capture: {commit: $.commit.sha}
outputs: [branch, commit]
