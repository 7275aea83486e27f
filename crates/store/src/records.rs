//! What is kept of each run for later ones to be judged against, and the marks that people put on it.

use crate::{Json, Name, Page, Paging, Reader, Result, RunId, Timestamp, Writer};
use loadline_verdict::{EarlierRun, History, Marks, Record, Terms};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, sqlx::FromRow)]
pub struct StoredRecord {
    pub run_id: RunId,
    pub test: Name,
    pub history_key: String,
    pub alert_key: String,
    finished_at: Timestamp,
    excluded: i64,
    pinned: i64,
    accepted: i64,
    reset: i64,
    pub record: Json<Record>,
}

impl StoredRecord {
    pub fn marks(&self) -> Marks {
        Marks {
            excluded: self.excluded == 1,
            pinned: self.pinned == 1,
            accepted: self.accepted == 1,
            reset: self.reset == 1,
        }
    }
}

impl From<StoredRecord> for EarlierRun {
    fn from(stored: StoredRecord) -> Self {
        let marks = stored.marks();
        Self { id: stored.run_id.to_string(), finished_at: stored.finished_at.0, record: stored.record.0, marks }
    }
}

/// One set of a test's comparable runs.
#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct BaselineSummary {
    /// The baseline's name, or the environment's. After a change of steps, load or data, a name has several.
    #[schema(value_type = String)]
    pub name: Json<String>,
    pub runs: i64,
    /// Pass it as `run` to select this baseline.
    pub last_run_id: RunId,
    pub last_run_at: Timestamp,
}

impl Reader {
    pub async fn record(&mut self, run: RunId) -> Result<Option<StoredRecord>> {
        let select = self.query_as("SELECT * FROM records WHERE org_id = $1 AND run_id = $2");
        Ok(select.bind(run).fetch_optional(self.db()).await?)
    }

    /// The runs that [`History::runs`] asks for, newest first.
    pub async fn comparable_records(&mut self, test: &Name, history_key: &str) -> Result<Vec<StoredRecord>> {
        let select = self.query_as(
            "SELECT * FROM records WHERE org_id = $1 AND run_id IN (
                 SELECT run_id FROM (
                     SELECT run_id FROM records WHERE org_id = $1 AND test = $2 AND history_key = $3
                     ORDER BY revision DESC LIMIT $4) AS recent
                 UNION SELECT run_id FROM (
                     SELECT run_id FROM records WHERE org_id = $1 AND test = $2 AND history_key = $3
                     AND anchor + accepted + reset > 0 ORDER BY revision DESC LIMIT $5) AS anchors
                 UNION SELECT run_id FROM records WHERE org_id = $1 AND test = $2 AND history_key = $3 AND pinned = 1
             ) ORDER BY revision DESC",
        );
        let select = select.bind(test).bind(history_key).bind(History::RECENT as i64).bind(History::ANCHORS as i64);
        Ok(select.fetch_all(self.db()).await?)
    }

    /// The record of the run before: on the same schedule if there is one, else with the same alert key.
    pub async fn previous_record(
        &mut self,
        test: &Name,
        schedule: Option<&str>,
        alert_key: &str,
    ) -> Result<Option<StoredRecord>> {
        let select = self.query_as(
            "SELECT * FROM records WHERE org_id = $1 AND test = $2 AND (schedule = $3 OR ($3 IS NULL AND alert_key = $4))
             ORDER BY revision DESC LIMIT 1",
        );
        Ok(select.bind(test).bind(schedule).bind(alert_key).fetch_optional(self.db()).await?)
    }

    /// A test's latest record, of the baseline or environment `name` if one is given.
    pub async fn latest_record(&mut self, test: &Name, name: Option<&str>) -> Result<Option<StoredRecord>> {
        let select = self.query_as(
            "SELECT * FROM records WHERE org_id = $1 AND test = $2 AND ($3 IS NULL OR place = $3)
             ORDER BY revision DESC LIMIT 1",
        );
        Ok(select.bind(test).bind(name.map(Json)).fetch_optional(self.db()).await?)
    }

    pub async fn baselines(&mut self, test: &Name, paging: &Paging) -> Result<Page<BaselineSummary>> {
        // As a join, SQLite would work out the grouping again for every record.
        let select = self.query_as(
            "SELECT place AS name, run_id AS last_run_id, finished_at AS last_run_at,
                 (SELECT COUNT(*) FROM records WHERE org_id = $1 AND test = $2 AND history_key = r.history_key) AS runs
             FROM records r WHERE org_id = $1 AND test = $2 AND run_id < $3
             AND revision IN (SELECT MAX(revision) FROM records WHERE org_id = $1 AND test = $2 GROUP BY history_key)
             ORDER BY run_id DESC LIMIT $4",
        );
        let baselines = select.bind(test).bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(baselines, |baseline: &BaselineSummary| baseline.last_run_id))
    }
}

