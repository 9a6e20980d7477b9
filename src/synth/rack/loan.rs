//! Lending the instrument to the demo. What the player had loaded is set aside, and stays the state that is kept.

use super::{Loaded, Rack};
use crate::sound::Performance;
use anyhow::Result;

pub struct Loan {
    /// The name of the performance that it is lent to.
    borrower: String,
    pub set_aside: Box<Loaded>,
}

impl Rack {
    pub fn lend(&mut self, performance: Performance) -> Result<()> {
        self.loan = Some(Loan { borrower: performance.name.clone(), set_aside: self.loaded.clone() });
        self.load_performance(performance)
    }

    /// The loan lapses when anything else is loaded.
    pub(super) fn loan(&self) -> Option<&Loan> {
        self.loan.as_ref().filter(|loan| loan.borrower == self.performance().name)
    }

    pub fn is_lent(&self) -> bool {
        self.loan().is_some()
    }

    /// Puts back what was set aside, edits and all, unless the loan has lapsed.
    pub fn take_back(&mut self) {
        let is_lent = self.is_lent();
        if let Some(Loan { set_aside, .. }) = self.loan.take().filter(|_| is_lent) {
            let loaded = self.put_back(*set_aside);
            self.report(loaded);
        }
    }
}
