//! `run`, `test` and `try`: read the test, ask if it writes, have it run, and report.

use std::process::ExitCode;

use anyhow::{Result, ensure};
use loadline_plan::{Bundle, Mode, Outline, RunOptions, RunRequest};
use loadline_report::{TraceDetail, printable};
use loadline_verdict::Run;

use super::args::{QuickLookArgs, RunArgs, SharedArgs, TestArgs};
use super::database::Database;
use super::faults::{Faults, refuse};
use super::files::TestFiles;
use super::interrupts::Interrupts;
use super::live::Live;
use super::reports::Reports;
use super::server::Server;
use super::{Status, consent, once, validate};
use crate::terminal;

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Load,
    Test,
    Try,
}

/// A test that is known to be valid under its options.
struct Prepared {
    /// There are none for a test that is saved on a service.
    files: Option<TestFiles>,
    outline: Outline,
    request: RunRequest,
}

pub async fn run(args: RunArgs) -> Result<ExitCode> {
    conduct(args.shared, args.quick_look, Purpose::Load).await
}

pub async fn test(TestArgs { shared, dry_run }: TestArgs) -> Result<ExitCode> {
    if dry_run {
        return validate::describe(&shared.selection, Mode::Functional, shared.reports.json);
    }
    conduct(shared, QuickLookArgs::default(), Purpose::Test).await
}

pub async fn try_once(mut args: SharedArgs) -> Result<ExitCode> {
    // A draft that is being tried must not become the version that schedules run.
    args.history.compare_only |= args.history.db.is_some() || args.history.server.is_some();
    conduct(args, QuickLookArgs::default(), Purpose::Try).await
}

async fn conduct(args: SharedArgs, quick_look: QuickLookArgs, purpose: Purpose) -> Result<ExitCode> {
    let outcome = async {
        let prepared = prepare(&args, quick_look, purpose)?;
        let inputs = prepared.files.iter().flat_map(|files| files.paths.values()).chain(&args.history.db);
        let reports = Reports::prepare(&args.reports, inputs)?;
        let mut live = Live::new(&prepared.outline, args.quiet);
        let interrupts = Interrupts::watch(live.clone())?;
        let run = execute(&args, prepared, &interrupts, &mut live).await;
        live.finish();
        anyhow::Ok((run?, reports, interrupts.first.is_cancelled()))
    };
    let (run, reports, interrupted) = match outcome.await {
        Ok(outcome) => outcome,
        Err(error) => return refuse(error, args.reports.json),
    };
    reports.deliver(&run, if purpose == Purpose::Try { TraceDetail::Full } else { TraceDetail::Failures })?;
    Ok(if interrupted { Status::Interrupted } else { run.verdict.into() }.into())
}

fn prepare(args: &SharedArgs, quick_look: QuickLookArgs, purpose: Purpose) -> Result<Prepared> {
    let mode = if purpose == Purpose::Load { Mode::Load } else { Mode::Functional };
    let mut options = args.selection.options(mode);
    let files = read(args, quick_look)?;
    let mut outline =
        files.as_ref().map_or(Ok(Outline { mode, ..Outline::default() }), |files| compile(files, &options, true))?;
    if let (Purpose::Try, Some(files), [first, _, ..]) = (purpose, &files, &outline.scenarios[..]) {
        let count = outline.scenarios.len();
        terminal::note(&format!(
            "Trying {}, the first of {count} scenarios; --scenario chooses another.",
            printable(&first.name)
        ));
        options.scenario = Some(first.name.clone());
        outline = compile(files, &options, false)?;
    }
    let request = args.history.request(options, args.confirm_writes || files.is_some());
    let errors = request.check();
    ensure!(errors.is_empty(), Faults::unplaced(errors));
    if !outline.writing_steps.is_empty() && !args.confirm_writes {
        consent::ask(&outline.writing_steps)?;
    }
    Ok(Prepared { files, outline, request })
}

fn read(args: &SharedArgs, quick_look: QuickLookArgs) -> Result<Option<TestFiles>> {
    let selection = &args.selection;
    let names_files = selection.env_file.is_some() || selection.profiles.is_some();
    if let Some(url) = selection.target().and_then(|target| target.to_str()).filter(|target| target.contains("://")) {
        ensure!(!names_files, "--env-file and --profiles go with a test's files, not with a URL");
        return Ok(Some(TestFiles::in_memory(quick_look.at(url).bundle())));
    }
    ensure!(
        quick_look == QuickLookArgs::default(),
        "--vus, --duration and the like go with a URL, which starts with http:// or https://; \
         a test file sets its own load, which --scale changes for one run"
    );
    if selection.target().is_none() && args.history.server.is_some() && args.history.test.is_some() {
        ensure!(!names_files, "--env-file and --profiles go with a test's files, not with a saved test");
        return Ok(None);
    }
    TestFiles::read(selection).map(Some)
}

fn compile(files: &TestFiles, options: &RunOptions, show_warnings: bool) -> Result<Outline> {
    let compiled = loadline_plan::compile(&files.bundle, options).map_err(|errors| files.faults(errors))?;
    if show_warnings {
        files.faults(compiled.warnings).show();
    }
    Ok(compiled.outline)
}

async fn execute(args: &SharedArgs, prepared: Prepared, interrupts: &Interrupts, live: &mut Live) -> Result<Run> {
    let Prepared { files, outline, request } = prepared;
    let history = &args.history;
    let bundle = files.map(|files| files.bundle);
    let test = history.test.clone().or_else(|| unnamed_folder(args, bundle.as_ref()?));
    let test = test.unwrap_or_else(|| outline.name.clone());
    if let Some(url) = &history.server {
        let server = Server::connect(url, history.org.as_deref()).await?;
        let run = server.start(&test, bundle, request).await?;
        live.note(&format!("{}: {}", run.name, run.load));
        return server.follow(run, interrupts, live).await;
    }
    let bundle = bundle.expect("only a service has saved tests");
    live.note(&format!("{}: {}", outline.name, outline.load));
    let Some(path) = &history.db else {
        return Ok(once::run(bundle, outline, request, &interrupts.control, live).await);
    };
    let database = Database::open(path, args.selection.limits.into()).await?;
    let run = database.run(&test, bundle, request, &interrupts.control, live).await;
    database.close().await;
    run
}

/// A suite without a name is kept under its folder's, which stays as files come and go.
fn unnamed_folder(args: &SharedArgs, bundle: &Bundle) -> Option<String> {
    let folder = args.selection.target().filter(|path| path.is_dir() && !loadline_plan::is_named(bundle))?;
    Some(folder.canonicalize().ok()?.file_name()?.to_string_lossy().into_owned())
}
