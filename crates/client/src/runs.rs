use crate::{Client, Result};
use loadline_plan::RunRequest;
use loadline_verdict::{Run, RunStatus};
use reqwest::Method;
use std::time::Duration;

const WAIT: Duration = Duration::from_secs(30);

impl Client {
    /// Starts one run, even if the request has to be repeated.
    pub async fn start_run(&self, test: &str, options: &RunRequest) -> Result<Run> {
        let request = self.request(Method::POST, &["tests", test, "runs"]).json(options);
        let request = request.header("Idempotency-Key", uuid::Uuid::new_v4().to_string());
        self.send_patiently(request, Duration::from_secs(3)).await
    }

    /// The run, as soon as it is finished or `wait` is over. Rides out a restart of the service.
    pub async fn run(&self, id: &str, wait: Duration) -> Result<Run> {
        let request = self.request(Method::GET, &["runs", id]).query(&[("wait", format!("{}ms", wait.as_millis()))]);
        self.send_patiently(request, Duration::from_secs(120)).await
    }

    pub async fn finished_run(&self, id: &str) -> Result<Run> {
        loop {
            let run = self.run(id, WAIT).await?;
            if run.header.status == RunStatus::Finished {
                return Ok(run);
            }
        }
    }

    pub async fn stop_run(&self, id: &str) -> Result<Run> {
        self.send(self.request(Method::POST, &["runs", id, "stop"])).await
    }

    /// Newest first, without their details.
    pub async fn runs(&self, test: &str) -> Result<Vec<Run>> {
        self.list(&["runs"], &[("test", test)]).await
    }
}