impl Writer {
    pub async fn insert_record(&mut self, run: RunId, terms: &Terms, record: &Record) -> Result<()> {
        self.query(
            "INSERT INTO records
                 (org_id, run_id, test, schedule, place, history_key, alert_key, revision, finished_at, anchor, record)
             SELECT org_id, id, test, schedule, $3, $4, $5, $6, $7, $8, $9 FROM runs WHERE org_id = $1 AND id = $2",
        )
        .bind(run)
        .bind(Json(&terms.conditions.place))
        .bind(terms.history_key())
        .bind(terms.alert_key())
        .bind(self.revision())
        .bind(self.now())
        .bind(i64::from(record.is_anchor()))
        .bind(Json(record))
        .execute(self.db())
        .await?;
        Ok(())
    }

    pub async fn update_record(&mut self, run: RunId, record: &Record) -> Result<()> {
        let update = self.query("UPDATE records SET record = $3 WHERE org_id = $1 AND run_id = $2");
        update.bind(run).bind(Json(record)).execute(self.db()).await?;
        Ok(())
    }

    pub async fn set_marks(&mut self, run: RunId, marks: Marks) -> Result<()> {
        let update = self.query(
            "UPDATE records SET excluded = $3, pinned = $4, accepted = $5, reset = $6 WHERE org_id = $1 AND run_id = $2",
        );
        let flags = [marks.excluded, marks.pinned, marks.accepted, marks.reset].map(i64::from);
        flags.into_iter().fold(update.bind(run), |update, flag| update.bind(flag)).execute(self.db()).await?;
        Ok(())
    }

    pub async fn clear_pin(&mut self, test: &Name, history_key: &str) -> Result<()> {
        let update = self
            .query("UPDATE records SET pinned = 0 WHERE org_id = $1 AND test = $2 AND history_key = $3 AND pinned = 1");
        update.bind(test).bind(history_key).execute(self.db()).await?;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use crate::{Location, Paging, Store};
    use std::time::Duration;

    /// The deadline is far beyond one pass over the rows, and far short of one pass for each row.
    #[tokio::test]
    async fn baselines_are_listed_from_a_long_history() {
        let folder = tempfile::tempdir().unwrap();
        let store = Store::open(&Location::Sqlite(folder.path().join("long.db"))).await.unwrap();
        let tenant = store.default_tenant().await.unwrap();
        let fill = sqlx::raw_sql(
            "WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < 50000)
             INSERT INTO runs (org_id, id, test, alert_key, status, revision, summary)
             SELECT orgs.id, printf('run_%032d', n), 'shop', '', 'finished', n, '' FROM numbers, orgs;
             INSERT INTO records (org_id, run_id, test, place, history_key, alert_key, revision, finished_at, anchor, record)
             SELECT org_id, id, test, json_quote('main'), revision % 2, '', revision, 0, 1, '' FROM runs",
        );
        fill.execute(&store.pool).await.unwrap();

        let (mut reader, test) = (tenant.read().await.unwrap(), "shop".parse().unwrap());
        let listing = reader.baselines(&test, &Paging { cursor: None, limit: 50 });
        let page = tokio::time::timeout(Duration::from_secs(20), listing).await.unwrap().unwrap();
        assert_eq!(page.items.iter().map(|baseline| baseline.runs).collect::<Vec<_>>(), [25_000, 25_000]);
    }
}
