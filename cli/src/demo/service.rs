//! A `loadline serve` of the demo's own, with its data in a temporary folder.

use std::process::Stdio;

use anyhow::{Context, Result};
use loadline_store::KeySecret;
use tempfile::TempDir;
use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

pub struct Service {
    process: Child,
    pub url: String,
    pub operator_key: String,
    _data: TempDir,
}

impl Service {
    pub async fn start() -> Result<Self> {
        let data = TempDir::with_prefix("loadline-demo-").context("cannot make a temporary folder")?;
        let operator_key = KeySecret::generate().0;
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["serve", "--listen", "127.0.0.1:0", "--data-dir"]).arg(data.path());
        // The user's variables may name a real database.
        command.env_clear().env("LOADLINE_BOOTSTRAP_KEY", &operator_key).env("LOADLINE_LOG", "error");
        let mut process = command.stdin(Stdio::null()).stdout(Stdio::piped()).kill_on_drop(true).spawn()?;
        let greeting = BufReader::new(process.stdout.take().expect("it is piped")).lines().next_line().await?;
        let url = greeting.iter().flat_map(|line| line.split(' ')).find(|word| word.starts_with("http://"));
        let url = url.context("the service did not start")?.to_owned();
        Ok(Self { process, url, operator_key, _data: data })
    }

    /// Waits for the process, so that nothing writes to the folder as it is removed.
    pub async fn stop(mut self) -> Result<()> {
        Ok(self.process.kill().await?)
    }
}
