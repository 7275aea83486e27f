use loadline_plan::Diagnostic;

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Store(#[from] loadline_store::Error),
    /// Holds a noun, such as "test".
    #[error("there is no such {0}")]
    NotFound(&'static str),
    #[error("{}", .0.iter().filter(|one| one.is_error()).map(Diagnostic::to_string).collect::<Vec<_>>().join("; "))]
    Invalid(Vec<Diagnostic>),
    /// The request is sound, and the object is in no state for it.
    #[error("{0}")]
    Conflict(String),
}

impl Error {
    pub(crate) fn invalid(path: &str, message: impl Into<String>) -> Self {
        Self::Invalid(vec![Diagnostic::error(path, message)])
    }
}
