//! A step that sends a request: hooks, the request, extractors and checks, again and again if it polls.

use loadline_expr::{Check, Extractor, Input};
use loadline_plan::program::{Auth, Call, HttpRequest, Request, Step};
use tokio::time::Instant;

use super::{Halt, Notes, Walk, Walked};
use crate::exchange::Exchange;
use crate::failure::Cause;
use crate::http::{self, HttpExchange, Limits, MAX_BODY, SAMPLE_BODY};

/// What follows an attempt.
#[derive(PartialEq)]
enum Next {
    Done,
    PollAgain,
}

impl<'a> Walk<'a> {
    pub(super) async fn call(&mut self, step: &'a Step, call: &'a Call) -> Walked {
        let give_up = call.poll.as_ref().map(|poll| Instant::now() + poll.timeout.saturating_sub(poll.every));
        loop {
            let mut notes = self.notes(step);
            let next = match &call.request {
                Request::Http(request) => self.call_http(step, call, request, give_up, &mut notes).await,
            };
            self.file(notes);
            if !self.is_traced() {
                self.owe(step.pacing);
            }
            let (Next::PollAgain, Some(poll)) = (next?, &call.poll) else { return Ok(()) };
            self.owed = self.owed.max(poll.every);
            self.settle().await?;
        }
    }

    async fn call_http(
        &mut self,
        step: &'a Step,
        call: &'a Call,
        request: &'a HttpRequest,
        give_up: Option<Instant>,
        notes: &mut Notes,
    ) -> Result<Next, Halt> {
        let (vu, client) = (self.vu, &self.vu.core.http);
        let mut exchange = client.exchange();
        let mut prepared = http::render(request, &mut vu.vars.borrow_mut(), &mut exchange.transfer.request);
        let mut grant = None;
        if let (Ok(()), Some(Auth::OAuth2(credentials))) = (&prepared, &request.auth) {
            let tokens = &vu.core.load.shared.tokens;
            let granted =
                Box::pin(tokens.authorize(client, &vu.http, credentials, &vu.vars, &mut exchange.transfer.request));
            prepared = granted.await.map(|granted| grant = Some(granted));
        }
        if prepared.is_ok() && !call.before.is_empty() {
            match Box::pin(self.before_hooks(step, &call.before, &mut exchange.transfer.request, notes)).await? {
                Some(changed) => prepared = changed,
                None => return Ok(Next::Done),
            }
        }
        match prepared {
            Ok(()) => {
                let limits =
                    Limits { timeout: request.timeout, max_redirects: request.max_redirects, body: self.room(call) };
                self.in_flight(self.place(step), vu.http.send(client, &mut exchange, limits)).await;
            }
            Err(failure) => exchange.fail_unsent(failure),
        }
        if let (Some(grant), Some(401)) = (grant, exchange.status()) {
            Box::pin(grant.refused()).await;
        }
        let is_expected = |status| request.expected_statuses.iter().any(|&(low, high)| (low..=high).contains(&status));
        let next = self.conclude(step, call, &*exchange, is_expected, give_up, notes);
        if next == Next::Done && !call.after.is_empty() {
            Box::pin(self.after_hooks(step, call, &exchange, notes)).await?;
        }
        client.recycle(exchange);
        Ok(next)
    }

    /// How much of the body anything will read.
    fn room(&self, call: &Call) -> usize {
        let is_read = !call.after.is_empty()
            || call.extractors.iter().any(Extractor::reads_body)
            || call.checks.iter().any(Check::reads_body)
            || call.poll.as_ref().is_some_and(|poll| poll.until.reads_body());
        let is_shown = !self.vu.core.program().http.discard_bodies;
        match (is_read, is_shown) {
            (false, false) => 0,
            (false, true) if !self.is_traced() => SAMPLE_BODY,
            _ => MAX_BODY,
        }
    }

    fn conclude(
        &mut self,
        step: &'a Step,
        call: &'a Call,
        exchange: &impl Exchange,
        is_expected: impl Fn(u16) -> bool,
        give_up: Option<Instant>,
        notes: &mut Notes,
    ) -> Next {
        let answer = exchange.answer();
        let found_all = self.extract(&call.extractors, answer.as_ref(), notes);
        let unmet =
            call.poll.as_ref().filter(|poll| !poll.until.holds(answer.as_ref(), &mut self.vu.vars.borrow_mut()));
        let polls_again = unmet.is_some() && give_up.is_some_and(|at| Instant::now() <= at);
        let vars = &self.vu.vars;
        let ruled_out = call.checks.iter().any(|check| check.rules_out_status(answer.as_ref(), &mut vars.borrow_mut()));
        let is_expected = |status| polls_again || (!ruled_out && is_expected(status));
        let failed = self.account(self.place(step), exchange, is_expected, notes);
        if polls_again {
            return Next::PollAgain;
        }
        self.note_request(failed);
        self.setbacks += u32::from(failed || !found_all);
        if let Some(notes) = notes {
            notes.failed |= failed;
        }
        if exchange.failure().is_none_or(|failure| failure.cause != Cause::Generator) {
            self.check(step, &call.checks, Some(exchange), answer.as_ref(), notes);
        }
        if let Some(poll) = &call.poll {
            self.named_check(step, &format!("until {}", poll.until.source()), unmet.is_none(), notes);
        }
        Next::Done
    }

    /// Hooks have nothing to see if no answer came.
    async fn after_hooks(
        &mut self,
        step: &'a Step,
        call: &'a Call,
        exchange: &HttpExchange,
        notes: &mut Notes,
    ) -> Walked {
        let Some(answer) = exchange.answer() else { return Ok(()) };
        let request = exchange.transfer.request.for_script();
        for script in &call.after {
            self.script(step, script, Input { request: Some(&request), answer: Some(&answer) }, notes).await?;
        }
        Ok(())
    }
}
