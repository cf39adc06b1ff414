# yaml-language-server: $schema=../../../schemas/scenario.schema.json
name: gitea-label
description: Each row of labels.csv is a scenario of its own, such as gitea-label[bug].
envs: [local]
matrix: {file: labels.csv, name: "${{ name }}"}

steps:
  - use: flows/new-repository.yaml
    capture: [repository]

  - name: Create the label
    post:
      url: /repos/${{ repository }}/labels
      json:
        name: ${{ name }}
        color: ${{ colour }}
    expect:
      status: ${{ status | int }}

  - name: It is listed only if it was accepted
    get: /repos/${{ repository }}/labels
    expect:
      $[*].name: ${{ [name] if status == '201' else [] }}
