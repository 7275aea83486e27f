use crate::Result;
use loadline_store::{RunState, Writer};
use loadline_verdict::{History, Terms};

/// The history that a run is judged against. A criterion that is newer than a record gets its value from that
/// run's stored measurements, so that editing criteria costs no baseline.
pub(crate) async fn for_judging(writer: &mut Writer, run: &RunState, terms: &Terms) -> Result<History> {
    let needs = terms.needs();
    let mut records = writer.comparable_records(&run.test, &terms.history_key()).await?;
    for stored in records.iter_mut().filter(|stored| stored.record.0.lacks(&needs)) {
        let its_terms = writer.pinned(stored.run_id).await?.terms;
        let its_round = writer.rounds(stored.run_id).await?.into_iter().next().unwrap_or_default();
        stored.record.0.complete(&needs, &its_terms, &its_round);
        writer.update_record(stored.run_id, &stored.record.0).await?;
    }
    let schedule = run.summary.0.header.schedule.as_deref();
    let previous = writer.previous_record(&run.test, schedule, &terms.alert_key()).await?;
    Ok(History {
        runs: records.into_iter().map(Into::into).collect(),
        previous: previous.map(|stored| stored.record.0.conditions),
    })
}
