//! One step: which action it has, and in what order its parts see variables.

use std::sync::{Arc, LazyLock};

use jaunt_eval::Text;
use jaunt_spec::model::{LOOPS, Modifiers, OnFail, Stopwatch};
use jaunt_spec::{Entry, Format, Kind, Node, Shape, did_you_mean, quoted_list};

use crate::Unit;
use crate::names::Fields;
use crate::plan::{Body, Cleanup, Flow, Inputs, JournalledSteps, Step};

pub(crate) static MODIFIERS: LazyLock<Shape> = LazyLock::new(Shape::of::<Modifiers>);

/// The actions that the interpreter performs itself, with what they do.
pub const CONTROL: [(&str, &str); 6] = [
    ("steps", "A group of steps, which may have `finally`."),
    ("use", "Runs the flow at this path with the inputs in `with`. Its outputs are the step's result."),
    ("set", "Sets variables, in order."),
    ("sleep", "Waits this long. To wait for something, `poll` for it instead."),
    ("fail", "Fails with this message."),
    ("skip", "Ends the scenario, or the enclosing `report`, as skipped for this reason. Failures and clean-ups stand."),
];

impl Unit<'_> {
    pub(crate) fn steps(&mut self, list: &Node, key: &str) -> Vec<Step> {
        match &list.kind {
            Kind::List(items) if !items.is_empty() => return items.iter().filter_map(|item| self.step(item)).collect(),
            Kind::List(_) | Kind::Null => self.error(list, format!("`{key}` is empty")),
            _ => {
                let hint = "start each step with `- `, or in TOML with [[steps]]".to_owned();
                self.error(list, format!("`{key}` must be a list of steps, not {}", list.describe())).hint(hint)
            }
        };
        Vec::new()
    }

    fn step(&mut self, node: &Node) -> Option<Step> {
        let Some(first) = node.entries().first() else {
            self.error(node, format!("a step is a map with one action, such as `get: URL`, not {}", node.describe()));
            return None;
        };
        let errors = self.compiler.problems.len();
        let files_may_appear = self.needs.makes_files || node.get("poll").is_some();
        let action = self.action_entry(node);
        let misspelt = action.is_none() && self.compiler.problems.len() > errors;
        self.check_companions(node, action, misspelt);
        let renews = self.flag(node, "renew");
        let first_flow = self.start_journalled(renews);

        let needs = self.words(node, "needs");
        for (id, place) in needs.iter().filter(|(id, _)| !self.names.ids.contains_key(id)).collect::<Vec<_>>() {
            self.unknown_id(id, place.clone());
        }
        needs.iter().for_each(|(id, _)| self.names.note_needed(id));
        let assumed = self.names.assumed.len();
        let entered = self.enter_loop(node);
        let condition = node.get("if").map(|condition| self.guard(condition));
        let text = |unit: &mut Self, key| {
            node.get(key).map(|text| unit.compiler.template_as(text, &Shape::Text(Format::Plain)))
        };
        let name = text(self, "name");
        let timeout = text(self, "timeout");
        let report = text(self, "report").map(Arc::new);
        self.needs.reports.extend(report.clone());
        let timing = node.get("poll").map(|poll| self.poll_timing(poll));
        self.settle(None);

        let (body, fields) = match action {
            Some(action) => self.body(action, node),
            None => (Body::Check, if misspelt { Fields::Unknown } else { Fields::None }),
        };
        let id = self.id(node, &fields);
        let capture = self.captures(node.get("capture"), &fields);
        let expect = node.get("expect").map(|expect| self.compiler.expectations(expect));
        let poll = timing.zip(node.get("poll")).map(|(timing, poll)| self.poll(timing, poll));
        let detail = text(self, "detail");
        self.settle(Some(&fields));
        if files_may_appear && !matches!(fields, Fields::Unknown) && !matches!(body, Body::Group { .. }) {
            self.compiler.problems.excuse_absent_files(errors);
        }
        let renew = renews.then(|| Arc::new(self.finish_journalled(&without_cleanup(node), first_flow)));
        let cleanup = node.get("cleanup").map(|steps| self.cleanup(steps));
        let looping = entered.map(|entered| self.leave_loop(entered, node, &fields));
        self.names.assumed.truncate(assumed);

        Some(Step {
            place: self.compiler.place(action.unwrap_or(first).key_span),
            written: written(action, node, &body),
            needs: needs.into_iter().map(|(id, _)| id).collect(),
            timeout: timeout.map(Box::new),
            on_fail: self.word(node, "on_fail").map(|word| match word.as_str() {
                "continue" => OnFail::Continue,
                "ignore" => OnFail::Ignore,
                _ => OnFail::Stop,
            }),
            stopwatch: self
                .word(node, "stopwatch")
                .map(|word| if word == "start" { Stopwatch::Start } else { Stopwatch::Stop }),
            keep_going: self.flag(node, "keep_going"),
            retention: id.as_ref().map(|id| self.names.retention_of(id)),
            name,
            id,
            body,
            expect,
            capture,
            detail,
            condition,
            looping,
            poll,
            cleanup,
            renew,
            report,
        })
    }

    /// Checks every key, and gives the one that is the action.
    fn action_entry<'n>(&mut self, node: &'n Node) -> Option<&'n Entry> {
        let (mut action, actions): (Option<&Entry>, _) = (None, &self.checker.actions);
        for entry in node.entries() {
            let key = entry.key.as_str();
            let place = || self.compiler.source.place(entry.key_span);
            if actions.get(key).is_some() || CONTROL.iter().any(|(name, _)| *name == key) {
                if let Some(first) = action.filter(|first| first.key != key) {
                    let message = format!("a step has one action, and this one has both `{}` and `{key}`", first.key);
                    self.compiler.problems.error(place(), message).hint("start a new step with `- `".to_owned());
                }
                action.get_or_insert(entry);
            } else if MODIFIERS.keys().any(|modifier| modifier == key) {
                MODIFIERS.check_entry("a step", entry, &self.compiler.source, &mut self.compiler.problems);
            } else {
                let hint = self.unknown_key_hint(key, node);
                self.compiler.problems.error(place(), format!("unknown key `{key}` in a step")).hint(hint);
            }
        }
        action
    }

    fn unknown_key_hint(&self, key: &str, node: &Node) -> Option<String> {
        let actions = &self.checker.actions;
        let mut present = node.entries().iter().filter_map(|entry| actions.get(&entry.key));
        if let Some(action) = present.find(|action| action.shape().keys().any(|argument| argument == key)) {
            let jaunt_action::Description { name, main, .. } = action.description;
            return Some(format!("`{key}` is an argument of `{name}`: put it under `{name}:`, beside `{main}`"));
        }
        let known_elsewhere = match key {
            "assert" | "asserts" | "check" | "validate" => "expect",
            "retry" | "retries" => "poll",
            "when" => "if",
            "wait" => "sleep",
            "save" | "extract" => "capture",
            other => other,
        };
        let keys = actions
            .iter()
            .map(|action| action.description.name)
            .chain(CONTROL.map(|(name, _)| name))
            .chain(MODIFIERS.keys());
        did_you_mean(known_elsewhere, keys)
    }

    /// Reports modifiers that mean nothing without another key, or that exclude each other.
    fn check_companions(&mut self, node: &Node, action: Option<&Entry>, misspelt: bool) {
        const COMPANIONS: [(&str, &[&str]); 8] = [
            ("as", LOOPS),
            ("collect", LOOPS),
            ("parallel", &["for_each", "repeat"]),
            ("allow_empty", &["for_each"]),
            ("limit", &["while"]),
            ("finally", &["steps"]),
            ("with", &["use"]),
            ("keep_going", &["steps", "use", "for_each", "repeat", "while"]),
        ];
        let mut loops = 0;
        for entry in node.entries() {
            let key = entry.key.as_str();
            let place = || self.compiler.source.place(entry.key_span);
            let companions =
                COMPANIONS.iter().find(|(modifier, _)| *modifier == key).map(|(_, companions)| *companions);
            if let Some(companions) =
                companions.filter(|all| !misspelt && all.iter().all(|key| node.get(key).is_none()))
            {
                let message = format!(
                    "`{key}` means nothing without {}",
                    quoted_list(companions.iter().copied()).replace(", ", " or ")
                );
                self.compiler.problems.error(place(), message);
            }
            loops += usize::from(LOOPS.contains(&key));
            if loops > 1 && LOOPS.contains(&key) {
                self.compiler.problems.error(place(), "a step has one loop; put the other on a group around it");
            }
            if matches!(key, "cleanup" | "renew" | "report" | "stopwatch") {
                self.needs.only_in_scenarios.push(place());
            }
        }
        let works_alone = ["expect", "capture", "collect", "stopwatch", "cleanup", "detail"];
        let waits = node.get("poll").is_some_and(|poll| poll.get("until").is_some());
        if action.is_none() && !misspelt && !waits && works_alone.iter().all(|key| node.get(key).is_none()) {
            let place = self.compiler.place(node.entries()[0].key_span);
            self.compiler
                .problems
                .error(place, "this step does nothing")
                .hint("give it an action, or `expect`".to_owned());
        }
    }

    fn body(&mut self, action: &Entry, node: &Node) -> (Body, Fields) {
        let value = &action.value;
        let mut text = |format| {
            let shape = Shape::Text(format);
            shape.check(&action.key, value, &self.compiler.source, &mut self.compiler.problems);
            self.compiler.template_as(value, &shape)
        };
        let (body, fields) = match action.key.as_str() {
            "sleep" => (Body::Sleep(text(Format::Duration)), Fields::None),
            "fail" => (Body::Fail(text(Format::Plain)), Fields::None),
            "skip" => (Body::Skip(text(Format::Plain)), Fields::None),
            "steps" => {
                let steps = self.steps(value, "steps");
                (Body::Group { steps, finally: self.finally(node).map(Box::new) }, Fields::None)
            }
            "set" => {
                if value.entries().is_empty() && !value.is_computed() {
                    self.error(value, "`set` takes a map of variable to value");
                }
                (Body::Set(self.assignments(value)), Fields::None)
            }
            "use" => {
                let with = node.get("with").map(|with| self.values(with)).unwrap_or_default();
                match self.used_flow(node, action) {
                    Some(flow) => (Body::Use { flow: flow.clone(), with }, Fields::Outputs(flow)),
                    None => (Body::Check, Fields::Unknown),
                }
            }
            _ => self.invocation(action),
        };
        self.settle(None);
        (body, fields)
    }

    fn used_flow(&mut self, node: &Node, action: &Entry) -> Option<Arc<Flow>> {
        Shape::Text(Format::Plain).check("use", &action.value, &self.compiler.source, &mut self.compiler.problems);
        let path = self.word(node, "use")?;
        let place = self.place(&action.value);
        let flow = self.checker.nested_flow(&path, &place, self.limits, &self.users, &mut self.compiler.problems)?;
        let given = node.get("with").map(Node::entries).unwrap_or_default();
        let inputs = || flow.inputs.iter().map(|(name, _)| name.as_str());
        let unknown: Vec<_> = given.iter().filter(|entry| !inputs().any(|input| input == entry.key)).collect();
        for entry in &unknown {
            let all = || {
                if flow.inputs.is_empty() {
                    "it has no inputs".to_owned()
                } else {
                    format!("it takes {}", quoted_list(inputs()))
                }
            };
            let message = format!("the flow `{}` has no input `{}`", flow.name, entry.key);
            self.compiler
                .problems
                .error(self.compiler.place(entry.key_span), message)
                .hint(did_you_mean(&entry.key, inputs()).unwrap_or_else(all));
        }
        for (name, _) in flow
            .inputs
            .iter()
            .filter(|(name, default)| default.is_none() && !given.iter().any(|entry| entry.key == *name))
        {
            if unknown.iter().all(|entry| jaunt_spec::nearest(&entry.key, [name.as_str()]).is_none()) {
                self.error(&action.value, format!("the flow `{}` needs the input `{name}`", flow.name))
                    .hint("give it under `with`".to_owned());
            }
        }
        self.needs.add_flow(&flow);
        if !self.names.recording.is_empty() {
            self.recorded_flows.push(flow.clone());
        }
        Some(flow)
    }

    fn id(&mut self, node: &Node, fields: &Fields) -> Option<Text> {
        let (id, place) = (self.word(node, "id")?, self.place(node.get("id")?));
        let earlier = self.names.ids.get(id.as_str()).cloned();
        self.names.ids.insert_mut(id.clone(), (fields.clone(), place.clone()));
        if let Some((_, first)) = earlier {
            let hint = format!("it is first given at line {}", first.position().line);
            self.compiler.problems.error(place, format!("two steps have the id `{id}`")).hint(hint);
        }
        Some(id)
    }

    fn cleanup(&mut self, list: &Node) -> Arc<Cleanup> {
        let known = self.names.mark();
        let ids = self.names.ids.clone();
        let first_flow = self.start_journalled(true);
        let steps = self.steps(list, "cleanup");
        let journalled = self.finish_journalled(list, first_flow);
        self.names.restore(known);
        self.names.ids = ids;
        Arc::new(Cleanup { steps, journalled })
    }

    /// The `finally` of a scenario or a group.
    pub(crate) fn finally(&mut self, owner: &Node) -> Option<Cleanup> {
        let list = owner.get("finally")?;
        let first_flow = self.start_journalled(true);
        let steps = self.steps(list, "finally");
        Some(Cleanup { steps, journalled: self.finish_journalled(list, first_flow) })
    }

    fn start_journalled(&mut self, wanted: bool) -> usize {
        self.names.recording.extend(wanted.then(Vec::new));
        self.recorded_flows.len()
    }

    fn finish_journalled(&mut self, steps: &Node, first_flow: usize) -> JournalledSteps {
        let mut through = crate::Needs::default();
        self.recorded_flows[first_flow..].iter().for_each(|flow| through.add_flow(flow));
        let reads = self.names.recording.pop().unwrap_or_default();
        let inputs = Inputs::of(&reads);
        JournalledSteps {
            node: steps.clone(),
            source: self.compiler.source.clone(),
            reads,
            inputs,
            flows: through.flows,
        }
    }
}

