//! Where values come from, and where they may be used.

use loadline_plan::{RunOptions, Severity, validate};

use crate::written::*;

const ENVIRONMENTS: &str = "
variables: {base: 'http://own.test', page: one}
environments:
  staging: {variables: {base: 'http://staging.test', page: ''}, connections: {orders: orders-staging}}";

#[test]
fn the_run_lies_over_the_environment_and_that_over_the_test() {
    let bundle = file(&full(ENVIRONMENTS, "{request: {url: '{{base}}/{{page}}'}}"));
    let url = |options| first_url(&built_with(&bundle, options).program);
    assert_eq!(url(RunOptions::default()), "http://own.test/one");
    assert_eq!(url(in_environment("staging")), "http://staging.test/one");
    let both = RunOptions { environment: Some("staging".into()), ..with_variables(&[("base", "http://run.test")]) };
    assert_eq!(url(both), "http://run.test/one");
    refused_with(&bundle, in_environment("prod"), "no environment `prod` (it has: staging)");
}

#[test]
fn a_misspelt_override_is_refused_and_an_unused_one_is_pointed_out() {
    let bundle = file(&full("", "{request: {url: /}}"));
    refused_with(&bundle, with_variables(&[("bsae", "http://other.test")]), "did you mean `base`?");
    assert!(
        lines(&built_with(&bundle, with_variables(&[("colour", "red")])).warnings).contains("no variable `colour`")
    );
}

#[test]
fn a_base_that_is_no_address_is_refused_in_every_environment() {
    refused_with(
        &file(&full("", "{request: {url: /}}")),
        with_variables(&[("base", "localhost:8080")]),
        "starts with http://",
    );
    let bundle = file(&full(
        "environments: {a: {variables: {base: shop.test}}}\nvariables: {base: 'http://shop.test'}",
        "{request: {url: /}}",
    ));
    assert_eq!(validate(&bundle)[0].path, "environments.a.variables.base");
}

#[test]
fn a_variable_without_a_value_can_be_saved_but_not_run() {
    let bundle = file(&full("variables: {pin: null}", "{request: {url: 'http://shop.test/{{pin}}'}}"));
    assert_eq!(validate(&bundle).iter().map(|found| found.severity).collect::<Vec<_>>(), [Severity::Warning]);
    refused(&bundle, "`pin` has no value");
    assert_eq!(first_url(&built_with(&bundle, with_variables(&[("pin", "007")])).program), "http://shop.test/007");
}

#[test]
fn a_variable_is_known_only_after_the_step_that_sets_it() {
    let (sets, reads) = ("{request: {url: /}, extract: {id: $.id}}", "{request: {url: '/{{id}}'}}");
    built(&file(&full("", &format!("{sets}, {reads}"))));
    built(&file(&full(&format!("setup: [{sets}]\nteardown: [{reads}]"), reads)));
    built(&file(&full("", &format!("{{parallel: [{sets}]}}, {reads}"))));
    built(&file(&full("", &format!("{{script: 'vars.id = 1'}}, {reads}"))));
    built(&file(&full("", &format!("{{loop: {{while: id != 3, steps: [{sets}]}}}}"))));
    refused(&file(&full("", &format!("{reads}, {sets}"))), "unknown variable `id`");
    refused(&file(&full("", &format!("{{parallel: [{sets}, {reads}]}}"))), "unknown variable `id`");
    refused(&file(&(full("", sets) + &format!("- steps: [{reads}]"))), "unknown variable `id`");
}

#[test]
fn secrets_are_those_declared_and_those_named_like_one() {
    let names = "base: 'http://shop.test', password: a, API_KEY: a, accessToken: a, key: a, pin: a, tokenUrl: a, monkey: a, author: a";
    let program = built(&file(&full(
        &format!("variables: {{{names}}}\nsecrets: [pin]"),
        "{request: {url: /}, extract: {jwt: $.a}}",
    )))
    .program;
    let secrets: Vec<_> = program.secrets.iter().map(|slot| program.names.name(*slot)).collect();
    assert_eq!(secrets, ["password", "API_KEY", "accessToken", "key", "pin", "jwt"]);
    refused(&file(&full("secrets: [pim]", "{request: {url: /}}")), "no variable `pim` to keep secret");
}

#[test]
fn a_run_may_bring_its_own_seed() {
    let bundle = file(&full("seed: 1", "{request: {url: /}}"));
    assert_eq!(built(&bundle).program.seed, Some(1));
    assert_eq!(built_with(&bundle, RunOptions { seed: Some(2), ..RunOptions::default() }).program.seed, Some(2));
}

#[test]
fn a_template_in_a_plain_value_is_pointed_out() {
    let compiled = built(&file(&full(
        "variables: {base: 'http://shop.test', api: '{{base}}/v1', text: '{{other}}'}",
        "{request: {url: /}}",
    )));
    assert_eq!(compiled.warnings.iter().map(|warning| &*warning.path).collect::<Vec<_>>(), ["variables.api"]);
}

#[test]
fn an_env_file_may_call_the_base_by_its_compact_key_and_one_that_is_not_used_is_warned_of() {
    let test = file("baseURL: http://own.test\nload: {iterations: 1}\nscenarios: [{steps: [{get: /a}]}]");
    let with = |env: &str| built(&test.clone().with_env_file("e.yaml", env.as_bytes()));
    let moved = with("baseURL: http://other.test\nspare: 1");
    assert_eq!((first_url(&moved.program), moved.warnings), ("http://other.test/a".into(), vec![]));
    assert!(lines(&with("host: http://other.test").warnings).contains("uses no value of this env file"));
    refused(&test.clone().with_env_file("e.yaml", &b"base: other.test"[..]), "e.yaml:1:1");
}

#[test]
fn a_run_may_give_its_one_tag_as_text() {
    let request: loadline_plan::RunRequest = serde_json::from_str(r#"{"tags": "smoke"}"#).unwrap();
    assert_eq!(request.tags, ["smoke"]);
}
