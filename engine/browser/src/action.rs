//! The browser actions as the runner sees them: act once, then read the page as often as `expect` needs.

use std::any::Any;
use std::marker::PhantomData;
use std::sync::Arc;
use std::time::Duration;

use jaunt_action::{
    Action, ActionError, Actions, BoxFuture, Context, Description, Effects, Note, Observation, Outcome, Target, Writes,
};
use jaunt_eval::{Compiler, Map, Value};
use jaunt_net::{NoAnswer, Verdict};
use jaunt_spec::Node;
use jaunt_spec::model::OneOrMany;
use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use tokio::time::timeout_at;

use crate::arguments::{self as keys, Viewport, Written};
use crate::locator::Locator;
use crate::reading::Reading;
use crate::seen::{self, Seen};
use crate::visit::{Stop, Visit};
use crate::window::Window;

/// The least time for reading the page once more at the deadline, and the most for a failure's picture.
const LAST_LOOK: Duration = Duration::from_secs(3);

pub fn register(actions: &mut Actions) {
    fn add<S: JsonSchema + 'static>(actions: &mut Actions, name: &'static str, main: &'static str, doc: &'static str) {
        let fields = match name {
            "see" => seen::OF_SEE,
            "script" => seen::OF_SCRIPT,
            "cookies" => seen::OF_COOKIES,
            "screenshot" => seen::OF_SCREENSHOT,
            _ => seen::OF_PAGE,
        };
        let timeout = Duration::from_secs(if name == "open" { 60 } else { 30 });
        let exclusive: &[&[&str]] = if name == "see" { &[&["absent", "all"]] } else { &[] };
        let reaches: &[Target] = match main {
            "url" => &[Target::NewPage("url")],
            "text" => &[Target::Element(&["role", "name", "label", "text", "placeholder", "testid", "css", "xpath"])],
            _ => &[Target::Page],
        };
        let writes = if matches!(name, "open" | "see" | "screenshot") { Writes::No } else { Writes::Unknown };
        actions.add(Browse::<S>(
            Description {
                family: Some("browser"),
                fields,
                timeout,
                exclusive,
                is_heavy: true,
                effects: Effects { reaches, writes },
                ..Description::new(name, main, doc)
            },
            PhantomData,
        ));
    }
    add::<keys::Open>(
        actions,
        "open",
        "url",
        "Loads a page in the scenario's browser. A status of 400 or more fails unless `expect` names `status`.",
    );
    add::<keys::Point>(
        actions,
        "click",
        "text",
        "Clicks an element once it is the only match, visible, enabled, still and uncovered.",
    );
    add::<keys::Point>(actions, "hover", "text", "Moves the mouse over an element.");
    add::<keys::Fill>(actions, "fill", "text", "Replaces what a field holds.");
    add::<keys::Select>(
        actions,
        "select",
        "text",
        "Picks an option of a `<select>`, or of a listbox that a click opens.",
    );
    add::<keys::Tick>(
        actions,
        "tick",
        "text",
        "Ticks a checkbox, a radio button or a switch, unless it is ticked already.",
    );
    add::<keys::Press>(actions, "press", "key", "Presses a key.");
    add::<keys::Upload>(actions, "upload", "text", "Gives files to a file input.");
    add::<keys::See>(actions, "see", "text", "Waits until an element is there, and reads it.");
    add::<keys::Page>(actions, "page", "dialog", "Only reads the page. Write it `page: {}`.");
    add::<keys::Script>(actions, "script", "source", "Runs JavaScript in the page, once. A last resort.");
    add::<keys::Cookies>(
        actions,
        "cookies",
        "clear",
        "Lists the browser's cookies, after removing any that `clear` names.",
    );
    add::<keys::Screenshot>(actions, "screenshot", "name", "Saves a masked picture of the page beside the results.");
}

struct Browse<S>(Description, PhantomData<fn() -> S>);

