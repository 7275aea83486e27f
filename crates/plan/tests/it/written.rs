//! Writes tests down, and looks into what they compile to.

use std::time::SystemTime;

use loadline_expr::{Identity, Template, Vars};
use loadline_plan::program::{Action, HttpRequest, Program, Request, Step};
use loadline_plan::{Bundle, Compiled, Diagnostic, RunOptions, compile};

pub fn file(text: &str) -> Bundle {
    Bundle::single("test.yaml", text.as_bytes())
}

pub fn files(named: &[(&str, &str)]) -> Bundle {
    Bundle::new(named.iter().map(|(name, text)| (name, text.as_bytes()))).unwrap()
}

/// The full form, with `top` at its top level and one scenario of `steps`.
pub fn full(top: &str, steps: &str) -> String {
    let variables = if top.contains("variables:") { "" } else { "variables: {base: 'http://shop.test'}" };
    format!("name: t\n{variables}\n{top}\nscenarios:\n- executor: {{iterations: 1}}\n  steps: [{steps}]\n")
}

pub fn lines(diagnostics: &[Diagnostic]) -> String {
    diagnostics.iter().map(|diagnostic| format!("{diagnostic}\n")).collect()
}

#[track_caller]
pub fn built(bundle: &Bundle) -> Compiled {
    built_with(bundle, RunOptions::default())
}

#[track_caller]
pub fn built_with(bundle: &Bundle, options: RunOptions) -> Compiled {
    match compile(bundle, &options) {
        Ok(compiled) => compiled,
        Err(errors) => panic!("{}", lines(&errors)),
    }
}

#[track_caller]
pub fn refused(bundle: &Bundle, words: &str) {
    refused_with(bundle, RunOptions::default(), words);
}

/// There must be one error, with these words in it.
#[track_caller]
pub fn refused_with(bundle: &Bundle, options: RunOptions, words: &str) {
    let Err(mut errors) = compile(bundle, &options) else { panic!("accepted, though {words}") };
    errors.retain(Diagnostic::is_error);
    assert!(errors.len() == 1 && errors[0].to_string().contains(words), "wanted: {words}\n{}", lines(&errors));
}

pub fn with_variables(variables: &[(&str, &str)]) -> RunOptions {
    let variables = variables.iter().map(|(name, value)| (name.to_string(), value.to_string())).collect();
    RunOptions { variables, ..RunOptions::default() }
}

pub fn in_environment(name: &str) -> RunOptions {
    RunOptions { environment: Some(name.into()), ..RunOptions::default() }
}

pub fn request(step: &Step) -> &HttpRequest {
    let Action::Call(call) = &step.action else { panic!("{} makes no request", step.name) };
    let Request::Http(request) = &call.request;
    request
}

pub fn first_request(program: &Program) -> &HttpRequest {
    request(&program.scenarios[0].steps[0])
}

/// With the starting values.
pub fn render(program: &Program, template: &Template) -> String {
    let identity = Identity { vu: 1, shard: 0, shards: 1, seed: 1 };
    template.render_string(&mut Vars::new(program.initial.clone().into(), identity, SystemTime::now)).unwrap()
}

pub fn first_url(program: &Program) -> String {
    render(program, &first_request(program).url)
}

pub fn headers(program: &Program, request: &HttpRequest) -> Vec<String> {
    request.headers.iter().map(|(name, value)| format!("{name}: {}", render(program, value))).collect()
}
