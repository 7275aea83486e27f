//! Each generator's command line, and how to read what it says that it sent.

use std::path::Path;
use std::process::{Command, Output};

use anyhow::{Context, Result, ensure};
use loadline_testkit::{Program, free_port};
use serde::Deserialize;

pub const CONNECTIONS: u64 = 64;

const FILES: [(&str, &str); 8] = [
    ("get.js", include_str!("../../bench/get.js")),
    ("flow.js", include_str!("../../bench/flow.js")),
    ("get.yaml", include_str!("../../bench/get.yaml")),
    ("flow.yaml", include_str!("../../bench/flow.yaml")),
    ("compact.yaml", include_str!("../../bench/compact.yaml")),
    ("suite/flow.yaml", include_str!("../../bench/suite/flow.yaml")),
    ("suite/env.yaml", "base: $URL\n"),
    ("profiles.yaml", include_str!("../../bench/profiles.yaml")),
];

#[derive(Clone, Copy, PartialEq)]
pub enum Case {
    WrkGet,
    K6Get,
    LoadlineGet,
    K6Flow,
    LoadlineFlow,
    LoadlineCompactFlow,
    LoadlineSuiteFlow,
    LoadlineCounted { requests: u64 },
}

pub struct Setting<'a> {
    pub loadline: &'a Path,
    pub folder: &'a Path,
    pub url: &'a str,
    pub seconds: u32,
}

impl Setting<'_> {
    fn write(&self, name: &str, template: &str) -> Result<()> {
        let text = template.replace("$URL", self.url).replace("$VUS", &CONNECTIONS.to_string());
        std::fs::create_dir_all(self.folder.join("suite"))?;
        Ok(std::fs::write(self.folder.join(name), text.replace("$DURATION", &format!("{}s", self.seconds)))?)
    }
}

impl Case {
    pub fn title(self) -> &'static str {
        match self {
            Self::WrkGet => "One GET, wrk",
            Self::K6Get => "One GET, k6",
            Self::LoadlineGet | Self::LoadlineCounted { .. } => "One GET, Loadline",
            Self::K6Flow => "Three-step flow, k6",
            Self::LoadlineFlow => "Three-step flow, Loadline, full style",
            Self::LoadlineCompactFlow => "Three-step flow, Loadline, compact style",
            Self::LoadlineSuiteFlow => "Three-step flow, Loadline, suite style",
        }
    }

    /// The case in which k6 does the same work.
    pub fn k6_peer(self) -> Self {
        match self {
            Self::WrkGet | Self::K6Get | Self::LoadlineGet | Self::LoadlineCounted { .. } => Self::K6Get,
            Self::K6Flow | Self::LoadlineFlow | Self::LoadlineCompactFlow | Self::LoadlineSuiteFlow => Self::K6Flow,
        }
    }

    pub fn command(self, setting: &Setting<'_>) -> Result<Command> {
        FILES.iter().try_for_each(|(name, template)| setting.write(name, template))?;
        let command = |program: &Path, args: &str| {
            let mut command = Command::new(program);
            command.args(args.split(' ')).current_dir(setting.folder).env_clear();
            command
        };
        let loadline = |args: &str| command(setting.loadline, &format!("run --json {args}"));
        let k6 = |script: &str| {
            let args = format!("run --quiet --no-usage-report --address 127.0.0.1:{} {script}", free_port());
            Program::K6.find().map(|k6| command(&k6, &args))
        };
        Ok(match self {
            Self::WrkGet => {
                let args = format!("-t1 -c{CONNECTIONS} -d{}s {}/ping", setting.seconds, setting.url);
                command(&Program::WRK.find()?, &args)
            }
            Self::K6Get => k6("get.js")?,
            Self::K6Flow => k6("flow.js")?,
            Self::LoadlineGet => loadline("get.yaml"),
            Self::LoadlineFlow => loadline("flow.yaml"),
            Self::LoadlineCompactFlow => loadline("compact.yaml"),
            Self::LoadlineSuiteFlow => loadline("suite --profiles profiles.yaml --profile bench"),
            Self::LoadlineCounted { requests } => {
                let template = include_str!("../../bench/counted.yaml").replace("$REQUESTS", &requests.to_string());
                setting.write("counted.yaml", &template)?;
                loadline("counted.yaml")
            }
        })
    }

    /// The generator's own count. Fails if a request or a check did: errors can be cheap.
    pub fn requests(self, output: &Output) -> Result<u64> {
        let text = String::from_utf8_lossy(&output.stdout);
        let said = || format!("it printed:\n{text:.2000}\n{}", String::from_utf8_lossy(&output.stderr));
        match self {
            Self::WrkGet => {
                ensure!(!text.contains("Non-2xx") && !text.contains("Socket errors"), said());
                let count = text.split(" requests in ").next().and_then(|before| before.split_whitespace().last());
                count.and_then(|count| count.parse().ok()).with_context(said)
            }
            Self::K6Get | Self::K6Flow => {
                ensure!(output.status.success(), said());
                text.trim().parse().with_context(said)
            }
            // The verdict is not asked: a generator that fills its core may well call the run inconclusive.
            _ => {
                let Run { metrics } = serde_json::from_str(&text).with_context(said)?;
                let checks_held = metrics.checks.and_then(|checks| checks.rate).is_none_or(|rate| rate == 1.0);
                ensure!(metrics.req_failed.count == 0 && checks_held, said());
                Ok(metrics.reqs.count)
            }
        }
    }
}

#[derive(Deserialize)]
struct Run {
    metrics: Metrics,
}

#[derive(Deserialize)]
struct Metrics {
    reqs: Counted,
    req_failed: Counted,
    checks: Option<Counted>,
}

#[derive(Deserialize)]
struct Counted {
    count: u64,
    rate: Option<f64>,
}
