//! Starts the real `loadline serve`, on SQLite or on PostgreSQL and Redis.

use super::user::User;
use loadline_testkit::{Postgres, Redis, free_port};
use serde_json::json;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{fs, path::PathBuf, thread};
use tempfile::TempDir;

pub const OPERATOR_KEY: &str = "the-operators-key-for-these-tests-only";
pub const SECRET_KEY: &str = "the-secret-key-for-these-tests-only";

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Backend {
    Sqlite,
    Postgres,
}

/// Makes the tests `name::sqlite` and `name::postgres` from each `fn name(backend: Backend)`.
macro_rules! on_both {
    ($($name:ident),+ $(,)?) => {$(
        mod $name {
            #[test]
            fn sqlite() {
                super::$name($crate::service::Backend::Sqlite);
            }

            #[test]
            fn postgres() {
                super::$name($crate::service::Backend::Postgres);
            }
        }
    )+};
}
pub(crate) use on_both;

/// Asks until there is an answer, for up to a minute.
#[track_caller]
pub fn eventually<T>(what: &str, mut probe: impl FnMut() -> Option<T>) -> T {
    let deadline = Instant::now() + Duration::from_secs(60);
    loop {
        if let Some(found) = probe() {
            return found;
        }
        assert!(Instant::now() < deadline, "gave up waiting until {what}");
        thread::sleep(Duration::from_millis(50));
    }
}

/// One `loadline serve`. Its output is shown if the test fails.
pub struct Process {
    child: Child,
    log: tempfile::NamedTempFile,
}

impl Process {
    pub fn spawn(command: &mut Command) -> Self {
        let log = tempfile::NamedTempFile::new().unwrap();
        let output = || log.as_file().try_clone().unwrap();
        Self { child: command.stdin(Stdio::null()).stdout(output()).stderr(output()).spawn().unwrap(), log }
    }

    pub fn ready(mut self) -> Self {
        eventually("the service is ready", || {
            assert!(self.child.try_wait().unwrap().is_none(), "the service exited");
            self.output().contains("Loadline is ready").then_some(())
        });
        self
    }

    pub fn id(&self) -> u32 {
        self.child.id()
    }

    pub fn output(&self) -> String {
        fs::read_to_string(self.log.path()).unwrap()
    }

    pub fn wait(&mut self) -> ExitStatus {
        eventually("the service exits", || self.child.try_wait().unwrap())
    }

    /// Sends a signal such as `TERM`.
    pub fn signal(&self, name: &str) {
        assert!(
            Command::new("sh").arg("-c").arg(format!("kill -{name} {}", self.child.id())).status().unwrap().success()
        );
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        // It may have exited already.
        let _ = self.child.kill();
        let _ = self.child.wait();
        if thread::panicking() {
            eprintln!("--- the service's output ---\n{}", self.output());
        }
    }
}

pub struct Service {
    pub process: Option<Process>,
    pub postgres: Option<Postgres>,
    pub redis: Option<Redis>,
    folder: TempDir,
    port: u16,
    flags: Vec<String>,
}

impl Service {
    pub fn start(backend: Backend) -> Self {
        Self::start_with(backend, &[])
    }

    pub fn start_with(backend: Backend, flags: &[&str]) -> Self {
        let mut service = Self::prepare(backend);
        service.flags = flags.iter().map(ToString::to_string).collect();
        service.restart();
        service
    }

    /// The back end, with no service on it yet.
    pub fn prepare(backend: Backend) -> Self {
        let external = backend == Backend::Postgres;
        let (postgres, redis) = (external.then(Postgres::start), external.then(Redis::start));
        Self { process: None, postgres, redis, folder: TempDir::new().unwrap(), port: free_port(), flags: Vec::new() }
    }

    /// `loadline serve` on this back end and port. All is set by variables, so a flag overrides it.
    pub fn command(&self) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_loadline"));
        command.arg("serve").env_clear().current_dir(self.folder.path());
        command.env("LOADLINE_LISTEN", format!("127.0.0.1:{}", self.port)).env("LOADLINE_DATA_DIR", self.data_dir());
        command.env("LOADLINE_BOOTSTRAP_KEY", OPERATOR_KEY);
        if let (Some(postgres), Some(redis)) = (&self.postgres, &self.redis) {
            command.env("LOADLINE_DATABASE_URL", postgres.url()).env("LOADLINE_REDIS_URL", redis.url());
            command.env("LOADLINE_SECRET_KEY", SECRET_KEY);
        }
        command
    }

    /// Another process on the same back end, such as `["--roles", "worker"]`.
    pub fn spawn(&self, flags: &[&str]) -> Process {
        Process::spawn(self.command().args(flags)).ready()
    }

    /// With SIGKILL.
    pub fn kill(&mut self) {
        self.process = None;
    }

    /// Kills the service if it runs, and starts it again with the same data, flags and port.
    pub fn restart(&mut self) {
        self.kill();
        self.process = Some(Process::spawn(self.command().args(&self.flags)).ready());
    }

    pub fn url(&self) -> String {
        format!("http://127.0.0.1:{}", self.port)
    }

    pub fn data_dir(&self) -> PathBuf {
        self.folder.path().join("data")
    }

    /// The operator, acting in the organisation `default`.
    pub fn operator(&self) -> User {
        User::new(&self.url(), "default", OPERATOR_KEY)
    }

    /// A new key with that role in `default`, which may reach loopback.
    pub fn user(&self, role: &str) -> User {
        self.operator().new_user(role)
    }

    /// The owner of a new organisation, which may reach nothing yet.
    pub fn org(&self, slug: &str) -> User {
        self.operator().post("/orgs", json!({"slug": slug, "name": slug})).expect(201);
        self.operator().in_org(slug).new_user("owner")
    }
}

/// Calls `act` with 0, 1, 2… from `count` threads that start together.
pub fn at_once<T: Send>(count: usize, act: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let (start, act) = (&std::sync::Barrier::new(count), &act);
    thread::scope(|scope| {
        let spawn = |number| {
            scope.spawn(move || {
                start.wait();
                act(number)
            })
        };
        let threads: Vec<_> = (0..count).map(spawn).collect();
        threads.into_iter().map(|thread| thread.join().unwrap()).collect()
    })
}
