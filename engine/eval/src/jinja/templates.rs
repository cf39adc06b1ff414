//! Whole Jinja files, such as a mock's pages.

use std::cell::Cell;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;
use jaunt_redact::Secrets;
use jaunt_spec::{Limits, Place, Source};
use minijinja::value::{Enumerator, Kwargs, Object, ObjectRepr, Rest, ValueKind, ValueOrKwargs};
use minijinja::{AutoEscape, Environment, Value as Jinja};

use super::builtins::BUILTINS;
use super::operators;
use super::values::{BindingObject, binding_to_jinja, explain, from_jinja, to_jinja, to_jinja_error};
use crate::syntax::Form;
use crate::values::work::check_work;
use crate::{
    About, Binding, Call, Error, Layout, Library, Matcher, Result, Scope, Template, Text, Value, derived, url,
};

/// The argument of a template's `where`. As in an expression, a variable inside a written map is only a value.
fn as_written(given: &Jinja, place: &Place) -> Result<Template> {
    let parts = || given.try_iter().map_err(|error| explain("where", &error));
    let form = match given.kind() {
        _ if given.downcast_object_ref::<BindingObject>().is_some() => Form::Constant(from_jinja(given)?),
        ValueKind::Seq => Form::List(parts()?.map(|item| as_written(&item, place)).collect::<Result<_>>()?),
        ValueKind::Map => {
            let entry = |key: Jinja| {
                let name =
                    key.as_str().ok_or_else(|| Error::wrong("in a template, quote the keys: where({'id': 1})"))?;
                let value = given.get_item(&key).map_err(|error| explain("where", &error))?;
                Ok((Template::constant(name.into(), place.clone()), as_written(&value, place)?))
            };
            Form::Map(parts()?.map(entry).collect::<Result<_>>()?)
        }
        _ => Form::Constant(from_jinja(given)?),
    };
    Ok(Template { form, place: place.clone() })
}

fn filter_where(list: &Jinja, matcher: &Jinja, scope: &dyn Scope) -> Result<Value> {
    let written = |place: &_| match matcher.downcast_object_ref::<BindingObject>() {
        Some(_) => Template::spelt_out(&from_jinja(matcher)?, place),
        None => as_written(matcher, place),
    };
    Matcher::for_items(scope.library(), written)?.keep(from_jinja(list)?.list_for("where")?, scope)
}

/// How a template prints a value, so that it stays one value in what the template makes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Escaping {
    None,
    /// For HTML and XML.
    Markup,
    Json,
    /// For a URL-encoded form.
    Percent,
}

impl Escaping {
    fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()? {
            "json" => Some(Self::Json),
            "txt" | "env" | "csv" => Some(Self::None),
            "html" | "xml" => Some(Self::Markup),
            _ => None,
        }
    }
}

