//! A try or a functional test, step by step.

use loadline_metrics::{IterationTrace, MessageTrace, Phase, StepTrace, Trace};
use loadline_verdict::Unit;

use crate::table::Tone;
use crate::terminal::Paint;
use crate::text::{bytes, printable, shortened};

const LONGEST_VALUE: usize = 200;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TraceDetail {
    /// Every request, answer, check and variable.
    Full,
    /// A line for each scenario and request, and in full the steps that failed.
    Failures,
}

pub fn trace(trace: &Trace, colour: bool, detail: TraceDetail) -> String {
    let mut page = Page { text: String::new(), paint: Paint(colour) };
    for iteration in &trace.iterations {
        page.iteration(iteration, detail);
    }
    if detail == TraceDetail::Failures {
        let scenarios = trace.iterations.iter().filter(|iteration| iteration.phase == Phase::Scenario);
        let failed = scenarios.clone().filter(|iteration| iteration.failed).count();
        page.text += &format!("\n{} passed, {failed} failed\n", scenarios.count() - failed);
    }
    page.text
}

/// The steps that failed, as plain text.
pub(crate) fn failures(iteration: &IterationTrace) -> String {
    let mut page = Page { text: String::new(), paint: Paint(false) };
    iteration.steps.iter().filter(|step| step.failed).for_each(|step| page.step(step));
    page.text
}

struct Page {
    text: String,
    paint: Paint,
}

impl Page {
    fn iteration(&mut self, iteration: &IterationTrace, detail: TraceDetail) {
        let name = self.paint.bold(&printable(&iteration.scenario));
        let time = self.paint.tone(Tone::Quiet, &Unit::Milliseconds.format(iteration.duration));
        self.text += &format!("{} {name}  {time}\n", self.mark(iteration.failed));
        for step in &iteration.steps {
            if detail == TraceDetail::Full || step.failed {
                self.step(step);
            } else {
                self.step_in_a_line(step);
                self.logs(step);
            }
        }
        if detail == TraceDetail::Full {
            if !iteration.variables.is_empty() {
                self.text += &format!("  {}\n", self.paint.bold("Variables"));
            }
            for (name, value) in &iteration.variables {
                self.line(Tone::Plain, &format!("{name} = {}", shortened(value, LONGEST_VALUE)));
            }
            self.text.push('\n');
        }
    }

    fn step(&mut self, step: &StepTrace) {
        let name = printable(&step.name);
        if step.skipped {
            self.text += &format!("  {}\n", self.paint.tone(Tone::Quiet, &format!("– {name}  skipped")));
            return;
        }
        let facts =
            [step.status.map(|status| status.to_string()), step.duration.map(|time| Unit::Milliseconds.format(time))];
        let facts = self.paint.tone(Tone::Quiet, &facts.into_iter().flatten().collect::<Vec<_>>().join(" in "));
        self.text += format!("  {} {}  {facts}", self.mark(step.failed), self.paint.bold(&name)).trim_end();
        self.text.push('\n');
        step.request.iter().for_each(|request| self.message('>', request));
        step.response.iter().for_each(|response| self.message('<', response));
        step.error.iter().for_each(|error| error.lines().for_each(|line| self.line(Tone::Bad, line)));
        for check in &step.checks {
            let (tone, mark) = if check.passed { (Tone::Good, '✓') } else { (Tone::Bad, '✗') };
            self.line(tone, &format!("{mark} {} (actual: {})", check.name, shortened(&check.actual, LONGEST_VALUE)));
        }
        for extraction in &step.extracted {
            let (tone, remark) = if extraction.found { (Tone::Plain, "") } else { (Tone::Doubtful, " (not found)") };
            self.line(
                tone,
                &format!("→ {} = {}{remark}", extraction.variable, shortened(&extraction.value, LONGEST_VALUE)),
            );
        }
        self.logs(step);
    }

    fn step_in_a_line(&mut self, step: &StepTrace) {
        let (Some(request), Some(status), Some(time)) = (&step.request, step.status, step.duration) else { return };
        let target = printable(&shortened(&request.line, LONGEST_VALUE));
        let facts = self.paint.tone(Tone::Quiet, &format!("{status} in {}  {target}", Unit::Milliseconds.format(time)));
        self.text += &format!("  {} {}  {facts}\n", self.mark(false), printable(&step.name));
    }

    fn message(&mut self, arrow: char, message: &MessageTrace) {
        self.line(Tone::Plain, &format!("{arrow} {}", message.line));
        for (name, value) in &message.headers {
            self.line(Tone::Quiet, &format!("{arrow} {name}: {value}"));
        }
        for line in message.body.lines() {
            self.line(Tone::Plain, &format!("{arrow} {line}"));
        }
        if message.truncated {
            self.line(Tone::Quiet, &format!("{arrow} … {} in all", bytes(message.body_bytes as f64)));
        }
    }

    fn logs(&mut self, step: &StepTrace) {
        step.logs.iter().flat_map(|log| log.lines()).for_each(|line| self.line(Tone::Quiet, &format!("log: {line}")));
    }

    fn line(&mut self, tone: Tone, text: &str) {
        self.text += &format!("      {}\n", self.paint.tone(tone, &printable(text)));
    }

    fn mark(&self, failed: bool) -> String {
        if failed { self.paint.tone(Tone::Bad, "✗") } else { self.paint.tone(Tone::Good, "✓") }
    }
}
