//! Finishing a run: its verdict, its record, the alert and the outbox, in one transaction.
//!
//! It is judged against the history as it stands in that transaction. Of two runs that finish at once,
//! one therefore comes second, and sees the first one's record and alert.

use crate::claim::Hold;
use crate::{Claim, Error, Result, Runs, alerts, history};
use loadline_queue::Event;
use loadline_store::{RunId, RunState, Writer};
use loadline_verdict::{Ending, Round, Run, RunHeader, RunStatus, Standing, judge};

impl Runs {
    /// Safe to repeat. After the lease has run out the measurements are kept, and the run ends as `workerLost`.
    pub async fn finish(&self, claim: &Claim, rounds: Vec<Round>) -> Result<Run> {
        let mut writer = claim.tenant.write().await?;
        match claim.hold(&mut writer).await? {
            (state, Hold::Held) => {
                writer.set_lease(claim.id, None).await?;
                conclude(&mut writer, state, &rounds).await?;
            }
            (state, Hold::Lapsed) => lose(&mut writer, state, rounds).await?,
            (_, Hold::Gone) => {}
        }
        self.commit_finish(writer, claim.id).await?;
        claim.tenant.read().await?.run(claim.id).await?.ok_or(Error::NotFound("run"))
    }

    pub(crate) async fn commit_finish(&self, writer: Writer, id: RunId) -> Result<()> {
        writer.commit().await?;
        self.queue.publish(Event::Finished { run: id.to_string() }).await;
        self.queue.publish(Event::Outbox).await;
        Ok(())
    }
}

pub(crate) async fn conclude(writer: &mut Writer, state: RunState, rounds: &[Round]) -> Result<()> {
    let terms = writer.pinned(state.id).await?.terms;
    let history = history::for_judging(writer, &state, &terms).await?;
    let judgement = judge(&terms, &history, rounds);
    alerts::follow(writer, &state, &terms, &judgement).await?;
    alerts::give_notices(writer, &state, &terms, &judgement).await?;
    if let Some(record) = &judgement.record {
        if record.standing == Standing::Accepted {
            writer.clear_pin(&state.test, &terms.history_key()).await?;
        }
        writer.insert_record(state.id, &terms, record).await?;
    }
    let header = RunHeader { status: RunStatus::Finished, finished_at: Some(writer.now().0), ..state.summary.0.header };
    writer.update_run(state.id, &Run::new(header, &terms, rounds, Some(&judgement)).brief()).await?;
    writer.save_rounds(state.id, rounds).await?;
    Ok(writer.save_judgement(state.id, &judgement).await?)
}

/// Ends a run whose lease has run out, with what its last heartbeat or its `late` worker brought.
/// If it has ended that way already, only its measurements change.
pub(crate) async fn lose(writer: &mut Writer, state: RunState, late: Vec<Round>) -> Result<()> {
    let is_judged = state.summary.0.header.status == RunStatus::Finished;
    let mut rounds = writer.rounds(state.id).await?;
    if !late.is_empty() && late.len() >= rounds.len() {
        let keep = if is_judged { rounds.len() } else { late.len() };
        rounds = late.into_iter().take(keep).collect();
    }
    let cut_short = Round { ending: Ending::WorkerLost, ..rounds.pop().unwrap_or_default() };
    rounds.push(cut_short);
    if !is_judged {
        return conclude(writer, state, &rounds).await;
    }
    writer.save_rounds(state.id, &rounds).await?;
    let run = writer.run(state.id).await?.ok_or(Error::NotFound("run"))?;
    Ok(writer.update_run(state.id, &run.brief()).await?)
}
