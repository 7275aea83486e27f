//! A folder in which to write tests and run `loadline`.

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output, Stdio};

use serde_json::Value;
use tempfile::TempDir;

pub const LOADLINE: &str = env!("CARGO_BIN_EXE_loadline");

pub struct Desk(TempDir);

pub struct Ended {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Desk {
    pub fn empty() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// Holds it as `test.json`.
    pub fn with(test: &Value) -> Self {
        let desk = Self::empty();
        desk.write("test.json", &format!("{test:#}"));
        desk
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn listing(&self) -> Vec<String> {
        let entries = fs::read_dir(self.0.path()).unwrap();
        let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(&self.0).env_clear().envs(std::env::var_os("PATH").map(|path| ("PATH", path)));
        command.stdin(Stdio::null()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    /// The arguments are separated by spaces.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = self.program(LOADLINE);
        command.args(arguments.split(' '));
        command
    }

    pub fn run(&self, arguments: &str) -> Ended {
        self.command(arguments).output().unwrap().into()
    }

    /// On a pseudo-terminal, with both outputs in `stdout`.
    pub fn run_in_terminal(&self, arguments: &str, typed: &str) -> Ended {
        self.write(".typed", typed);
        let mut script = self.program("script");
        script.args(["-qec", &format!("\"$LOADLINE\" {arguments}"), "/dev/null"]);
        script.env("LOADLINE", LOADLINE).env("TERM", "xterm").stdin(fs::File::open(self.path(".typed")).unwrap());
        script.output().expect("`script`, of the package bsdutils").into()
    }
}

impl From<Output> for Ended {
    fn from(Output { status, stdout, stderr }: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { status: status.code(), stdout: text(stdout), stderr: text(stderr) }
    }
}

impl Ended {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "\n{}\n{}", self.stdout, self.stderr);
        self
    }

    /// Standard output must be one document.
    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error}: {}", self.stdout))
    }

    #[track_caller]
    pub fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} in:\n{}", self.stdout);
        self
    }

    #[track_caller]
    pub fn remarks(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} in:\n{}", self.stderr);
        self
    }
}

/// One scenario that asks for one URL.
pub fn getting(url: &str, executor: Value) -> Value {
    let steps = [serde_json::json!({"id": "get", "request": {"url": url}})];
    serde_json::json!({"name": "One request", "scenarios": [{"name": "main", "executor": executor, "steps": steps}]})
}

#[track_caller]
pub fn criterion<'a>(run: &'a Value, expr: &str) -> &'a Value {
    let found = run["criteria"].as_array().unwrap().iter().find(|criterion| criterion["expr"] == expr);
    found.unwrap_or_else(|| panic!("no {expr} in {}", run["criteria"]))
}
