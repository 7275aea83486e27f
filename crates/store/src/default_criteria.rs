//! An organisation's criteria for all of its tests, or for those of one kind.

use crate::{Json, Reader, Result, Writer};
use loadline_plan::criteria::Criterion;

impl Reader {
    pub async fn default_criteria(&mut self, kind: &str) -> Result<Vec<Criterion>> {
        let select = self.query_as("SELECT criteria FROM default_criteria WHERE org_id = $1 AND kind = $2");
        let row: Option<(Json<Vec<Criterion>>,)> = select.bind(kind).fetch_optional(self.db()).await?;
        Ok(row.unwrap_or_default().0.0)
    }
}

impl Writer {
    pub async fn set_default_criteria(&mut self, kind: &str, criteria: &[Criterion]) -> Result<()> {
        let upsert = self.query(
            "INSERT INTO default_criteria (org_id, kind, criteria) VALUES ($1, $2, $3)
             ON CONFLICT (org_id, kind) DO UPDATE SET criteria = $3",
        );
        upsert.bind(kind).bind(Json(criteria)).execute(self.db()).await?;
        Ok(())
    }
}
