# yaml-language-server: $schema=../../../schemas/scenario.schema.json
# npm install oauth2-mock-server@8 && node login-server.cjs
name: pkce
description: The authorization-code grant with PKCE is two ordinary requests and a few filters.
envs: [local]

vars:
  callback: https://app.example.com/callback

steps:
  - set:
      verifier: ${{ random(64) | secret }}
      state: ${{ random(16) }}

  # A real server shows its sign-in page here, which browser steps or a `post` of its form fill in.
  - name: Ask for a code
    get:
      url: ${{ login }}/authorize
      query:
        response_type: code
        client_id: recipes
        redirect_uri: ${{ callback }}
        state: ${{ state }}
        code_challenge: ${{ verifier | sha256 | from_hex | base64(url=true) }}
        code_challenge_method: S256
    expect:
      status: 302
      location.query.state: ${{ state }}
    capture:
      code: location.query.code | secret

  - name: Trade the code and the verifier for a token
    post:
      url: ${{ login }}/token
      form:
        grant_type: authorization_code
        client_id: recipes
        redirect_uri: ${{ callback }}
        code: ${{ code }}
        code_verifier: ${{ verifier }}
    capture:
      token: $.access_token

  - name: The token opens the account
    get:
      url: ${{ login }}/userinfo
      bearer: ${{ token }}
    expect:
      $.sub: johndoe
