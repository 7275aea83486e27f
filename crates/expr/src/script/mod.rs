//! JavaScript steps and hooks, on QuickJS.

mod exchange;
mod interpreter;
mod natives;
mod realm;
mod wire;

use std::sync::{Arc, LazyLock};

use regex::Regex;

pub use self::exchange::{Effect, Files, Host, Input, Progress, Reply, SampleKind, ScriptError, ScriptRequest};
pub use self::interpreter::{Interpreter, Invocation};
use crate::ExprError;

static ASSIGNMENT: LazyLock<Regex> = LazyLock::new(|| {
    let quoted = r#"\s*["'`](\w+)["'`]\s*"#;
    let assigns = r"\s*(?:(?:\?\?|\|\||\+|-)?=[^=]|\+\+|--)";
    Regex::new(&format!(r"\bvars\s*(?:\.set\s*\({quoted},|\.(\w+){assigns}|\[{quoted}\]{assigns})"))
        .expect("the pattern is valid")
});

static FILE_READ: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r#"\bfiles\s*\.\s*\w+\s*\(\s*["'`]([^"'`$]+)["'`]\s*\)"#).expect("the pattern is valid")
});

static CHECK_CALL: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\bcheck\s*\(").expect("the pattern is valid"));

/// The body of an async function, whose syntax has been checked.
#[derive(Debug, Clone)]
pub struct Script {
    name: Arc<str>,
    source: Arc<str>,
}

impl Script {
    /// Runs none of it.
    pub fn compile(name: &str, source: &str) -> Result<Self, ExprError> {
        realm::check_syntax(source).map_err(|error| {
            let lines_before = error.line.unwrap_or(1).saturating_sub(1);
            let offset = source.split_inclusive('\n').take(lines_before).map(str::len).sum();
            ExprError::new(format!("invalid script: {error}")).at(offset)
        })?;
        Ok(Self { name: name.into(), source: source.into() })
    }

    pub fn name(&self) -> &str {
        &self.name
    }

    /// The variables that the source sets by a name written out in it.
    pub fn assigned_names(source: &str) -> Vec<String> {
        first_groups(&ASSIGNMENT, source)
    }

    /// The files that the source reads by a name written out in it.
    pub fn file_names(source: &str) -> Vec<String> {
        first_groups(&FILE_READ, source)
    }

    /// Whether the source records checks.
    pub fn has_checks(&self) -> bool {
        CHECK_CALL.is_match(&self.source)
    }
}

fn first_groups(regex: &Regex, source: &str) -> Vec<String> {
    let groups = regex.captures_iter(source).filter_map(|found| found.iter().skip(1).flatten().next());
    groups.map(|group| group.as_str().to_owned()).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}
