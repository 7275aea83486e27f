use crate::{Client, Result};
use loadline_verdict::Alert;
use reqwest::Method;

impl Client {
    /// Newest first.
    pub async fn alerts(&self) -> Result<Vec<Alert>> {
        self.list(&["alerts"], &[]).await
    }

    /// Makes the new level the baseline.
    pub async fn accept_alert(&self, id: &str) -> Result<Alert> {
        self.send(self.request(Method::POST, &["alerts", id, "accept"])).await
    }
}
