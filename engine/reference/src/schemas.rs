//! The published JSON Schemas.

use jaunt_mock::{FaultKeys, MockFile};
use jaunt_spec::Shape;
use jaunt_spec::model::{DrillsFile, FlowFile, ProjectFile, ScenarioFile};
use jaunt_suite::Engine;
use serde_json::Value;

pub const SCHEMAS: [&str; 6] = ["scenario", "flow", "mock", "drills", "project", "result"];

/// The schema of one of [`SCHEMAS`].
pub fn schema(engine: &Engine, name: &str) -> Option<Value> {
    let own = match name {
        "scenario" => Shape::schema_of::<ScenarioFile>(),
        "flow" => Shape::schema_of::<FlowFile>(),
        "mock" => Shape::schema_of::<MockFile>(),
        "drills" => Shape::schema_of::<DrillsFile>(),
        "project" => Shape::schema_of::<ProjectFile>(),
        "result" => return Some(jaunt_events::result_schema()),
        _ => return None,
    };
    let mut schema = crate::complete::complete(
        own,
        &Shape::schema_of::<FaultKeys>(),
        &engine.checker.actions,
        &engine.checker.library,
    );
    schema.as_object_mut()?.shift_insert(1, "title".into(), format!("jaunt {name}").into());
    Some(schema)
}
