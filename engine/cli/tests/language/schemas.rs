//! The `schema` matcher: files, pointers, OpenAPI's dialect, and what is no schema.

use crate::api::{ScenarioRun, play_with};

const API: &str = r##"
openapi: 3.0.3
info: {title: Pets, version: "1"}
paths:
  /pets/{id}:
    get:
      responses:
        200:
          description: One pet
          content: {application/json: {schema: {$ref: "#/components/schemas/Pet"}}}
components:
  schemas:
    Pet:
      type: object
      required: [password]
      properties:
        password: {type: string, writeOnly: true}
        name: {type: string}
        tag: {type: string, nullable: true}
        age: {type: integer, minimum: 0, exclusiveMinimum: true, maximum: 9, exclusiveMaximum: false}
        owner: {nullable: true, allOf: [{$ref: "parts/people.yaml#/Person"}]}
        size: {type: string, nullable: true, enum: [s, m]}
        enum: {type: string, nullable: true}
        fixed: {enum: [{type: a, nullable: true}]}
    Broken: {type: strnig}
"##;

const FILES: [(&str, &str); 10] = [
    ("api.yaml", API),
    (
        "parts/people.yaml",
        "Person: {type: object, required: [id], properties: {pet: {$ref: '../api.yaml#/components/schemas/Pet'}}}",
    ),
    ("new.yaml", "openapi: 3.1.0\ncomponents: {schemas: {Tag: {type: string, nullable: true}}}"),
    ("old.json", r#"{"swagger": "2.0", "definitions": {"Tag": {"type": "string", "x-nullable": true}}}"#),
    ("copied.yaml", "{type: string, nullable: true}"),
    ("C#/tag.json", r#"{"type": "string"}"#),
    ("library.json", r#"{"$defs": {"tag": {"$anchor": "tag", "type": "string"}}}"#),
    ("sample.json", r#"{"id": 7, "title": "Rex"}"#),
    ("empty.json", "{}"),
    ("relay.yaml", "$ref: sample.json"),
];

fn judge(schema: &str, value: &str) -> ScenarioRun {
    let scenario = format!("vars: {{it: {value}}}\nsteps:\n  - expect:\n      it:\n        schema: {schema}");
    play_with(&FILES, &scenario, &[])
}

#[test]
fn openapi_3_0_keywords_mean_what_they_do_there() {
    let pet = "api.yaml#/components/schemas/Pet";
    judge(pet, "{tag: null, owner: null, enum: null, age: 9, fixed: {type: a, nullable: true}}").exits(0);
    judge(pet, "{tag: a, owner: {id: 1, pet: {tag: null}}, age: 1}").exits(0);
    for (value, complaint) in [
        ("{name: null}", "/name: want string"),
        ("{tag: 1}", "/tag: want"),
        ("{age: 0}", "/age: must be > 0"),
        ("{age: 10}", "/age: must be <="),
        ("{owner: {}}", "/owner: missing properties 'id'"),
        ("{owner: {id: 1, pet: {name: 1}}}", "/owner/pet/name"),
        ("{size: null}", "/size"),
    ] {
        judge(pet, value).exits(1).says(complaint);
    }
}

#[test]
fn nullable_counts_unless_the_document_is_plain_json_schema() {
    for schema in ["old.json#/definitions/Tag", "copied.yaml", "{type: string, nullable: true}"] {
        judge(schema, "null").exits(0);
        judge(schema, "1").exits(1);
    }
    judge("new.yaml#/components/schemas/Tag", "null").exits(1);
}

#[test]
fn a_schema_is_reached_by_a_pointer_an_anchor_or_a_reference() {
    for schema in [
        "api.yaml#/paths/~1pets~1{id}/get/responses/200/content/application~1json/schema",
        "{$ref: 'api.yaml#/components/schemas/Pet'}",
        "{$ref: '#/$defs/pet', $defs: {pet: {$ref: 'api.yaml#/components/schemas/Pet'}}}",
    ] {
        judge(schema, "{name: Rex}").exits(0);
        judge(schema, "{name: 1}").exits(1);
    }
    for schema in ["C#/tag.json", "library.json#tag", "library.json#/$defs/tag"] {
        judge(schema, "a").exits(0);
        judge(schema, "1").exits(1);
    }
    judge("api.yaml#/components/schemas/Pett", "1").exits(2).says("did you mean `Pet`?");
    judge("api.yaml#/components/schemas/Broken", "1").exits(2).says("not a valid JSON Schema");
    judge("{$ref: 'http://127.0.0.1:9/a.json'}", "1").exits(2).says("never fetched");
}

#[test]
fn what_would_accept_anything_is_refused() {
    for (schema, hint) in [
        ("api.yaml", "api.yaml#/components/schemas/Pet"),
        ("old.json", "old.json#/definitions/Tag"),
        ("{items: {$ref: api.yaml}}", "api.yaml#/components/schemas/Pet"),
        ("api.yaml#/components/schemas", "api.yaml#/components/schemas/Pet"),
        ("api.yaml#/paths/~1pets~1{id}/get", "/get/responses/200/content/application~1json/schema"),
        ("parts/people.yaml", "people.yaml#/Person"),
        ("library.json", "library.json#/$defs/tag"),
        ("sample.json", "use `equals`"),
        ("empty.json", "use `equals`"),
        ("relay.yaml", "sample.json"),
        ("{id: {type: string}}", "fields go under `properties`"),
    ] {
        judge(schema, "1").exits(2).says("would check nothing").says(hint);
    }
    judge("${{ load('api.yaml') }}", "1").exits(1).says("describes a whole API");
}

#[test]
fn a_uri_template_may_expand_to_a_path() {
    judge("{format: uri-template}", "'https://example.com/{user}/gists{/id}{?page}'").exits(0);
    judge("{format: uri-template}", "'https://example.com/{a{b}}'").exits(1);
}