/// Jinja files. What they print is escaped.
pub struct JinjaTemplates(Environment<'static>);

/// What readers and `where` can see inside a template. It has no variables, as minijinja looks those up.
struct TemplateScope {
    library: Arc<Library>,
    secrets: Arc<Secrets>,
    limits: Limits,
    dir: PathBuf,
}

impl Scope for TemplateScope {
    fn variable(&self, _: &str) -> Result<Option<Binding>> {
        Ok(None)
    }

    fn library(&self) -> &Library {
        &self.library
    }

    fn secrets(&self) -> &Secrets {
        &self.secrets
    }

    fn limits(&self) -> &Limits {
        &self.limits
    }
}

impl JinjaTemplates {
    /// `locate` turns a template's name into a path, or refuses it. `join` gives the name of the template that
    /// is meant by what an `include` or `extends` says, and by the name of the template that says it.
    pub fn new(
        library: Arc<Library>,
        secrets: Arc<Secrets>,
        limits: Limits,
        dir: &Path,
        locate: impl Fn(&str) -> Result<PathBuf> + Send + Sync + 'static,
        join: impl Fn(&str, &str) -> String + Send + Sync + 'static,
    ) -> Self {
        let mut environment = BUILTINS.clone();
        environment.set_fuel(Some(limits.expression_work));
        environment.set_formatter(move |output, state, value| {
            let is_json = *state.auto_escape() == AutoEscape::Json;
            let is_percent = matches!(state.auto_escape(), AutoEscape::Custom(_));
            match value.kind() {
                _ if is_percent && value.is_safe() => Ok(write!(output, "{value}")?),
                _ if is_percent => {
                    let text = from_jinja(value).and_then(|value| Ok(url::encode(&value.text()?).to_string()));
                    Ok(output.write_str(&text.map_err(to_jinja_error)?)?)
                }
                ValueKind::Bool => Ok(write!(output, "{}", value.is_true())?),
                ValueKind::Plain | ValueKind::Seq | ValueKind::Map | ValueKind::Iterable if is_json => {
                    Ok(output
                        .write_str(&json_within_limit(value, Layout::Compact, &limits).map_err(to_jinja_error)?)?)
                }
                _ => minijinja::escape_formatter(output, state, value),
            }
        });
        environment.add_filter("tojson", move |value: &Jinja, indent: Option<Jinja>, named: Kwargs| {
            to_json(value, indent, &named, &limits).map_err(to_jinja_error)
        });
        operators::register(&mut environment, limits);
        environment.set_path_join_callback(move |name, parent| join(name, parent).into());
        environment.set_loader(move |name| {
            let source = locate(name).and_then(|path| Ok(Source::read(&path, limits.file_size)?));
            source.map(|source| Some(operators::as_filters(&source.text))).map_err(to_jinja_error)
        });
        let scope = Arc::new(TemplateScope { library: library.clone(), secrets, limits, dir: dir.into() });
        let readers = library.readers.values().map(|reader| (reader, true));
        for (reader, takes_input) in readers.chain(library.functions.values().map(|function| (function, false))) {
            let reader = reader.clone();
            let scope = scope.clone();
            let about = reader.about();
            let call = move |given: Rest<ValueOrKwargs>| {
                let run = || {
                    let (input, given) = match given.split_first() {
                        Some((input, rest)) if takes_input => (from_jinja(input)?, rest),
                        _ => (Value::Null, &given[..]),
                    };
                    let arguments = &bind(about, given)?;
                    let TemplateScope { library, secrets, limits, dir } = &*scope;
                    let call = Call { library, secrets, limits, dir, about, arguments, work: &Cell::new(0) };
                    let output = reader.read(&input, &call)?;
                    derived::learn_from_encoding(about.name, &input, &output, secrets);
                    Ok(output)
                };
                Ok::<Jinja, minijinja::Error>(match (about.name, run().map_err(to_jinja_error)?) {
                    ("groupby", Value::List(groups)) => {
                        groups.iter().cloned().map(Group).map(Jinja::from_object).collect()
                    }
                    (_, output) => to_jinja(&output),
                })
            };
            match about.name {
                // A template's own know which text is already escaped.
                "join" | "tojson" | "string" => {}
                name if takes_input => environment.add_filter(name, call),
                name => environment.add_function(name, call),
            }
        }
        environment.add_filter("where", move |list: &Jinja, matcher: &Jinja| {
            filter_where(list, matcher, &*scope).map(|kept| to_jinja(&kept)).map_err(to_jinja_error)
        });
        Self(environment).escaping_others(Escaping::Markup)
    }

    /// For a request's body. Where a file's name does not decide its escaping, the body's name or else its type does.
    pub fn for_body(self, name: &Path, media_type: &str) -> Self {
        let by_type = match media_type {
            "application/x-www-form-urlencoded" => Escaping::Percent,
            _ if media_type.contains("json") || media_type.contains("yaml") => Escaping::Json,
            _ => Escaping::Markup,
        };
        self.escaping_others(Escaping::of_file(name).unwrap_or(by_type))
    }

    /// Sets the escaping in files whose own name does not decide it.
    fn escaping_others(mut self, others: Escaping) -> Self {
        self.0.set_auto_escape_callback(move |name| match Escaping::of_file(Path::new(name)).unwrap_or(others) {
            Escaping::None => AutoEscape::None,
            Escaping::Markup => AutoEscape::Html,
            Escaping::Json => AutoEscape::Json,
            Escaping::Percent => AutoEscape::Custom("percent".into()),
        });
        self
    }

    /// Finds a template's syntax errors.
    pub fn check(source: &Arc<Source>) -> Result<()> {
        BUILTINS.template_from_str(&source.text).map(drop).map_err(|error| {
            let line_start = source.text.split_inclusive('\n').take(error.line().unwrap_or(1) - 1).map(str::len).sum();
            let place = source.place(error.range().unwrap_or(line_start..line_start).into());
            Error::wrong(format!("this is not a valid template: {}", error.detail().unwrap_or("a syntax error")))
                .at(&place)
        })
    }

    pub fn render(&self, name: &str, variables: impl IntoIterator<Item = (Text, Binding)>) -> Result<String> {
        let variables = Arc::new(Variables { values: variables.into_iter().collect(), last_miss: Mutex::default() });
        let page = self.0.get_template(name).and_then(|it| it.render(Jinja::from_dyn_object(variables.clone())));
        page.map_err(|error| {
            // Each link names its template and line. A template that includes itself repeats one.
            let chain = || std::iter::successors(Some(&error as &dyn std::error::Error), |link| link.source());
            let mut causes: Vec<_> = chain().map(ToString::to_string).collect();
            causes.dedup();
            let mut kinds = chain().filter_map(|link| link.downcast_ref().map(minijinja::Error::kind));
            let is_undefined = kinds.any(|kind| kind == minijinja::ErrorKind::UndefinedError);
            match variables.last_miss.lock().unwrap_or_else(PoisonError::into_inner).take() {
                Some(name) if is_undefined => Error::unset(&name).about(&causes.join(": ")),
                _ => Error::wrong(causes.join(": ")),
            }
        })
    }
}

/// What a template is rendered with. minijinja's error does not say which variable was undefined, so this notes it.
struct Variables {
    values: HashMap<Text, Binding>,
    /// The name that was looked up last, if it had no value.
    last_miss: Mutex<Option<Text>>,
}

impl std::fmt::Debug for Variables {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_set().entries(self.values.keys()).finish()
    }
}

