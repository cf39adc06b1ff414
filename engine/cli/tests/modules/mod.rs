//! Which files of a crate use which, read from the paths in its source.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::LazyLock;

use regex::Regex;

/// A module's path from the root of its crate, whose own is empty.
type ModulePath = Vec<String>;

/// A comment, a raw string, a string, a character, a word, `::`, or any other mark.
static TOKEN: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r###"(?s)//[^\n]*|r##".*?"##|r#".*?"#|r"[^"]*"|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])'|\w+|::|\S"###).unwrap()
});

#[derive(Default)]
struct Module {
    file: String,
    /// Every path that the code itself uses.
    paths: Vec<Vec<String>>,
    /// What each `use` brings in, by the name that it has here.
    imports: BTreeMap<String, Vec<String>>,
    /// The modules that are imported with `*`.
    globs: Vec<Vec<String>>,
    /// The names of the items that the file defines.
    items: BTreeSet<String>,
}

impl Module {
    fn parse(file: &str, source: &str) -> Self {
        let tokens = TOKEN.find_iter(without_unit_tests(source)).map(|token| token.as_str());
        let tokens: Vec<_> = tokens.filter(|token| !token.starts_with("//")).collect();
        let mut module = Self { file: file.to_owned(), ..Self::default() };
        let mut exports = Vec::new();
        let mut words = BTreeSet::new();
        let mut rest = &tokens[..];
        while let [token, after @ ..] = rest {
            match (*token, after) {
                ("pub", ["use", tree @ ..] | ["(", _, ")", "use", tree @ ..]) => {
                    rest = module.read_use(tree, Vec::new(), &mut exports);
                }
                ("use", tree) => {
                    let mut imported = Vec::new();
                    rest = module.read_use(tree, Vec::new(), &mut imported);
                    module.paths.extend(imported);
                }
                ("mod", [_, after @ ..]) => rest = after,
                ("struct" | "enum" | "trait" | "type" | "fn" | "const" | "static", [name, ..]) => {
                    module.items.insert((*name).to_owned());
                    rest = after;
                }
                (_, ["::", ..]) if is_word(token) => {
                    words.insert(*token);
                    let mut path = vec![(*token).to_owned()];
                    rest = after;
                    while let ["::", segment, after @ ..] = rest {
                        path.push((*segment).to_owned());
                        rest = after;
                    }
                    module.paths.push(path);
                }
                _ => {
                    words.insert(*token);
                    rest = after;
                }
            }
        }
        // A name that is only passed on is not used.
        module.paths.extend(exports.into_iter().filter(|path| words.contains(path.last().unwrap().as_str())));
        module
    }

    /// Reads one tree of a `use` into `found`, and returns the tokens after it.
    fn read_use<'a>(
        &mut self,
        tokens: &'a [&'a str],
        mut path: Vec<String>,
        found: &mut Vec<Vec<String>>,
    ) -> &'a [&'a str] {
        match tokens {
            ["{", ..] => {
                let mut rest = tokens;
                while !matches!(rest, ["}", ..] | [",", "}", ..]) {
                    rest = self.read_use(&rest[1..], path.clone(), found);
                }
                &rest[if rest[0] == "," { 2 } else { 1 }..]
            }
            ["*", rest @ ..] => {
                self.globs.push(path.clone());
                found.push(path);
                rest
            }
            ["::", rest @ ..] => self.read_use(rest, vec!["::".to_owned()], found),
            [segment, "::", rest @ ..] => {
                path.push((*segment).to_owned());
                self.read_use(rest, path, found)
            }
            [last, rest @ ..] => {
                if *last != "self" {
                    path.push((*last).to_owned());
                }
                let (name, rest) = match rest {
                    ["as", alias, rest @ ..] => ((*alias).to_owned(), rest),
                    _ => (path.last().unwrap().clone(), rest),
                };
                if path[0] != name {
                    self.imports.insert(name, path.clone());
                }
                found.push(path);
                rest
            }
            [] => tokens,
        }
    }
}

/// Unit tests come last in a file, and may use anything.
pub fn without_unit_tests(source: &str) -> &str {
    source.split("#[cfg(test)]\nmod tests {").next().unwrap()
}

