use crate::{Client, Result};
use loadline_plan::RunRequest;
use reqwest::Method;
use serde::{Serialize, de::IgnoredAny};

#[derive(Debug, Serialize)]
pub struct Schedule<'a> {
    pub test: &'a str,
    pub cron: &'a str,
    pub timezone: &'a str,
    pub enabled: bool,
    #[serde(flatten)]
    pub options: RunRequest,
}

impl Client {
    pub async fn put_schedule(&self, name: &str, schedule: &Schedule<'_>) -> Result<()> {
        self.send::<IgnoredAny>(self.request(Method::PUT, &["schedules", name]).json(schedule)).await.map(drop)
    }
}
