//! Keeps each crate to the crates and libraries that it may use.

use std::process::Command;

use serde::Deserialize;

/// They open nothing and read no clock, and every crate may use them.
const PURE: [&str; 4] = ["expr", "metrics", "plan", "verdict"];

/// What each crate may use besides the pure ones. The binary, `loadline`, may use anything.
const ALSO_USES: [(&str, &[&str]); 18] = [
    ("expr", &[]),
    ("metrics", &[]),
    ("plan", &[]),
    ("verdict", &[]),
    ("report", &[]),
    ("egress", &[]),
    ("engine", &["egress"]),
    ("store", &["egress"]),
    ("queue", &[]),
    ("runs", &["store", "queue"]),
    ("notify", &["egress", "report"]),
    ("client", &[]),
    ("api", &["runs", "store", "queue", "egress", "report"]),
    ("scheduler", &["runs", "store", "queue", "notify"]),
    ("worker", &["runs", "queue", "engine"]),
    ("shop", &[]),
    ("testkit", &[]),
    ("xtask", &["testkit"]),
];

/// Libraries that reach outside the process, and the only crates that may use each.
const CONFINED: [(&str, &[&str]); 6] = [
    ("sqlx", &["store"]),
    ("deadpool-redis", &["queue"]),
    ("lettre", &["notify"]),
    ("reqwest", &["notify", "client"]),
    ("actix-web", &["api", "shop"]),
    ("tokio-cron-scheduler", &["scheduler"]),
];

#[derive(Deserialize)]
struct Metadata {
    packages: Vec<Package>,
}

#[derive(Deserialize)]
struct Package {
    name: String,
    dependencies: Vec<Dependency>,
}

#[derive(Deserialize)]
struct Dependency {
    name: String,
    kind: Option<String>,
}

impl Package {
    fn short_name(&self) -> &str {
        self.name.trim_start_matches("loadline-")
    }

    /// Tests may use anything.
    fn uses(&self) -> impl Iterator<Item = &str> {
        self.dependencies.iter().filter(|used| used.kind.as_deref() != Some("dev")).map(|used| used.name.as_str())
    }
}

fn packages() -> Vec<Package> {
    let output = Command::new(env!("CARGO")).args(["metadata", "--no-deps", "--format-version=1"]).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    serde_json::from_slice::<Metadata>(&output.stdout).unwrap().packages
}

#[test]
fn each_crate_uses_only_the_crates_that_it_may() {
    let packages = packages();
    assert_eq!(packages.len(), ALSO_USES.len() + 1, "every crate has a row in ALSO_USES");
    for (name, also) in ALSO_USES {
        let package = packages.iter().find(|package| package.short_name() == name).expect(name);
        for used in package.uses().filter_map(|used| used.strip_prefix("loadline-")) {
            assert!(PURE.contains(&used) || also.contains(&used), "{name} may not use {used}");
        }
    }
}

#[test]
fn libraries_that_reach_outside_stay_in_their_crates() {
    for package in packages() {
        let name = package.short_name();
        for (library, users) in CONFINED {
            assert!(users.contains(&name) || package.uses().all(|used| used != library), "{name} uses {library}");
        }
    }
}

#[test]
fn pure_crates_have_no_runtime() {
    for package in packages().iter().filter(|package| PURE.contains(&package.short_name())) {
        assert!(package.uses().all(|used| !used.starts_with("tokio")), "{} uses tokio", package.name);
    }
}
