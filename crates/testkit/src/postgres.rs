use std::fs;
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

use crate::server::{self, Server};
use crate::{Program, free_port};

const NOBODY: u32 = 65_534;

/// A PostgreSQL server of the test's own, with an empty database.
pub struct Postgres {
    server: Option<Server>,
    port: u16,
    folder: TempDir,
}

impl Postgres {
    pub fn start() -> Self {
        let folder = server::folder("postgres");
        let mut initdb = Command::new(Path::new(Program::POSTGRES.command().get_program()).with_file_name("initdb"));
        initdb.args(["--pgdata=data", "--username=loadline", "--auth=trust", "--encoding=UTF8", "--no-locale"]);
        initdb.arg("--no-sync").current_dir(folder.path());
        if let Some(user) = user() {
            std::os::unix::fs::chown(folder.path(), Some(user), Some(user)).expect("the folder changes hands");
            initdb.uid(user).gid(user);
        }
        let output = initdb.output().expect("initdb starts");
        assert!(output.status.success(), "initdb failed:\n{}", String::from_utf8_lossy(&output.stderr));
        let mut postgres = Self { server: None, port: free_port(), folder };
        postgres.restart();
        postgres
    }

    pub fn url(&self) -> String {
        format!("postgres://loadline@127.0.0.1:{}/postgres", self.port)
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn stop(&mut self) {
        self.server = None;
    }

    /// Comes back with its data, on the same port.
    pub fn restart(&mut self) {
        self.stop();
        let mut command = Program::POSTGRES.command();
        command.args(["-D", "data", "-h", "127.0.0.1", "-k", "", "-F", "-p", &self.port.to_string()]);
        // The port opens before connections are accepted. The last line of this file says when they are.
        let status = self.folder.path().join("data/postmaster.pid");
        let is_ready = || fs::read_to_string(&status).is_ok_and(|text| text.trim_end().ends_with("ready"));
        self.server = Some(Server::start(&command, self.folder.path(), user(), is_ready));
    }
}

/// PostgreSQL refuses to run as root.
fn user() -> Option<u32> {
    rustix::process::geteuid().is_root().then_some(NOBODY)
}
