//! A server's process, which never outlives the test that started it.

use std::fs::{self, File};
use std::net::{Ipv4Addr, TcpStream};
use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

const START_DEADLINE: Duration = Duration::from_secs(120);

/// Interrupts the server when standard input closes, which it also does when the test is killed.
const WATCHED: &str = r#"exec 3<&0; (read _ <&3; kill -INT 0) & exec "$@" </dev/null 3<&-"#;

pub(crate) struct Server(Child);

impl Server {
    /// Starts the program and arguments of `command`, as `user` if given, and waits until `is_ready`.
    pub(crate) fn start(command: &Command, folder: &Path, user: Option<u32>, is_ready: impl Fn() -> bool) -> Self {
        let log_path = folder.join("server.log");
        let log = File::create(&log_path).expect("a log file");
        let mut shell = Command::new("sh");
        shell.args(["-c", WATCHED, "sh"]).arg(command.get_program()).args(command.get_args());
        shell.current_dir(folder).process_group(0).stdin(Stdio::piped());
        shell.stdout(log.try_clone().expect("a second handle")).stderr(log);
        if let Some(user) = user {
            shell.uid(user).gid(user);
        }
        let mut server = Self(shell.spawn().expect("sh starts"));
        let started = Instant::now();
        while !is_ready() {
            let has_exited = server.0.try_wait().expect("the server's status").is_some();
            if has_exited || started.elapsed() > START_DEADLINE {
                panic!("{command:?} did not start:\n{}", fs::read_to_string(&log_path).unwrap_or_default());
            }
            std::thread::sleep(Duration::from_millis(20));
        }
        server
    }

    pub(crate) fn pid(&self) -> u32 {
        self.0.id()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        // Waiting closes standard input first.
        let _ = self.0.wait();
    }
}

pub(crate) fn listens(port: u16) -> bool {
    TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
}

pub(crate) fn folder(name: &str) -> tempfile::TempDir {
    tempfile::TempDir::with_prefix(format!("loadline-{name}-")).expect("a temporary folder")
}
