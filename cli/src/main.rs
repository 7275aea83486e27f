//! The one binary: arguments, reading files and wiring. It has no rule of its own.

mod serve;

use clap::Parser;
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "loadline", version)]
enum Command {
    /// Run the service: REST API, scheduler and worker
    Serve(Box<serve::Args>),
    #[command(hide = true)]
    Shard,
}

fn main() -> ExitCode {
    rustls::crypto::aws_lc_rs::default_provider().install_default().expect("no provider is installed yet");
    let outcome = match Command::parse() {
        Command::Shard => return loadline_worker::shard_main(),
        Command::Serve(args) => tokio::runtime::Runtime::new().expect("a runtime starts").block_on(serve::run(*args)),
    };
    outcome.map(|()| ExitCode::SUCCESS).unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
