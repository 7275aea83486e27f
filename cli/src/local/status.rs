//! Exit statuses.

use std::process::ExitCode;

use loadline_verdict::Verdict;

#[derive(Debug, Clone, Copy)]
pub enum Status {
    Passed = 0,
    Failed = 1,
    BadInput = 2,
    Inconclusive = 3,
    Interrupted = 130,
}

impl From<Option<Verdict>> for Status {
    fn from(verdict: Option<Verdict>) -> Self {
        match verdict {
            Some(Verdict::Passed) => Self::Passed,
            Some(Verdict::Failed) => Self::Failed,
            Some(Verdict::Inconclusive) | None => Self::Inconclusive,
        }
    }
}

impl From<Status> for ExitCode {
    fn from(status: Status) -> Self {
        Self::from(status as u8)
    }
}
