//! The options of the commands that read a test.

use std::path::PathBuf;

use clap::{ArgGroup, Args, ValueHint};
use loadline_plan::{Mode, QuickLook, RunOptions, RunRequest};

use crate::limits::LimitArgs;

/// Which test, and how it is to be read.
#[derive(Args)]
pub struct Selection {
    /// A test file or a folder of tests; for `run`, also a URL
    #[arg(value_name = "PATH", value_hint = ValueHint::AnyPath)]
    pub path: Option<PathBuf>,
    /// The same as PATH
    #[arg(short = 't', long, value_name = "PATH", conflicts_with = "path")]
    pub tests: Option<PathBuf>,
    /// One of the test's environments
    #[arg(short = 'n', long, alias = "environment", value_name = "NAME")]
    pub env: Option<String>,
    /// The env file to use in place of any beside the tests
    #[arg(short = 'e', long, value_name = "FILE")]
    pub env_file: Option<PathBuf>,
    /// Give a variable another value; may be repeated
    #[arg(short = 'v', long = "var", value_name = "NAME=VALUE", value_parser = assignment)]
    pub variables: Vec<(String, String)>,
    /// Take only the scenarios that have one of these tags
    #[arg(long, alias = "tag", value_name = "TAG,...", value_delimiter = ',')]
    pub tags: Vec<String>,
    /// Take only this scenario
    #[arg(long, value_name = "NAME")]
    pub scenario: Option<String>,
    /// The file of load profiles to use in place of any beside the tests
    #[arg(long, value_name = "FILE")]
    pub profiles: Option<PathBuf>,
    /// The load profile to run
    #[arg(long, value_name = "NAME")]
    pub profile: Option<String>,
    /// Multiply VUs, arrival rates and shared iterations
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true)]
    pub scale: Option<f64>,
    /// Make random values and fake data repeat
    #[arg(long, value_name = "N")]
    pub seed: Option<u64>,
    #[command(flatten)]
    pub limits: LimitArgs,
}

#[derive(Args)]
pub struct ValidateArgs {
    #[command(flatten)]
    pub selection: Selection,
    /// Print one JSON document
    #[arg(long, help_heading = None)]
    pub json: bool,
}

/// What `run`, `test` and `try` all take.
#[derive(Args)]
pub struct SharedArgs {
    #[command(flatten)]
    pub selection: Selection,
    /// Run steps that modify data without asking
    #[arg(long, help_heading = None)]
    pub confirm_writes: bool,
    /// Show no progress
    #[arg(short, long, help_heading = None)]
    pub quiet: bool,
    #[command(flatten)]
    pub reports: ReportArgs,
    #[command(flatten)]
    pub history: HistoryArgs,
}

#[derive(Args)]
pub struct RunArgs {
    #[command(flatten)]
    pub shared: SharedArgs,
    #[command(flatten)]
    pub quick_look: QuickLookArgs,
}

#[derive(Args)]
pub struct TestArgs {
    #[command(flatten)]
    pub shared: SharedArgs,
    /// Only validate: send nothing and write nothing
    #[arg(long, help_heading = None)]
    pub dry_run: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Reports")]
pub struct ReportArgs {
    /// Print the run as one JSON document in place of the summary
    #[arg(long)]
    pub json: bool,
    /// Write a self-contained HTML report
    #[arg(long, value_name = "FILE")]
    pub html: Option<PathBuf>,
    /// Write a JUnit report
    #[arg(long, value_name = "FILE")]
    pub junit: Option<PathBuf>,
    /// Write Markdown for a pull request
    #[arg(long, value_name = "FILE")]
    pub markdown: Option<PathBuf>,
    /// Write run.json and summary.txt, with any requests and responses, into this folder
    #[arg(long, value_name = "FOLDER")]
    pub artifacts: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "History", group(ArgGroup::new("keeper").args(["db", "server"])))]
