//! Schedules, each with the next time that it is due.

use crate::id::typed_id;
use crate::{Json, Name, OrgId, Page, Paging, Reader, Result, RunId, Store, Timestamp, Writer};
use loadline_plan::RunRequest;
use serde::Serialize;
use utoipa::openapi::{RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};

typed_id!(ScheduleId, "schedule");

#[derive(Clone, Debug, PartialEq, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Schedule {
    pub id: ScheduleId,
    pub name: Name,
    pub test: Name,
    pub cron: String,
    pub timezone: String,
    #[serde(flatten)]
    #[schema(value_type = ScheduledRun)]
    pub options: Json<RunRequest>,
    /// Null while the schedule is disabled.
    pub next_run_at: Option<Timestamp>,
    pub last_run_id: Option<RunId>,
    /// How many due times passed while the run before was still unfinished.
    pub skipped: i64,
    /// Why no run is being started, if something is wrong.
    #[schema(value_type = Option<String>)]
    pub problem: Json<Option<String>>,
    pub created_at: Timestamp,
}

/// The schema of a run's options where they stand beside a schedule's own fields.
pub struct ScheduledRun;

impl ToSchema for ScheduledRun {}

impl PartialSchema for ScheduledRun {
    fn schema() -> RefOr<Schema> {
        let mut schema = RunRequest::schema();
        if let RefOr::T(Schema::Object(object)) = &mut schema {
            object.additional_properties = None;
            object.properties.retain(|name, _| !["definition", "accept"].contains(&name.as_str()));
        }
        schema
    }
}

impl Store {
    /// The longest overdue first.
    pub async fn due_schedules(&self) -> Result<Vec<(OrgId, Name)>> {
        let select = sqlx::query_as("SELECT org_id, name FROM schedules WHERE next_run_at <= $1 ORDER BY next_run_at");
        Ok(select.bind(self.now().await?).fetch_all(&self.pool).await?)
    }
}

impl Reader {
    pub async fn schedules(&mut self, paging: &Paging) -> Result<Page<Schedule>> {
        let select = self.query_as("SELECT * FROM schedules WHERE org_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3");
        let schedules = select.bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(schedules, |schedule: &Schedule| schedule.id))
    }

    pub async fn schedule(&mut self, name: &Name) -> Result<Option<Schedule>> {
        let select = self.query_as("SELECT * FROM schedules WHERE org_id = $1 AND name = $2");
        Ok(select.bind(name).fetch_optional(self.db()).await?)
    }
}

impl Writer {
    pub async fn put_schedule(&mut self, schedule: &Schedule) -> Result<()> {
        self.query(
            "INSERT INTO schedules
                 (org_id, id, name, test, cron, timezone, options, next_run_at, last_run_id, skipped, problem, created_at)
             VALUES ($1, $2, $3, $4, $5, $6, $7, $8, $9, $10, $11, $12)
             ON CONFLICT (org_id, name) DO UPDATE SET test = $4, cron = $5, timezone = $6, options = $7,
                 next_run_at = $8, last_run_id = $9, skipped = $10, problem = $11",
        )
        .bind(schedule.id)
        .bind(&schedule.name)
        .bind(&schedule.test)
        .bind(&schedule.cron)
        .bind(&schedule.timezone)
        .bind(&schedule.options)
        .bind(schedule.next_run_at)
        .bind(schedule.last_run_id)
        .bind(schedule.skipped)
        .bind(&schedule.problem)
        .bind(schedule.created_at)
        .execute(self.db())
        .await?;
        Ok(())
    }

    pub async fn delete_schedule(&mut self, name: &Name) -> Result<()> {
        self.query("DELETE FROM schedules WHERE org_id = $1 AND name = $2").bind(name).execute(self.db()).await?;
        Ok(())
    }
}
