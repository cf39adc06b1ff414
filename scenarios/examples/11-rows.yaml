# yaml-language-server: $schema=../../schemas/scenario.schema.json
name: search
description: Each row of a spreadsheet is a scenario of its own. Run one with `--only 'search[horror]'`.

matrix:
  file: data/searches.csv
  name: ${{ genre }}

steps:
  - name: Search for ${{ genre }}
    get:
      url: ${{ api }}/books
      query: {genre: "${{ genre }}"}
    expect:
      $.books[0].title: ${{ first_title }}
      # CSV cells are text, and text never equals a number.
      $.books: {length: "${{ books | int }}"}
