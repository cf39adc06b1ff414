//! Tells quickly whether a variable still holds the same value.

use std::sync::Arc;

use jaunt_eval::Value;

/// Whether the two are one list or map, or equal scalars. It is quick whatever their size.
pub fn is_same_value(ours: &Value, theirs: &Value) -> bool {
    match (ours, theirs) {
        (Value::List(ours), Value::List(theirs)) => Arc::ptr_eq(ours, theirs),
        (Value::Map(ours), Value::Map(theirs)) => Arc::ptr_eq(ours, theirs),
        _ => ours == theirs,
    }
}
