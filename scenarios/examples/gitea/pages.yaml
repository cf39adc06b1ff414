# yaml-language-server: $schema=../../../schemas/scenario.schema.json
name: gitea-pages
description: Five issues, listed two at a time, each come once and the newest first.
envs: [local]

steps:
  - use: flows/new-repository.yaml
    capture: [repository]

  - name: Create five issues
    for_each: [one, two, three, four, five]
    post:
      url: /repos/${{ repository }}/issues
      json:
        title: ${{ item }}

  - name: Start at the first page
    set:
      page: /repos/${{ repository }}/issues?limit=2

  # The Link header has the next page's whole URL. That lies under the service too, so it gets the token.
  - name: Follow the links
    while: page != ''
    get: ${{ page }}
    expect:
      headers.x-total-count: "5"
    capture:
      page: headers.link | regex('<([^>]+)>; rel="next"') | default('')
    collect:
      titles: $[*].title

  - name: The pages hold every issue
    expect:
      titles: [[five, four], [three, two], [one]]
