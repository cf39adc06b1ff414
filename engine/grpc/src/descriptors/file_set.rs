//! Makes a pool from files that need not fit together exactly.
//!
//! Servers leave out files that only hold options, know a file by another name than the one that imports it, or list
//! no imports at all. So the types that a file uses decide what it depends on.

use std::collections::{BTreeSet, HashMap, HashSet};

use prost_reflect::prost_types::field_descriptor_proto::Type;
use prost_reflect::prost_types::{
    DescriptorProto, EnumDescriptorProto, EnumValueDescriptorProto, FieldDescriptorProto, FileDescriptorProto,
};
use prost_reflect::{DescriptorError, DescriptorPool};

use super::walk::{each_message, qualify};

#[derive(Clone, Default)]
pub(crate) struct FileSet {
    files: Vec<FileDescriptorProto>,
    index: Index,
}

#[derive(Clone, Default)]
struct Index {
    file_names: HashSet<String>,
    /// The name of the file that defines each message, enum and service.
    symbols: HashMap<String, String>,
}

impl Index {
    /// The file that defines `name`. A name without a leading dot is looked for from `scope` outwards.
    fn file_of(&self, scope: &str, name: &str) -> Option<&String> {
        if let Some(full_name) = name.strip_prefix('.') {
            return self.symbols.get(full_name);
        }
        let scopes = std::iter::successors(Some(scope), |scope| Some(scope.rsplit_once('.')?.0));
        scopes.chain([""]).find_map(|scope| self.symbols.get(&qualify(scope, name)))
    }
}

impl FileSet {
    /// A second file of the same name is left out.
    pub fn add(&mut self, mut file: FileDescriptorProto) {
        if !self.index.file_names.insert(file.name().to_owned()) {
            return;
        }
        each_message(&mut file, &mut |_, message| separate_json_names(message));
        let symbols = symbols_of(&mut file);
        self.index.symbols.extend(symbols.into_iter().map(|symbol| (symbol, file.name().to_owned())));
        self.files.push(file);
    }

    /// For a server's files. It also leaves out one that is here already under another name.
    pub fn add_unless_defined(&mut self, mut file: FileDescriptorProto) {
        if symbols_of(&mut file).iter().any(|symbol| self.defines(symbol)) {
            return;
        }
        each_message(&mut file, &mut |_, message| remove_extensions_from_fields(message));
        if file.syntax() == "proto3" {
            file.enum_type.iter_mut().for_each(start_at_zero);
            each_message(&mut file, &mut |_, message| message.enum_type.iter_mut().for_each(start_at_zero));
        }
        self.add(file);
    }

    /// Servers and descriptor sets may leave these out, and an `Any` can hold one that no file imports.
    pub fn add_well_known(&mut self) {
        for file in DescriptorPool::global().file_descriptor_protos() {
            if !self.index.file_names.contains(file.name()) {
                self.add_unless_defined(file.clone());
            }
        }
    }

    pub fn defines(&self, symbol: &str) -> bool {
        self.index.symbols.contains_key(symbol)
    }

    pub fn missing_imports(&self) -> BTreeSet<String> {
        let imports = self.files.iter().flat_map(|file| &file.dependency);
        imports.filter(|name| !self.index.file_names.contains(*name)).cloned().collect()
    }

    /// The types that fields and methods use and no file defines.
    pub fn missing_types(&mut self) -> BTreeSet<String> {
        let mut missing = BTreeSet::new();
        for file in &mut self.files {
            each_used_type(file, &mut |scope, name| {
                if self.index.file_of(scope, name).is_none() {
                    missing.insert(name.trim_start_matches('.').to_owned());
                }
            });
        }
        missing
    }

