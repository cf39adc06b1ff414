# yaml-language-server: $schema=../../schemas/scenario.schema.json
name: sign-in
description: >-
  The proof that goes before J2: the test user can sign in to the Console and out again. Signing in creates a project
  for a user who has none, so every project that the user owns is deleted.
tags: [journey, browser]
envs: [standin, production]
lock: [test-user]

steps:
  - name: Sign in
    use: flows/console-enter.yaml

  - name: Delete every project
    use: flows/console-delete-projects.yaml
    detail: ${{ result.summary }}

  - name: Sign out
    use: flows/console-sign-out.yaml
    detail: ${{ result.summary }}
