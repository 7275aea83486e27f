//! `loadline serve`: opens the back end, and runs the chosen roles on it.

mod args;
mod credentials;
mod notifications;

pub use args::Args;

use anyhow::{Context, Result};
use args::Role;
use credentials::Credentials;
use loadline_queue::Queue;
use loadline_runs::Runs;
use loadline_store::{Location, Store};
use loadline_worker::ChildCommand;
use std::io::{self, IsTerminal, Write};
use std::net::{SocketAddr, TcpListener};
use std::{fs::DirBuilder, num::NonZero, os::unix::fs::DirBuilderExt};
use tokio::signal::unix::{SignalKind, signal};
use tokio::task::JoinSet;
use tokio_util::sync::CancellationToken;
use tracing_subscriber::EnvFilter;

pub async fn run(args: Args) -> Result<()> {
    let filter = EnvFilter::try_from_env("LOADLINE_LOG").unwrap_or_else(|_| "warn,loadline=info".into());
    let log = tracing_subscriber::fmt().with_env_filter(filter).with_target(false);
    log.with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).init();

    let (credentials, location) = (Credentials::from_environment()?, args.database()?);
    // The port comes first: a key that is shown once must not be made by a start that then fails.
    let listener = args.roles.contains(&Role::Api).then(|| TcpListener::bind(&args.listen)).transpose();
    let listener = listener.with_context(|| format!("cannot listen on {} (--listen takes HOST:PORT)", args.listen))?;
    let address = listener.as_ref().map(TcpListener::local_addr).transpose()?;
    let own_url = address.map(|address| format!("http://{address}"));

    let queue = match args.redis() {
        Some(url) => Queue::redis(url).await?,
        None => Queue::in_process(),
    };
    let key_file = matches!(location, Location::Sqlite(_)).then(|| args.data_dir.join("secret.key"));
    if key_file.is_some() {
        let made = DirBuilder::new().recursive(true).mode(0o700).create(&args.data_dir);
        made.with_context(|| format!("cannot make the data folder {}", args.data_dir.display()))?;
    }
    let store = Store::open(&location).await?;
    let (secret, vault) = credentials.unlock(&store, key_file.as_deref()).await?;
    let service_addresses = service_addresses(&args).await?;
    let public_url = args.public_url.as_ref().map(ToString::to_string).or(own_url.clone());
    if let Some(url) = public_url.as_ref().filter(|_| listener.is_some()) {
        store.announce_public_url(url).await?;
    }
    let runs = Runs::new(store.clone(), queue.clone(), public_url.as_deref()).with_limits(args.limits.into());

    let shutdown = CancellationToken::new();
    stop_on_signal(shutdown.clone())?;
    let mut roles = JoinSet::<Result<()>>::new();
    if args.roles.contains(&Role::Scheduler) {
        let settings = args.notifications.settings(service_addresses.clone())?;
        let (runs, store, queue, vault) = (runs.clone(), store.clone(), queue.clone(), vault.clone());
        roles.spawn(loadline_scheduler::run(runs, store, queue, vault, settings, shutdown.clone()));
    }
    if args.roles.contains(&Role::Worker) {
        let settings = worker_settings(&args, service_addresses.clone())?;
        let work = loadline_worker::work(runs.clone(), queue.clone(), settings, shutdown.clone());
        roles.spawn(async move {
            work.await;
            Ok(())
        });
    }
    let (mut api, api_shutdown) = (None, CancellationToken::new());
    if let Some(listener) = listener {
        if let Some(key) = credentials.bootstrap(&store).await? {
            println!("The operator's API key, shown only this once:\n\n    {}\n", key.0);
        }
        let service = loadline_api::Service { runs, queue, vault, shutdown: api_shutdown.clone() };
        let server = loadline_api::serve(listener, store.clone(), &secret, service)?;
        let stops_the_others = shutdown.clone().drop_guard();
        api = Some(tokio::spawn(async move {
            let _until_it_ends = stops_the_others;
            server.await.context("the API failed")
        }));
    }
    let place = own_url.map(|url| format!(" at {url} (API reference: {url}/docs)")).unwrap_or_default();
    // Nobody may be reading, and that is no reason to stop.
    let _ = writeln!(io::stdout(), "Loadline is ready{place}, with its data in {location}");

    // When one role ends the others follow, so that a supervisor sees the failure.
    let mut outcome = Ok(());
    while let Some(ended) = roles.join_next().await {
        shutdown.cancel();
        outcome = outcome.and(ended.context("a role panicked").flatten());
    }
    // The API goes last. Database connections that its threads opened are in the shared pool, and die with them.
    shutdown.cancelled().await;
    api_shutdown.cancel();
    if let Some(api) = api {
        outcome = outcome.and(api.await.context("the API panicked").flatten());
    }
    store.close().await;
    outcome
}

/// Those of the database and Redis, which no test or webhook may reach.
async fn service_addresses(args: &Args) -> Result<Vec<SocketAddr>> {
    let mut addresses = Vec::new();
    for url in [&args.database_url, &args.redis_url].into_iter().flatten() {
        addresses.extend(loadline_egress::addresses_of(url).await?);
    }
    Ok(addresses)
}

fn worker_settings(args: &Args, service_addresses: Vec<SocketAddr>) -> Result<loadline_worker::Settings> {
    let cores = std::thread::available_parallelism()?.get();
    let slots = args.slots.map_or(cores.max(2), NonZero::get);
    let child = ChildCommand {
        program: std::env::current_exe().context("cannot find this program's own file")?,
        args: vec!["shard".into()],
        memory_bytes: u64::from(args.run_memory_mib.get()) << 20,
        cores: NonZero::new(cores / slots).unwrap_or(NonZero::<usize>::MIN),
    };
    Ok(loadline_worker::Settings { lease: args.lease, child, slots, service_addresses })
}

/// The first signal lets runs and requests end in order. A second ends the process at once.
fn stop_on_signal(shutdown: CancellationToken) -> io::Result<()> {
    let (mut interrupt, mut terminate) = (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    tokio::spawn(async move {
        loop {
            tokio::select! {
                _ = interrupt.recv() => {}
                _ = terminate.recv() => {}
            }
            if shutdown.is_cancelled() {
                std::process::exit(130);
            }
            tracing::info!("shutting down");
            shutdown.cancel();
        }
    });
    Ok(())
}
