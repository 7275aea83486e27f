//! Asks before a test modifies data.

use std::io::{self, IsTerminal};

use anyhow::{Result, ensure};
use loadline_report::printable;

use crate::terminal;

const NAMES_SHOWN: usize = 8;

pub fn ask(writing_steps: &[String]) -> Result<()> {
    let steps = printable(&first_few(writing_steps));
    ensure!(
        io::stdin().is_terminal() && io::stderr().is_terminal(),
        "this test modifies data (in {steps}); pass --confirm-writes to run it"
    );
    terminal::note(&format!("This test modifies data on its target, in: {steps}\nRun it? [y/N]"));
    let mut answer = String::new();
    io::stdin().read_line(&mut answer)?;
    ensure!(matches!(answer.trim().to_lowercase().as_str(), "y" | "yes"), "not confirmed, so nothing was sent");
    Ok(())
}

pub fn first_few(names: &[impl AsRef<str>]) -> String {
    let shown = names.iter().take(NAMES_SHOWN).map(AsRef::as_ref).collect::<Vec<_>>().join(", ");
    match names.len().saturating_sub(NAMES_SHOWN) {
        0 => shown,
        more => format!("{shown} and {more} more"),
    }
}
