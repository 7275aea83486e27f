//! Steps, and what each one does.

use std::sync::Arc;
use std::time::Duration;

use loadline_expr::{Check, Script};

use super::Compiler;
use super::outline::metric_kind;
use super::scenarios::Findings;
use crate::StepOutline;
use crate::document::nearest;
use crate::model::{self, Code, Located, Steps};
use crate::program::{Action, Cadence, Call, CustomSample, Pause, Poll, Request, Step};

const POLL_EVERY: Duration = Duration::from_secs(1);
const POLL_TIMEOUT: Duration = Duration::from_secs(30);

/// What a step takes from the scenario and the groups around it.
#[derive(Clone, Copy)]
pub(super) struct Surroundings<'a> {
    pub scenario: &'a str,
    pub tags: &'a [String],
    pub measured: bool,
    /// It does not run in every iteration, so its variables must outlive one.
    pub lasting: bool,
}

impl Compiler<'_, '_> {
    pub(super) fn steps(&mut self, steps: &Steps, around: Surroundings<'_>, found: &mut Findings) -> Vec<Step> {
        steps.iter().map(|step| self.step(step, around, found)).collect()
    }

    fn step(&mut self, step: &Located<model::Step>, around: Surroundings<'_>, found: &mut Findings) -> Step {
        let inherited =
            around.scenario.len() + around.tags.iter().map(|tag| size_of::<String>() + tag.len()).sum::<usize>();
        if self.spend(inherited, step.place).is_none() {
            return self.plain("".into(), "".into(), Action::Nothing);
        }
        self.check_keys(step);
        let (id, name) = self.ids.id_and_name(step);
        let cadence = match self.positive(step.every.as_ref()) {
            Some(period) => Cadence::Every(period),
            None if step.once => Cadence::OncePerVu,
            None => Cadence::EveryIteration,
        };
        let tags = [around.tags, &step.tags.0].concat();
        let measured = around.measured && step.measured != Some(false);
        let around = Surroundings {
            tags: &tags,
            measured,
            lasting: around.lasting || cadence != Cadence::EveryIteration,
            ..around
        };
        let was_lasting = std::mem::replace(&mut self.scope.is_lasting, around.lasting);
        let when = step.when.as_ref().and_then(|when| self.condition(when, false));
        let assigned_before = std::mem::take(&mut self.scope.section.assigned);
        let mut compiled = self.plain(id.into(), name.into(), Action::Nothing);
        let mut checks = Vec::new();
        let action = match &step.request {
            Some(request) => self.call(step, request, &compiled.name, &mut checks),
            None => {
                let action = self.action(step, &compiled.name, around, found);
                self.then_checks(action, step, &compiled, &mut checks)
            }
        };
        let uses = &mut self.scope.section;
        let assigned = std::mem::replace(&mut uses.assigned, assigned_before);
        uses.lasting.extend(assigned.iter().filter(|_| around.lasting));
        uses.assigned.extend(assigned);
        found.note(step, &compiled, &action, around, checks);
        let pacing = step.request.as_ref().and(step.pacing.or(self.options.pacing));
        (compiled.samples, compiled.pacing, compiled.think) =
            (self.samples(step), pause(pacing), pause(step.think_time));
        self.scope.is_lasting = was_lasting;
        Step { when, cadence, measured, action, ..compiled }
    }

    fn plain(&mut self, id: Arc<str>, name: Arc<str>, action: Action) -> Step {
        self.step_count += 1;
        let (index, cadence) = (self.step_count - 1, Cadence::EveryIteration);
        Step {
            index,
            id,
            name,
            when: None,
            cadence,
            measured: true,
            action,
            samples: Vec::new(),
            pacing: None,
            think: None,
        }
    }