impl Object for Variables {
    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let name = key.as_str()?;
        let value = self.values.get(name);
        *self.last_miss.lock().unwrap_or_else(PoisonError::into_inner) = value.is_none().then(|| name.into());
        value.cloned().map(binding_to_jinja)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.values.keys().map(|name| name.as_str().into()).collect())
    }
}

/// Puts the positional and named arguments that a template gave a reader in the order of its parameters.
fn bind(about: About, given: &[ValueOrKwargs]) -> Result<Vec<Option<Value>>> {
    let (named, positional): (Vec<_>, Vec<_>) = given.iter().partition(|argument| argument.is_kwargs());
    let mut bound =
        positional.into_iter().map(|argument| from_jinja(argument).map(Some)).collect::<Result<Vec<_>>>()?;
    if about.is_variadic() && !bound.is_empty() {
        bound = vec![Some(bound.into_iter().collect())];
    }
    bound.resize(bound.len().max(about.parameters.len()), None);
    for named in named {
        let named = from_jinja(named)?;
        for (name, value) in named.as_map().into_iter().flat_map(|map| map.iter()) {
            let at = about.parameters.iter().position(|parameter| parameter.trim_end_matches('?') == name);
            let at = at.ok_or_else(|| Error::wrong(format!("`{}` does not take `{name}`", about.name)))?;
            bound[at] = Some(value.clone());
        }
    }
    Ok(bound)
}

/// One pair of `groupby`, whose halves Jinja also calls `grouper` and `list`.
#[derive(Debug)]
struct Group(Value);

impl Object for Group {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        ObjectRepr::Seq
    }

    fn get_value(self: &Arc<Self>, key: &Jinja) -> Option<Jinja> {
        let at = ["grouper", "list"].iter().position(|name| key.as_str() == Some(name)).or_else(|| key.as_usize())?;
        self.0.as_list()?.get(at).map(to_jinja)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Seq(2)
    }
}

/// Jinja's `tojson` with exact numbers. What it gives is safe inside HTML too.
fn to_json(value: &Jinja, indent: Option<Jinja>, named: &Kwargs, limits: &Limits) -> Result<Jinja> {
    let named_indent = named.get::<Option<Jinja>>("indent").map_err(|error| explain("tojson", &error))?;
    let layout = match indent.or(named_indent).as_ref().map(from_jinja).transpose()? {
        None | Some(Value::Bool(false)) => Layout::Spaced,
        Some(Value::Bool(true)) => Layout::Indented(2),
        Some(width) => Layout::Indented(width.read::<u8>()?.into()),
    };
    let json = json_within_limit(value, layout, limits)?;
    let escape = |json: String, c: char| json.replace(c, &format!("\\u{:04x}", u32::from(c)));
    Ok(Jinja::from_safe_string(['<', '>', '&', '\''].into_iter().fold(json, escape)))
}

fn json_within_limit(value: &Jinja, layout: Layout, limits: &Limits) -> Result<String> {
    from_jinja(value)?.to_json_within(layout, &|bytes| check_work(bytes as u64 / 16, limits))
}
