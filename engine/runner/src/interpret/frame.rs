//! The variables of a scenario, or of one use of a flow. Cloning one is cheap.

use std::sync::{Arc, OnceLock};

use jaunt_action::{Observation, locked};
use jaunt_check::plan::{Defaults, Inputs, Step};
use jaunt_eval::{Binding, Growable, Record, Result, Text, Value};
use jaunt_spec::Place;

use super::StepFailure;

/// A shorter text may be a URL, and is checked as a whole each time that it is set.
const LONGEST_URL: usize = 64 * 1024;

/// Copies share what they have in common, since every clean-up and every overlapping pass keeps one.
pub type Shared<V> = rpds::HashTrieMapSync<Text, V, foldhash::fast::RandomState>;

#[derive(Clone, Default)]
pub struct Frame {
    pub variables: Shared<Slot>,
    pub steps: Arc<Steps>,
    /// The value of `loop`.
    pub pass: Option<Value>,
    /// In a flow, the scenario's frame, which its `defaults` read.
    pub scenario: Option<Arc<Frame>>,
    /// In a flow, its own `defaults`, which read this frame.
    pub defaults: Option<Arc<Defaults>>,
    /// What the project's services read of the callers' variables; no step sees these. One holds nothing when its
    /// capture failed, and an error when a sweep cannot regain it.
    pub inherited: Shared<Result<Option<Value>>>,
}

#[derive(Clone)]
pub enum Slot {
    Set(Value, Option<Place>),
    /// A long text that `set` keeps adding to.
    Growing(Arc<GrowingText>, Place),
    /// A capture did not fill it. It is `doubtful` when the action may have made something all the same.
    Unfilled {
        doubtful: bool,
    },
}

/// A text that can be added to in place. It is copied into a value only when it is read.
#[derive(Clone)]
pub struct GrowingText {
    text: String,
    value: OnceLock<Value>,
}

impl Slot {
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Set(value, _) => Some(value),
            Self::Growing(growing, _) => Some(growing.value.get_or_init(|| Value::from(&growing.text))),
            Self::Unfilled { .. } => None,
        }
    }

    /// Where the variable was last set.
    pub fn place(&self) -> Option<&Place> {
        match self {
            Self::Set(_, place) => place.as_ref(),
            Self::Growing(_, place) => Some(place),
            Self::Unfilled { .. } => None,
        }
    }

    /// What it holds, if that can be added to in place.
    pub fn growable(&self) -> Option<Growable> {
        match self {
            Self::Set(Value::List(items), _) => Some(Growable::List(items.len())),
            Self::Set(Value::Map(_), _) => Some(Growable::Map),
            Self::Set(Value::Text(text), _) if text.len() > LONGEST_URL => Some(Growable::Text(text.len())),
            Self::Growing(growing, _) => Some(Growable::Text(growing.text.len())),
            _ => None,
        }
    }

    /// Adds items to a list, entries to a map or text to a text. Any copy of the frame keeps the old value.
    pub fn grow(&mut self, addition: &Value, place: &Place) {
        if let Self::Set(Value::Text(text), _) = self {
            let growing = GrowingText { text: text.to_string(), value: OnceLock::new() };
            *self = Self::Growing(Arc::new(growing), place.clone());
        }
        match self {
            Self::Set(value, set_at) => {
                *set_at = Some(place.clone());
                match (value, addition) {
                    (Value::List(items), Value::List(more)) => Arc::make_mut(items).extend_from_slice(more),
                    (map, _) => map.merge(addition),
                }
            }
            Self::Growing(growing, set_at) => {
                *set_at = place.clone();
                let growing = Arc::make_mut(growing);
                growing.text.push_str(addition.as_str().unwrap_or_default());
                growing.value.take();
            }
            Self::Unfilled { .. } => {}
        }
    }

    /// Lists and maps are compared by address, so that this is quick whatever their size.
    fn is_same_as(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Set(ours, _), Self::Set(theirs, _)) => ours.is_same_as(theirs),
            (Self::Growing(ours, _), Self::Growing(theirs, _)) => Arc::ptr_eq(ours, theirs),
            (Self::Unfilled { .. }, Self::Unfilled { .. }) => true,
            _ => false,
        }
    }
}

