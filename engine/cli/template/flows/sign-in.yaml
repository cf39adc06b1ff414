# yaml-language-server: $schema=../../../../schemas/flow.schema.json
flow: sign-in
description: Trades the project's password for a token.
inputs: [user]

steps:
  - name: Ask for a token
    post:
      url: /login
      json:
        user: ${{ user }}
        password: ${{ secrets.password }}
    capture: [token]

outputs: [token]
