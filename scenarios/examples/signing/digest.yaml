# yaml-language-server: $schema=../../../schemas/scenario.schema.json
# pip install httpbin gunicorn && gunicorn httpbin:app
name: digest
description: "`digest` answers the server's challenge, whichever algorithm and protection that asks for."
envs: [local]

vars:
  password: d1gest-passw0rd

defaults:
  http:
    digest: {user: reader, password: "${{ password }}"}

steps:
  # httpbin takes the account, and the kind of challenge to make, from the path.
  - name: ${{ kind.qop }} with ${{ kind.algorithm }}
    for_each:
      - {qop: auth, algorithm: MD5}
      - {qop: auth, algorithm: SHA-256}
      - {qop: auth-int, algorithm: SHA-512}
    as: kind
    get: ${{ httpbin }}/digest-auth/${{ kind.qop }}/reader/${{ password }}/${{ kind.algorithm }}
    expect:
      $.user: reader

  - name: A wrong password is refused
    get:
      url: ${{ httpbin }}/digest-auth/auth/reader/${{ password }}
      digest: {user: reader, password: wrong}
    expect:
      status: 401
