//! A locator: reading one, checking a written one, and putting one into words.

use std::fmt;

use jaunt_eval::{Compiler, Data, Error, Library, Matcher, Result, Value};
use jaunt_spec::{Node, did_you_mean, nearest};
use serde::Deserialize;

/// The keys whose value is a text or a matcher.
const PROPERTIES: [&str; 5] = ["name", "label", "text", "placeholder", "testid"];

/// The keys of which a locator needs one.
const KINDS: [&str; 7] = ["role", "label", "text", "placeholder", "testid", "css", "xpath"];

const NEEDS_ONE: &str = "a locator needs one of `role`, `label`, `text`, `placeholder`, `testid`, `css` and `xpath`";

const ROLES: &str = "alert alertdialog application article banner blockquote button caption cell checkbox code columnheader combobox \
    complementary contentinfo definition dialog document emphasis feed figure form grid gridcell group heading img link list listbox \
    listitem log main marquee math menu menubar menuitem menuitemcheckbox menuitemradio meter navigation none note option paragraph \
    presentation progressbar radio radiogroup region row rowgroup rowheader scrollbar search searchbox separator slider spinbutton \
    status strong switch tab table tablist tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem";

#[derive(Debug, Clone, Default)]
pub struct Locator {
    pub role: Option<String>,
    pub css: Option<String>,
    pub xpath: Option<String>,
    pub nth: Option<u32>,
    pub hidden: bool,
    pub texts: Vec<Wanted>,
    pub within: Option<Box<Locator>>,
    pub frame: Option<Box<Locator>>,
    /// Only the options of the control that `select` is working on.
    pub of_control: bool,
}

#[derive(Debug, Clone)]
pub struct Wanted {
    pub property: &'static str,
    pub written: Value,
    /// Nothing for a text that is matched exactly.
    pub matcher: Option<Matcher>,
}

pub fn collapse(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

impl Locator {
    /// Whether the arguments name an element at all.
    pub fn is_in(arguments: &Value) -> bool {
        KINDS.iter().any(|key| arguments.get(key).is_some_and(|value| !value.is_null()))
    }

    /// From a bare text, or a map that may have other keys too.
    pub fn read(value: &Value, library: &Library) -> Result<Self> {
        #[derive(Deserialize)]
        struct Keys {
            role: Option<String>,
            css: Option<String>,
            xpath: Option<String>,
            nth: Option<u32>,
            hidden: Option<bool>,
            within: Option<Data>,
            frame: Option<Data>,
        }
        if value.as_map().is_none() {
            return Self::read(&jaunt_eval::map! {"text" => value.text()?}, library);
        }
        if !Self::is_in(value) {
            return Err(Error::wrong(NEEDS_ONE));
        }
        let Keys { role, css, xpath, nth, hidden, within, frame } = value.read()?;
        let inner =
            |inner: Option<Data>| inner.map(|Data(inner)| Self::read(&inner, library).map(Box::new)).transpose();
        let wanted = |(property, written): (&'static str, &Value)| match written {
            Value::Map(_) => {
                Ok(Wanted { property, written: written.clone(), matcher: Some(Matcher::of_value(written, library)?) })
            }
            text => Ok(Wanted { property, written: collapse(&text.text()?).into(), matcher: None }),
        };
        let texts = PROPERTIES
            .into_iter()
            .filter_map(|property| Some((property, value.get(property).filter(|it| !it.is_null())?)))
            .map(wanted);
        let mut within = inner(within)?;
        let frame = inner(frame)?;
        let frame = frame.or_else(|| within.as_mut()?.frame.take());
        let role = role.map(|role| if role == "image" { "img".into() } else { role });
        Ok(Self {
            role,
            css,
            xpath,
            nth,
            hidden: hidden == Some(true),
            texts: texts.collect::<Result<_>>()?,
            within,
            frame,
            of_control: false,
        })
    }

    /// Reports what the types of the keys cannot say.
    pub fn check(node: &Node, is_required: bool, compiler: &mut Compiler) {
        let is_whole_expression =
            |entry: &jaunt_spec::Entry| entry.value.is_computed() && entry.key_span.start < node.span.start;
        if !node.is_map() || node.entries().iter().any(is_whole_expression) {
            return;
        }
        let first = compiler.place(node.entries().first().map_or(node.span, |entry| entry.key_span));
        let has_slip = node
            .entries()
            .iter()
            .any(|entry| !KINDS.contains(&entry.key.as_str()) && nearest(&entry.key, KINDS).is_some());
        match (node.entry("name"), node.get("role")) {
            _ if has_slip => {}
            (Some(name), None) => {
                _ = compiler
                    .problems
                    .error(compiler.place(name.key_span), "`name` goes with `role`")
                    .hint("or find it by `label` or `text`".to_owned())
            }
            _ if is_required && KINDS.iter().all(|key| node.get(key).is_none()) => {
                _ = compiler.problems.error(first, NEEDS_ONE)
            }
            _ => {}
        }
        let role = node.get("role").filter(|role| !role.is_computed()).and_then(|role| Some((role.span, role.text()?)));
        if let Some((span, role)) = role
            .filter(|(_, role)| *role != "image" && !role.contains('-') && ROLES.split(' ').all(|known| known != *role))
        {
            compiler
                .problems
                .error(compiler.place(span), format!("`{role}` is not an accessibility role"))
                .hint(did_you_mean(role, ROLES.split(' ')));
        }
        PROPERTIES
            .iter()
            .filter_map(|key| node.get(key))
            .filter(|text| text.is_map())
            .for_each(|matcher| _ = compiler.matcher(matcher));
        ["within", "frame"].iter().filter_map(|key| node.get(key)).for_each(|inner| Self::check(inner, true, compiler));
    }
}

/// As a person would say it: `button "Save" within css ".card"`.
impl fmt::Display for Locator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let selectors = [("css", &self.css), ("xpath", &self.xpath)]
            .into_iter()
            .filter_map(|(kind, selector)| Some(format!("{kind} {:?}", selector.as_ref()?)));
        let texts = self.texts.iter().map(|Wanted { property, written, .. }| match *property {
            "name" => written.to_json(),
            property => format!("{property} {}", written.to_json()),
        });
        let around = [("within", &self.within), ("in the frame", &self.frame)]
            .into_iter()
            .filter_map(|(word, outer)| Some(format!("{word} {}", outer.as_ref()?)));
        let words: Vec<_> = self
            .role
            .iter()
            .cloned()
            .chain(selectors)
            .chain(texts)
            .chain(self.nth.map(|nth| format!("[{nth}]")))
            .chain(self.of_control.then(|| "in the control's own list".to_owned()))
            .chain(around)
            .collect();
        f.write_str(&words.join(" "))
    }
}
