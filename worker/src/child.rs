//! A shard in a process of its own, so that a test cannot take the service down or read its settings.
//! Orders and reports are lines of JSON on the child's standard input and output.

use std::num::NonZero;
use std::path::PathBuf;
use std::process::{ExitCode, Stdio};

use anyhow::Context;
use rustix::process::{Resource, Rlimit, setrlimit};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use tokio::io::{AsyncBufRead, AsyncBufReadExt, AsyncWrite, AsyncWriteExt, BufReader};
use tokio::process::Command;
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};

use crate::shard::{self, Assignment, Order, Report};

/// How to start a process that calls [`shard_main`], and what it may use.
#[derive(Debug, Clone)]
pub struct ChildCommand {
    pub program: PathBuf,
    pub args: Vec<String>,
    pub memory_bytes: u64,
    pub cores: NonZero<usize>,
}

#[derive(Serialize, Deserialize)]
struct Briefing {
    assignment: Assignment,
    memory_bytes: u64,
}

/// Runs the child until it ends, and says how it did. Dropping the future kills it.
pub(crate) async fn supervise(
    command: ChildCommand,
    assignment: Assignment,
    orders: UnboundedReceiver<Order>,
    reports: UnboundedSender<Report>,
) -> anyhow::Result<String> {
    // In a group of its own, Ctrl-C reaches only the service, which then ends its runs in order.
    let mut child = Command::new(&command.program)
        .args(&command.args)
        .env_clear()
        .current_dir("/")
        .process_group(0)
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .kill_on_drop(true)
        .spawn()
        .with_context(|| format!("cannot start {}", command.program.display()))?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("the child has no pipes")?;
    let instruct = async {
        let briefing = Briefing { assignment, memory_bytes: command.memory_bytes };
        if write_line(&mut input, briefing).await.is_ok() {
            let _ = write_all(orders, input).await;
        }
        // A child that no longer listens may still have reports on their way.
        std::future::pending().await
    };
    tokio::select! {
        () = instruct => {}
        read = read_all(BufReader::new(output), reports) => read?,
    }
    let status = child.wait().await?;
    Ok(if status.success() {
        "the shard stopped because its lease ran out".into()
    } else {
        format!("the shard's process ended ({status}); its memory is capped at {} MiB", command.memory_bytes >> 20)
    })
}

/// The whole life of the child process. Call it outside any runtime.
pub fn shard_main() -> ExitCode {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    let served = runtime.map_err(anyhow::Error::from).and_then(|runtime| {
        let served = runtime.block_on(serve_parent());
        // A read of standard input cannot be cancelled, and must not keep the process alive.
        runtime.shutdown_background();
        served
    });
    served.map_or_else(
        |error| {
            eprintln!("shard: {error:#}");
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}

async fn serve_parent() -> anyhow::Result<()> {
    let mut input = BufReader::new(tokio::io::stdin());
    let Briefing { assignment, memory_bytes } = read_line(&mut input).await?.context("a worker starts this command")?;
    setrlimit(Resource::Data, Rlimit { current: Some(memory_bytes), maximum: Some(memory_bytes) })?;
    setrlimit(Resource::Core, Rlimit { current: Some(0), maximum: Some(0) })?;
    let ((order_sender, orders), (report_sender, reports)) = (mpsc::unbounded_channel(), mpsc::unbounded_channel());
    tokio::spawn(read_all::<Order>(input, order_sender));
    let ((), written) =
        tokio::join!(shard::serve(assignment, orders, report_sender), write_all(reports, tokio::io::stdout()));
    written
}

async fn read_line<T: DeserializeOwned>(input: &mut (impl AsyncBufRead + Unpin)) -> anyhow::Result<Option<T>> {
    let mut line = Vec::new();
    input.read_until(b'\n', &mut line).await?;
    // A process that dies leaves half a line.
    Ok(line.ends_with(b"\n").then(|| serde_json::from_slice(&line)).transpose()?)
}

async fn write_line(output: &mut (impl AsyncWrite + Unpin), message: impl Serialize) -> anyhow::Result<()> {
    let mut line = serde_json::to_vec(&message)?;
    line.push(b'\n');
    output.write_all(&line).await?;
    Ok(output.flush().await?)
}

async fn read_all<T: DeserializeOwned>(
    mut input: impl AsyncBufRead + Unpin,
    messages: UnboundedSender<T>,
) -> anyhow::Result<()> {
    while let Some(message) = read_line(&mut input).await? {
        let _ = messages.send(message);
    }
    Ok(())
}

async fn write_all<T: Serialize>(
    mut messages: UnboundedReceiver<T>,
    mut output: impl AsyncWrite + Unpin,
) -> anyhow::Result<()> {
    while let Some(message) = messages.recv().await {
        write_line(&mut output, message).await?;
    }
    Ok(())
}
