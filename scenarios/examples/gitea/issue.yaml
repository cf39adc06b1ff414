# yaml-language-server: $schema=../../../schemas/scenario.schema.json
name: gitea-issue
description: An issue is created, read, changed and deleted.
envs: [local]

steps:
  - use: flows/new-repository.yaml
    capture: [repository]

  - name: Create an issue
    post:
      url: /repos/${{ repository }}/issues
      json:
        title: The kettle is cold
    expect:
      status: 201
    capture: [number]

  # The snapshot is snapshots/gitea-issue/issue.json. `--update` writes it again.
  - name: Read it
    get: /repos/${{ repository }}/issues/${{ number }}
    expect:
      $:
        snapshot:
          name: issue
          ignore: [$.id, $.url, $.html_url, $.user, $.repository, $.created_at, $.updated_at]

  - name: Without the token it is hidden
    get:
      url: /repos/${{ repository }}/issues/${{ number }}
      bearer:
    expect:
      status: 404

  - name: Close it
    patch:
      url: /repos/${{ repository }}/issues/${{ number }}
      json:
        state: closed
    expect:
      $.state: closed

  - name: Delete it
    delete: /repos/${{ repository }}/issues/${{ number }}

  - name: It is gone
    get: /repos/${{ repository }}/issues/${{ number }}
    expect:
      status: 404
