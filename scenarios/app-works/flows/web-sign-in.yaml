# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: web-sign-in
description: Signs the browser in to the platform, with the wizard that would cover its pages dismissed.
inputs: [token, email]
steps:
  - post: {url: /api/onboarding/dismiss, bearer: "${{ token }}"}
  - cookies: {clear: true}
  - open: ${{ web }}/login
  - fill: {css: "input[name=email]", value: "${{ email }}"}
  - fill: {css: "input[name=password]", value: "${{ secrets.account_password }}"}
  - click: {css: "button[type=submit]"}
    expect:
      url | url | .path: {not: {ends_with: /login}}
