//! `loadline init`: writes a first test.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use clap::{Args, ValueEnum};
use url::Url;

use crate::terminal;

const DEFAULT_FILE: &str = "loadline.yaml";

#[derive(Args)]
pub struct InitArgs {
    /// The file to write, or the folder to write into [default: loadline.yaml, or tests/ for a suite]
    path: Option<PathBuf>,
    /// The system to test; the default is where `loadline shop` listens
    #[arg(long, default_value = "http://127.0.0.1:8081", value_parser = base_url)]
    url: String,
    /// How the test is written
    #[arg(long, value_enum, default_value_t = Style::Full)]
    style: Style,
}

#[derive(Clone, Copy, ValueEnum)]
enum Style {
    /// One file, with every option
    Full,
    /// One file, with short steps
    Compact,
    /// A folder of tests, with an env file and load profiles
    Suite,
}

pub fn init(args: &InitArgs) -> Result<()> {
    let path = match (&args.path, args.style) {
        (Some(path), Style::Suite) => path.clone(),
        (None, Style::Suite) => "tests".into(),
        (Some(path), _) if path.is_dir() || path.extension().is_none() => path.join(DEFAULT_FILE),
        (path, _) => path.clone().unwrap_or(DEFAULT_FILE.into()),
    };
    ensure!(path.extension().is_none_or(|extension| extension != "json"), "the first test is YAML: name it *.yaml");
    let files = match args.style {
        Style::Full => vec![(path.clone(), include_str!("starters/full.yaml"))],
        Style::Compact => vec![(path.clone(), include_str!("starters/compact.yaml"))],
        Style::Suite => vec![
            (path.join("home.yaml"), include_str!("starters/suite.yaml")),
            (path.join("env.yaml"), "baseurl: BASE_URL\n"),
            (path.join("load.yaml"), include_str!("starters/profiles.yaml")),
        ],
    };
    for (file, _) in &files {
        ensure!(!file.exists(), "{} already exists; name another path", file.display());
    }
    for (file, starter) in &files {
        let text = starter.replace("BASE_URL", &serde_json::to_string(&args.url)?);
        let folder = file.parent().map_or(Ok(()), fs::create_dir_all);
        let written = folder.and_then(|()| File::create_new(file)?.write_all(text.as_bytes()));
        written.with_context(|| format!("cannot write {}", file.display()))?;
    }
    let path = path.display();
    terminal::print(&format!(
        "Wrote {path}, a test of {}. Next:\n\n  loadline try {path}    # one iteration, in detail\n  loadline run {path}    # under load",
        args.url
    ))
}

fn base_url(text: &str) -> Result<String, &'static str> {
    let url = Url::parse(text).ok().filter(|url| matches!(url.scheme(), "http" | "https"));
    url.map(|url| url.as_str().trim_end_matches('/').to_owned()).ok_or("write it like https://shop.example.com")
}
