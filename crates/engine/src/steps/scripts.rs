//! Hosts scripts: sends their requests, takes their pauses and records their effects.

use loadline_expr::{Effect, Host, Input, Invocation, Progress, Reply, SampleKind, Script, ScriptRequest};
use loadline_metrics::{Kind, names};
use loadline_plan::program::{Action, Step};
use tokio::task::yield_now;
use tokio::time::Instant;

use super::request::describe;
use super::{Halt, Notes, Walk, Walked};
use crate::exchange::Exchange;
use crate::failure::Failure;
use crate::http::{self, HttpExchange, Limits, MAX_BODY};
use crate::meter::Place;

const MAX_REDIRECTS: u32 = 10;
const MAX_LOG_LINES: usize = 200;

impl<'a> Walk<'a> {
    pub(super) async fn script_step(&mut self, step: &'a Step, script: &Script) -> Walked {
        let mut notes = self.notes(step);
        let result = self.script(step, script, Input::default(), &mut notes).await;
        self.file(notes);
        result.map(drop)
    }

    /// `None` if a hook failed. Otherwise, whether what the hooks made of the request can be sent.
    pub(super) async fn before_hooks(
        &mut self,
        step: &'a Step,
        hooks: &[Script],
        request: &mut http::Request,
        notes: &mut Notes,
    ) -> Result<Option<Result<(), Failure>>, Halt> {
        let (mut draft, setbacks) = (request.for_script(), self.setbacks);
        for script in hooks {
            let changed = self.script(step, script, Input { request: Some(&draft), answer: None }, notes).await?;
            if self.setbacks > setbacks {
                return Ok(None);
            }
            draft = changed.unwrap_or(draft);
        }
        Ok(Some(request.take_from_script(draft)))
    }

    /// Runs a script to its end. Answers the request of its input, if it changed that.
    pub(super) async fn script(
        &mut self,
        step: &'a Step,
        script: &Script,
        input: Input<'_>,
        notes: &mut Notes,
    ) -> Result<Option<ScriptRequest>, Halt> {
        let interpreter = &self.vu.core.interpreter;
        let (mut invocation, mut progress) = self.host(step, notes, |host| interpreter.start(script, input, host));
        loop {
            progress = match progress {
                Progress::Done(Ok(changed)) => return Ok(changed),
                Progress::Done(Err(error)) => {
                    self.fail_script(step, format!("{}: {error}", script.name()), notes);
                    // It may have used its whole second, which other VUs have waited for.
                    yield_now().await;
                    return Ok(None);
                }
                Progress::Sleep(pause) => {
                    self.owed += pause;
                    self.settle().await?;
                    self.host(step, notes, |host| invocation.resume(Reply::Slept, host))
                }
                Progress::Send(request) => self.send_for(step, request, &mut invocation, notes).await?,
            };
        }
    }

    async fn send_for(
        &mut self,
        step: &'a Step,
        request: ScriptRequest,
        invocation: &mut Invocation,
        notes: &mut Notes,
    ) -> Result<Progress, Halt> {
        let (vu, client) = (self.vu, &self.vu.core.http);
        // A hook's requests must not blur the figures of the request that it belongs to.
        let name = request.name.as_deref().or((!matches!(step.action, Action::Script(_))).then_some("hook"));
        let own_place = name.map(|name| vu.core.meter.borrow_mut().script_place(step, name));
        let place = own_place.as_ref().map_or(self.place(step), |(id, index)| Place {
            step: id,
            index: *index,
            ..self.place(step)
        });
        let timeout = request.timeout.unwrap_or(vu.core.program().http.timeout);
        let mut exchange = client.exchange();
        match exchange.transfer.request.take_from_script(request) {
            Ok(()) => {
                let limits = Limits { timeout, max_redirects: MAX_REDIRECTS, body: MAX_BODY };
                self.in_flight(place, vu.http.send(client, &mut exchange, limits)).await;
            }
            Err(failure) => exchange.fail_unsent(failure),
        }
        self.account_for_script(step, place, &exchange);
        self.settle().await?;
        let problem = exchange.failure().map(describe).unwrap_or_default();
        let progress = self.host(step, notes, |host| {
            invocation.resume(exchange.answer().as_ref().map_or(Reply::Failed(&problem), Reply::Answer), host)
        });
        client.recycle(exchange);
        Ok(progress)
    }

    fn account_for_script(&mut self, step: &Step, place: Place, exchange: &HttpExchange) {
        let mut notes = self.notes(step);
        let failed = self.account(place, exchange, |status| status < 400, &mut notes);
        self.note_request(failed);
        if let Some(notes) = &mut notes {
            (notes.id, notes.failed) = (place.step.to_string(), failed);
        }
        self.file(notes);
    }

    /// Lends the VU to one stretch of a script, then records what that did.
    fn host<T>(&mut self, step: &'a Step, notes: &mut Notes, run: impl FnOnce(Host<'_>) -> T) -> T {
        let mut effects = Vec::new();
        let result = run(Host { vars: &mut self.vu.vars.borrow_mut(), effects: &mut effects });
        effects.into_iter().for_each(|effect| self.apply(step, effect, notes));
        result
    }

    fn apply(&mut self, step: &'a Step, effect: Effect, notes: &mut Notes) {
        match effect {
            Effect::Log(line) => {
                if let Some(notes) = notes.as_mut().filter(|notes| notes.logs.len() < MAX_LOG_LINES) {
                    notes.logs.push(line);
                }
            }
            Effect::Check { name, passed } => self.named_check(step, &name, passed, notes),
            Effect::Sample { metric, kind, value } => {
                let kind = match kind {
                    SampleKind::Counter => Kind::Counter,
                    SampleKind::Gauge => Kind::Gauge,
                    SampleKind::Rate => Kind::Rate,
                    SampleKind::Timing => Kind::Timing,
                };
                if let Err(problem) = self.record_custom(step, &metric, kind, value) {
                    self.fail_script(step, problem, notes);
                }
            }
        }
    }

    fn fail_script(&mut self, step: &'a Step, problem: String, notes: &mut Notes) {
        self.vu.core.meter.borrow_mut().since(Instant::now()).count(self.place(step).key(names::SCRIPT_ERRORS), 1);
        self.fail(step, "script error", problem, notes);
    }
}
