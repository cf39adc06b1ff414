//! Counts the work of one evaluation against `limits.expression_work`.

use std::cell::Cell;

use jaunt_spec::Limits;

use crate::{Error, Result};

pub(crate) fn spend(work: &Cell<u64>, units: usize, limits: &Limits) -> Result<()> {
    work.set(work.get().saturating_add(units as u64));
    check_work(work.get(), limits)
}

pub(crate) fn check_work(units: u64, limits: &Limits) -> Result<()> {
    match limits.expression_work {
        limit if units > limit => {
            Err(Error::wrong(format!("this does more than {limit} units of work (limits.expression_work)")))
        }
        _ => Ok(()),
    }
}
