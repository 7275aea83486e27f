//! Gathers one iteration's steps for a try or a functional test.

use loadline_expr::Vars;
use loadline_metrics::{MessageTrace, StepTrace};
use loadline_plan::program::Program;

use crate::mask::{HIDDEN, Mask};

const SHOWN_BODY: usize = 16 << 10;
/// After this many steps in a run, those that pass are traced without their headers, bodies and variables.
const DETAILED_STEPS: usize = 500;

pub(crate) fn message(line: String, headers: Vec<(String, String)>, body: &[u8], body_bytes: u64) -> MessageTrace {
    let kept = &body[..body.len().min(SHOWN_BODY)];
    let (mut body, truncated) = (String::from_utf8_lossy(kept).into_owned(), (kept.len() as u64) < body_bytes);
    if truncated && !kept.is_empty() {
        // The mark lets the mask find a secret that was cut in two.
        body = format!("{}…", body.trim_end_matches(char::REPLACEMENT_CHARACTER));
    }
    MessageTrace { line, headers, body, body_bytes, truncated }
}

#[derive(Default)]
pub(crate) struct Tracer {
    steps: Vec<StepTrace>,
    mask: Mask,
    is_detailed: bool,
}

impl Tracer {
    pub fn add(&mut self, mut step: StepTrace, steps_in_run: usize, program: &Program, vars: &Vars) {
        self.mask.learn_variables(program, vars);
        let is_detailed = steps_in_run <= DETAILED_STEPS || step.failed;
        self.is_detailed |= is_detailed;
        for message in [&mut step.request, &mut step.response].into_iter().flatten() {
            self.mask.hide_credentials(message);
            if !is_detailed {
                *message = self::message(std::mem::take(&mut message.line), Vec::new(), &[], message.body_bytes);
            }
        }
        self.steps.push(step);
    }

    /// The steps and the variables. Masking comes last, as a later step may show an earlier value to be a secret.
    pub fn finish(mut self, program: &Program, vars: &Vars) -> (Vec<StepTrace>, Vec<(String, String)>) {
        self.mask.learn_variables(program, vars);
        let hide = |name: &str, value: &mut String| match program.names.get(name) {
            Some(slot) if program.secrets.contains(&slot) && !value.is_empty() => HIDDEN.clone_into(value),
            _ => self.mask.apply(value),
        };
        for step in &mut self.steps {
            let checks = step.checks.iter_mut().flat_map(|check| [&mut check.name, &mut check.actual]);
            checks.chain(&mut step.logs).chain(&mut step.error).for_each(|text| self.mask.apply(text));
            step.extracted.iter_mut().for_each(|extraction| hide(&extraction.variable, &mut extraction.value));
            for message in [&mut step.request, &mut step.response].into_iter().flatten() {
                let values = message.headers.iter_mut().map(|(_, value)| value);
                values.chain([&mut message.line, &mut message.body]).for_each(|text| self.mask.apply(text));
            }
        }
        let set = program
            .names
            .iter()
            .take_while(|_| self.is_detailed)
            .filter_map(|(slot, name)| Some((name.to_owned(), vars.get(slot)?.as_str().to_owned())));
        let mut variables: Vec<_> = set.collect();
        for (name, value) in &mut variables {
            hide(name, value);
            shorten(value, SHOWN_BODY);
        }
        (self.steps, variables)
    }
}

pub(crate) fn shorten(text: &mut String, most_bytes: usize) {
    if text.len() > most_bytes {
        text.replace_range(text.floor_char_boundary(most_bytes).., "…");
    }
}
