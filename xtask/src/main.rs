//! The project's chores, run as `cargo xtask <chore>`.

mod bench;

use std::ffi::OsString;
use std::path::Path;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use loadline_testkit::Program;

#[derive(Parser)]
#[command(bin_name = "cargo xtask")]
enum Chore {
    /// Run all tests, after installing the servers that they need
    Test {
        /// Passed on to each test program: parts of names, or flags such as --nocapture
        #[arg(trailing_var_arg = true, allow_hyphen_values = true)]
        args: Vec<OsString>,
    },
    /// Compare Loadline's CPU per request with that of k6 and wrk
    Bench(bench::Args),
}

fn main() -> ExitCode {
    let outcome = match Chore::parse() {
        Chore::Test { args } => test(&args),
        Chore::Bench(args) => bench::run(&args),
    };
    outcome.inspect_err(|error| eprintln!("error: {error:#}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Each test starts and stops its own servers, so they only have to be installed.
fn test(args: &[OsString]) -> Result<()> {
    install(&[Program::POSTGRES, Program::REDIS, Program::NGINX, Program::AIOSMTPD])?;
    let status = cargo().args(["test", "--workspace", "--no-fail-fast", "--"]).args(args).status();
    ensure!(status.context("cannot run cargo")?.success(), "the tests failed");
    Ok(())
}

/// Tries them all, so that one message names everything that is missing.
fn install(programs: &[Program]) -> Result<()> {
    let failures = programs.iter().filter_map(|program| program.install_if_missing().err());
    let failures: Vec<_> = failures.map(|error| format!("{error:#}")).collect();
    ensure!(failures.is_empty(), failures.join("\n"));
    Ok(())
}

fn cargo() -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join(".."));
    cargo
}
