//! Decodes binary descriptors, and lowers those in an edition to proto2 or proto3, which are all that prost-reflect reads.
//!
//! Three features decide how a field is sent and shown, and only a file or a field can set them. prost's descriptor
//! types drop features, so the same bytes are decoded again into the small types here.

use prost::{DecodeError, Message};
use prost_reflect::prost_types::field_descriptor_proto::{Label, Type};
use prost_reflect::prost_types::{DescriptorProto, FieldDescriptorProto, FileDescriptorProto, OneofDescriptorProto};

use super::walk::each_message;

const IMPLICIT_PRESENCE: i32 = 2;
const EXPANDED_ENCODING: i32 = 2;
const DELIMITED_ENCODING: i32 = 2;

#[derive(Message)]
struct EncodedSet {
    #[prost(bytes, repeated, tag = "1")]
    files: Vec<Vec<u8>>,
}

#[derive(Message)]
struct FileFeatures {
    #[prost(message, repeated, tag = "4")]
    messages: Vec<MessageFeatures>,
    #[prost(message, repeated, tag = "7")]
    extensions: Vec<FieldFeatures>,
    #[prost(message, required, tag = "8")]
    options: FileOptions,
}

#[derive(Message)]
struct FileOptions {
    #[prost(message, required, tag = "50")]
    features: Features,
}

#[derive(Message)]
struct MessageFeatures {
    #[prost(message, repeated, tag = "2")]
    fields: Vec<FieldFeatures>,
    #[prost(message, repeated, tag = "3")]
    messages: Vec<MessageFeatures>,
    #[prost(message, repeated, tag = "6")]
    extensions: Vec<FieldFeatures>,
}

#[derive(Message)]
struct FieldFeatures {
    #[prost(message, required, tag = "8")]
    options: FieldOptions,
}

#[derive(Message)]
struct FieldOptions {
    #[prost(message, required, tag = "21")]
    features: Features,
}

/// When nothing is set, a field has explicit presence, a list is packed, and a message is prefixed by its length.
#[derive(Clone, Copy, Message)]
struct Features {
    #[prost(int32, optional, tag = "1")]
    field_presence: Option<i32>,
    #[prost(int32, optional, tag = "3")]
    repeated_field_encoding: Option<i32>,
    #[prost(int32, optional, tag = "5")]
    message_encoding: Option<i32>,
}

impl FieldFeatures {
    fn over(&self, file: Features) -> Features {
        let own = self.options.features;
        Features {
            field_presence: own.field_presence.or(file.field_presence),
            repeated_field_encoding: own.repeated_field_encoding.or(file.repeated_field_encoding),
            message_encoding: own.message_encoding.or(file.message_encoding),
        }
    }
}

pub(super) fn decode_set(bytes: &[u8]) -> Result<Vec<FileDescriptorProto>, DecodeError> {
    EncodedSet::decode(bytes)?.files.iter().map(|file| decode_file(file)).collect()
}

pub(crate) fn decode_file(bytes: &[u8]) -> Result<FileDescriptorProto, DecodeError> {
    let mut file = FileDescriptorProto::decode(bytes)?;
    match file.syntax() {
        "editions" => lower(&mut file, &FileFeatures::decode(bytes)?),
        // Some generators write the empty text for proto2.
        "" => file.syntax = None,
        _ => {}
    }
    Ok(file)
}

fn lower(file: &mut FileDescriptorProto, features: &FileFeatures) {
    let defaults = features.options.features;
    for (message, features) in file.message_type.iter_mut().zip(&features.messages) {
        lower_message(message, features, defaults);
    }
    for (extension, features) in file.extension.iter_mut().zip(&features.extensions) {
        lower_encoding(extension, features.over(defaults));
    }

    // Only proto3 has fields without presence. Without them, proto2 says everything else more exactly.
    let mut needs_proto3 = false;
    each_message(file, &mut |_, message| {
        needs_proto3 |= message.field.iter().any(|field| field.proto3_optional == Some(false));
    });
    file.syntax = Some(if needs_proto3 { "proto3" } else { "proto2" }.into());
    each_message(file, &mut |_, message| {
        for field in &mut message.field {
            if field.proto3_optional.take() == Some(true) && needs_proto3 {
                make_proto3_optional(field, &mut message.oneof_decl);
            }
        }
    });
}

/// Leaves in `proto3_optional` whether each single scalar field has presence.
fn lower_message(message: &mut DescriptorProto, features: &MessageFeatures, defaults: Features) {
    let entries = message.nested_type.iter().filter(|nested| is_map_entry(nested));
    let entry_suffixes: Vec<_> = entries.map(|entry| format!(".{}.{}", message.name(), entry.name())).collect();
    for (field, features) in message.field.iter_mut().zip(&features.fields) {
        // No feature changes how a map is sent.
        if entry_suffixes.iter().any(|suffix| field.type_name().ends_with(suffix)) {
            continue;
        }
        let features = features.over(defaults);
        if field.label() != Label::Repeated && field.r#type() != Type::Message && field.oneof_index.is_none() {
            field.proto3_optional = Some(features.field_presence != Some(IMPLICIT_PRESENCE));
        }
        lower_encoding(field, features);
    }
    for (extension, features) in message.extension.iter_mut().zip(&features.extensions) {
        lower_encoding(extension, features.over(defaults));
    }
    for (nested, features) in message.nested_type.iter_mut().zip(&features.messages) {
        if !is_map_entry(nested) {
            lower_message(nested, features, defaults);
        }
    }
}

fn is_map_entry(message: &DescriptorProto) -> bool {
    message.options.as_ref().is_some_and(|options| options.map_entry())
}

fn lower_encoding(field: &mut FieldDescriptorProto, features: Features) {
    match field.r#type() {
        Type::Message if features.message_encoding == Some(DELIMITED_ENCODING) => field.set_type(Type::Group),
        Type::Message | Type::Group | Type::String | Type::Bytes => {}
        _ if field.label() == Label::Repeated => {
            let is_packed = features.repeated_field_encoding != Some(EXPANDED_ENCODING);
            field.options.get_or_insert_default().packed = Some(is_packed);
        }
        _ => {}
    }
}

/// As protoc writes an `optional` field, so that the clients of a mock's reflection accept it.
fn make_proto3_optional(field: &mut FieldDescriptorProto, oneofs: &mut Vec<OneofDescriptorProto>) {
    field.proto3_optional = Some(true);
    field.default_value = None;
    field.oneof_index = Some(oneofs.len() as i32);
    oneofs.push(OneofDescriptorProto { name: Some(format!("_{}", field.name())), options: None });
}
