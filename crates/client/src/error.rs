use loadline_plan::Diagnostic;
use serde::Deserialize;
use std::fmt;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("{0:?} is not a service's URL: write it like https://loadline.example.com")]
    Url(String),
    #[error("cannot reach {server}: {cause}")]
    Unreachable { server: String, cause: String },
    #[error("{0}")]
    Refused(Problem),
    /// The answer is not one that Loadline gives. A proxy may have made it.
    #[error("{url} answered with status {status}, and not as Loadline does: {cause}")]
    Unexpected { url: String, status: u16, cause: String },
}

impl Error {
    /// The status of the answer, if there was one.
    pub fn status(&self) -> Option<u16> {
        match self {
            Self::Refused(Problem { status, .. }) | Self::Unexpected { status, .. } => Some(*status),
            Self::Url(_) | Self::Unreachable { .. } => None,
        }
    }

    pub(crate) fn may_pass(&self) -> bool {
        matches!(self, Self::Unreachable { .. }) || matches!(self.status(), Some(502..=504))
    }
}

/// Why the service refused a call.
#[derive(Debug, Deserialize)]
pub struct Problem {
    pub status: u16,
    pub detail: String,
    #[serde(default)]
    pub errors: Vec<Fault>,
}

#[derive(Debug, Deserialize)]
#[serde(untagged)]
pub enum Fault {
    InTest(Diagnostic),
    InRequest { path: String, message: String },
}

impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the service answered {}:", self.status)?;
        if self.errors.is_empty() {
            write!(f, " {}", self.detail)?;
        }
        self.errors.iter().try_for_each(|fault| match fault {
            Fault::InTest(diagnostic) => write!(f, "\n  {diagnostic}"),
            Fault::InRequest { path, message } if path.is_empty() => write!(f, "\n  {message}"),
            Fault::InRequest { path, message } => write!(f, "\n  {path}: {message}"),
        })
    }
}
