//! The variables of a scenario, or of one use of a flow. Cloning one is cheap.

use std::sync::Arc;

use jaunt_eval::{Binding, Record, Result, Text, Value};
use jaunt_spec::Place;

use super::Failed;
use crate::Observation;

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
}

#[derive(Clone)]
pub enum Slot {
    Set(Value, Option<Place>),
    /// A capture did not fill it. It is `doubtful` when the action may have made something all the same.
    Unfilled {
        doubtful: bool,
    },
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
        if let Some(Slot::Set(value, _)) = self.variables.get(name) { Some(value) } else { None }
    }

    pub fn record(&mut self, id: &Option<Text>, ok: bool, seen: Option<Arc<dyn Observation>>) {
        if let Some(id) = id {
            Arc::make_mut(&mut self.steps).0.insert_mut(id.clone(), Arc::new(StepRecord { ok, failure: None, seen }));
        }
    }

    pub fn record_failure(&mut self, id: &Option<Text>, failed: &Failed, seen: Option<Arc<dyn Observation>>) {
        if let Some(id) = id {
            let record = StepRecord { ok: false, failure: Some(failed.detail().into()), seen };
            Arc::make_mut(&mut self.steps).0.insert_mut(id.clone(), Arc::new(record));
        }
    }

    /// The frame that a flow used from here starts with.
    pub fn for_flow(&self) -> Self {
        Self { scenario: Some(self.scenario.clone().unwrap_or_else(|| Arc::new(self.clone()))), ..Self::default() }
    }
}

/// `steps.*`.
#[derive(Clone, Default)]
pub struct Steps(pub Shared<Arc<StepRecord>>);

pub struct StepRecord {
    pub ok: bool,
    pub failure: Option<Text>,
    pub seen: Option<Arc<dyn Observation>>,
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
        match &self.seen {
            _ if name == "ok" => Ok(Some(self.ok.into())),
            _ if name == "failure" && self.failure.is_some() => {
                Ok(self.failure.clone().map(|why| Value::from(why).into()))
            }
            Some(seen) => seen.field(name),
            None => Ok(None),
        }
    }

    fn names(&self) -> Vec<Text> {
        let verdict = std::iter::once("ok").chain(self.failure.as_ref().map(|_| "failure"));
        verdict.map(Text::from).chain(self.seen.iter().flat_map(|seen| seen.names())).collect()
    }
}
