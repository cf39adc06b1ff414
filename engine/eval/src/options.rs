//! The operand of `one_of`, which `each`, `where` and loops ask about again and again.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashSet;

use crate::Value;

/// Up to this many options, looking through them is quicker than hashing.
const FEW: usize = 32;

/// The long list that was last asked about, and its items as a set once it has been asked about twice.
#[derive(Default)]
pub struct Options(Mutex<(Value, Option<HashSet<Value>>)>);

impl Options {
    pub fn holds(&self, list: &Arc<Vec<Value>>, value: &Value) -> bool {
        if list.len() > FEW {
            match &mut *self.0.lock().unwrap_or_else(PoisonError::into_inner) {
                (Value::List(last), set) if Arc::ptr_eq(last, list) => {
                    return set.get_or_insert_with(|| list.iter().cloned().collect()).contains(value);
                }
                other => *other = (Value::List(list.clone()), None),
            }
        }
        list.contains(value)
    }
}
