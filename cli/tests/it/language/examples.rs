//! Every example passes as a functional test, and runs as load.

use std::fs;
use std::path::Path;
use std::thread;

use super::{Bench, count};

/// What the examples name, and do not run by themselves.
const SUPPORTING: [&str; 2] = ["data", "scripts"];

#[test]
fn every_example_runs() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../examples");
    let names = fs::read_dir(&folder).unwrap().map(|entry| entry.unwrap().file_name().into_string().unwrap());
    let names: Vec<_> = names.filter(|name| !SUPPORTING.contains(&name.as_str())).collect();
    assert!(names.iter().any(|name| name == "checkout.yaml"), "{names:?}");
    let mut runs: Vec<_> = names.iter().map(|name| (name.as_str(), "")).filter(|(name, _)| *name != "suite").collect();
    runs.extend([("suite", " --profile steady"), ("suite", " --profile rush")]);
    thread::scope(|scope| {
        for (name, profile) in runs {
            let folder = &folder;
            scope.spawn(move || {
                let bench = Bench::new(&[]);
                std::os::unix::fs::symlink(folder, bench.desk.path("examples")).unwrap();
                let target = format!("examples/{name} --var base=SHOP{profile}");
                let validated = bench.desk.run(&format!("validate examples/{name}")).exits(0);
                assert_eq!(validated.stderr, "", "{name} has warnings");
                bench.passes(&format!("test {target} --confirm-writes"));
                let run = bench.passes(&format!("run {target} --confirm-writes"));
                assert!(count(&run, "reqs") > 0 && count(&run, "req_failed") == 0, "{name}: {}", run["metrics"]);
            });
        }
    });
}
