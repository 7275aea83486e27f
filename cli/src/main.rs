//! The one binary: arguments, reading files and wiring. It has no rule of its own.

mod demo;
mod serve;
mod shop;

use clap::Parser;
use std::process::ExitCode;

#[derive(Parser)]
#[command(name = "loadline", version)]
enum Command {
    /// Run the service: REST API, scheduler and worker
    Serve(Box<serve::Args>),
    /// Play the whole story on a sample shop: baseline, regression, alert
    Demo(demo::Args),
    /// Run the sample shop, for trying the examples
    Shop(shop::Args),
    #[command(hide = true)]
    Shard,
}

fn main() -> ExitCode {
    rustls::crypto::aws_lc_rs::default_provider().install_default().expect("no provider is installed yet");
    let runtime = || tokio::runtime::Runtime::new().expect("a runtime starts");
    let outcome = match Command::parse() {
        Command::Shard => return loadline_worker::shard_main(),
        Command::Serve(args) => runtime().block_on(serve::run(*args)).map(|()| ExitCode::SUCCESS),
        Command::Demo(args) => runtime().block_on(demo::run(args)),
        Command::Shop(args) => runtime().block_on(shop::run(args)).map(|()| ExitCode::SUCCESS),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("error: {error:#}");
        ExitCode::from(2)
    })
}
