//! Saving schedules, and starting their runs when they are due.

use crate::start::{Prepared, prepare};
use crate::timetable::{BadTimetable, Timetable};
use crate::{Error, Result, Runs, Start};
use loadline_plan::{RunOptions, RunRequest};
use loadline_queue::Event;
use loadline_store::{Json, Name, Reader, Schedule, ScheduleId, Tenant, Timestamp, Writer};
use loadline_verdict::{Announcement, RunHeader, RunStatus};
use std::time::Duration;

/// A run that waits this long has probably no worker at all, and nothing else would say so.
const LONGEST_QUIET_WAIT: Duration = Duration::from_secs(10 * 60);

pub struct NewSchedule {
    pub test: Name,
    pub cron: String,
    pub timezone: String,
    pub enabled: bool,
    pub options: RunRequest,
}

/// What to do at a due time.
enum Firing {
    Start(Box<Prepared>),
    Skip,
    /// `tags` are the test's, if it can still be read.
    Complain {
        problem: String,
        tags: Option<Vec<String>>,
    },
}

impl Runs {
    /// Also says whether the schedule is new.
    pub async fn put_schedule(&self, tenant: &Tenant, name: Name, new: NewSchedule) -> Result<(Schedule, bool)> {
        let NewSchedule { test, cron, timezone, enabled, options } = new;
        let timetable = Timetable::new(&cron, &timezone)?;
        // A schedule that can no longer start can still be switched off.
        let old = tenant.read().await?.schedule(&name).await?;
        if enabled || old.is_none_or(|old| old.test != test || old.options.0 != options) {
            self.check(tenant, &test, &options).await.map_err(|error| match error {
                Error::NotFound(_) => Error::invalid("test", "there is no such test; save it first"),
                error => error,
            })?;
        }

        let mut writer = tenant.write().await?;
        let next =
            timetable.next_after(writer.now().0).ok_or_else(|| Error::invalid("cron", "that date never comes"))?;
        let (old, timezone) = (writer.schedule(&name).await?, timetable.timezone().to_owned());
        let old = old.as_ref();
        // Saving it again just as it falls due must not lose that run.
        let kept = old.filter(|old| old.cron == cron && old.timezone == timezone).and_then(|old| old.next_run_at);
        let schedule = Schedule {
            id: old.map_or_else(ScheduleId::generate, |old| old.id),
            name,
            test,
            cron,
            timezone,
            options: Json(options),
            next_run_at: enabled.then(|| kept.unwrap_or(Timestamp(next))),
            last_run_id: old.and_then(|old| old.last_run_id),
            skipped: old.map_or(0, |old| old.skipped),
            problem: Json(None),
            created_at: old.map_or(writer.now(), |old| old.created_at),
        };
        writer.put_schedule(&schedule).await?;
        writer.commit().await?;
        Ok((schedule, old.is_none()))
    }

    pub async fn fire_due_schedules(&self) -> Result<()> {
        let mut outcome = Ok(());
        for (org, name) in self.store.due_schedules().await? {
            // One damaged schedule must not stop the others.
            outcome = outcome.and(self.fire(&self.store.tenant(org).await?, &name).await);
        }
        outcome
    }

    /// The run and the next due time are written together, so each due time fires once.
    async fn fire(&self, tenant: &Tenant, name: &Name) -> Result<()> {
        let Some(seen) = tenant.read().await?.schedule(name).await? else { return Ok(()) };
        let now = self.store.now().await?;
        if seen.next_run_at.is_none_or(|due| due > now) {
            return Ok(());
        }
        let firing = self.decide(tenant, &seen, now).await?;

        let mut writer = tenant.write().await?;
        // Another scheduler may have fired it meanwhile, or an editor changed it.
        let Some(mut schedule) = writer.schedule(name).await?.filter(|schedule| *schedule == seen) else {
            return Ok(());
        };
        let timetable = Timetable::new(&schedule.cron, &schedule.timezone)?;
        schedule.next_run_at = timetable.next_after(writer.now().0).map(Timestamp);
        let mut started = None;
        match firing {
            Firing::Start(prepared) => {
                let id = self.insert(&mut writer, *prepared).await?.header.id;
                (schedule.last_run_id, schedule.problem) = (id.parse().ok(), Json(None));
                started = Some(id);
            }
            Firing::Skip => schedule.skipped += 1,
            Firing::Complain { problem, tags } => complain(&mut writer, &mut schedule, problem, tags).await?,
        }
        writer.put_schedule(&schedule).await?;
        writer.commit().await?;
        if let Some(run) = started {
            self.queue.wake(&run).await;
        } else if schedule.problem != seen.problem {
            self.queue.publish(Event::Outbox).await;
        }
        Ok(())
    }

