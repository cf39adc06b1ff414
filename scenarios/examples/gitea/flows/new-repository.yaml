# yaml-language-server: $schema=../../../../schemas/flow.schema.json
flow: new-repository
description: Makes a private repository, which is deleted when the scenario ends.

steps:
  - name: Create a repository
    post:
      url: /user/repos
      json:
        name: recipe-${{ uuid() }}
        private: true
    expect:
      status: 201
    capture:
      repository: $.full_name
    cleanup:
      - name: Delete the repository
        delete: /repos/${{ repository }}

outputs: [repository]
