//! What runs and people do to alerts, and what the channels are told.

use crate::{Error, Result, Runs};
use loadline_queue::Event;
use loadline_store::{AlertId, RunState, Tenant, Timestamp, Writer};
use loadline_verdict::{
    Alert, AlertEvent, AlertUpdate, Announcement, EarlierRun, FinishedRun, Judgement, Marks, Notice, NoticeKind,
    RunHeader, Standing, Terms, follow_alert,
};

impl Runs {
    /// Closes the alert, and makes the level of its latest failed run the baseline.
    pub async fn accept_alert(&self, tenant: &Tenant, id: AlertId) -> Result<Alert> {
        let mut writer = tenant.write().await?;
        let mut alert = writer.alert(id).await?.ok_or(Error::NotFound("alert"))?;
        let event = alert.accept(writer.now().0).ok_or_else(not_open)?;
        let run = alert.last_run_id.parse().map_err(|_| Error::NotFound("run"))?;
        if let Some(stored) = writer.record(run).await? {
            let (test, history_key) = (stored.test.clone(), stored.history_key.clone());
            let earlier = EarlierRun::from(stored);
            // A run that failed on errors has no level to take.
            if earlier.can_be_pinned() {
                writer.clear_pin(&test, &history_key).await?;
                writer
                    .set_marks(run, Marks { accepted: true, excluded: false, pinned: false, ..earlier.marks })
                    .await?;
            } else if earlier.record.standing == Standing::Incomplete && alert.is_on_baseline_break() {
                // No run can complete against the old level, so the next one starts the baseline.
                writer.clear_pin(&test, &history_key).await?;
                writer.set_marks(run, Marks { reset: true, ..earlier.marks }).await?;
            }
        }
        self.commit_alert(writer, alert, event).await
    }

    /// Silences its reminders until then, and keeps the baseline.
    pub async fn acknowledge_alert(&self, tenant: &Tenant, id: AlertId, until: Timestamp) -> Result<Alert> {
        let mut writer = tenant.write().await?;
        let mut alert = writer.alert(id).await?.ok_or(Error::NotFound("alert"))?;
        if until <= writer.now() {
            return Err(Error::invalid("until", "that time has passed"));
        }
        let event = alert.acknowledge(until.0).ok_or_else(not_open)?;
        self.commit_alert(writer, alert, event).await
    }

    pub(crate) async fn commit_alert(&self, mut writer: Writer, alert: Alert, event: AlertEvent) -> Result<Alert> {
        writer.update_alert(&alert).await?;
        writer.enqueue_alert(event, &alert).await?;
        writer.commit().await?;
        self.queue.publish(Event::Outbox).await;
        Ok(alert)
    }
}

fn not_open() -> Error {
    Error::Conflict("the alert is no longer open".into())
}

/// Call it before the run's own verdict is stored.
pub(crate) async fn follow(writer: &mut Writer, run: &RunState, terms: &Terms, judgement: &Judgement) -> Result<()> {
    let (header, key) = (&run.summary.0.header, terms.alert_key());
    let open = writer.open_alert(&run.test, &key).await?;
    let was_open = open.is_some();
    let finished = FinishedRun {
        id: &header.id,
        test: &header.test,
        url: header.url.as_deref().unwrap_or_default(),
        at: writer.now().0,
        terms,
        judgement,
        previous_scheduled: writer.last_scheduled_verdict(&run.test, &key).await?,
    };
    let Some(AlertUpdate { alert, events }) = follow_alert(open, &finished, || AlertId::generate().to_string()) else {
        return Ok(());
    };
    if was_open {
        writer.update_alert(&alert).await?;
    } else {
        writer.insert_alert(&alert, &key).await?;
    }
    for event in events {
        writer.enqueue_alert(event, &alert).await?;
    }
    Ok(())
}

/// Every notice is in its run. The organisation is also told when a schedule loses its baseline, and when a drift begins.
/// Call it before the run's own record is stored.
pub(crate) async fn give_notices(
    writer: &mut Writer,
    run: &RunState,
    terms: &Terms,
    judgement: &Judgement,
) -> Result<()> {
    if judgement.record.is_none() {
        return Ok(());
    }
    let is_drift = |notice: &Notice| notice.kind == NoticeKind::Drift;
    let mut was_drifting = false;
    if judgement.notices.iter().any(is_drift)
        && let Some(previous) = writer.previous_record(&run.test, None, &terms.alert_key()).await?
    {
        was_drifting = writer.run_summary(previous.run_id).await?.is_some_and(|run| run.notices.iter().any(is_drift));
    }
    let is_news = |notice: &&Notice| {
        is_drift(notice) && !was_drifting || notice.kind == NoticeKind::BaselineLost && terms.scheduled
    };
    for notice in judgement.notices.iter().filter(is_news) {
        writer.insert_notice(&run.test, run.id, notice).await?;
        let RunHeader { id, test, schedule, url, .. } = run.summary.0.header.clone();
        let announcement =
            Announcement { message: notice.message.clone(), test: Some(test), run_id: Some(id), schedule, url };
        writer.enqueue_notice(announcement, &terms.outline.tags).await?;
    }
    Ok(())
}
