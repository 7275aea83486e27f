use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{Program, free_port};

/// An empty Redis that saves nothing.
pub struct Redis {
    server: Option<Server>,
    port: u16,
    folder: TempDir,
}

impl Redis {
    pub fn start() -> Self {
        let mut redis = Self { server: None, port: free_port(), folder: server::folder("redis") };
        redis.restart();
        redis
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn stop(&mut self) {
        self.server = None;
    }

    /// Comes back empty, on the same port.
    pub fn restart(&mut self) {
        self.stop();
        let mut command = Program::REDIS.command();
        command.args(["--bind", "127.0.0.1", "--save", "", "--port", &self.port.to_string()]);
        self.server = Some(Server::start(&command, self.folder.path(), None, || server::listens(self.port)));
    }
}