impl<S: JsonSchema + 'static> Action for Browse<S> {
    type Arguments = Written<S>;

    fn describe(&self) -> Description {
        self.0
    }

    fn prepare(&self, arguments: &Node, compiler: &mut Compiler) -> Option<Arc<dyn Any + Send + Sync>> {
        let literal = |key| {
            arguments.get(key).filter(|node| !node.is_computed()).and_then(|node| Some((node.span, node.text()?)))
        };
        let complaint = match self.0.name {
            "open" => literal("url").and_then(|(span, url)| Some((span, jaunt_message::parse_url(url).err()?))),
            "press" => literal("key").and_then(|(span, key)| Some((span, crate::keys::events(key).err()?))),
            _ => None,
        };
        complaint.into_iter().for_each(|(span, why)| _ = compiler.problems.error(compiler.place(span), why));
        if self.0.main == "text" || self.0.name == "press" {
            Locator::check(arguments, self.0.main == "text", compiler);
        }
        arguments
            .get("mask")
            .map(Node::items)
            .unwrap_or_default()
            .iter()
            .for_each(|mask| Locator::check(mask, true, compiler));
        None
    }

    async fn perform(&self, arguments: Written<S>, context: &Context<'_>) -> Result<Outcome, ActionError> {
        perform(self.0.name, arguments.0, context).await
    }

    fn observe<'a>(
        &'a self,
        earlier: &'a dyn Observation,
        context: &'a Context,
    ) -> Option<BoxFuture<'a, Result<Outcome, ActionError>>> {
        let earlier = (earlier as &dyn Any).downcast_ref::<Seen>()?;
        let visit = Visit::new(Window::if_open(context.session)?, context.scope);
        Some(Box::pin(async move {
            conclude(self.0.name, &earlier.label, Ok(Ok(earlier.reading.clone())), earlier.has_acted, &visit, context)
                .await
        }))
    }

    fn after_failure<'a>(&'a self, context: &'a Context) -> Option<BoxFuture<'a, Note>> {
        let visit = Visit::new(Window::if_open(context.session)?, context.scope);
        context.session.run.results_dir.get()?;
        Some(Box::pin(async move {
            let why = match tokio::time::timeout(2 * LAST_LOOK, visit.screenshot(&context.file_stem(), context.session))
                .await
            {
                Ok(Ok(path)) => return Note::file("picture", &path.unwrap_or_default()),
                Ok(Err(Stop::Unready(why) | Stop::Failed(why) | Stop::Refused(why))) => why,
                Err(_) => format!("timed out waiting for {}", visit.awaited()),
            };
            Note::new("picture", format!("none was kept: {why}"))
        }))
    }
}

fn argument<T: DeserializeOwned>(arguments: &Value, key: &str) -> jaunt_eval::Result<T> {
    arguments.get(key).unwrap_or(&Value::Null).read().map_err(|error| error.about(&format!("`{key}`")))
}

async fn perform(name: &'static str, arguments: Value, context: &Context<'_>) -> Result<Outcome, ActionError> {
    let locator = (Locator::is_in(&arguments) && name != "screenshot")
        .then(|| Locator::read(&arguments, context.scope.library()))
        .transpose()?;
    let url = (name == "open")
        .then(|| Ok::<_, ActionError>(jaunt_message::parse_url(&argument::<String>(&arguments, "url")?)?))
        .transpose()?;
    let what = url
        .as_ref()
        .map(jaunt_net::shown)
        .or(locator.as_ref().map(Locator::to_string))
        .or(argument(&arguments, "key")?);
    let label = what.map_or_else(|| name.to_owned(), |what| format!("{name} {what}"));
    if name == "open" {
        Window::recover(context.session);
    }
    let opened = timeout_at(
        context.deadline.max(tokio::time::Instant::now() + Duration::from_secs(4)),
        Window::of(context.session),
    )
    .await;
    let visit = Visit::new(
        opened.map_err(|_| format!("the browser did not start within {}", context.timeout))??,
        context.scope,
    );
    let acts = !matches!(name, "see" | "page" | "cookies" | "screenshot");
    {
        let mut state = visit.window.state();
        state.masks = arguments.get("mask").and_then(Value::as_list).unwrap_or_default().to_vec();
        if acts {
            state.dialog_answer =
                argument::<Option<String>>(&arguments, "dialog")?.filter(|answer| answer != "dismiss");
            (state.traffic, state.dialogs, state.downloads, state.tab_asked) = Default::default();
        }
    }
    let acting = async {
        if let Some(pause) = visit.window.options.slow.filter(|_| acts) {
            tokio::time::sleep(pause).await;
        }
        let reading = act(name, &arguments, locator, url, &visit, context).await?;
        if acts {
            visit.arrive(name == "open" && argument::<Option<bool>>(&arguments, "early")? != Some(true)).await?;
        }
        Ok(reading)
    };
    conclude(name, &label, timeout_at(context.deadline, acting).await, acts, &visit, context).await
}

