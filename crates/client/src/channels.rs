use crate::{Client, Result};
use reqwest::Method;
use serde::Deserialize;
use serde_json::json;

impl Client {
    /// Answers the signing secret, `whsec_` and base64.
    pub async fn create_webhook(&self, url: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Created {
            secret: String,
        }
        let request = self.request(Method::POST, &["channels"]).json(&json!({"type": "webhook", "url": url}));
        Ok(self.send::<Created>(request).await?.secret)
    }
}
