//! The commands that help to write a test: `init`, `validate`, `schema` and `completions`.

use loadline_shop::Shop;
use serde_json::json;

use super::desk::Desk;

const MISSPELLED: &str = "\
name: Typos
scenarios:
  - executor: { type: constant-vus, vus: 1, duration: 1s }
    steps:
      - request: { url: 'http://127.0.0.1/', methd: GET }
      - request: { url: 'http://127.0.0.1/{{nobody}}' }
";

#[test]
fn each_starter_passes_against_the_shop_and_is_never_overwritten() {
    let shop = Shop::start();
    for (style, path) in [("full", "loadline.yaml"), ("compact", "loadline.yaml"), ("suite", "tests")] {
        let (desk, init) = (Desk::empty(), format!("init --style {style} --url {}/", shop.url()));
        desk.run(&init).exits(0).prints(&format!("loadline run {path}"));
        assert_eq!(desk.run(&format!("validate {path}")).exits(0).stderr, "");
        desk.run(&format!("test {path}")).exits(0);
        desk.run(&init).exits(2).remarks("already exists");
    }
    assert_eq!(shop.total_requests(), 3);
}

#[test]
fn validate_prints_the_effective_load_pacing_and_criteria() {
    let desk = Desk::empty();
    desk.run("init --style compact").exits(0);
    desk.run("validate loadline.yaml --scale 2").exits(0).prints("10 VUs").prints("800ms").prints("(built in)");
    let described = desk.run("validate loadline.yaml --json").exits(0).json();
    assert_eq!(
        [&described["valid"], &described["errors"], &described["scenarios"]],
        [&json!(true), &json!([]), &json!(["visit"])]
    );
}

#[test]
fn every_error_comes_with_the_path_that_the_user_would_open() {
    let desk = Desk::empty();
    desk.write("load/typos.yaml", MISSPELLED);
    desk.run("validate load/typos.yaml")
        .exits(2)
        .remarks("load/typos.yaml:5:")
        .remarks("methd: GET")
        .remarks("`method`");
    for command in ["validate", "run", "test", "try"] {
        let refusal = desk.run(&format!("{command} load/typos.yaml --json")).exits(2).json();
        let places: Vec<_> =
            refusal["errors"].as_array().unwrap().iter().map(|error| json!([error["file"], error["line"]])).collect();
        assert_eq!(places, [json!(["load/typos.yaml", 5]), json!(["load/typos.yaml", 6])]);
    }
}

#[test]
fn env_and_profile_files_may_lie_anywhere() {
    let (shop, desk) = (Shop::start(), Desk::empty());
    desk.run("init --style suite").exits(0);
    desk.write("elsewhere/ci.yaml", &format!("baseurl: {}\n", shop.url()));
    desk.write("elsewhere/short.yaml", "profiles:\n  blink:\n    phases: [{type: constant, duration: 1s, rate: 5}]\n");
    desk.run("run tests --env-file elsewhere/ci.yaml --profiles elsewhere/short.yaml --profile blink").exits(0);
    assert_eq!(shop.total_requests(), 5);

    desk.run("validate tests --profiles load.yaml").exits(0);

    desk.write("elsewhere/ci.yaml", "baseurl: [\n");
    desk.run("validate tests -e elsewhere/ci.yaml").exits(2).remarks("elsewhere/ci.yaml:");
}

#[test]
fn bad_usage_exits_with_2_and_names_the_cause() {
    let desk = Desk::empty();
    desk.write("empty/notes.txt", "");
    for (arguments, cause) in [
        ("run", "name a test file"),
        ("run gone.yaml", "cannot read gone.yaml"),
        ("test empty", "empty"),
        ("run a.yaml --var base", "NAME=VALUE"),
        ("run a.yaml --baseline main", "--db"),
        ("run a.yaml --db a.db --org acme", "--org"),
        ("run a.yaml --db a.db --accept --compare-only", "--compare-only"),
        ("init --url shop", "https://"),
    ] {
        assert_eq!(desk.run(arguments).exits(2).remarks(cause).stdout, "");
    }
}

#[test]
fn editors_get_a_schema_and_shells_get_completions() {
    let desk = Desk::empty();
    assert!(desk.run("schema").exits(0).json()["$schema"].is_string());
    for shell in ["bash", "zsh", "fish"] {
        desk.run(&format!("completions {shell}")).exits(0).prints("confirm-writes");
    }
}

#[test]
fn a_limit_is_named_and_can_be_raised() {
    let (shop, desk) = (Shop::start(), Desk::empty());
    desk.run(&format!("init --url {}", shop.url())).exits(0);
    let padding = format!("# {}\n", "x".repeat(1000)).repeat(9 * 1024);
    desk.write("large.yaml", &(desk.read("loadline.yaml") + &padding));
    desk.run("validate large.yaml").exits(2).remarks("8 MiB");
    desk.run("test large.yaml --max-test-file-mib 10 --db runs.db").exits(0);
}
