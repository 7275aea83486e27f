//! `--server`: starts a run on a service and follows it.

use std::time::Duration;

use anyhow::{Context, Result};
use loadline_client::Client;
use loadline_metrics::names;
use loadline_plan::{Bundle, RunRequest, Upload};
use loadline_verdict::{MetricSummary, Run, RunStatus};

use super::interrupts::Interrupts;
use super::live::Live;

const KEY_VARIABLE: &str = "LOADLINE_API_KEY";
const LOOK_EVERY: Duration = Duration::from_secs(2);

pub struct Server(Client);

impl Server {
    pub async fn connect(url: &str, org: Option<&str>) -> Result<Self> {
        let key = std::env::var(KEY_VARIABLE).ok().filter(|key| !key.trim().is_empty());
        let key = key.with_context(|| format!("--server needs an API key in {KEY_VARIABLE}"))?;
        let client = Client::new(url, org.unwrap_or_default(), &key)?;
        Ok(Self(if org.is_some() { client } else { client.in_own_org().await? }))
    }

    /// Without a bundle, it runs the test that is saved under that name.
    pub async fn start(&self, test: &str, bundle: Option<Bundle>, mut request: RunRequest) -> Result<Run> {
        match bundle {
            Some(bundle) if request.compare_only => request.definition = Some(Upload(bundle)),
            Some(bundle) => drop(self.0.save_test(test, &bundle).await?),
            None => {}
        }
        Ok(self.0.start_run(test, &request).await?)
    }

    /// After a second interrupt it gives the run as it last saw it, unfinished.
    pub async fn follow(&self, mut run: Run, interrupts: &Interrupts, live: &mut Live) -> Result<Run> {
        let id = run.header.id.clone();
        live.note(&format!("Started {}", run.header.url.as_ref().unwrap_or(&id)));
        let (mut asked_to_stop, mut said_queued, mut shown_until, mut rounds) = (false, false, 0.0, 1);
        while run.header.status != RunStatus::Finished {
            run = tokio::select! {
                biased;
                () = interrupts.first.cancelled(), if !asked_to_stop => {
                    asked_to_stop = true;
                    self.0.stop_run(&id).await?
                }
                () = interrupts.second.cancelled() => break,
                run = self.0.run(&id, LOOK_EVERY) => run?,
            };
            if run.header.status == RunStatus::Queued && !std::mem::replace(&mut said_queued, true) {
                live.note("Waiting for a worker");
            }
            let iterations = match run.metrics.get(names::ITERATIONS) {
                Some(MetricSummary::Counter { count, .. }) => *count,
                _ => 0.0,
            };
            for point in &run.timeline {
                if point.start >= shown_until {
                    shown_until = point.end;
                    live.show(point.clone(), iterations);
                }
            }
            (rounds..run.rounds.len()).for_each(|round| live.confirming(round));
            rounds = rounds.max(run.rounds.len());
        }
        Ok(run)
    }
}
