//! The test language, run through the binary against the sample shop, which says what really arrived.

mod compact;
mod data;
mod examples;
mod full;
mod suite;

use loadline_shop::Shop;
use serde_json::Value;

use crate::commands::desk::Desk;

/// A folder of test files, and the shop that they are aimed at.
struct Bench {
    desk: Desk,
    shop: Shop,
}

impl Bench {
    /// `SHOP` in a file stands for the shop's address.
    fn new(files: &[(&str, &str)]) -> Self {
        let bench = Self { desk: Desk::empty(), shop: Shop::start() };
        for (name, text) in files {
            bench.desk.write(name, &text.replace("SHOP", &bench.shop.url()));
        }
        bench
    }

    /// The run's document. A busy machine may make a run inconclusive, which says nothing of the language.
    #[track_caller]
    fn run(&self, arguments: &str, fails: bool) -> Value {
        let ended = self.desk.run(&format!("{} --json", arguments.replace("SHOP", &self.shop.url())));
        assert!(matches!(ended.status, Some(0 | 1 | 3)), "{}", ended.stderr);
        let run = ended.json();
        let has_failed = |criterion: &Value| criterion["outcome"] == "failed";
        let failed = ended.status == Some(1) || run["criteria"].as_array().unwrap().iter().any(has_failed);
        assert_eq!(failed, fails, "{}\n{}\n{}", run["reason"], run["criteria"], run["errors"]);
        assert!(ended.status != Some(3) || run["reason"].as_str().unwrap().contains("generator"), "{}", run["reason"]);
        run
    }

    #[track_caller]
    fn passes(&self, arguments: &str) -> Value {
        self.run(arguments, false)
    }

    #[track_caller]
    fn fails(&self, arguments: &str) -> Value {
        self.run(arguments, true)
    }

    /// The rest of each path that was posted under `/hooks/`, oldest first.
    fn posted(&self) -> Vec<String> {
        self.shop.hooks().iter().map(|request| request.path["/hooks/".len()..].to_owned()).collect()
    }
}

#[track_caller]
fn count(run: &Value, metric: &str) -> u64 {
    run["metrics"][metric]["count"].as_u64().unwrap()
}

/// Each step's name and number of requests.
fn steps(run: &Value) -> Vec<(&str, u64)> {
    let steps = run["steps"].as_array().unwrap().iter();
    steps.map(|step| (step["name"].as_str().unwrap(), step["reqs"].as_u64().unwrap())).collect()
}
