//! Writes to standard output and standard error, either of which may be a pipe that nobody reads any more.

use std::io::{self, ErrorKind, Write};

use anyhow::{Context, Result};
use console::style;
use loadline_report::printable;

/// A command's result, with one line break at its end.
pub fn print(text: &str) -> Result<()> {
    let mut stdout = io::stdout().lock();
    match writeln!(stdout, "{}", text.trim_end_matches('\n')).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() == ErrorKind::BrokenPipe => Ok(()),
        written => written.context("cannot write to standard output"),
    }
}

pub fn print_json(document: &impl serde::Serialize) -> Result<()> {
    print(&serde_json::to_string_pretty(document)?)
}

/// Progress and remarks. If they cannot be written there is nowhere to say so.
pub fn note(text: &str) {
    let _ = writeln!(io::stderr(), "{text}");
}

pub fn error(error: &anyhow::Error) {
    let lines: Vec<_> = format!("{error:#}").lines().map(printable).collect();
    note(&format!("{}: {}", style("error").for_stderr().red().bold(), lines.join("\n")));
}