    fn check_keys(&mut self, step: &Located<model::Step>) {
        if let Some(protocol) = step
            .protocol
            .as_ref()
            .filter(|protocol| !["http", "https"].contains(&protocol.trim().to_lowercase().as_str()))
        {
            self.problems.error(
                protocol.place,
                format!("the protocol `{protocol}` is not supported"),
                "steps can only speak `http`",
            );
            return;
        }
        let given = |keys: &[(&'static str, bool)]| -> Vec<_> {
            keys.iter().filter(|(_, is_given)| *is_given).map(|(key, _)| *key).collect()
        };
        let actions = given(&[
            ("request", step.request.is_some()),
            ("script", step.script.is_some()),
            ("set", !step.set.is_empty()),
            ("steps", !step.steps.is_empty()),
            ("parallel", !step.parallel.is_empty()),
            ("loop", step.repeat.is_some()),
        ]);
        let of_requests = given(&[
            ("extract", !step.extract.0.is_empty()),
            ("before", !step.before.is_empty()),
            ("after", !step.after.is_empty()),
            ("poll", step.poll.is_some()),
            ("pacing", step.pacing.is_some()),
        ]);
        let does_nothing =
            actions.is_empty() && step.checks.is_empty() && step.record.is_empty() && step.think_time.is_none();
        let (key, message, help) = match (actions.as_slice(), of_requests.first()) {
            ([first, second, ..], _) => (
                *second,
                format!("a step does one thing, and this has both `{first}` and `{second}`"),
                "make two steps of it",
            ),
            _ if self.problems.has_unread_part(step.place) => return,
            _ if does_nothing => ("", "the step does nothing".to_owned(), "give it a request"),
            (_, Some(key)) if step.request.is_none() => {
                (*key, format!("`{key}` is for a step that makes a request"), "move it to one")
            }
            _ if step.once && step.every.is_some() => {
                ("once", "`every` also runs the step at first".to_owned(), "remove `once`")
            }
            _ => return,
        };
        self.problems.error(self.problems.field(step.place, key), message, help);
    }

    /// Of a step that makes no request itself.
    fn action(&mut self, step: &model::Step, name: &str, around: Surroundings<'_>, found: &mut Findings) -> Action {
        if let Some(code) = &step.script {
            self.script(code, name).map_or(Action::Nothing, Action::Script)
        } else if let Some(repeat) = &step.repeat {
            self.repeat(repeat, around, found).map_or(Action::Nothing, |repeat| Action::Loop(Box::new(repeat)))
        } else if !step.set.is_empty() {
            Action::Set(self.assignments(&step.set))
        } else if !step.steps.is_empty() {
            Action::Group(self.steps(&step.steps, around, found))
        } else if !step.parallel.is_empty() {
            Action::Parallel(self.branches(&step.parallel, around, found))
        } else {
            Action::Nothing
        }
    }

    /// No branch may use what another sets, for they run at the same time.
    fn branches(&mut self, steps: &Steps, around: Surroundings<'_>, found: &mut Findings) -> Vec<Step> {
        let (depth, mut declared) = (self.scope.depth(), Vec::new());
        let branches = steps.iter().map(|step| {
            let branch = self.step(step, around, found);
            declared.extend(self.scope.leave(depth));
            branch
        });
        let branches = branches.collect();
        for name in declared {
            self.scope.declare(&name);
        }
        branches
    }

    fn then_checks(
        &mut self,
        action: Action,
        step: &Located<model::Step>,
        owner: &Step,
        names: &mut Vec<String>,
    ) -> Action {
        let lost_its_request = self.problems.has_unread_part(step.place);
        if lost_its_request {
            for name in step.assigned_names() {
                self.scope.assign(&name);
            }
        }
        let checks = self.checks(step, lost_its_request, names);
        match action {
            _ if checks.is_empty() => action,
            Action::Nothing => Action::Assert(checks),
            _ => Action::Group(
                [action, Action::Assert(checks)]
                    .map(|action| self.plain(owner.id.clone(), owner.name.clone(), action))
                    .into(),
            ),
        }
    }

    fn checks(&mut self, step: &model::Step, has_response: bool, names: &mut Vec<String>) -> Vec<Check> {
        let checks: Vec<_> = step.checks.iter().filter_map(|check| self.check(check, has_response)).collect();
        names.extend(checks.iter().map(|check| check.name().to_owned()));
        checks
    }

    fn call(
        &mut self,
        step: &model::Step,
        request: &Located<model::Request>,
        name: &str,
        check_names: &mut Vec<String>,
    ) -> Action {
        let mut http = self.request(request);
        let before = self.scripts(&step.before, name);
        let extractors = step.extract.0.iter().filter_map(|extractor| self.extractor(extractor)).collect();
        let poll = step.poll.as_ref().and_then(|poll| self.poll(poll));
        check_names.extend(poll.iter().map(|poll| format!("until {}", poll.until.source())));
        let checks = self.checks(step, true, check_names);
        if let Some(statuses) = checks.iter().filter_map(Check::expected_statuses).reduce(in_both) {
            http.expected_statuses = statuses;
        }
        let after = self.scripts(&step.after, name);
        Action::Call(Box::new(Call { request: Request::Http(http), before, after, extractors, checks, poll }))
    }

    fn scripts(&mut self, hooks: &[Code], step: &str) -> Vec<Script> {
        hooks.iter().filter_map(|code| self.script(code, step)).collect()
    }

    fn poll(&mut self, poll: &Located<model::Poll>) -> Option<Poll> {
        let every = self.positive(poll.every.as_ref()).unwrap_or(POLL_EVERY);
        let timeout = self.positive(poll.timeout.as_ref()).unwrap_or(POLL_TIMEOUT);
        self.require(&poll.until, poll.place, "until", "add a condition such as `response.status == \"DONE\"`")
            .then_some(())?;
        Some(Poll { until: self.condition(&poll.until, true)?, every, timeout })
    }

    fn samples(&mut self, step: &model::Step) -> Vec<CustomSample> {
        let declared = &self.definition.metrics;
        let samples = step.record.iter().filter_map(|(metric, value)| {
            let value = self.value(value);
            let Some(kind) = declared.get(metric) else {
                let near = self
                    .problems
                    .wants_help()
                    .then(|| nearest(metric, declared.keys().map(|name| name.as_str())))
                    .flatten();
                let declare = || {
                    format!("declare it at the top level: `metrics: {{{metric}: counter}}`, or a gauge, rate or timing")
                };
                let help = near.map_or_else(declare, |near| format!("did you mean `{near}`?"));
                self.problems.error(metric.place, format!("there is no custom metric `{metric}`"), help);
                return None;
            };
            Some(CustomSample { metric: metric.as_str().into(), kind: metric_kind(*kind), value })
        });
        samples.collect()
    }
}

impl Findings {
    fn note(
        &mut self,
        written: &model::Step,
        step: &Step,
        action: &Action,
        around: Surroundings<'_>,
        checks: Vec<String>,
    ) {
        if written.modifies_data || written.request.as_ref().is_some_and(|request| request.modifies_data) {
            self.writing_steps.push(step.name.to_string());
        }
        let has_scripts = written.scripts().next().is_some();
        let script_checks = match action {
            Action::Script(script) => script.has_checks(),
            Action::Call(call) => call.before.iter().chain(&call.after).any(Script::has_checks),
            _ => false,
        };
        self.has_scripts |= has_scripts;
        self.has_checks |= around.measured && (script_checks || !checks.is_empty());
        if around.measured
            && (written.request.is_some() || has_scripts || !checks.is_empty() || !written.record.is_empty())
        {
            let (id, name) = (step.id.to_string(), step.name.to_string());
            self.steps.push(StepOutline {
                id,
                name,
                scenario: around.scenario.to_owned(),
                tags: around.tags.to_vec(),
                checks,
            });
        }
    }
}

fn pause(written: Option<model::Pause>) -> Option<Pause> {
    written.map(|pause| Pause { min: pause.min.0, max: pause.max.0 }).filter(|pause| !pause.max.is_zero())
}

/// Every check must hold, so a status is expected only if all of them allow it.
fn in_both(a: Vec<(u16, u16)>, b: Vec<(u16, u16)>) -> Vec<(u16, u16)> {
    let overlaps = a.iter().flat_map(|a| b.iter().map(|b| (a.0.max(b.0), a.1.min(b.1))));
    let mut overlaps: Vec<_> = overlaps.filter(|(from, to)| from <= to).collect();
    overlaps.sort_unstable();
    overlaps.dedup();
    overlaps
}
