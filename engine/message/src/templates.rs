//! Finds and renders the Jinja files that make a request's body or a mock's answer.

use std::borrow::Cow;
use std::path::{Path, PathBuf};

use jaunt_action::Session;
use jaunt_eval::{JinjaTemplates, Result, Scope};

/// The real paths of the folders that a template may include from.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct TemplateRoots {
    /// Templates are named from this one.
    base: PathBuf,
    /// The folder of the step's file, or of its template if that is elsewhere.
    own: PathBuf,
}

impl TemplateRoots {
    /// For the template at the real path `path`, which a step in `folder` names.
    pub fn new(path: &Path, folder: &Path, base: &Path) -> std::io::Result<Self> {
        let folder = folder.canonicalize()?;
        let own = if path.starts_with(&folder) { &folder } else { path.parent().unwrap_or(&folder) };
        Ok(Self { base: base.canonicalize()?, own: own.to_owned() })
    }

    /// `base_name` is what an error calls the base folder.
    pub fn templates(&self, base_name: &'static str, session: &Session, scope: &dyn Scope) -> JinjaTemplates {
        let to_locate = self.clone();
        let to_join = self.clone();
        let locate = move |name: &str| {
            let missing = || format!("there is no template `{name}` beside this one or in {base_name}").into();
            to_locate.find(Path::new(name)).ok_or_else(missing)
        };
        let join = move |name: &str, parent: &str| {
            to_join.included(name, Path::new(parent)).map_or_else(|| name.to_owned(), |path| to_join.name_of(&path))
        };
        let library = session.run.library.clone();
        let secrets = session.run.secrets.clone();
        JinjaTemplates::new(library, secrets, *scope.limits(), &self.own, locate, join)
    }

    /// Renders the template at the real path `path` with every variable of the scope.
    pub fn render(&self, templates: &JinjaTemplates, path: &Path, scope: &dyn Scope) -> Result<String> {
        let variables =
            scope.variable_names().into_iter().filter_map(|name| Some((scope.variable(&name).ok()??, name)));
        templates.render(&self.name_of(path), variables.map(|(value, name)| (name, value)))
    }

    /// The file that `parent` means by `name`: the one beside it, or else the one in the base folder.
    pub fn included(&self, name: &str, parent: &Path) -> Option<PathBuf> {
        let beside = parent.parent().and_then(|folder| self.find(&folder.join(name)));
        beside.or_else(|| self.find(Path::new(name)))
    }

    fn find(&self, name: &Path) -> Option<PathBuf> {
        let path = self.base.join(name);
        file_below(&self.base, &path).or_else(|| file_below(&self.own, &path))
    }

    fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.base).unwrap_or(path).to_string_lossy().into_owned()
    }
}

/// The file at `path` if, with links and `..` followed, it is below `folder`.
pub fn file_below(folder: &Path, path: &Path) -> Option<PathBuf> {
    let real = folder.join(path).canonicalize().ok()?;
    (real.starts_with(folder.canonicalize().ok()?) && real.is_file()).then_some(real)
}

/// The `Content-Type` that a file's name implies.
pub fn content_type_of(path: &Path, otherwise: &'static str) -> Cow<'static, str> {
    match mime_guess::from_path(path).first_raw().unwrap_or(otherwise) {
        text if text.starts_with("text/") => format!("{text}; charset=utf-8").into(),
        other => other.into(),
    }
}
