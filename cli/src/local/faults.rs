//! Errors and warnings about a test, for a person or as JSON.

use std::fmt;
use std::process::ExitCode;

use anyhow::Result;
use loadline_plan::{Bundle, Diagnostic};
use loadline_report::printable;
use serde::Serialize;

use super::Status;
use crate::terminal;

/// A snippet takes a pass over its file, and more than a screen or two of them helps nobody.
const MAX_SNIPPETS: usize = 50;

#[derive(Debug, Default, Serialize)]
pub struct Faults {
    errors: Vec<Diagnostic>,
    warnings: Vec<Diagnostic>,
    #[serde(skip)]
    shown: Vec<String>,
}

impl Faults {
    pub fn unplaced(diagnostics: Vec<Diagnostic>) -> Self {
        let mut faults = Self::default();
        diagnostics.into_iter().for_each(|diagnostic| faults.push(diagnostic));
        faults
    }

    pub fn push(&mut self, diagnostic: Diagnostic) {
        let level = if diagnostic.is_error() { "error" } else { "warning" };
        self.keep(format!("{level}: {}", printable(&diagnostic.to_string())), diagnostic);
    }

    /// The file is `name` in the bundle, and `path` on disk.
    pub fn push_placed(&mut self, diagnostic: Diagnostic, bundle: &Bundle, name: &str, path: &str) {
        if self.shown.len() >= MAX_SNIPPETS {
            return self.push(diagnostic.in_file(path));
        }
        let snippet = diagnostic.render(bundle, console::colors_enabled_stderr());
        let lines = snippet.split_inclusive('\n').enumerate();
        // The second line holds the place.
        let shown =
            lines.map(|(at, line)| if at == 1 { line.replacen(name, &printable(path), 1) } else { line.into() });
        self.keep(shown.collect::<String>() + "\n", diagnostic.in_file(path));
    }

    fn keep(&mut self, shown: String, diagnostic: Diagnostic) {
        self.shown.push(shown);
        if diagnostic.is_error() { &mut self.errors } else { &mut self.warnings }.push(diagnostic);
    }

    pub fn show(&self) {
        self.shown.iter().for_each(|shown| terminal::note(shown));
    }
}

impl fmt::Display for Faults {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.errors.len() {
            1 => write!(out, "the test has 1 error"),
            count => write!(out, "the test has {count} errors"),
        }
    }
}

impl std::error::Error for Faults {}

/// Reports why a command could not do its work. With `--json`, standard output is one document even then.
pub fn refuse(error: anyhow::Error, json: bool) -> Result<ExitCode> {
    #[derive(Serialize)]
    struct Refusal<'a> {
        valid: bool,
        #[serde(flatten)]
        faults: &'a Faults,
    }
    let other = Faults::unplaced(vec![Diagnostic::error("", format!("{error:#}"))]);
    let faults = error.downcast_ref::<Faults>().inspect(|faults| faults.show()).unwrap_or(&other);
    terminal::error(&error);
    if json {
        terminal::print_json(&Refusal { valid: false, faults })?;
    }
    Ok(Status::BadInput.into())
}