pub struct HistoryArgs {
    /// Keep runs in this SQLite file, and judge against them
    #[arg(long, value_name = "FILE")]
    pub db: Option<PathBuf>,
    /// Run on this service, with the key in LOADLINE_API_KEY
    #[arg(long, value_name = "URL")]
    pub server: Option<String>,
    /// The organisation on the service [default: the key's own]
    #[arg(long, value_name = "ORG", requires = "server", conflicts_with = "db")]
    pub org: Option<String>,
    /// The name to keep the test under [default: its own]; with --server and no PATH, the saved test to run
    #[arg(long, value_name = "NAME", requires = "keeper")]
    pub test: Option<String>,
    /// Name the history, in place of environment and variables
    #[arg(long, value_name = "NAME", requires = "keeper")]
    pub baseline: Option<String>,
    /// Judge the run, but save no test, join no baseline and raise no alert
    #[arg(long, requires = "keeper")]
    pub compare_only: bool,
    /// Count a regression only if N more rounds show it too
    #[arg(long, value_name = "N", requires = "keeper")]
    pub confirm: Option<u32>,
    /// Take this run's level as the baseline
    #[arg(long, requires = "keeper", conflicts_with = "compare_only")]
    pub accept: bool,
    /// Say what was tested, such as commit=4f2a9c1; may be repeated
    #[arg(long = "label", value_name = "NAME=VALUE", value_parser = assignment)]
    pub labels: Vec<(String, String)>,
}

#[derive(Args, Default, PartialEq)]
#[command(next_help_heading = "With a URL in place of PATH")]
pub struct QuickLookArgs {
    /// How many virtual users; with --rate, the most that may be used
    #[arg(short = 'u', long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    vus: Option<u64>,
    /// How long, such as 30s or 2m
    #[arg(short, long, value_name = "TIME", value_parser = humantime::parse_duration)]
    duration: Option<std::time::Duration>,
    /// How many requests in all
    #[arg(short, long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    iterations: Option<u64>,
    /// Requests per second, however slow the answers
    #[arg(long, value_name = "N")]
    rate: Option<f64>,
    /// The request's method
    #[arg(short = 'X', long)]
    method: Option<String>,
    /// A header; may be repeated
    #[arg(short = 'H', long = "header", value_name = "'NAME: VALUE'", value_parser = header)]
    headers: Vec<(String, String)>,
    /// The request's body
    #[arg(long, value_name = "TEXT")]
    body: Option<String>,
}

impl Selection {
    pub fn target(&self) -> Option<&PathBuf> {
        self.path.as_ref().or(self.tests.as_ref())
    }

    pub fn options(&self, mode: Mode) -> RunOptions {
        RunOptions {
            environment: self.env.clone(),
            variables: self.variables.iter().cloned().collect(),
            profile: self.profile.clone(),
            tags: self.tags.clone(),
            mode,
            scenario: self.scenario.clone(),
            scale: self.scale,
            seed: self.seed,
        }
    }
}

impl HistoryArgs {
    pub fn request(&self, options: RunOptions, confirm_writes: bool) -> RunRequest {
        RunRequest {
            labels: self.labels.iter().cloned().collect(),
            baseline: self.baseline.clone(),
            compare_only: self.compare_only,
            confirm: self.confirm,
            accept: self.accept,
            confirm_writes,
            ..options.into()
        }
    }
}

impl QuickLookArgs {
    pub fn at(self, url: &str) -> QuickLook {
        let Self { vus, duration, iterations, rate, method, headers, body } = self;
        QuickLook { url: url.to_owned(), method, headers, body, vus, duration, iterations, rate }
    }
}

fn assignment(text: &str) -> Result<(String, String), &'static str> {
    split(text, '=').ok_or("write it as NAME=VALUE")
}

fn header(text: &str) -> Result<(String, String), &'static str> {
    split(text, ':').map(|(name, value)| (name, value.trim().to_owned())).ok_or("write it as 'NAME: VALUE'")
}

fn split(text: &str, separator: char) -> Option<(String, String)> {
    let (name, value) = text.split_once(separator).filter(|(name, _)| !name.trim().is_empty())?;
    Some((name.trim().to_owned(), value.to_owned()))
}
