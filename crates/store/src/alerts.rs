use crate::column::word;
use crate::{AlertId, Json, Name, Page, Paging, Reader, Result, Writer};
use loadline_verdict::{Alert, AlertState};
use serde::Deserialize;
use utoipa::IntoParams;

#[derive(Debug, Default, Deserialize, IntoParams)]
#[serde(deny_unknown_fields)]
#[into_params(parameter_in = Query)]
pub struct AlertFilter {
    pub test: Option<Name>,
    pub state: Option<AlertState>,
}

impl Reader {
    pub async fn alert(&mut self, id: AlertId) -> Result<Option<Alert>> {
        let select = self.query_as("SELECT document FROM alerts WHERE org_id = $1 AND id = $2").bind(id);
        Ok(select.fetch_optional(self.db()).await?.map(|(Json(alert),)| alert))
    }

    pub async fn open_alert(&mut self, test: &Name, alert_key: &str) -> Result<Option<Alert>> {
        let select = self.query_as(
            "SELECT document FROM alerts WHERE org_id = $1 AND test = $2 AND alert_key = $3 AND state = 'open'",
        );
        Ok(select.bind(test).bind(alert_key).fetch_optional(self.db()).await?.map(|(Json(alert),)| alert))
    }

    pub async fn alerts(&mut self, filter: &AlertFilter, paging: &Paging) -> Result<Page<Alert>> {
        let select = self.query_as(
            "SELECT document FROM alerts WHERE org_id = $1 AND ($2 IS NULL OR test = $2) AND ($3 IS NULL OR state = $3)
             AND id < $4 ORDER BY id DESC LIMIT $5",
        );
        let select = select.bind(&filter.test).bind(word(filter.state)).bind(paging.before()).bind(paging.rows());
        let alerts = select.fetch_all(self.db()).await?.into_iter().map(|(Json(alert),)| alert).collect();
        Ok(paging.page(alerts, |alert: &Alert| alert.id.clone()))
    }
}

impl Writer {
    pub async fn insert_alert(&mut self, alert: &Alert, alert_key: &str) -> Result<()> {
        self.query("INSERT INTO alerts (org_id, id, test, alert_key, state, document) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(&alert.id)
            .bind(&alert.test)
            .bind(alert_key)
            .bind(word(alert.state))
            .bind(Json(alert))
            .execute(self.db())
            .await?;
        Ok(())
    }

    pub async fn update_alert(&mut self, alert: &Alert) -> Result<()> {
        let update = self.query("UPDATE alerts SET state = $3, document = $4 WHERE org_id = $1 AND id = $2");
        update.bind(&alert.id).bind(word(alert.state)).bind(Json(alert)).execute(self.db()).await?;
        Ok(())
    }
}
