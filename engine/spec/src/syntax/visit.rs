//! The one way through the steps of a file.

use super::step::{Part, Step};

/// Visits steps and their parts in the order of evaluation.
///
/// Each method goes on into what its node holds. One that is overridden calls [`walk_step`] or [`walk_part`] to do so.
pub trait Visitor<'n> {
    fn visit_step(&mut self, step: &Step<'n>) {
        walk_step(self, step);
    }

    /// `owner` is nothing for a part at the top of a file.
    fn visit_part(&mut self, part: &Part<'n>, _owner: Option<&Step<'n>>) {
        walk_part(self, part);
    }
}

pub fn walk_step<'n>(visitor: &mut (impl Visitor<'n> + ?Sized), step: &Step<'n>) {
    for part in &step.parts {
        visitor.visit_part(part, Some(step));
    }
}

pub fn walk_part<'n>(visitor: &mut (impl Visitor<'n> + ?Sized), part: &Part<'n>) {
    for step in &part.steps {
        visitor.visit_step(step);
    }
}
