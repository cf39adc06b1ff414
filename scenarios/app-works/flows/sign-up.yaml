# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: sign-up
description: >-
  Gives the token of an account that is connected to GitHub. Beside the fake GitHub it registers one; a live lane
  signs in to the account that an operator has connected.
inputs:
  scope: # a few letters that tell this account from the run's others
  github_login: ${{ github_user }}
  connect: true # false leaves a new account without GitHub
steps:
  - name: The lane has budget left
    use: spend.yaml
    with: {work: false}

  - set:
      email: ${{ 'apw-' ~ run_id ~ '-' ~ scope ~ '@test.local' if github_is_fake else account_email }}

  - name: Register
    if: github_is_fake
    post:
      url: /api/auth/register
      bearer: null
      json: {username: "apw-${{ run_id }}-${{ scope }}", email: "${{ email }}", password: "${{ secrets.account_password }}"}
    poll: {every: 15s, for: 2m, until: {status: {not: 429}}} # five a minute are let through
    expect: {status: 201}

  - name: Sign in
    post:
      url: /api/auth/login
      bearer: null
      json: {email: "${{ email }}", password: "${{ secrets.account_password }}"}
    capture: {token: $.access_token}
    renew: true

  - name: Connect GitHub with the user's token
    if: github_is_fake and connect
    post:
      url: /api/e2e/github-connection/seed
      bearer: ${{ token }}
      json: {accessToken: "${{ secrets.github_user_token }}", username: "${{ github_login }}"}
    expect: {status: 201}

  - name: GitHub is connected
    if: connect
    get: {url: /api/git-providers/github/connection, bearer: "${{ token }}"}
    expect: {$.connected: true, $.authMethod: oauth}
outputs: [token, email]
