//! The one binary: arguments, reading files, and wiring. It holds no rule of its own.

mod backtest;
mod demo;
mod limits;
mod local;
mod serve;
mod shop;
mod terminal;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::local::Status;

/// Load tests, judged against their own history.
#[derive(Parser)]
#[command(
    name = "loadline",
    version,
    after_help = "Exit status: 0 passed, 1 failed, 2 bad usage or input, 3 inconclusive, 130 interrupted."
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a load test from a file or a folder, or take a quick look at a URL
    Run(local::RunArgs),
    /// Run each scenario once; any failed request or check fails the test
    Test(local::TestArgs),
    /// Run one iteration, and show each request, response, check and variable
    Try(local::SharedArgs),
    /// Show every error in a test, or else its load and pacing; sends nothing
    Validate(local::ValidateArgs),
    /// Replay the regression rule over a file of values
    Backtest(backtest::Args),
    /// Write a first test
    Init(local::InitArgs),
    /// Print the JSON Schema of test files, for editors
    Schema,
    /// Print completions for a shell
    Completions { shell: clap_complete::Shell },
    /// Run the service: REST API, scheduler and worker
    Serve(Box<serve::Args>),
    /// Play the whole story on a sample shop: baseline, regression, alert
    Demo(demo::Args),
    /// Start the sample shop, to try tests on
    Shop(shop::Args),
    /// The child process in which a worker runs a shard
    #[command(hide = true)]
    Shard,
}

fn main() -> ExitCode {
    let command = Cli::parse().command;
    // Nothing has been installed yet, so this cannot fail.
    let _ = rustls::crypto::aws_lc_rs::default_provider().install_default();
    dispatch(command).unwrap_or_else(|error| {
        terminal::error(&error);
        Status::BadInput.into()
    })
}

fn dispatch(command: Command) -> Result<ExitCode> {
    let succeeded = |()| ExitCode::SUCCESS;
    match command {
        Command::Run(args) => block_on(local::run(args)),
        Command::Test(args) => block_on(local::test(args)),
        Command::Try(args) => block_on(local::try_once(args)),
        Command::Validate(args) => local::validate(&args),
        Command::Backtest(args) => backtest::run(args),
        Command::Init(args) => local::init(&args).map(succeeded),
        Command::Schema => terminal::print(&loadline_plan::json_schema()).map(succeeded),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "loadline", &mut script);
            terminal::print(&String::from_utf8_lossy(&script)).map(succeeded)
        }
        Command::Serve(args) => block_on(serve::run(*args)).map(succeeded),
        Command::Demo(args) => block_on(demo::run(args)),
        Command::Shop(args) => block_on(shop::run(args)).map(succeeded),
        Command::Shard => Ok(loadline_worker::shard_main()),
    }
}

fn block_on<T>(command: impl Future<Output = Result<T>>) -> Result<T> {
    let runtime = tokio::runtime::Runtime::new()?;
    let outcome = runtime.block_on(command);
    // Dropping it would wait for blocking work, such as a name look-up that hangs.
    runtime.shutdown_background();
    outcome
}
