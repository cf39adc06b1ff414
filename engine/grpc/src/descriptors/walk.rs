//! Visits the messages of a file, however deeply they are nested.

use prost_reflect::prost_types::{DescriptorProto, FileDescriptorProto};

/// `name` inside `scope`, which is a package or a message's full name.
pub(super) fn qualify(scope: &str, name: &str) -> String {
    if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") }
}

/// `visit` is given each message's full name too.
pub(super) fn each_message(file: &mut FileDescriptorProto, visit: &mut impl FnMut(&str, &mut DescriptorProto)) {
    let package = file.package().to_owned();
    each_message_in(&package, &mut file.message_type, visit);
}

fn each_message_in(scope: &str, messages: &mut [DescriptorProto], visit: &mut impl FnMut(&str, &mut DescriptorProto)) {
    for message in messages {
        let full_name = qualify(scope, message.name());
        visit(&full_name, message);
        each_message_in(&full_name, &mut message.nested_type, visit);
    }
}