async fn act(
    name: &str,
    arguments: &Value,
    locator: Option<Locator>,
    url: Option<url::Url>,
    visit: &Visit<'_>,
    context: &Context<'_>,
) -> Result<Reading, Stop> {
    let element = || {
        locator
            .as_ref()
            .map_or_else(|| Locator::read(arguments, context.scope.library()), |locator| Ok(locator.clone()))
    };
    let flag = |key| argument::<Option<bool>>(arguments, key);
    let values = |key| argument::<OneOrMany<String>>(arguments, key).map(|values| values.as_slice().to_vec());
    match (name, url) {
        (_, Some(url)) => {
            if let Some(viewport) = argument::<Option<Viewport>>(arguments, "viewport")? {
                visit.window.state().viewport = viewport;
                viewport.apply(&visit.window.devtools, &visit.window.front().await?);
            }
            visit.open(&url).await?;
        }
        ("click", _) => visit.click(&element()?, None).await?,
        ("tick", _) => visit.click(&element()?, flag("value")?.or(Some(true))).await?,
        ("hover", _) => visit.hover(&element()?).await?,
        ("fill", _) => visit.fill(&element()?, &argument::<String>(arguments, "value")?).await?,
        ("select", _) => visit.select(&element()?, &values("value")?).await?,
        ("press", _) => visit.press(locator.as_ref(), &argument::<String>(arguments, "key")?).await?,
        ("upload", _) => {
            visit
                .upload(
                    &element()?,
                    &values("value")?.iter().map(|path| context.place.source.dir().join(path)).collect::<Vec<_>>(),
                )
                .await?
        }
        ("see", _) => {
            let [absent, all, html] = ["absent", "all", "html"].map(|key| flag(key).map(|given| given == Some(true)));
            return Ok(Reading::Element { locator: element()?.into(), absent: absent?, all: all?, html: html? });
        }
        ("script", _) => {
            let given = arguments.get("args").cloned().unwrap_or_else(|| Map::default().into());
            let value = visit.script(&argument::<String>(arguments, "source")?, &given).await?;
            value.notice_secrets("", context.secrets());
            return Ok(Reading::Fixed("value", value));
        }
        ("cookies", _) => {
            match flag("clear") {
                Ok(Some(true)) => crate::cookies::clear(&visit.window, None).await?,
                Ok(_) => {}
                Err(_) => crate::cookies::clear(&visit.window, Some(&values("clear")?)).await?,
            }
            return Ok(Reading::Cookies);
        }
        ("screenshot", _) => {
            let word = argument::<Option<String>>(arguments, "name")?.map(|word| {
                format!(
                    "-{}",
                    jaunt_events::file_stem(&context.secrets().redact_computed_name(word.trim_end_matches(".png")))
                )
            });
            let path = visit
                .screenshot(&format!("{}{}", context.file_stem(), word.unwrap_or_default()), context.session)
                .await?;
            return Ok(Reading::Fixed("path", path.as_ref().map(|path| path.to_string_lossy()).into()));
        }
        _ => {}
    }
    Ok(Reading::Page)
}

/// Reads the page after an action that went as `acted` says.
async fn conclude(
    name: &str,
    label: &str,
    acted: Result<Result<Reading, Stop>, tokio::time::error::Elapsed>,
    has_acted: bool,
    visit: &Visit<'_>,
    context: &Context<'_>,
) -> Result<Outcome, ActionError> {
    let late = || Stop::Failed(format!("timed out after {} waiting for {}", context.timeout, visit.awaited()));
    let is_late = acted.is_err();
    let acted = acted.unwrap_or_else(|_| Err(late()));
    // Even after a failure the page is worth a look, for its title.
    let until = if acted.is_ok() { context.deadline } else { tokio::time::Instant::now() };
    let until = until.max(tokio::time::Instant::now() + if acted.is_ok() { LAST_LOOK } else { LAST_LOOK / 6 });
    let read = timeout_at(until, visit.read(label, acted.as_ref().unwrap_or(&Reading::Page)))
        .await
        .unwrap_or_else(|_| Err(late()));
    let refused = visit.window.state().answer_refused.take().map(|refusal| Stop::Refused(refusal.0));
    let failure = match refused.or(acted.err()).or(read.as_ref().err().cloned()) {
        Some(Stop::Refused(why)) => return Err(why.into()),
        Some(Stop::Failed(why) | Stop::Unready(why)) => Some(why),
        None => None,
    };
    let mut seen = read.unwrap_or_else(|_| {
        let mut unread = Seen { label: label.to_owned(), ..Seen::default() };
        visit.add_events(&mut unread, None);
        unread
    });
    seen.has_acted = has_acted;
    seen.picture = seen.fields.get("path").and_then(Value::as_str).map(Into::into);
    if is_late && name == "open" && seen.navigation.is_none() {
        let cause = failure.clone().unwrap_or_default();
        seen.navigation = Some((
            label.trim_start_matches("open ").into(),
            Verdict::Unanswered(NoAnswer { cause, ..NoAnswer::timeout("") }),
        ));
    }
    if let Some((_, Verdict::Unanswered(why))) = seen.navigation.as_ref().filter(|_| has_acted) {
        jaunt_message::network::refuse_local(why, context)?;
    }
    let status =
        seen.fields.get("status").and_then(Value::as_integer).filter(|status| name == "open" && *status >= 400);
    let outcome = seen.into_outcome(failure, context.timeout)?;
    Ok(status.into_iter().fold(outcome, |outcome, status| {
        outcome.with_failure("status", format!("status is {status}, expected a page"))
    }))
}
