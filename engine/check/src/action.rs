//! An action's arguments, in a step or under `defaults`.

use jaunt_spec::{Entry, Format, Kind, Node, Shape, did_you_mean, hint_for_other_tools_key, quoted_list};

use crate::fields::ResultFields;
use crate::file_checker::FileChecker;
use crate::plan::{Assignments, Body, Invocation};

impl FileChecker<'_> {
    pub(crate) fn invocation(&mut self, entry: &Entry) -> (Body, ResultFields) {
        let Some(action) = self.checker.actions.get(&entry.key) else { return (Body::Check, ResultFields::Unknown) };
        let description = &action.description;
        let shape = action.shape();
        let place = self.compiler.place(entry.key_span);
        self.requirements.makes_files |= description.effects.makes_files();
        self.requirements.is_heavy |= description.is_heavy;
        if description.only_in_mocks {
            self.requirements.only_in_mocks.push(place.clone());
            self.requirements.usage.reads_any |= entry.value.get("template").is_some() || entry.value.is_computed();
        }
        let Entry { value, key_span, .. } = entry;
        let wrapped;
        let map = match value.kind {
            Kind::Map(_) => value,
            _ => {
                let main = Entry { key: description.main.into(), key_span: *key_span, value: value.clone() };
                let entries = if matches!(value.kind, Kind::Null) { Vec::new() } else { vec![main] };
                wrapped = Node { span: value.span, kind: Kind::Map(entries) };
                &wrapped
            }
        };
        let source = &self.compiler.source;
        let problems = &mut self.compiler.problems;
        // An empty value takes a default away.
        let is_known = |given: &&Entry| match given.value.kind {
            Kind::Null
                if shape.keys().any(|key| key == given.key)
                    && !shape.required().iter().any(|key| *key == given.key) =>
            {
                true
            }
            _ => shape.check_entry(description.name, given, source, problems),
        };
        let all_known = map.entries().iter().filter(is_known).count() == map.entries().len();
        for group in description.exclusive {
            let mut given = map.entries().iter().filter(|given| group.contains(&given.key.as_str()));
            if let (Some(first), Some(second)) = (given.next(), given.next()) {
                let message = format!("`{}` takes only one of `{}` and `{}`", description.name, first.key, second.key);
                problems.error(source.place(second.key_span), message);
            }
        }
        // One expression may give the map of all arguments as well as the main one.
        let arguments = match self
            .compiler
            .template_as(value, if value.is_map() { shape } else { shape.field(description.main) })
        {
            written if value.is_map() || written.is_expression() => written,
            _ if map.entries().is_empty() => self.compiler.template(map),
            main => main.under(description.main),
        };
        for key in
            shape.required().iter().filter(|key| all_known && !arguments.is_expression() && map.get(key).is_none())
        {
            match description.family {
                Some(family) => self.requirements.defaults.push((family, key.into(), place.clone())),
                None => {
                    _ = self.compiler.problems.error(place.clone(), format!("`{}` needs `{key}`", description.name))
                }
            }
        }
        let defaults =
            description.family.and_then(|family| self.defaults?.get(family)).map(Node::entries).unwrap_or_default();
        let prepared = match defaults {
            [] => action.prepare(map, &mut self.compiler),
            _ => {
                // A default with rivals may give way to one, so it must not look like the step's own.
                let has_rivals = |key: &str| description.exclusive.iter().any(|group| group.contains(&key));
                let applies = |default: &&Entry| map.get(&default.key).is_none() && !has_rivals(&default.key);
                let all = map.entries().iter().chain(defaults.iter().filter(applies));
                action.prepare(&Node { span: map.span, kind: Kind::Map(all.cloned().collect()) }, &mut self.compiler)
            }
        };
        (Body::Action(Invocation { action: action.clone(), arguments, prepared }), ResultFields::Of(action.clone()))
    }

    pub(crate) fn defaults(&mut self, map: &Node) -> Assignments {
        let actions = &self.checker.actions;
        let families = self.checker.actions.families();
        if !map.is_map() {
            self.error(map, format!("`defaults` is a map with the keys {}", quoted_list(families.iter().copied())));
        }
        let mut defaults = Vec::new();
        for Entry { key, key_span, value } in map.entries() {
            if !families.contains(&key.as_str()) {
                let all = || format!("it takes {}", quoted_list(families.iter().copied()));
                let hint = hint_for_other_tools_key(key)
                    .or_else(|| did_you_mean(key, families.iter().copied()))
                    .unwrap_or_else(all);
                self.compiler
                    .problems
                    .error(self.compiler.place(*key_span), format!("unknown key `{key}` in `defaults`"))
                    .hint(hint);
                continue;
            }
            let mut known = vec![("timeout".to_owned(), Shape::Text(Format::Duration))];
            for shape in actions.of_family(key).map(|action| action.shape()) {
                let new: Vec<_> = shape.keys().filter(|name| known.iter().all(|(known, _)| known != name)).collect();
                known.extend(new.into_iter().map(|name| (name.to_owned(), shape.field(name).clone())));
            }
            let shape = Shape::Fields { known, required: Vec::new() };
            shape.check(&format!("defaults.{key}"), value, &self.compiler.source, &mut self.compiler.problems);
            defaults.push((key.clone(), self.compiler.template_as(value, &shape)));
        }
        self.resolve_reads(None);
        defaults
    }
}
