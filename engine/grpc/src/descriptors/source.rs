//! Parses .proto files, and finds the files that they import.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use jaunt_spec::{Limits, Source, display_path};
use prost_reflect::DescriptorPool;
use prost_reflect::prost_types::{
    EnumDescriptorProto, FieldDescriptorProto, FieldOptions, FileDescriptorProto, UninterpretedOption,
};
use regex::Regex;

use super::walk::each_message;

/// The number of `dependency` in a file's descriptor, by which the parser gives an import's place.
const IMPORT_TAG: i32 = 3;

/// Each file is parsed once, under the first name that reaches it. The well-known files are left to the caller.
pub(super) fn parse_with_imports(
    sources: &[&PathBuf],
    imports: &[PathBuf],
) -> Result<Vec<FileDescriptorProto>, String> {
    let imports = imports.iter().map(|folder| real_path(folder)).collect::<Result<Vec<_>, _>>()?;
    let mut loader = Loader::default();
    // Each file whose imports have not been looked for yet, with the root of the source that led to it.
    let mut pending = Vec::new();
    for source in sources {
        let path = real_path(source)?;
        if loader.names.contains_key(&path) {
            continue;
        }
        let file = parse(&path)?;
        let root = root_of(&path, file.package());
        let name = imports.iter().chain([&root]).find_map(|folder| path.strip_prefix(folder).ok()).unwrap_or(&path);
        pending.push((loader.name(file, &path, &name.to_string_lossy()), path, root));
    }
    let roots = pending.iter().map(|(_, _, root)| root.clone());
    let above = pending.iter().flat_map(|(_, path, _)| path.ancestors().skip(1).map(Path::to_owned));
    let shared_folders: Vec<_> = roots.chain(above).collect();

    let mut files = Vec::new();
    while let Some((mut file, path, root)) = pending.pop() {
        for position in 0..file.dependency.len() {
            let name = file.dependency[position].clone();
            let folders = imports.iter().chain([&root]).chain(&shared_folders);
            let Some(found) = folders.map(|folder| folder.join(&name)).find(|path| path.is_file()) else {
                if DescriptorPool::global().get_file_by_name(&name).is_some() {
                    continue;
                }
                return Err(import_not_found(&file, &path, position));
            };
            let found = real_path(&found)?;
            if !loader.names.contains_key(&found) {
                pending.push((loader.name(parse(&found)?, &found, &name), found.clone(), root.clone()));
            }
            file.dependency[position] = loader.names[&found].clone();
        }
        files.push(file);
    }
    Ok(files)
}

#[derive(Default)]
struct Loader {
    names: HashMap<PathBuf, String>,
    taken: HashSet<String>,
}

impl Loader {
    /// Files in two folders may both want a name such as `service.proto`. The second is then named by its path.
    fn name(&mut self, mut file: FileDescriptorProto, path: &Path, wanted: &str) -> FileDescriptorProto {
        let is_free = self.taken.insert(wanted.to_owned());
        let name = if is_free { wanted.to_owned() } else { path.to_string_lossy().trim_start_matches('/').to_owned() };
        self.names.insert(path.to_owned(), name.clone());
        file.name = Some(name);
        file
    }
}

fn real_path(path: &Path) -> Result<PathBuf, String> {
    path.canonicalize().map_err(|error| format!("cannot read {}: {error}", display_path(path)))
}

fn parse(path: &Path) -> Result<FileDescriptorProto, String> {
    let bytes = Source::read_bytes(path, Limits::default().file_size)?;
    // protoc takes a byte order mark, and comments in any encoding.
    let (text, _, _) = encoding_rs::UTF_8.decode(&bytes);
    let name = display_path(path).to_string();
    match protox::file::File::from_source(&name, &without_negative_infinities(&text)) {
        Ok(parsed) => Ok(without_options(parsed.into())),
        Err(error) if error.to_string().ends_with("found 'edition'") => Err(format!(
            "{name} is written in an edition, which jaunt cannot compile; leave `proto` out to use the server's \
             reflection, or give it a descriptor set from `protoc --include_imports --descriptor_set_out`"
        )),
        // Only its Debug form has the line.
        Err(error) => Err(format!("{error:?}")),
    }
}

/// protox cannot parse `-inf` or `-nan` as a custom option's value. Such options are not used, so the sign can go.
fn without_negative_infinities(text: &str) -> Cow<'_, str> {
    static SIGNED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"(?-u)(\)[\w.]*\s*=\s*)-(inf|nan)\b").expect("the pattern is valid"));
    if text.contains("-inf") || text.contains("-nan") { SIGNED.replace_all(text, "$1 $2") } else { text.into() }
}

/// Where the file's imports start: above the folders that spell its package, or else its own folder.
fn root_of(path: &Path, package: &str) -> PathBuf {
    let folder = path.parent().unwrap_or(path);
    let package_folders: PathBuf = package.split('.').collect();
    let above = folder.ancestors().nth(package_folders.components().count());
    above.filter(|_| folder.ends_with(&package_folders)).unwrap_or(folder).into()
}

fn import_not_found(file: &FileDescriptorProto, path: &Path, position: usize) -> String {
    let mut locations = file.source_code_info.iter().flat_map(|info| &info.location);
    let location = locations.find(|location| location.path == [IMPORT_TAG, position as i32]);
    let line = location.and_then(|location| location.span.first()).map_or(1, |line| line + 1);
    let name = &file.dependency[position];
    format!("{}:{line}: import '{name}' not found; `imports` names more folders to look in", display_path(path))
}

/// Keeps only the options that bear on messages. protoc accepts values for the others that protox cannot evaluate.
fn without_options(mut file: FileDescriptorProto) -> FileDescriptorProto {
    file.options = None;
    for service in &mut file.service {
        service.options = None;
        service.method.iter_mut().for_each(|method| method.options = None);
    }
    file.extension.iter_mut().for_each(strip_field);
    file.enum_type.iter_mut().for_each(strip_enum);
    each_message(&mut file, &mut |_, message| {
        message.options.iter_mut().for_each(|options| retain_needed(&mut options.uninterpreted_option));
        message.field.iter_mut().chain(&mut message.extension).for_each(strip_field);
        message.enum_type.iter_mut().for_each(strip_enum);
        message.oneof_decl.iter_mut().for_each(|oneof| oneof.options = None);
        message.extension_range.iter_mut().for_each(|range| range.options = None);
    });
    file
}

fn strip_field(field: &mut FieldDescriptorProto) {
    let Some(options) = field.options.take() else { return };
    // prost-reflect reads `packed` before it has evaluated the options.
    let packed = options.uninterpreted_option.iter().find(|option| is_named(option, "packed"));
    let packed = packed.map(|option| option.identifier_value() == "true");
    field.options = packed.map(|packed| FieldOptions { packed: Some(packed), ..FieldOptions::default() });
}

fn strip_enum(enumeration: &mut EnumDescriptorProto) {
    enumeration.options.iter_mut().for_each(|options| retain_needed(&mut options.uninterpreted_option));
    enumeration.value.iter_mut().for_each(|value| value.options = None);
}

fn retain_needed(options: &mut Vec<UninterpretedOption>) {
    const NEEDED: [&str; 3] = ["allow_alias", "map_entry", "message_set_wire_format"];
    options.retain(|option| NEEDED.iter().any(|name| is_named(option, name)));
}

fn is_named(option: &UninterpretedOption, name: &str) -> bool {
    matches!(&option.name[..], [part] if !part.is_extension && part.name_part == name)
}
