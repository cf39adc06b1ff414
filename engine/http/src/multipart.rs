//! Writes a multipart body.

use indexmap::IndexMap;
use jaunt_action::{ActionError, Context};
use jaunt_eval::{Data, Value};
use jaunt_message::file_segment;
use jaunt_net::{BodySource, Segment};
use jaunt_spec::FilePath;
use jaunt_spec::model::OneOrMany;
use schemars::JsonSchema;
use serde::Deserialize;

#[derive(JsonSchema)]
#[schemars(untagged)]
#[expect(
    dead_code,
    reason = "it describes what `encode` tells apart by hand, as serde's untagged enums hide their errors"
)]
pub enum WrittenPart {
    Text(String),
    Part(Part),
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Part {
    /// A file to upload.
    file: Option<FilePath>,
    /// The content, instead of a file's.
    #[schemars(with = "Option<String>")]
    text: Option<Data>,
    /// The content as JSON, with the type `application/json`.
    #[serde(default, deserialize_with = "Data::even_null")]
    #[schemars(with = "Option<Data>", !default)]
    json: Option<Data>,
    /// The name that the server is told. By default the file's.
    filename: Option<String>,
    /// The part's type. By default it is guessed from the name.
    content_type: Option<String>,
}

pub fn encode(
    fields: &IndexMap<String, OneOrMany<Data>>,
    boundary: &str,
    context: &Context,
) -> Result<BodySource, ActionError> {
    // As browsers write names, so that none can end its header.
    let quoted = |name: &str| format!("\"{}\"", name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A"));
    let mut segments = Vec::new();
    for (name, Data(value)) in
        fields.iter().flat_map(|(name, values)| values.as_slice().iter().map(move |value| (name, value)))
    {
        let part = match value {
            Value::Null => continue,
            Value::Map(_) => value.read().map_err(|error| error.about(&format!("the part `{name}`")))?,
            _ => Part { text: Some(Data(value.clone())), ..Part::default() },
        };
        let content = match (&part.file, &part.text, &part.json) {
            (Some(file), None, None) => {
                file_segment(&context.place.source.dir().join(&file.0), context.limits().file_size)?
            }
            (None, Some(Data(text)), None) => {
                text.notice_secrets(name, context.secrets());
                Segment::Bytes(text.bytes()?)
            }
            (None, None, Some(Data(json))) => {
                json.notice_secrets(name, context.secrets());
                Segment::Bytes(json.to_json().into())
            }
            _ => return Err(format!("the part `{name}` needs one of `file`, `text` and `json`").into()),
        };
        let filename = part.filename.or_else(|| Some(part.file?.0.file_name()?.to_string_lossy().into_owned()));
        let guessed = || filename.as_ref().map(|name| mime_guess::from_path(name).first_or_octet_stream().to_string());
        let mut head = format!("--{boundary}\r\nContent-Disposition: form-data; name={}", quoted(name));
        head.extend(filename.as_ref().map(|filename| format!("; filename={}", quoted(filename))));
        let implied = part.json.map(|_| "application/json".to_owned());
        if let Some(content_type) = part.content_type.or(implied).or_else(guessed) {
            jaunt_message::header_value("content_type", &content_type)?;
            head.push_str(&format!("\r\nContent-Type: {content_type}"));
        }
        head.push_str("\r\n\r\n");
        segments.extend([Segment::Bytes(head.into()), content, Segment::Bytes("\r\n".into())]);
    }
    segments.push(Segment::Bytes(format!("--{boundary}--\r\n").into()));
    Ok(BodySource::of_segments(segments))
}

/// A written multipart type keeps its subtype and parameters, but cannot know the boundary.
pub fn content_type(written: Option<&str>, boundary: &str) -> String {
    let is_multipart = |kind: &&str| kind.trim_start().to_ascii_lowercase().starts_with("multipart/");
    let parts = written.filter(is_multipart).unwrap_or("multipart/form-data").split(';');
    let is_kept = |part: &&str| !part.trim().is_empty() && !part.trim().to_ascii_lowercase().starts_with("boundary=");
    let kept: Vec<_> = parts.filter(is_kept).collect();
    format!("{}; boundary={boundary}", kept.join(";"))
}
