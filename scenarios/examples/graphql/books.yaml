# yaml-language-server: $schema=../../../schemas/scenario.schema.json
name: graphql
description: "`graphql` sends a query or a mutation. An answer with `errors` fails its step, even when its status is 200."
envs: [local]

vars:
  title: The "Watsons" ${{ run.id }}

steps:
  - name: Add a book
    post:
      url: ${{ api }}
      graphql:
        file: books.graphql
        operation: Add
        variables:
          title: ${{ title }}
    expect:
      $.data.addBook.title: ${{ title }}
    capture:
      id: $.data.addBook.id
    cleanup:
      - name: Remove the book
        post:
          url: ${{ api }}
          graphql:
            file: books.graphql
            operation: Remove
            variables:
              id: ${{ id }}

  - name: It is found by its title
    post:
      url: ${{ api }}
      graphql:
        query: "query ($title: String!) { books(title: $title) { id } }"
        variables:
          title: ${{ title }}
    expect:
      $.data.books[0].id: ${{ id }}

  # The poll tries again while the answer has errors. A query may also be sent with `get`.
  - name: It gets a shelf
    get:
      url: ${{ api }}
      graphql:
        file: books.graphql
        operation: Shelf
        variables:
          id: ${{ id }}
    poll: {every: 100ms, for: 10s}

  # Naming `$.errors` says that errors are expected.
  - name: An unknown book is an error
    post:
      url: ${{ api }}
      graphql:
        query: '{ book(id: "none") { title } }'
    expect:
      $.data.book: null
      $.errors[0].message: there is no such book
