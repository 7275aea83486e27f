//! `--db`: the service's own life of a run, on one SQLite file and led in this process.

use std::fs;
use std::path::Path;
use std::time::Duration;

use anyhow::{Context, Result};
use loadline_egress::Guard;
use loadline_plan::{Bundle, Limits, RunRequest, Upload};
use loadline_queue::Queue;
use loadline_runs::{Runs, Start};
use loadline_store::{HashedBundle, Location, Name, Store};
use loadline_verdict::Run;
use loadline_worker::{Control, Launcher, Tenure};

use super::live::Live;

/// If this process dies, the first run after this long finishes its run as lost.
const LEASE: Duration = Duration::from_secs(60);
const TAKEN: &str = "a service that uses the same database has taken the run; use --server";

pub struct Database {
    store: Store,
    runs: Runs,
}

impl Database {
    pub async fn open(path: &Path, limits: Limits) -> Result<Self> {
        path.parent().map_or(Ok(()), fs::create_dir_all).with_context(|| format!("cannot write {}", path.display()))?;
        let store = Store::open(&Location::Sqlite(path.to_owned())).await?;
        Ok(Self { runs: Runs::new(store.clone(), Queue::in_process(), None).with_limits(limits), store })
    }

    pub async fn run(
        &self,
        test: &str,
        bundle: Bundle,
        mut request: RunRequest,
        control: &Control,
        live: &mut Live,
    ) -> Result<Run> {
        let test: Name = test.parse().context("the test cannot be kept under its name; choose one with --test")?;
        let (tenant, runs) = (self.store.default_tenant().await?, &self.runs);
        runs.sweep().await?;
        if request.compare_only {
            request.definition = Some(Upload(bundle));
        } else {
            let bundle = HashedBundle::new(bundle);
            let mut writer = tenant.write().await?;
            writer.save_test(&test, &bundle).await?;
            writer.commit().await?;
        }
        let queued = runs.start(&tenant, &test, Start { request, ..Start::default() }).await?;
        let claim = runs.claim_run(&tenant, queued.header.id.parse()?, "command line", LEASE).await?;
        let claim = claim.context(TAKEN)?;
        let tenure = Tenure { runs, claim: &claim, lease: LEASE, control };
        tenure
            .serve(Guard::unrestricted(), &Launcher::InProcess, |progress| live.observe(progress))
            .await?
            .context(TAKEN)
    }

    /// Folds SQLite's log into the file, so that the file alone can be copied or cached.
    pub async fn close(self) {
        self.store.close().await;
    }
}
