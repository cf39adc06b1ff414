# yaml-language-server: $schema=../../../schemas/scenario.schema.json
# MINIO_ROOT_USER=tester MINIO_ROOT_PASSWORD=… minio server --address 127.0.0.1:9000 /tmp/minio
name: s3
description: "`aws` signs each request with signature version 4, here for MinIO's S3 and STS."
envs: [local]

vars:
  bucket: ${{ minio }}/recipe-${{ run.id }}

defaults:
  http:
    aws: {key: tester, secret: "${{ secrets.minio_password }}", region: us-east-1, service: s3}

steps:
  - name: Make a bucket
    put: ${{ bucket }}
    cleanup:
      - name: Delete the bucket
        delete: ${{ bucket }}

  - name: The key ${{ key }}
    for_each: [plain.txt, a b+c.txt, "ünï/cødé €.txt", "50%?#&=;.txt", "(it's)*!$,@:~[1]^|.txt"]
    as: key
    steps:
      # Without `urlencode`, a `?` or a `#` in the key would end the URL's path.
      - name: Store it
        put:
          url: ${{ bucket }}/${{ key | urlencode }}
          body: Stored as ${{ key }}
        cleanup:
          - name: Delete ${{ key }}
            delete: ${{ bucket }}/${{ key | urlencode }}

      - name: Read it back
        get: ${{ bucket }}/${{ key | urlencode }}
        expect:
          body: Stored as ${{ key }}

      - name: The bucket lists it
        get:
          url: ${{ bucket }}
          query: {list-type: 2, prefix: "${{ key }}"}
        expect:
          body | xml | jsonpath('$.ListBucketResult.Contents.Key'): ${{ key }}

  - name: A wrong secret is refused
    get:
      url: ${{ bucket }}/plain.txt
      aws: {key: tester, secret: not-the-s3cret, region: us-east-1, service: s3}
    expect:
      status: 403
      body | xml | jsonpath('$.Error.Code'): SignatureDoesNotMatch

  - name: Get temporary credentials
    post:
      url: ${{ minio }}/
      form: {Action: AssumeRole, Version: "2011-06-15"}
      aws: {key: tester, secret: "${{ secrets.minio_password }}", region: us-east-1, service: sts}
    capture:
      temporary: body | xml | jsonpath('$.AssumeRoleResponse.AssumeRoleResult.Credentials')

  - name: They work, with their session token
    get:
      url: ${{ bucket }}/plain.txt
      aws:
        key: ${{ temporary.AccessKeyId }}
        secret: ${{ temporary.SecretAccessKey }}
        token: ${{ temporary.SessionToken }}
        region: us-east-1
        service: s3
    expect:
      body: Stored as plain.txt
