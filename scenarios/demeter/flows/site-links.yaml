# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: site-links
description: >-
  The links of website2's pages, read as text, each as {page, text, kind, target}. Its words make a link's kind
  `sign-up`, `sign-in` or `other`. A target that is not a URL is kept as it is written, so it fails its kind's rule.
inputs: [pages]
steps:
  - set: {links: []}
  - for_each: ${{ pages }}
    as: page
    steps:
      - get: ${{ site }}${{ page }}
        expect: {status: 200}
        capture:
          anchors: body | replace('\u0000', '') | html('a[href]')
      - for_each: ${{ anchors }}
        as: anchor
        allow_empty: true
        steps:
          - set: {kind: other, target: {not_a_url: "${{ anchor.attributes.href }}"}}
          - if: {anchor.text: {matches: '(?i)\b(sign ?in|log ?in)\b'}}
            set: {kind: sign-in}
          - if: {anchor.text: {matches: '(?i)\b(sign ?up|start building|get started|start free)\b'}}
            set: {kind: sign-up}
          - set: {target: "${{ anchor.attributes.href | url(site ~ page) }}"}
            on_fail: ignore
          - set:
              link: {page: "${{ page }}", text: "${{ anchor.text }}", kind: "${{ kind }}", target: "${{ target }}"}
              links: ${{ links + [link] }}
outputs: [links]