    /// Gives each field of a missing type the scalar type that is sent in the same way, and removes each method that
    /// uses one. It returns those methods, as `package.Service/Method`, each with the type that it lacks.
    pub fn work_around_missing_types(&mut self) -> HashMap<String, String> {
        let is_missing = |scope: &str, name: &str| !name.is_empty() && self.index.file_of(scope, name).is_none();
        let mut removed = HashMap::new();
        for file in &mut self.files {
            each_message(file, &mut |scope, message| {
                for field in message.field.iter_mut().filter(|field| is_missing(scope, field.type_name())) {
                    match field.r#type() {
                        Type::Enum => field.set_type(Type::Int32),
                        Type::Message => field.set_type(Type::Bytes),
                        _ => continue,
                    }
                    field.type_name = None;
                    field.default_value = None;
                }
            });
            let package = file.package().to_owned();
            for service in &mut file.service {
                let service_name = qualify(&package, service.name());
                service.method.retain(|method| {
                    let types = [method.input_type(), method.output_type()];
                    let Some(missing) = types.into_iter().find(|name| is_missing(&package, name)) else { return true };
                    removed.insert(format!("{service_name}/{}", method.name()), missing.trim_start_matches('.').into());
                    false
                });
            }
        }
        removed
    }

    pub fn into_pool(self) -> Result<DescriptorPool, DescriptorError> {
        let Self { mut files, index } = self;
        files.iter_mut().for_each(|file| link(file, &index));
        let mut pool = DescriptorPool::new();
        pool.add_file_descriptor_protos(files)?;
        Ok(pool)
    }
}

fn symbols_of(file: &mut FileDescriptorProto) -> Vec<String> {
    let enums = file.enum_type.iter().map(|it| it.name());
    let services = file.service.iter().map(|it| it.name());
    let mut symbols: Vec<_> = enums.chain(services).map(|name| qualify(file.package(), name)).collect();
    each_message(file, &mut |full_name, message| {
        symbols.push(full_name.to_owned());
        symbols.extend(message.enum_type.iter().map(|it| qualify(full_name, it.name())));
    });
    symbols
}

/// Calls `visit` with the scope and the name of the type of each field and method.
fn each_used_type(file: &mut FileDescriptorProto, visit: &mut impl FnMut(&str, &str)) {
    each_message(file, &mut |scope, message| {
        let names = message.field.iter().map(|field| field.type_name());
        names.filter(|name| !name.is_empty()).for_each(|name| visit(scope, name));
    });
    for method in file.service.iter().flat_map(|service| &service.method) {
        visit(file.package(), method.input_type());
        visit(file.package(), method.output_type());
    }
}

/// Makes the file import exactly the files whose types it uses. An extension that needs a missing type is removed.
fn link(file: &mut FileDescriptorProto, index: &Index) {
    let mut imports = BTreeSet::new();
    each_used_type(file, &mut |scope, name| imports.extend(index.file_of(scope, name)));
    let mut link_extensions = |scope: &str, extensions: &mut Vec<FieldDescriptorProto>| {
        extensions.retain(|extension| {
            let names = [extension.extendee(), extension.type_name()].into_iter().filter(|name| !name.is_empty());
            let files: Option<Vec<_>> = names.map(|name| index.file_of(scope, name)).collect();
            files.map(|files| imports.extend(files)).is_some()
        });
    };
    let package = file.package().to_owned();
    link_extensions(&package, &mut file.extension);
    each_message(file, &mut |scope, message| link_extensions(scope, &mut message.extension));
    file.dependency = imports.into_iter().filter(|name| *name != file.name()).cloned().collect();
    file.public_dependency.clear();
    file.weak_dependency.clear();
}

/// proto2 lets `foo_bar` and `fooBar` share a JSON name, which prost-reflect refuses. Each then goes by its own name.
fn separate_json_names(message: &mut DescriptorProto) {
    let folded = |field: &FieldDescriptorProto| field.name().replace('_', "").to_lowercase();
    let mut counts: HashMap<String, usize> = HashMap::new();
    for field in &message.field {
        *counts.entry(folded(field)).or_default() += 1;
    }
    for field in message.field.iter_mut().filter(|field| counts[&folded(field)] > 1) {
        field.json_name = field.name.clone();
    }
}

/// Node's reflection calls every file proto3, even one with proto2's enums, which need not start at zero.
fn start_at_zero(enumeration: &mut EnumDescriptorProto) {
    match enumeration.value.iter().position(|value| value.number() == 0) {
        Some(position) => enumeration.value[..=position].rotate_right(1),
        None => {
            let name = Some(format!("{}_UNSPECIFIED", enumeration.name()));
            enumeration.value.insert(0, EnumValueDescriptorProto { name, number: Some(0), options: None });
        }
    }
}

/// Node's reflection lists a message's extensions among its fields as well.
fn remove_extensions_from_fields(message: &mut DescriptorProto) {
    let ranges: Vec<_> = message.extension_range.iter().map(|range| range.start()..range.end()).collect();
    message.field.retain(|field| !ranges.iter().any(|range| range.contains(&field.number())));
}
