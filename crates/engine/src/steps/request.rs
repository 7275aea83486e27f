//! Accounts for one request of any protocol: its samples, its error and its trace.

use std::time::Duration;

use loadline_metrics::{SeriesKey, names};
use tokio::time::Instant;

use super::{Notes, Walk};
use crate::exchange::Exchange;
use crate::failure::{Cause, Failure};
use crate::meter::Place;
use crate::vu::Vu;

/// After a failure that never reached the network, a VU waits this long, so that it does not spin.
const UNSENT_PAUSE: Duration = Duration::from_millis(10);

impl Walk<'_> {
    /// Awaits a request. If that is cut off, it counts as interrupted.
    pub(super) async fn in_flight(&mut self, place: Place<'_>, sending: impl Future<Output = ()>) {
        let cut_off = self.measured.then(|| CutOff { vu: self.vu, place, started: Instant::now() });
        sending.await;
        std::mem::forget(cut_off);
        self.has_waited = true;
    }

    pub(super) fn note_request(&mut self, failed: bool) {
        self.failures += u32::from(failed);
        self.pardoned += u32::from(failed && self.scenario.goes_on_after_failed_request);
    }

    /// Answers whether the request failed: there was no answer, or `is_expected` refuses its status.
    pub(super) fn account(
        &mut self,
        place: Place,
        exchange: &impl Exchange,
        is_expected: impl Fn(u16) -> bool,
        notes: &mut Notes,
    ) -> bool {
        let cause = exchange.failure().map(|failure| failure.cause);
        let unexpected = exchange.status().filter(|&status| !is_expected(status));
        let failed = cause.is_some() || unexpected.is_some();
        let mut meter = self.vu.core.meter.borrow_mut();
        meter.since(exchange.stopwatch().started);
        if cause == Some(Cause::Generator) {
            meter.count(place.key(names::GENERATOR_ERRORS), 1);
        } else if self.measured {
            meter.request(place, exchange, failed, self.lateness);
        }
        drop(meter);
        if matches!(cause, Some(Cause::Invalid | Cause::Blocked | Cause::Dns | Cause::Token | Cause::Generator)) {
            self.owed += UNSENT_PAUSE;
        }
        if failed {
            let label = cause
                .map_or_else(|| format!("status {}", unexpected.unwrap_or_default()), |cause| cause.label().into());
            self.log_error(place, &label, Some(exchange), || {
                let answered =
                    exchange.messages().1.map(|response| format!("{} {}", response.line, response.body.trim()));
                exchange.failure().map(|failure| failure.detail.clone()).or(answered).unwrap_or_default()
            });
        }
        if let Some(notes) = notes {
            let (request, response) = exchange.messages();
            (notes.request, notes.response, notes.status) = (Some(request), response, exchange.status());
            notes.duration = Some(exchange.stopwatch().duration().as_secs_f64() * 1000.0);
            notes.error =
                exchange.failure().map(describe).or(unexpected.map(|status| format!("unexpected status {status}")));
        }
        failed
    }
}

pub(super) fn describe(Failure { cause, detail }: &Failure) -> String {
    format!("{}: {detail}", cause.label())
}

struct CutOff<'a> {
    vu: &'a Vu,
    place: Place<'a>,
    started: Instant,
}

impl Drop for CutOff<'_> {
    fn drop(&mut self) {
        let mut meter = self.vu.core.meter.borrow_mut();
        // It counts now, even if it began in the warm-up: a VU that hung ever since gave the run nothing.
        let had_hung = meter.since(Instant::now()).interrupted_request(self.place, self.started.elapsed());
        if had_hung && !self.vu.has_hung.replace(true) {
            meter.count(SeriesKey::new(names::HUNG_VUS), 1);
        }
    }
}
