use serde::Deserialize;
use serde::de::DeserializeOwned;
use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{Program, free_port};

/// An SMTP server that keeps what it receives.
pub struct Mailpit {
    _server: Server,
    smtp_port: u16,
    http_port: u16,
    _folder: TempDir,
}

/// A message as Mailpit decoded it.
#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Mail {
    pub from: Mailbox,
    pub to: Vec<Mailbox>,
    pub bcc: Vec<Mailbox>,
    pub subject: String,
    pub text: String,
    #[serde(rename = "HTML")]
    pub html: String,
}

#[derive(Debug, Deserialize)]
#[serde(rename_all = "PascalCase")]
pub struct Mailbox {
    pub address: String,
}

impl Mailpit {
    pub fn start() -> Self {
        let folder = server::folder("mailpit");
        let (smtp_port, http_port) = (free_port(), free_port());
        let mut command = Program::MAILPIT.command();
        command.args(["--database", "mail.db", "--disable-version-check", "--smtp-disable-rdns"]);
        command.args(["--smtp", &format!("127.0.0.1:{smtp_port}"), "--listen", &format!("127.0.0.1:{http_port}")]);
        let is_ready = || server::listens(smtp_port) && server::listens(http_port);
        Self { _server: Server::start(&command, folder.path(), None, is_ready), smtp_port, http_port, _folder: folder }
    }

    pub fn smtp_url(&self) -> String {
        format!("smtp://127.0.0.1:{}", self.smtp_port)
    }

    /// Oldest first.
    pub async fn messages(&self) -> Vec<Mail> {
        #[derive(Deserialize)]
        struct List {
            messages: Vec<Summary>,
        }
        #[derive(Deserialize)]
        struct Summary {
            #[serde(rename = "ID")]
            id: String,
        }
        let mut messages = Vec::new();
        for summary in self.get::<List>("messages").await.messages.iter().rev() {
            messages.push(self.get(&format!("message/{}", summary.id)).await);
        }
        messages
    }

    async fn get<T: DeserializeOwned>(&self, path: &str) -> T {
        let client = reqwest::Client::builder().no_proxy().tls_certs_only([]).build().expect("an HTTP client");
        let answer = client.get(format!("http://127.0.0.1:{}/api/v1/{path}", self.http_port)).send().await;
        answer.expect("Mailpit answers").json().await.expect("Mailpit's JSON")
    }
}
