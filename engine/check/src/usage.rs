//! What is noted of a file's variables while it is checked.

use foldhash::HashSet;
use jaunt_eval::{Text, Use};
use jaunt_spec::Place;

use crate::fields::ResultFields;

/// A read of a variable that the file has not set by then.
pub(crate) struct UnsetRead {
    pub name: Text,
    /// It is asked whether it has a value, so it may have none.
    pub optional: bool,
    pub used: Use,
    pub fields: Option<ResultFields>,
}

/// Which variables a file captures, and which it reads.
#[derive(Default)]
pub(crate) struct Usage {
    pub read: HashSet<Text>,
    /// Something may read any variable: `vars` as a whole, or a page's template.
    pub reads_any: bool,
    /// Each captured variable, with the places of its name and of its subject.
    pub captures: Vec<(Text, Place, Place)>,
    /// Subjects that start at a result field while a variable has the same name.
    pub hidden: Vec<(Text, Place, ResultFields)>,
}

impl Usage {
    pub fn reads(&self, name: &Text) -> bool {
        self.reads_any || self.read.contains(name) || name.starts_with('_')
    }
}
