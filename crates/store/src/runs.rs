//! Runs: the small row that lists read, and the documents beside it.

use crate::column::word;
use crate::{Json, Name, Page, Paging, Reader, Result, RunId, Writer, vault::sha256};
use loadline_plan::{Limits, RunOptions, RunRequest};
use loadline_verdict::{Judgement, Round, Run, RunStatus, Terms, Verdict};
use serde::{Deserialize, Serialize};
use utoipa::IntoParams;

/// What a run was started with. Later edits of the test or the defaults do not reach it.
#[derive(Debug, Serialize, Deserialize)]
pub struct Pinned {
    /// The hash of its files.
    pub bundle: String,
    pub limits: Limits,
    pub options: RunOptions,
    pub terms: Terms,
}

/// Tells whether an idempotency key is being used for the same request again.
#[derive(Debug, PartialEq, Eq)]
pub struct Fingerprint(String);

impl Fingerprint {
    pub fn of(test: &Name, request: &RunRequest) -> Self {
        Self(sha256(&serde_json::to_vec(&(test, request)).expect("a request is JSON")))
    }
}

pub struct NewRun<'a> {
    pub id: RunId,
    pub summary: &'a Run,
    pub pinned: &'a Pinned,
    pub idempotency: Option<(&'a str, Fingerprint)>,
}

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct RunFilter {
    pub test: Option<Name>,
    pub schedule: Option<Name>,
    pub status: Option<RunStatus>,
    pub verdict: Option<Verdict>,
}

type Documents = (Json<Run>, Json<Pinned>, Option<Json<Judgement>>);

macro_rules! select_runs {
    ($test:literal) => {
        concat!(
            "SELECT summary FROM runs WHERE org_id = $1 AND ",
            $test,
            " AND ($3 IS NULL OR schedule = $3) AND ($4 IS NULL OR status = $4) AND ($5 IS NULL OR verdict = $5)
             AND id < $6 ORDER BY id DESC LIMIT $7"
        )
    };
}

impl Reader {
    /// The run without its details.
    pub async fn run_summary(&mut self, id: RunId) -> Result<Option<Run>> {
        let select = self.query_as("SELECT summary FROM runs WHERE org_id = $1 AND id = $2").bind(id);
        Ok(select.fetch_optional(self.db()).await?.map(|(Json(summary),)| summary))
    }

    /// The whole document. While the run goes on, it holds what the latest heartbeat brought.
    pub async fn run(&mut self, id: RunId) -> Result<Option<Run>> {
        let select = self.query_as(
            "SELECT r.summary, d.pinned, d.judgement FROM runs r JOIN run_documents d ON d.run_id = r.id
             WHERE r.org_id = $1 AND r.id = $2",
        );
        let row: Option<Documents> = select.bind(id).fetch_optional(self.db()).await?;
        let Some((Json(summary), Json(pinned), judgement)) = row else { return Ok(None) };
        let rounds = self.rounds(id).await?;
        Ok(Some(Run::new(summary.header, &pinned.terms, &rounds, judgement.as_ref().map(|json| &json.0))))
    }