impl Frame {
    pub fn put(&mut self, name: &Text, slot: Slot) -> Option<Slot> {
        match self.variables.get_mut(name) {
            Some(held) => Some(std::mem::replace(held, slot)),
            None => {
                self.variables.insert_mut(name.clone(), slot);
                None
            }
        }
    }

    pub fn set(&mut self, name: &Text, value: Value, place: &Place) -> Option<Slot> {
        self.put(name, Slot::Set(value, Some(place.clone())))
    }

    /// Puts back what [`Frame::put`] replaced.
    pub fn restore(&mut self, name: &Text, slot: Option<Slot>) {
        match slot {
            Some(slot) => _ = self.put(name, slot),
            None => _ = self.variables.remove_mut(name),
        }
    }

    pub fn value(&self, name: &str) -> Option<&Value> {
        self.variables.get(name)?.value()
    }

    /// Whether a capture of the variable came to nothing, and surely made nothing either.
    pub fn was_never_given(&self, name: &str) -> bool {
        matches!(self.variables.get(name), Some(Slot::Unfilled { doubtful: false }))
    }

    pub fn record(&mut self, step: &Step, ok: bool, observation: Option<Arc<dyn Observation>>) {
        if let Some(id) = &step.id {
            self.put_record(id, StepRecord::new(ok, retained(step, observation)));
        }
    }

    pub fn record_failure(&mut self, step: &Step, failed: &StepFailure, observation: Option<Arc<dyn Observation>>) {
        if let Some(id) = &step.id {
            let failure = Some(failed.detail().into());
            self.put_record(id, StepRecord { failure, ..StepRecord::new(false, retained(step, observation)) });
        }
    }

    pub fn put_record(&mut self, id: &Text, record: StepRecord) {
        Arc::make_mut(&mut self.steps).0.insert_mut(id.clone(), Arc::new(record));
    }

    pub fn standing(&self, id: &str) -> Option<Standing> {
        self.steps.0.get(id).map(|record| record.standing)
    }

    pub fn set_standing(&mut self, id: &Text, standing: Standing) {
        let record = match self.steps.0.get(id) {
            Some(record) if record.standing == standing => return,
            Some(record) => StepRecord::clone(record),
            None => StepRecord::new(standing == Standing::Passed, None),
        };
        self.put_record(id, StepRecord { standing, ..record });
    }

    /// A copy that holds only what some steps read themselves, and what the defaults read for them. `defaults` is
    /// what the scenario's read, and `of_project` what the project's services and defaults read.
    pub fn narrowed(&self, own: &Inputs, defaults: &Inputs, of_project: &[Text]) -> Self {
        let no_inputs = Inputs::default();
        let of_flow = self.defaults.as_ref().map_or(&no_inputs, |defaults| &defaults.inputs);
        let readers = [own, of_flow, defaults];
        if readers.iter().any(|inputs| inputs.is_everything) {
            return self.clone();
        }
        let mut narrowed = Self {
            pass: self.pass.clone(),
            defaults: self.defaults.clone(),
            inherited: self.handed_down(of_project),
            ..Self::default()
        };
        narrowed.copy_from(self, of_flow);
        narrowed.copy_from(self, own);
        match &self.scenario {
            Some(scenario) => narrowed.scenario = Some(Arc::new(scenario.narrowed(&no_inputs, defaults, &[]))),
            None => narrowed.copy_from(self, defaults),
        }
        let reads_loop = readers.iter().flat_map(|inputs| &inputs.variables).any(|name| name == "loop");
        narrowed.pass = narrowed.pass.filter(|_| reads_loop);
        narrowed
    }

    fn copy_from(&mut self, whole: &Self, inputs: &Inputs) {
        for (name, slot) in inputs.variables.iter().filter_map(|name| whole.variables.get_key_value(name)) {
            self.variables.insert_mut(name.clone(), slot.clone());
        }
        for (id, record) in inputs.step_ids.iter().filter_map(|id| whole.steps.0.get_key_value(id)) {
            Arc::make_mut(&mut self.steps).0.insert_mut(id.clone(), record.clone());
        }
    }

