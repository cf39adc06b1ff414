//! Descriptors from .proto files or descriptor sets, and finding a method in them.

mod editions;
mod file_set;
mod source;
mod walk;

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Mutex;

use jaunt_action::locked;
use jaunt_eval::Error;
use jaunt_spec::{Limits, Source, did_you_mean, display_path, quoted_list};
use prost_reflect::{DescriptorPool, MethodDescriptor};

pub(crate) use self::editions::decode_file;
pub(crate) use self::file_set::FileSet;

/// Each set of files is compiled once.
#[derive(Default)]
pub struct Protos(Mutex<HashMap<[Vec<PathBuf>; 2], DescriptorPool>>);

impl Protos {
    pub fn load(&self, files: Vec<PathBuf>, imports: Vec<PathBuf>) -> Result<DescriptorPool, String> {
        let key = [files, imports];
        if let Some(pool) = locked(&self.0).get(&key) {
            return Ok(pool.clone());
        }
        let pool = compile(&key[0], &key[1])?;
        Ok(locked(&self.0).entry(key).or_insert(pool).clone())
    }
}

/// A file whose name does not end in `.proto` is a binary descriptor set.
pub fn compile(paths: &[PathBuf], imports: &[PathBuf]) -> Result<DescriptorPool, String> {
    let is_source = |path: &&PathBuf| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("proto"));
    let (sources, sets): (Vec<_>, Vec<_>) = paths.iter().partition(is_source);
    let mut files = FileSet::default();
    source::parse_with_imports(&sources, imports)?.into_iter().for_each(|file| files.add(file));
    for set in sets {
        let bytes = Source::read_bytes(set, Limits::default().file_size)?;
        let decoded = editions::decode_set(&bytes)
            .map_err(|error| format!("{} is not a descriptor set: {error}", display_path(set)))?;
        decoded.into_iter().for_each(|file| files.add(file));
    }
    files.add_well_known();
    let advice = match files.missing_imports().first() {
        Some(name) => format!("; the descriptor set lacks {name}, which protoc's `--include_imports` adds"),
        None => String::new(),
    };
    // Only its Debug form has the file and the line.
    files.into_pool().map_err(|error| format!("{error:?}{advice}"))
}

/// `pkg.Service/Method` as its two halves.
pub fn split(method: &str) -> Result<(&str, &str), Error> {
    let is_name =
        |name: &str| !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '.'));
    let halves =
        method.trim_start_matches('/').split_once('/').filter(|(service, name)| is_name(service) && is_name(name));
    halves.ok_or_else(|| Error::wrong(format!("`{method}` is not a method: write package.Service/Method")))
}

pub fn find(pool: &DescriptorPool, method: &str) -> Result<MethodDescriptor, Error> {
    let (service, name) = split(method)?;
    let unknown = |message: String, wanted: &str, known: Vec<String>| {
        let known = || known.iter().map(String::as_str);
        let listing = || (known().count() > 0).then(|| format!("there is {}", quoted_list(known().take(20))));
        Error::wrong(message).with_hint(did_you_mean(wanted, known()).or_else(listing))
    };
    let Some(found) = pool.get_service_by_name(service) else {
        return Err(unknown(
            format!("there is no service `{service}`"),
            service,
            pool.services().map(|it| it.full_name().into()).collect(),
        ));
    };
    let method = found.methods().find(|method| method.name() == name);
    method.ok_or_else(|| {
        unknown(
            format!("`{service}` has no method `{name}`"),
            name,
            found.methods().map(|it| it.name().into()).collect(),
        )
    })
}
