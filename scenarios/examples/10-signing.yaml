# yaml-language-server: $schema=../../schemas/scenario.schema.json
name: signing
description: Filters compute signatures, one-time codes and tokens. The expected values are those that the RFCs publish.

vars:
  message: what do ya want for nothing?
  # As a site shows it when you add an authenticator app.
  seed: gezd gnbv gy3t qojq gezd gnbv gy3t qojq

steps:
  - name: HMAC with a key that is text (RFC 2202 and RFC 4231, case 2)
    expect:
      message | hmac('Jefe'): 5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843
      message | hmac('Jefe', 'md5'): 750c783e6ab0b503eaa86e310a5db738
      message | hmac('Jefe', 'sha1'): effcdf6ae5eb2fa2d27416d5f184df9c259a7c79
      message | hmac('Jefe', 'sha224'): a30e01098bc6dbbf45690f3a7e9e6d0f8bbea2a39e6148008fd05e44
      message | hmac('Jefe', 'sha384'): af45d2e376484031617f78d2b58a6b1b9c7ef464f5a01b47e42ec3736322445e8e2240ca5e69e2c78b3239ecfab21649
      message | hmac('Jefe', 'sha512'): 164b7a7bfcf819e2e395fbe73b56e0a387bd64222e831fd610270cd7ea2505549758bf75c05a994a6d034f65f8f0e6fdcaeab1a34d4a6b4b636e070a38bce737

  - name: HMAC with a binary key (RFC 4231, case 1)
    set:
      key: ${{ '0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b0b' | from_hex }}
      signature: ${{ 'Hi There' | hmac(key) }}
    expect:
      signature: b0344c61d8db38535ca8afceaf0bf12b881dc200c9833da726e9376c2e32cff7
      # Many webhooks want it in base64.
      signature | from_hex | base64: sDRMYdjbOFNcqK/OrwvxK4gdwgDJgz2nJuk3bC4yz/c=

  # Without a time, `seed | totp` gives the code for now.
  - name: One-time codes (RFC 6238, appendix B)
    expect:
      seed | totp(59): "287082"
      seed | totp('2005-03-18T01:58:29Z'): "081804"
      seed | totp(1111111111): "050471"
      seed | totp(1234567890): "005924"
      seed | totp(2000000000): "279037"
      seed | totp(20000000000): "353130"

  - name: Sign a JSON Web Token, and verify it
    set:
      claims:
        sub: ada
        exp: ${{ now() | plus('5m') | epoch }}
      token: ${{ claims | sign_jwt(secrets.password) }}
    expect:
      token | jwt(secrets.password) | .claims.sub: ada
