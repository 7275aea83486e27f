//! Looking at a test's history, and keeping it in order.

use crate::{Error, Result, Runs, off_the_runtime};
use loadline_plan::criteria::Criterion;
use loadline_store::{Name, Paging, Reader, RunFilter, RunId, StoredRecord, Tenant};
use loadline_verdict::{EarlierRun, History, Marks, Preview, PreviewRun, Run, RunStatus, Terms};
use serde::Deserialize;
use std::iter::from_fn;
use utoipa::{IntoParams, ToSchema};

/// Which of a test's baselines is meant. By default, that of its latest run.
#[derive(Debug, Default, PartialEq, Eq, Deserialize, IntoParams, ToSchema)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct Selection {
    /// A baseline's name, or an environment's. Runs that chose neither are under `default`.
    #[serde(alias = "environment", alias = "name")]
    pub baseline: Option<String>,
    /// The baseline that this run belongs to.
    pub run: Option<RunId>,
}

#[derive(Clone, Copy, Debug)]
pub enum Mark {
    Excluded(bool),
    Pinned(bool),
}

impl Runs {
    /// The selected history, and the terms of its latest run. `None` if the test has no such history yet.
    pub async fn history(
        &self,
        tenant: &Tenant,
        test: &Name,
        selection: &Selection,
    ) -> Result<Option<(Terms, History)>> {
        let mut reader = tenant.read().await?;
        let records = select(&mut reader, test, selection).await?;
        let Some(latest) = records.first() else { return Ok(None) };
        let terms = reader.pinned(latest.run_id).await?.terms;
        Ok(Some((terms, History { runs: records.into_iter().map(Into::into).collect(), previous: None })))
    }

    /// Forgets the runs so far, and so accepts the alert that is open about them.
    pub async fn reset_baseline(&self, tenant: &Tenant, test: &Name, selection: &Selection) -> Result<()> {
        let mut writer = tenant.write().await?;
        let records = select(&mut writer, test, selection).await?;
        let Some(latest) = records.first() else { return Ok(()) };
        writer.clear_pin(test, &latest.history_key).await?;
        writer.set_marks(latest.run_id, Marks { reset: true, pinned: false, ..latest.marks() }).await?;
        if let Some(mut alert) = writer.open_alert(test, &latest.alert_key).await?
            && let Some(event) = alert.accept(writer.now().0)
        {
            return self.commit_alert(writer, alert, event).await.map(drop);
        }
        Ok(writer.commit().await?)
    }

    /// Excluding a run unpins it, and pinning one brings it back in.
    pub async fn mark(&self, tenant: &Tenant, run: RunId, mark: Mark) -> Result<Marks> {
        let mut writer = tenant.write().await?;
        writer.run_summary(run).await?.ok_or(Error::NotFound("run"))?;
        let stored = writer.record(run).await?.ok_or_else(|| {
            Error::Conflict("the run is in no history: it is unfinished, functional or only compared".into())
        })?;
        let before = stored.marks();
        let marks = match mark {
            Mark::Excluded(excluded) => Marks { excluded, pinned: before.pinned && !excluded, ..before },
            Mark::Pinned(pinned) => Marks { pinned, excluded: before.excluded && !pinned, ..before },
        };
        if marks.pinned {
            writer.clear_pin(&stored.test, &stored.history_key).await?;
            if !EarlierRun::from(stored).can_be_pinned() {
                return Err(Error::Conflict("a run that ended early or failed on errors cannot be a baseline".into()));
            }
        }
        writer.set_marks(run, marks).await?;
        writer.commit().await?;
        Ok(marks)
    }

    /// How the test's latest `count` runs would have come out with `criteria` laid over their own. Newest first.
    pub async fn preview(
        &self,
        tenant: &Tenant,
        test: &Name,
        criteria: Vec<Criterion>,
        count: u32,
    ) -> Result<Vec<Preview>> {
        let filter = RunFilter { test: Some(test.clone()), status: Some(RunStatus::Finished), ..RunFilter::default() };
        // The runs before those are judged too, to give the oldest its baseline.
        let paging = Paging { cursor: None, limit: count + History::ANCHORS as u32 };
        let mut summaries = tenant.read().await?.runs(&filter, &paging).await?.items;
        summaries.sort_by_key(|run| run.header.finished_at);

        // One run's measurements can be tens of megabytes, so they are handed over one at a time.
        let (sender, mut receiver) = tokio::sync::mpsc::channel(1);
        let judging =
            off_the_runtime(move || loadline_verdict::preview(&criteria, from_fn(|| receiver.blocking_recv())));
        let loading = async move {
            for Run { header, verdict, .. } in summaries {
                let (Ok(id), Some(finished_at), Some(verdict)) = (header.id.parse(), header.finished_at, verdict)
                else {
                    continue;
                };
                let mut reader = tenant.read().await?;
                let (terms, rounds) = (reader.pinned(id).await?.terms, reader.rounds(id).await?);
                let marks = reader.record(id).await?.map(|stored| stored.marks()).unwrap_or_default();
                drop(reader);
                if sender.send(PreviewRun { id: header.id, finished_at, terms, rounds, marks, verdict }).await.is_err()
                {
                    break;
                }
            }
            Ok::<_, Error>(())
        };
        let (mut previews, loaded) = tokio::join!(judging, loading);
        loaded?;
        previews.truncate(count as usize);
        Ok(previews)
    }
}

/// Newest first.
async fn select(reader: &mut Reader, test: &Name, selection: &Selection) -> Result<Vec<StoredRecord>> {
    reader.test(test).await?.ok_or(Error::NotFound("test"))?;
    let member = match selection {
        Selection { baseline: Some(_), run: Some(_) } => {
            return Err(Error::invalid("run", "give `run` or `baseline`, not both"));
        }
        Selection { run: Some(run), .. } => reader.record(*run).await?.filter(|stored| stored.test == *test),
        Selection { baseline, .. } => reader.latest_record(test, baseline.as_deref()).await?,
    };
    match member {
        Some(member) => Ok(reader.comparable_records(test, &member.history_key).await?),
        None if selection.baseline.is_some() || selection.run.is_some() => Err(Error::NotFound("baseline")),
        None => Ok(Vec::new()),
    }
}
