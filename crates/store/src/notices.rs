//! The notices that an organisation was told of.

use crate::{Json, Name, NoticeId, Page, Paging, Reader, Result, RunId, Timestamp, Writer};
use loadline_verdict::Notice;
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct GivenNotice {
    pub id: NoticeId,
    pub test: Name,
    pub run_id: RunId,
    #[serde(flatten)]
    #[schema(value_type = Notice)]
    pub notice: Json<Notice>,
    pub created_at: Timestamp,
}

impl Reader {
    pub async fn notices(&mut self, test: Option<&Name>, paging: &Paging) -> Result<Page<GivenNotice>> {
        let select = self.query_as(
            "SELECT * FROM notices WHERE org_id = $1 AND ($2 IS NULL OR test = $2) AND id < $3 ORDER BY id DESC LIMIT $4",
        );
        let notices = select.bind(test).bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(notices, |notice: &GivenNotice| notice.id))
    }
}

impl Writer {
    pub async fn insert_notice(&mut self, test: &Name, run: RunId, notice: &Notice) -> Result<()> {
        self.query(
            "INSERT INTO notices (org_id, id, test, run_id, notice, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(NoticeId::generate())
        .bind(test)
        .bind(run)
        .bind(Json(notice))
        .bind(self.now())
        .execute(self.db())
        .await?;
        Ok(())
    }
}
