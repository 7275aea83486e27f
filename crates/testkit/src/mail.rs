use std::fs;
use std::process::Command;

use serde::Deserialize;
use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{Program, free_port};

/// Debian's aiosmtpd, an SMTP server, which keeps what it receives.
pub struct MailServer {
    _server: Server,
    port: u16,
    folder: TempDir,
}

/// A message as Python's `email` package decoded it.
#[derive(Debug, Deserialize)]
pub struct Mail {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    /// The envelope's recipients that `to` does not show.
    pub bcc: Vec<Mailbox>,
    pub subject: String,
    pub text: String,
    pub html: String,
}

#[derive(Debug, Deserialize)]
pub struct Mailbox {
    pub address: String,
}

impl MailServer {
    pub fn start() -> Self {
        let (folder, port) = (server::folder("mail"), free_port());
        fs::write(folder.path().join("keeper.py"), include_str!("keeper.py")).expect("a file is written");
        let mut command = Command::new("env");
        command.arg("PYTHONPATH=.").arg(Program::AIOSMTPD.command().get_program());
        command.args(["--nosetuid", "--class", "keeper.Keeper", "--listen", &format!("127.0.0.1:{port}")]);
        Self { _server: Server::start(&command, folder.path(), None, || server::listens(port)), port, folder }
    }

    pub fn smtp_url(&self) -> String {
        format!("smtp://127.0.0.1:{}", self.port)
    }

    /// Oldest first.
    pub fn messages(&self) -> Vec<Mail> {
        let kept = fs::read_to_string(self.folder.path().join("mail.jsonl")).unwrap_or_default();
        let whole_lines = kept.split_inclusive('\n').filter(|line| line.ends_with('\n'));
        whole_lines.map(|line| serde_json::from_str(line).expect("a message")).collect()
    }
}
