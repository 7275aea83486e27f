//! What passes between a script and the engine that runs it.

use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::{Answer, Vars};

/// The test's files, which are all that a script can read.
pub trait Files {
    fn bytes(&self, name: &str) -> Option<Arc<[u8]>>;
    /// The rows of a data file, as the text of a JSON array of objects; or why there are none.
    fn rows(&self, name: &str) -> Result<String, String>;
}

/// What a script works on. It is lent for one stretch of a call, never across a wait.
pub struct Host<'a> {
    pub vars: &'a mut Vars,
    /// The script appends to it, and the engine drains it.
    pub effects: &'a mut Vec<Effect>,
}

/// What a script is given beside its variables.
#[derive(Clone, Copy, Default)]
pub struct Input<'a> {
    /// Given to a hook. What the script makes of it comes back in [`Progress::Done`].
    pub request: Option<&'a ScriptRequest>,
    pub answer: Option<&'a Answer<'a>>,
}

#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct ScriptRequest {
    pub method: String,
    pub url: String,
    /// As the script wrote them: the engine must refuse what would break a header.
    pub headers: Vec<(String, String)>,
    pub body: Vec<u8>,
    /// The script's label for the metrics of a request of its own.
    pub name: Option<String>,
    pub timeout: Option<Duration>,
}

/// Where a call stands.
#[derive(Debug, PartialEq)]
pub enum Progress {
    /// It has ended, with the request of its [`Input`] if it changed that.
    Done(Result<Option<ScriptRequest>, ScriptError>),
    /// Resume it with [`Reply::Answer`] or [`Reply::Failed`].
    Send(ScriptRequest),
    /// Resume it with [`Reply::Slept`].
    Sleep(Duration),
}

#[derive(Clone, Copy)]
pub enum Reply<'a> {
    Answer(&'a Answer<'a>),
    /// No answer came, for this reason. The script sees an exception.
    Failed(&'a str),
    Slept,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Effect {
    Log(String),
    Check {
        name: String,
        passed: bool,
    },
    /// A timing is in milliseconds, and a rate is 0 or 1.
    Sample {
        metric: String,
        kind: SampleKind,
        value: f64,
    },
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub enum SampleKind {
    Counter,
    Gauge,
    Rate,
    Timing,
}

/// An exception that the script did not catch, or a limit that it passed.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[error("{message}{}", line.map(|line| format!(" (line {line})")).unwrap_or_default())]
pub struct ScriptError {
    pub message: String,
    /// From 1.
    pub line: Option<usize>,
}
