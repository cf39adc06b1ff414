# yaml-language-server: $schema=../../../schemas/scenario.schema.json
# npm install oauth2-mock-server@8 && node login-server.cjs
name: oauth2
description: "`oauth2` gets a token when one is first needed, and another before that one expires."
envs: [local]

defaults:
  http:
    oauth2:
      token_url: ${{ login }}/token
      client_id: recipes
      client_secret: r3cipe-client-s3cret
      scope: [books:read, books:write]

steps:
  - name: The request carries a token
    get: ${{ login }}/userinfo
    expect:
      $.scope: books:read books:write
    capture:
      first_expiry: $.exp

  - name: Outlast the token
    sleep: 4s

  - name: A later request carries a new one
    get: ${{ login }}/userinfo
    expect:
      $.exp: {greater_than: "${{ first_expiry }}"}

  - name: With a user, the token is that user's
    get:
      url: ${{ login }}/userinfo
      oauth2:
        token_url: ${{ login }}/token
        client_id: recipes
        user: reader
        password: r3ader-passw0rd
    expect:
      $.sub: reader

  - name: An empty argument takes the default away
    get:
      url: ${{ login }}/userinfo
      oauth2:
    expect:
      status: 401
