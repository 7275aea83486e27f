//! From the claim of a stored run to its verdict: leading it while keeping its lease.

use std::time::Duration;

use loadline_engine::Guard;
use loadline_runs::{Claim, Error, Heartbeat, Result, Runs};
use loadline_verdict::{Ending, Round, Run};
use tokio::sync::watch;
use tokio::time::{Instant, sleep};
use tokio_util::sync::CancellationToken;

use crate::{Control, Job, Launcher, Progress, lead};

/// Each heartbeat also stores what was measured, so this is the most that a crash can lose.
const LONGEST_BEAT: Duration = Duration::from_secs(5);
/// How long a result waits for a database that is away, a second at a time.
const FINISH_ATTEMPTS: u32 = 600;

pub struct Tenure<'a> {
    pub runs: &'a Runs,
    pub claim: &'a Claim,
    pub lease: Duration,
    pub control: &'a Control,
}

impl Tenure<'_> {
    /// Leads the run and stores its verdict. `None` if the run was taken away before anything was sent.
    pub async fn serve(
        &self,
        guard: Guard,
        launcher: &Launcher,
        mut observe: impl FnMut(Progress<'_>),
    ) -> Result<Option<Run>> {
        let Claim { bundle, options, terms, history, .. } = self.claim.clone();
        let job = Job { bundle, options, guard, terms, history };
        if self.heed(self.runs.started(self.claim, self.lease)).await? == Heartbeat::Lost {
            return Ok(None);
        }
        let (so_far, is_over) = (watch::Sender::new(Vec::new()), CancellationToken::new());
        let leading = async {
            let _over = is_over.drop_guard_ref();
            let note = |progress: Progress<'_>| {
                so_far.send_modify(|rounds| note(rounds, &progress));
                observe(progress);
            };
            lead(&job, launcher, self.control, note).await
        };
        let (rounds, ()) = tokio::join!(leading, self.keep_lease(&so_far, &is_over));
        self.finish(rounds).await.map(Some)
    }

    /// A heartbeat that fails is tried again. If none gets through, the shard stops by itself when the lease runs out.
    async fn keep_lease(&self, so_far: &watch::Sender<Vec<Round>>, is_over: &CancellationToken) {
        // The first comes early, so that even a short run leaves something behind.
        let mut pause = Duration::from_millis(1200);
        while is_over.run_until_cancelled(sleep(pause.min(self.lease / 4))).await.is_some() {
            pause = LONGEST_BEAT.min(pause * 2);
            let rounds = so_far.borrow().clone();
            if let Err(error) = self.heed(self.runs.heartbeat(self.claim, self.lease, &rounds)).await {
                tracing::warn!(run = %self.claim.id, "the lease was not renewed: {error}");
            }
        }
    }

    async fn heed(&self, renewal: impl Future<Output = Result<Heartbeat>>) -> Result<Heartbeat> {
        // Counted from before the database's own start of it, the shard's lease never outlasts the stored one.
        let until = Instant::now() + self.lease;
        let answer = renewal.await?;
        match answer {
            Heartbeat::Lost => self.control.abort(),
            Heartbeat::Stop => self.control.stop(),
            Heartbeat::Continue => {}
        }
        if answer != Heartbeat::Lost {
            self.control.renew_lease(until);
        }
        Ok(answer)
    }

    async fn finish(&self, rounds: Vec<Round>) -> Result<Run> {
        for _ in 1..FINISH_ATTEMPTS {
            match self.runs.finish(self.claim, rounds.clone()).await {
                Err(Error::Store(error)) if error.is_outage() => {
                    tracing::warn!(run = %self.claim.id, "the result is not stored yet: {error}");
                    sleep(Duration::from_secs(1)).await;
                }
                result => return result,
            }
        }
        self.runs.finish(self.claim, rounds).await
    }
}

/// Keeps the rounds as they would stand if the worker were lost now.
fn note(rounds: &mut Vec<Round>, progress: &Progress<'_>) {
    match (progress, rounds.last_mut()) {
        (Progress::RoundStarted { .. }, _) => rounds.push(Round { ending: Ending::WorkerLost, ..Round::default() }),
        (Progress::Interval { collector, .. }, Some(round)) => round.measurements = collector.measurements(),
        (Progress::RoundEnded(ended), Some(round)) => round.clone_from(ended),
        (_, None) => {}
    }
}
