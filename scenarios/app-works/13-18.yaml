# yaml-language-server: $schema=../../schemas/scenario.schema.json
name: ACC-13-18
description: The App Works routes are mounted. It reads as nobody, so it may run against any deployment.
tags: [smoke]
envs: [standin, deployed]
steps:
  - name: The route answers neither 404 nor 5xx
    for_each: [apps-catalog, me/apps, works/00000000-0000-0000-0000-000000000000/app-status]
    keep_going: true
    get: /api/${{ item }}
    expect:
      status: {less_than: 500, not: 404}