    /// Holds no lock, since compiling a test can take seconds.
    async fn decide(&self, tenant: &Tenant, schedule: &Schedule, now: Timestamp) -> Result<Firing> {
        let last = last_run(&mut tenant.read().await?, schedule).await?;
        let problem = match last.filter(|run| run.status != RunStatus::Finished) {
            Some(unfinished) => match stranded(&unfinished, now) {
                Some(problem) => problem,
                None => return Ok(Firing::Skip),
            },
            None => {
                let request = schedule.options.0.clone();
                let start = Start { request, schedule: Some(schedule.name.clone()), ..Start::default() };
                match prepare(tenant, &schedule.test, self.limits, start).await {
                    Ok(prepared) => return Ok(Firing::Start(Box::new(prepared))),
                    Err(Error::Store(error)) if error.is_outage() => return Err(error.into()),
                    Err(error) => error.to_string(),
                }
            }
        };
        let outline = self.outline(tenant, &schedule.test, RunOptions::default()).await;
        Ok(Firing::Complain { problem, tags: outline.ok().map(|outline| outline.tags) })
    }
}

async fn last_run(reader: &mut Reader, schedule: &Schedule) -> Result<Option<RunHeader>> {
    let Some(id) = schedule.last_run_id else { return Ok(None) };
    Ok(reader.run_summary(id).await?.map(|run| run.header))
}

/// The text does not change with `now`, so that it is told once.
fn stranded(run: &RunHeader, now: Timestamp) -> Option<String> {
    let since = run.created_at.format("%F %R UTC");
    (run.status == RunStatus::Queued && run.created_at + LONGEST_QUIET_WAIT < now.0)
        .then(|| format!("its run {} has been queued since {since}, and no worker takes it", run.id))
}

/// Tells the channels, unless they have heard of this problem already.
async fn complain(
    writer: &mut Writer,
    schedule: &mut Schedule,
    problem: String,
    tags: Option<Vec<String>>,
) -> Result<()> {
    if schedule.problem.0.as_ref() == Some(&problem) {
        return Ok(());
    }
    tracing::warn!(org = %writer.tenant().slug(), schedule = %schedule.name, "it starts no runs: {problem:?}");
    let notice = Announcement {
        message: format!("The schedule \"{}\" starts no runs: {problem}.", schedule.name),
        test: Some(schedule.test.to_string()),
        schedule: Some(schedule.name.to_string()),
        ..Announcement::default()
    };
    schedule.problem = Json(Some(problem));
    match tags {
        Some(tags) => Ok(writer.enqueue_notice(notice, &tags).await?),
        None => Ok(writer.enqueue_notice_for_any_tag(notice).await?),
    }
}

impl From<BadTimetable> for Error {
    fn from(bad: BadTimetable) -> Self {
        let path = match bad {
            BadTimetable::Cron(_) => "cron",
            BadTimetable::Timezone { .. } => "timezone",
        };
        Self::invalid(path, bad.to_string())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_run_that_is_queued_for_over_ten_minutes_is_stranded() {
        let after = |status, minutes: u64| {
            let run = RunHeader { status, ..RunHeader::default() };
            stranded(&run, Timestamp(run.created_at) + Duration::from_secs(minutes * 60))
        };
        assert_eq!([after(RunStatus::Queued, 10), after(RunStatus::Running, 600)], [None, None]);
        assert!(after(RunStatus::Queued, 11).unwrap().contains("no worker"));
        assert_eq!(after(RunStatus::Queued, 11), after(RunStatus::Queued, 600));
    }
}