/// A list of this one step, as `jaunt sweep` repeats it: nothing in it refers to other steps or results.
fn without_cleanup(step: &Node) -> Node {
    let kept = step
        .entries()
        .iter()
        .filter(|entry| !matches!(entry.key.as_str(), "cleanup" | "renew" | "needs" | "report" | "if"));
    Node { span: step.span, kind: Kind::List(vec![Node { span: step.span, kind: Kind::Map(kept.cloned().collect()) }]) }
}

/// The action and its main argument as they are written, without a URL's query.
fn written(action: Option<&Entry>, node: &Node, body: &Body) -> Text {
    let Some(action) = action.or(node.entry("expect")).or(node.entries().first()) else { return Text::default() };
    let main = match body {
        Body::Use { flow, .. } => return flow.name.clone(),
        Body::Group { .. } | Body::Fail(_) | Body::Skip(_) => return action.key.clone(),
        Body::Action(invocation) => action.value.get(invocation.action.description.main).unwrap_or(&action.value),
        _ => &action.value,
    };
    let words: Vec<&str> = match (&main.kind, body) {
        (Kind::Map(_), Body::Action(_)) => Vec::new(),
        (Kind::Map(entries), _) => {
            return format!(
                "{} {}",
                action.key,
                entries.iter().map(|entry| entry.key.as_str()).collect::<Vec<_>>().join(", ")
            )
            .into();
        }
        _ => main.one_or_many().iter().take(1).filter_map(|word| word.text()?.split('?').next()).collect(),
    };
    [&[action.key.as_str()], &words[..]].concat().join(" ").into()
}
