//! Gathers one iteration's steps for a try or a functional test.

use loadline_expr::Vars;
use loadline_metrics::{MessageTrace, StepTrace};
use loadline_plan::program::Program;

use crate::mask::{HIDDEN, Mask};

const SHOWN_BODY: usize = 16 << 10;
/// More is kept until secrets are masked, so that none is cut in two and missed.
const KEPT_BODY: usize = 2 * SHOWN_BODY;
/// After this many steps in a run, those that pass are traced without their headers and bodies.
const DETAILED_STEPS: usize = 500;

pub(crate) fn message(line: String, headers: Vec<(String, String)>, body: &[u8], body_bytes: u64) -> MessageTrace {
    let kept = &body[..body.len().min(KEPT_BODY)];
    let truncated = (kept.len() as u64) < body_bytes;
    MessageTrace { line, headers, body: String::from_utf8_lossy(kept).into_owned(), body_bytes, truncated }
}

#[derive(Default)]
pub(crate) struct Tracer {
    steps: Vec<StepTrace>,
    mask: Mask,
}

impl Tracer {
    pub fn add(&mut self, mut step: StepTrace, steps_in_run: usize, program: &Program, vars: &Vars) {
        self.mask.learn_variables(program, vars);
        for message in [&mut step.request, &mut step.response].into_iter().flatten() {
            self.mask.hide_credentials(message);
            if steps_in_run > DETAILED_STEPS && !step.failed {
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
                message.truncated |= shorten(&mut message.body, SHOWN_BODY);
            }
        }
        let set = program
            .names
            .iter()
            .filter_map(|(slot, name)| Some((name.to_owned(), vars.get(slot)?.as_str().to_owned())));
        let mut variables: Vec<_> = set.collect();
        for (name, value) in &mut variables {
            hide(name, value);
            shorten(value, SHOWN_BODY);
        }
        (self.steps, variables)
    }
}

/// Answers whether it cut anything.
pub(crate) fn shorten(text: &mut String, most_bytes: usize) -> bool {
    let length = text.len();
    text.truncate(text.floor_char_boundary(most_bytes));
    text.len() < length
}
