# yaml-language-server: $schema=../../../../schemas/scenario.schema.json
name: notes
description: A note that is saved can be read back.

steps:
  - name: Sign in
    use: ../flows/sign-in.yaml
    with:
      user: tester
    capture: [token]
    renew: true # `jaunt sweep` signs in again, to finish the clean-up of a run that was killed

  - name: Save a note
    post:
      url: /notes
      json:
        text: Buy tea
    expect:
      status: 201
    capture: [id]
    cleanup:
      - name: Delete the note
        delete: /notes/${{ id }}

  - name: Read it back
    get: /notes/${{ id }}
    expect:
      $.text: Buy tea