    pub async fn runs(&mut self, filter: &RunFilter, paging: &Paging) -> Result<Page<Run>> {
        // Spelt out both ways, since neither planner picks an index for a condition that may not apply.
        let sql = if filter.test.is_some() { select_runs!("test = $2") } else { select_runs!("$2 IS NULL") };
        let select = (self.query_as(sql).bind(&filter.test).bind(&filter.schedule))
            .bind(word(filter.status))
            .bind(word(filter.verdict));
        let rows = select.bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(rows.into_iter().map(|(Json(run),)| run).collect(), |run: &Run| run.header.id.clone()))
    }

    pub async fn run_with_key(&mut self, idempotency_key: &str) -> Result<Option<(RunId, Fingerprint)>> {
        let select = self.query_as("SELECT id, request_hash FROM runs WHERE org_id = $1 AND idempotency_key = $2");
        Ok(select.bind(idempotency_key).fetch_optional(self.db()).await?.map(|(id, hash)| (id, Fingerprint(hash))))
    }

    pub async fn pinned(&mut self, id: RunId) -> Result<Pinned> {
        let select = self.query_as("SELECT pinned FROM run_documents WHERE org_id = $1 AND run_id = $2").bind(id);
        let (Json(pinned),) = select.fetch_one(self.db()).await?;
        Ok(pinned)
    }

    pub async fn rounds(&mut self, id: RunId) -> Result<Vec<Round>> {
        let select = self.query_as("SELECT document FROM rounds WHERE org_id = $1 AND run_id = $2 ORDER BY number");
        Ok(select.bind(id).fetch_all(self.db()).await?.into_iter().map(|(Json(round),)| round).collect())
    }

    pub async fn latest_first_rounds(&mut self, test: &Name, runs: u32) -> Result<Vec<Round>> {
        let select = self.query_as(
            "SELECT o.document FROM runs r JOIN rounds o ON o.run_id = r.id AND o.number = 0
             WHERE r.org_id = $1 AND r.test = $2 ORDER BY r.id DESC LIMIT $3",
        );
        let rows = select.bind(test).bind(i64::from(runs)).fetch_all(self.db()).await?;
        Ok(rows.into_iter().map(|(Json(round),)| round).collect())
    }

    /// The verdict of the latest scheduled run that shares an alert with those of `alert_key`.
    pub async fn last_scheduled_verdict(&mut self, test: &Name, alert_key: &str) -> Result<Option<Verdict>> {
        let select = self.query_as(
            "SELECT summary FROM runs
             WHERE org_id = $1 AND test = $2 AND alert_key = $3 AND schedule IS NOT NULL AND verdict IS NOT NULL
             ORDER BY revision DESC LIMIT 1",
        );
        let row: Option<(Json<Run>,)> = select.bind(test).bind(alert_key).fetch_optional(self.db()).await?;
        Ok(row.and_then(|(Json(run),)| run.verdict))
    }
}

impl Writer {
    /// Queues a run of one shard.
    pub async fn insert_run(&mut self, run: NewRun<'_>) -> Result<()> {
        let (header, terms) = (&run.summary.header, &run.pinned.terms);
        let (key, fingerprint) = run.idempotency.unzip();
        self.query(
            "INSERT INTO runs (org_id, id, test, schedule, alert_key, status, idempotency_key, request_hash, revision, summary)
             VALUES ($1, $2, $3, $4, $5, 'queued', $6, $7, $8, $9)",
        )
        .bind(run.id)
        .bind(&header.test)
        .bind(&header.schedule)
        // A run that is only compared has no part in any alert.
        .bind(if terms.compare_only { String::new() } else { terms.alert_key() })
        .bind(key)
        .bind(fingerprint.map(|fingerprint| fingerprint.0))
        .bind(self.revision())
        .bind(Json(run.summary))
        .execute(self.db())
        .await?;
        let insert = self.query("INSERT INTO run_documents (org_id, run_id, pinned) VALUES ($1, $2, $3)");
        insert.bind(run.id).bind(Json(run.pinned)).execute(self.db()).await?;
        let insert = self.query("INSERT INTO shards (org_id, run_id, number) VALUES ($1, $2, 0)");
        insert.bind(run.id).execute(self.db()).await?;
        Ok(())
    }

    /// Stores a run's status, start and verdict as `summary` has them.
    pub async fn update_run(&mut self, id: RunId, summary: &Run) -> Result<()> {
        self.query(
            "UPDATE runs SET status = $3, verdict = $4, started_at = $5, revision = $6, summary = $7
             WHERE org_id = $1 AND id = $2",
        )
        .bind(id)
        .bind(word(summary.header.status))
        .bind(word(summary.verdict))
        .bind(summary.header.started_at.map(crate::Timestamp))
        .bind(self.revision())
        .bind(Json(summary))
        .execute(self.db())
        .await?;
        Ok(())
    }

    pub async fn save_rounds(&mut self, id: RunId, rounds: &[Round]) -> Result<()> {
        for (number, round) in (0_i64..).zip(rounds) {
            let upsert = self.query(
                "INSERT INTO rounds (org_id, run_id, number, document) VALUES ($1, $2, $3, $4)
                 ON CONFLICT (run_id, number) DO UPDATE SET document = $4",
            );
            upsert.bind(id).bind(number).bind(Json(round)).execute(self.db()).await?;
        }
        Ok(())
    }

    pub async fn save_judgement(&mut self, id: RunId, judgement: &Judgement) -> Result<()> {
        let update = self.query("UPDATE run_documents SET judgement = $3 WHERE org_id = $1 AND run_id = $2");
        update.bind(id).bind(Json(judgement)).execute(self.db()).await?;
        Ok(())
    }
}
