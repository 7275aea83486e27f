//! `loadline demo`: a scheduled test learns its baseline, the shop slows down, and an alert arrives.

mod narration;
mod service;
mod story;

use std::process::ExitCode;

use anyhow::{Context, Result};
use loadline_shop::Shop;
use tokio::signal::unix::{SignalKind, signal};

use service::Service;

#[derive(clap::Args)]
pub struct Args {
    /// Afterwards, leave the service and the shop running until Ctrl-C
    #[arg(long)]
    keep: bool,
}

pub async fn run(args: Args) -> Result<ExitCode> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    let mut stopped = async || {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = terminate.recv() => {}
        }
    };
    let shop = Shop::listen(([127, 0, 0, 1], 0).into()).context("cannot start the sample shop")?;
    let service = Service::start().await?;
    let outcome = tokio::select! {
        biased;
        () = stopped() => Ok(ExitCode::from(130)),
        played = story::play(&service, &shop) => played.map(|()| ExitCode::SUCCESS),
    };
    if matches!(outcome, Ok(ExitCode::SUCCESS)) {
        narration::ending(&service, &shop, args.keep);
        if args.keep {
            stopped().await;
        }
    }
    service.stop().await?;
    outcome
}
