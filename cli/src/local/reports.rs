//! Shows a finished run, and writes the files that were asked for.

use std::fs::{self, OpenOptions};
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use loadline_report::TraceDetail;
use loadline_verdict::Run;

use super::args::ReportArgs;
use crate::terminal;

type View = fn(&Run) -> String;

pub struct Reports {
    json: bool,
    files: Vec<(PathBuf, View)>,
}

impl Reports {
    /// Finds now what would otherwise fail after an hour of load. No report may replace one of `inputs`.
    pub fn prepare<'a>(args: &ReportArgs, inputs: impl Iterator<Item = &'a PathBuf>) -> Result<Self> {
        let in_artifacts = |name| args.artifacts.as_ref().map(|folder| folder.join(name));
        let asked: [(_, View); 5] = [
            (args.html.clone(), loadline_report::html),
            (args.junit.clone(), loadline_report::junit),
            (args.markdown.clone(), loadline_report::markdown),
            (in_artifacts("run.json"), |run| serde_json::to_string_pretty(run).expect("a run can be written as JSON")),
            (in_artifacts("summary.txt"), |run| summary(run, TraceDetail::Full, false)),
        ];
        let files: Vec<_> = asked.into_iter().filter_map(|(path, view)| Some((path?, view))).collect();
        let identity = |path: &PathBuf| fs::canonicalize(path).or_else(|_| std::path::absolute(path)).ok();
        let mut taken: Vec<_> = inputs.map(identity).collect();
        for (path, _) in &files {
            ensure!(
                !taken.contains(&identity(path)),
                "a report would overwrite {}, which this run uses",
                path.display()
            );
            probe(path).with_context(|| cannot_write(path))?;
            taken.push(identity(path));
        }
        Ok(Self { json: args.json, files })
    }

    /// One that fails keeps none of the others from being written.
    pub fn deliver(&self, run: &Run, detail: TraceDetail) -> Result<()> {
        let mut outcome = match self.json {
            true => terminal::print_json(run),
            false => terminal::print(&summary(run, detail, console::colors_enabled())),
        };
        for (path, view) in &self.files {
            outcome = outcome.and(fs::write(path, view(run)).with_context(|| cannot_write(path)));
        }
        outcome
    }
}

fn summary(run: &Run, detail: TraceDetail, colour: bool) -> String {
    let trace = run.trace.as_ref().map(|trace| loadline_report::trace(trace, colour, detail) + "\n");
    trace.unwrap_or_default() + &loadline_report::terminal(run, colour)
}

/// Makes the folder, and leaves the file as it was, or absent.
fn probe(path: &Path) -> io::Result<()> {
    path.parent().map_or(Ok(()), fs::create_dir_all)?;
    let existed = path.symlink_metadata().is_ok();
    OpenOptions::new().append(true).create(true).open(path)?;
    if existed { Ok(()) } else { fs::remove_file(path) }
}

fn cannot_write(path: &Path) -> String {
    format!("cannot write {}", path.display())
}
