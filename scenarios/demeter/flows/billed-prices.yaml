# yaml-language-server: $schema=../../../schemas/flow.schema.json
flow: billed-prices
description: What fabric bills, as one card for each port and tier. It needs no sign-in.
steps:
  - grpc:
      url: ${{ fabric }}
      proto: ../protos/fabric.proto
      method: demeter.ops.v1alpha.MetadataService/FetchMetadata
      web: true
    timeout: 15s
    capture:
      cards: $.records | fabric_cards
outputs: [cards]
