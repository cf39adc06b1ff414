//! Descriptors from .proto files or descriptor sets, and finding a method in them.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use jaunt_action::locked;
use jaunt_eval::Error;
use jaunt_spec::{Limits, Source, did_you_mean, display_path, quoted_list};
use prost_reflect::{DescriptorPool, MethodDescriptor};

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
pub fn compile(files: &[PathBuf], imports: &[PathBuf]) -> Result<DescriptorPool, String> {
    let real =
        |path: &PathBuf| path.canonicalize().map_err(|error| format!("cannot read {}: {error}", display_path(path)));
    let files = files.iter().map(real).collect::<Result<Vec<_>, _>>()?;
    let mut includes = imports.iter().map(real).collect::<Result<Vec<_>, _>>()?;
    let (sources, sets): (Vec<_>, Vec<_>) =
        files.iter().partition(|path| path.extension().is_some_and(|it| it.eq_ignore_ascii_case("proto")));
    for source in &sources {
        includes.push(root_of(source)?);
    }
    includes.extend(sources.iter().flat_map(|source| source.ancestors().skip(1)).map(Path::to_owned));
    // Only its Debug form has the line.
    let invalid = |error: protox::Error| format!("{error:?}");
    let mut pool =
        protox::Compiler::new(includes).map_err(invalid)?.open_files(&sources).map_err(invalid)?.descriptor_pool();
    add_well_known(&mut pool);
    for set in sets {
        let bytes = Source::read_bytes(set, Limits::default().file_size)?;
        pool.decode_file_descriptor_set(&bytes[..])
            .map_err(|error| format!("{} is not a descriptor set with its imports: {error}", display_path(set)))?;
    }
    Ok(pool)
}

/// So that an `Any` can hold a well-known type that no file imports.
pub(crate) fn add_well_known(pool: &mut DescriptorPool) {
    for file in DescriptorPool::global().file_descriptor_protos() {
        // One that is there already stays.
        pool.add_file_descriptor_proto(file.clone()).ok();
    }
}

/// Where the file's imports start: above the folders that spell its package, or else its own folder.
fn root_of(path: &Path) -> Result<PathBuf, String> {
    let source = Source::read(path, Limits::default().file_size)?;
    let folder = path.parent().unwrap_or(path);
    let package = source
        .text
        .lines()
        .find_map(|line| line.trim().strip_prefix("package ")?.split(';').next())
        .unwrap_or_default();
    let spelt: PathBuf = package.trim().split('.').collect();
    Ok(folder.ancestors().nth(spelt.components().count()).filter(|_| folder.ends_with(&spelt)).unwrap_or(folder).into())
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
