//! An error or a warning about a test, with its place and its fix.

use std::fmt;

use annotate_snippets::{AnnotationKind, Level, Origin, Renderer, Snippet};
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::Bundle;
use crate::text::decode;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Severity {
    Error,
    Warning,
}

#[derive(Debug, Clone, PartialEq, Eq, Hash, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub struct Diagnostic {
    pub severity: Severity,
    /// Its name in the bundle. There is none if the fault is in a run's options.
    pub file: Option<String>,
    /// From 1.
    pub line: Option<u32>,
    /// From 1, in characters.
    pub column: Option<u32>,
    /// Such as `scenarios[0].steps[2].request.url`, or the name of a run's option.
    pub path: String,
    pub message: String,
    /// How to mend it.
    pub help: Option<String>,
}

impl Diagnostic {
    /// An error with no place in a file.
    pub fn error(path: impl Into<String>, message: impl Into<String>) -> Self {
        let (path, message) = (path.into(), message.into());
        Self { severity: Severity::Error, file: None, line: None, column: None, path, message, help: None }
    }

    pub fn in_file(self, file: &str) -> Self {
        Self { file: Some(file.to_owned()), ..self }
    }

    pub fn with_help(self, help: impl Into<String>) -> Self {
        Self { help: Some(help.into()), ..self }
    }

    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// For a terminal: the message, the line that it is about, and the fix.
    pub fn render(&self, bundle: &Bundle, colour: bool) -> String {
        let level = if self.is_error() { Level::ERROR } else { Level::WARNING };
        let source = self.file.as_ref().and_then(|file| decode(file, bundle.get(file)?).ok());
        let line = source.as_ref().zip(self.line).and_then(|(text, line)| text.lines().nth(line as usize - 1));
        let title = level.primary_title(self.message.as_str());
        let mut group = annotate_snippets::Group::with_title(title);
        if let (Some(text), Some(number)) = (line, self.line) {
            let mark = AnnotationKind::Primary.span(word_at(text, self.column.unwrap_or(1)));
            let mark = if self.path.is_empty() { mark } else { mark.label(printable(&self.path)) };
            let snippet = Snippet::source(text).line_start(number as usize).path(self.file.as_deref());
            group = group.element(snippet.annotation(mark));
        } else if let Some(file) = &self.file {
            group = group.element(Origin::path(file.as_str()));
        }
        let help = self.help.as_deref().map(printable);
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        renderer.render(&[group.elements(help.map(|help| Level::HELP.message(help)))])
    }
}

/// Text from a file must not steer the terminal.
fn printable(text: &str) -> String {
    text.replace(char::is_control, " ")
}

/// The bytes of the word that starts at `column`.
fn word_at(line: &str, column: u32) -> std::ops::Range<usize> {
    let start = line.char_indices().nth(column.saturating_sub(1) as usize).map_or(line.len(), |(at, _)| at);
    let rest = &line[start..];
    let hole = [("{{", "}}"), ("${", "}")].into_iter().find(|(opening, _)| rest.starts_with(opening));
    let length = hole
        .and_then(|(_, closing)| Some(rest.find(closing)? + closing.len()))
        .unwrap_or_else(|| rest.split([' ', ',']).next().unwrap_or_default().trim_end_matches([':', '}', ']']).len());
    start..start + length
}

/// On one line: `file:line:column: path: message (help)`.
impl fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{file}:")?;
            [self.line, self.column].iter().flatten().try_for_each(|number| write!(f, "{number}:"))?;
            f.write_str(" ")?;
        }
        if !self.path.is_empty() {
            write!(f, "{}: ", printable(&self.path))?;
        }
        f.write_str(&printable(&self.message))?;
        self.help.iter().try_for_each(|help| write!(f, " ({})", printable(help)))
    }
}

impl std::error::Error for Diagnostic {}