    /// Whether the two surely give their steps the same values. A flow cannot change its caller's frame.
    pub fn is_same_as(&self, other: &Self) -> bool {
        let has_slot = |(name, slot): (&Text, &Slot)| other.variables.get(name).is_some_and(|it| it.is_same_as(slot));
        let has_record = |(id, record): (&Text, _)| other.steps.0.get(id).is_some_and(|it| Arc::ptr_eq(it, record));
        let has_inherited = |(name, ours): (&Text, &Result<Option<Value>>)| match (ours, other.inherited.get(name)) {
            (Ok(Some(ours)), Some(Ok(Some(theirs)))) => ours.is_same_as(theirs),
            (Ok(None), Some(Ok(None))) | (Err(_), Some(Err(_))) => true,
            _ => false,
        };
        self.variables.size() == other.variables.size()
            && self.inherited.size() == other.inherited.size()
            && self.inherited.iter().all(has_inherited)
            && self.steps.0.size() == other.steps.0.size()
            && self.pass == other.pass
            && self.variables.iter().all(has_slot)
            && self.steps.0.iter().all(has_record)
    }

    /// The frame that a flow used from here starts with. `of_project` is what the project's services read.
    pub fn for_flow(&self, of_project: &[Text]) -> Self {
        let scenario = self.scenario.clone().unwrap_or_else(|| Arc::new(self.clone()));
        Self { scenario: Some(scenario), inherited: self.handed_down(of_project), ..Self::default() }
    }

    /// What it has inherited, under its own variables of these names.
    fn handed_down(&self, names: &[Text]) -> Shared<Result<Option<Value>>> {
        let mut inherited = self.inherited.clone();
        for (name, slot) in names.iter().filter_map(|name| self.variables.get_key_value(name)) {
            inherited.insert_mut(name.clone(), Ok(slot.value().cloned()));
        }
        inherited
    }
}

fn retained(step: &Step, observation: Option<Arc<dyn Observation>>) -> Option<Arc<dyn Observation>> {
    Some(locked(step.retention.as_ref()?).apply(observation?))
}

/// `steps.*`.
#[derive(Clone, Default)]
pub struct Steps(pub Shared<Arc<StepRecord>>);

/// How a step stands for the steps that need it. Over several passes, the greatest counts.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    Skipped,
    Passed,
    Failed,
}

#[derive(Clone)]
pub struct StepRecord {
    pub ok: bool,
    pub standing: Standing,
    pub failure: Option<Text>,
    pub observation: Option<Arc<dyn Observation>>,
}

impl StepRecord {
    pub fn new(ok: bool, observation: Option<Arc<dyn Observation>>) -> Self {
        Self { ok, standing: if ok { Standing::Passed } else { Standing::Failed }, failure: None, observation }
    }
}

impl Record for Steps {
    fn field(&self, id: &str) -> Result<Option<Binding>> {
        Ok(self.0.get(id).map(|record| Binding::Record(record.clone())))
    }

    fn names(&self) -> Vec<Text> {
        let mut ids: Vec<_> = self.0.keys().cloned().collect();
        ids.sort();
        ids
    }
}

impl Record for StepRecord {
    fn field(&self, name: &str) -> Result<Option<Binding>> {
        match &self.observation {
            _ if name == "ok" => Ok(Some(self.ok.into())),
            _ if name == "failure" && self.failure.is_some() => {
                Ok(self.failure.clone().map(|why| Value::from(why).into()))
            }
            Some(observation) => observation.field(name),
            None => Ok(None),
        }
    }

    fn names(&self) -> Vec<Text> {
        let verdict = std::iter::once("ok").chain(self.failure.as_ref().map(|_| "failure"));
        verdict.map(Text::from).chain(self.observation.iter().flat_map(|observation| observation.names())).collect()
    }
}
