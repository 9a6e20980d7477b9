//! One line of `tutti doctor`.

use std::fmt;

pub struct Finding {
    pub subject: &'static str,
    pub found: String,
    /// What to do about it, if something is wrong.
    pub remedy: Option<String>,
}

impl Finding {
    pub fn good(subject: &'static str, found: impl fmt::Display) -> Self {
        Self { subject, found: format!("{found:#}"), remedy: None }
    }

    /// Good or bad, as a check turned out.
    pub fn of(subject: &'static str, outcome: anyhow::Result<impl fmt::Display>, remedy: &str) -> Self {
        outcome.map_or_else(|error| Self::bad(subject, error, remedy), |found| Self::good(subject, found))
    }

    pub fn bad(subject: &'static str, found: impl fmt::Display, remedy: impl Into<String>) -> Self {
        Self { remedy: Some(remedy.into()), ..Self::good(subject, found) }
    }
}

impl fmt::Display for Finding {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(
            f,
            "{:<5}{:<12}{}",
            if self.remedy.is_some() { "FIX" } else { "ok" },
            self.subject,
            self.found
        )?;
        self.remedy.iter().try_for_each(|remedy| write!(f, "\n{:17}{remedy}", ""))
    }
}
