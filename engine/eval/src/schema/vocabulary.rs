//! The keywords of JSON Schema, of every draft. A validator ignores other keys, so a map of them accepts anything.

use crate::Value;

/// Keywords that hold a schema or a list of schemas.
pub const OF_SCHEMAS: &str = "additionalItems additionalProperties allOf anyOf contains contentSchema else if items \
    not oneOf prefixItems propertyNames then unevaluatedItems unevaluatedProperties";

/// Keywords that hold schemas by name.
pub const OF_NAMED_SCHEMAS: &str = "$defs definitions dependencies dependentSchemas patternProperties properties";

/// Those among them whose schemas apply only where a `$ref` names one.
const DEFINITIONS: &str = "$defs definitions";

/// Keywords that hold data and constrain a value.
pub const OF_DATA: &str = "$dynamicRef $recursiveRef $ref const dependentRequired enum exclusiveMaximum \
    exclusiveMinimum format maxContains maxItems maxLength maxProperties maximum minContains minItems minLength \
    minProperties minimum multipleOf pattern required type uniqueItems";

/// Keywords that constrain nothing.
pub const ANNOTATIONS: &str = "$anchor $comment $dynamicAnchor $id $recursiveAnchor $schema $vocabulary \
    contentEncoding contentMediaType default deprecated description examples readOnly title writeOnly";

/// OpenAPI's keys, which come along when a schema is copied from there.
pub const OPENAPI_ANNOTATIONS: &str = "components discriminator example externalDocs nullable xml";

pub fn is_in(keywords: &str, key: &str) -> bool {
    keywords.split(' ').any(|keyword| keyword == key)
}

fn keys(value: &Value) -> impl Iterator<Item = &str> {
    value.as_map().into_iter().flat_map(|map| map.keys()).map(|key| key.as_str())
}

/// Whether a map has a keyword that some value could fail.
pub fn constrains(schema: &Value) -> bool {
    let is_keyword = |key| [OF_SCHEMAS, OF_NAMED_SCHEMAS, OF_DATA].iter().any(|keywords| is_in(keywords, key));
    keys(schema).any(|key| is_keyword(key) && !is_in(DEFINITIONS, key))
}

/// Whether a map is something else than a schema. One with annotations alone, such as `{}`, means any value.
pub fn is_no_schema(value: &Value) -> bool {
    let is_annotation = |key: &str| {
        is_in(ANNOTATIONS, key) || (is_in(OPENAPI_ANNOTATIONS, key) && key != "components") || key.starts_with("x-")
    };
    !constrains(value) && !keys(value).all(is_annotation)
}