fn is_word(token: &str) -> bool {
    token.chars().all(|character| character.is_alphanumeric() || character == '_')
}

/// What a path names.
enum Target {
    Module(ModulePath),
    ItemOf(ModulePath),
}

pub struct Crate {
    modules: BTreeMap<ModulePath, Module>,
}

impl Crate {
    /// Takes each file's path from `src`, and its text.
    pub fn parse(files: &[(String, String)]) -> Self {
        let mut modules = BTreeMap::new();
        for (file, source) in files {
            let mut path: ModulePath = file.trim_end_matches(".rs").split('/').map(str::to_owned).collect();
            path.pop_if(|last| ["mod", "lib", "main"].contains(&last.as_str()));
            modules.insert(path, Module::parse(file, source));
        }
        Self { modules }
    }

    /// Gives nothing for a path into another crate.
    fn resolve(&self, from: &ModulePath, path: &[String]) -> Option<Target> {
        let mut module = from.clone();
        for (index, segment) in path.iter().enumerate() {
            match segment.as_str() {
                "crate" => module.clear(),
                "super" => drop(module.pop()),
                "self" => {}
                name => match self.look_up(&module, name, index > 0)? {
                    Target::Module(inner) => module = inner,
                    item => return Some(item),
                },
            }
        }
        Some(Target::Module(module))
    }

    /// A name that is `qualified` with the module is one of the module's own unless it is imported.
    fn look_up(&self, path: &ModulePath, name: &str, qualified: bool) -> Option<Target> {
        let child = [&path[..], &[name.to_owned()]].concat();
        if self.modules.contains_key(&child) {
            return Some(Target::Module(child));
        }
        let module = self.modules.get(path)?;
        if let Some(imported) = module.imports.get(name) {
            return self.resolve(path, imported);
        }
        if !qualified {
            return None;
        }
        let through_glob = module.globs.iter().find_map(|glob| match self.resolve(path, glob)? {
            Target::Module(other) if self.modules[&other].items.contains(name) => Some(other),
            _ => None,
        });
        Some(Target::ItemOf(through_glob.unwrap_or_else(|| path.clone())))
    }

    /// For each file, the other files that it uses, with the names that it takes from each.
    fn edges(&self) -> BTreeMap<&str, BTreeMap<&str, BTreeSet<&str>>> {
        let mut edges = BTreeMap::new();
        for (from, module) in &self.modules {
            let mut used = BTreeMap::<_, BTreeSet<_>>::new();
            for path in &module.paths {
                if let Some(Target::ItemOf(to) | Target::Module(to)) = self.resolve(from, path)
                    && to != *from
                {
                    let name = path.iter().find(|name| name.starts_with(char::is_uppercase)).or(path.last());
                    used.entry(self.modules[&to].file.as_str()).or_default().insert(name.unwrap().as_str());
                }
            }
            edges.insert(module.file.as_str(), used);
        }
        edges
    }

    /// Each group of files that all reach one another, as a line for every use within the group.
    pub fn circles(&self) -> Vec<Vec<String>> {
        let edges = self.edges();
        let reached_from = |start| {
            let mut reached = BTreeSet::new();
            let mut pending = vec![start];
            while let Some(file) = pending.pop() {
                pending.extend(edges[file].keys().copied().filter(|next| reached.insert(*next)));
            }
            reached
        };
        let reach: BTreeMap<_, _> = edges.keys().map(|file| (*file, reached_from(*file))).collect();
        let mut groups = BTreeSet::<Vec<&str>>::new();
        for (file, reached) in reach.iter().filter(|(file, reached)| reached.contains(*file)) {
            groups.insert(reached.iter().copied().filter(|other| reach[other].contains(file)).collect());
        }
        let describe = |group: &Vec<&str>| {
            let mut lines = Vec::new();
            for from in group {
                for (to, names) in edges[from].iter().filter(|(to, _)| group.contains(to)) {
                    lines.push(format!("{from} -> {to} ({})", Vec::from_iter(names.iter().copied()).join(", ")));
                }
            }
            lines
        };
        groups.iter().map(describe).collect()
    }
}
