//! What the demo does, all of it through the REST API.

use std::time::Duration;

use anyhow::{Context, Result, ensure};
use base64::{Engine, prelude::BASE64_STANDARD};
use loadline_client::{Client, Schedule};
use loadline_plan::{Bundle, RunRequest};
use loadline_shop::{Route, Shop};
use loadline_verdict::{EventType, Notification, Run, Verdict};
use serde_json::json;

use super::narration::{self, call, chapter};
use super::service::Service;

pub const ORG: &str = "acme";
pub const TEST: &str = "checkout";
const CRON: &str = "* * * * * *";
const GOOD_RUNS: usize = 4;
/// A busy machine may spoil a run or two, which the story shows and then goes on.
const MOST_RUNS_IN_A_CHAPTER: usize = 12;
const PATIENCE: Duration = Duration::from_secs(60);

/// In milliseconds. Long beside a busy machine's hiccups, so that only the planted slowdown counts.
const DELAYS: [(Route, u64); 3] = [(Route::Login, 80), (Route::Products, 120), (Route::Orders, 160)];
const SLOW_PRODUCTS: u64 = 400;

struct Story<'a> {
    api: Client,
    shop: &'a Shop,
    secret: Vec<u8>,
    /// Oldest first.
    runs: Vec<Run>,
}

pub async fn play(service: &Service, shop: &Shop) -> Result<()> {
    narration::opening(service, shop);
    chapter(1, "An organisation sets its criteria and saves a test");
    let mut story = Story::set_up(service, shop).await?;

    chapter(2, "A schedule runs it, and the runs become its baseline");
    story.release(None);
    story.run_until("1.4.0", Verdict::Passed, GOOD_RUNS).await?;

    chapter(3, &format!("Version 1.5.0 takes {SLOW_PRODUCTS} ms to list products, instead of {}", DELAYS[1].1));
    story.release(Some(SLOW_PRODUCTS));
    let heard = shop.hooks().len();
    let failed = story.run_until("1.5.0", Verdict::Failed, 1).await?;
    narration::regression(&failed, &story.runs);

    chapter(4, "An alert opens, and a signed webhook arrives");
    story.hear(heard, &[EventType::AlertOpened, EventType::AlertWorsened]).await?;

    chapter(5, "Version 1.5.1 mends it, and the alert recovers");
    story.release(None);
    let heard = shop.hooks().len();
    story.run_until("1.5.1", Verdict::Passed, 1).await?;
    story.hear(heard, &[EventType::AlertRecovered]).await
}

impl<'a> Story<'a> {
    async fn set_up(service: &Service, shop: &'a Shop) -> Result<Self> {
        let operator = Client::new(&service.url, "default", &service.operator_key)?.create_org(ORG, "Acme").await?;
        call("POST", "/orgs", "the operator creates Acme");
        operator.set_target_policy("verified", &[&shop.address().to_string()]).await?;
        call("PUT", "target-policy", "it may reach the shop and nothing else");
        let api = operator.with_key(&operator.create_key("demo", "owner").await?);
        call("POST", "keys", "its owner gets a key");

        let criteria = json!([
            {"metric": "req_duration", "expr": "p(95)<1000"},
            {"metric": "req_duration", "expr": "p(95)<50%", "type": "changeFromBaseline"},
        ]);
        api.set_default_criteria("all", &serde_json::from_value::<Vec<_>>(criteria)?).await?;
        call("PUT", "default-criteria/all", "p95 under 1 s, and within 50% of earlier runs");
        let definition = include_str!("checkout.yaml").replace("$SHOP", &shop.url());
        api.save_test(TEST, &Bundle::single("checkout.yaml", definition.into_bytes())).await?;
        call("PUT", &format!("tests/{TEST}"), "8 users log in, list products and order, for 2 s");
        let secret = api.create_webhook(&format!("{}/hooks/team", shop.url())).await?;
        call("POST", "channels", "a webhook for alerts");
        let secret = BASE64_STANDARD.decode(secret.trim_start_matches("whsec_"))?;
        Ok(Self { api, shop, secret, runs: Vec::new() })
    }

    fn release(&self, products_delay: Option<u64>) {
        for (route, usual) in DELAYS {
            let delay = Duration::from_millis(products_delay.filter(|_| route == Route::Products).unwrap_or(usual));
            self.shop.set_delay(route, delay, Duration::from_millis(15));
        }
    }

    /// Lets the schedule run until `count` runs have had the verdict, and answers the last of them.
    async fn run_until(&mut self, version: &str, verdict: Verdict, count: usize) -> Result<Run> {
        narration::schedule(version);
        let mut matched = 0;
        for _ in 0..MOST_RUNS_IN_A_CHAPTER {
            let run = self.next_run(version, matched + 1 == count).await?;
            self.runs.push(run.clone());
            narration::run(self.runs.len(), &run);
            matched += usize::from(run.verdict == Some(verdict));
            if matched == count {
                return Ok(run);
            }
        }
        anyhow::bail!("this machine is too busy for steady measurements; try again when it is quieter")
    }

    /// The schedule is switched off behind a chapter's last run, so that no run straddles a change to the shop.
    async fn next_run(&self, version: &str, is_last: bool) -> Result<Run> {
        let schedule = |enabled| {
            let options = RunRequest { labels: [("version".into(), version.into())].into(), ..RunRequest::default() };
            Schedule { test: TEST, cron: CRON, timezone: "UTC", enabled, options }
        };
        self.api.put_schedule("nightly", &schedule(true)).await?;
        let started = async || Ok(self.api.runs(TEST).await?.into_iter().rev().nth(self.runs.len()));
        let run = wait_for("the schedule to start a run", started).await?;
        if is_last {
            self.api.put_schedule("nightly", &schedule(false)).await?;
        }
        let finished = tokio::time::timeout(PATIENCE, self.api.finished_run(&run.header.id)).await;
        Ok(finished.context("gave up waiting for a run to finish")??)
    }

    /// Waits for one of the events, among the webhooks after the first `heard`, and checks its signature.
    async fn hear(&self, heard: usize, events: &[EventType]) -> Result<()> {
        let arrived = async || {
            let hooks = self.shop.hooks().into_iter().skip(heard);
            let mut read =
                hooks.filter_map(|hook| Some((serde_json::from_str::<Notification>(&hook.body).ok()?, hook)));
            Ok(read.find(|(notification, _)| events.contains(&notification.event)))
        };
        let (notification, hook) = wait_for("the webhook", arrived).await?;
        let header = |name: &str| hook.headers.get(name).map_or("", String::as_str);
        let (id, timestamp) = (header("webhook-id"), header("webhook-timestamp"));
        let expected = loadline_notify::signature(&self.secret, id, timestamp, hook.body.as_bytes());
        ensure!(header("webhook-signature") == expected, "the webhook's signature is wrong");
        narration::webhook(&notification, &expected);
        Ok(())
    }
}

async fn wait_for<T>(what: &str, probe: impl AsyncFn() -> Result<Option<T>>) -> Result<T> {
    let polling = async {
        loop {
            if let Some(found) = probe().await? {
                return Ok(found);
            }
            tokio::time::sleep(Duration::from_millis(50)).await;
        }
    };
    tokio::time::timeout(PATIENCE, polling).await.with_context(|| format!("gave up waiting for {what}"))?
}
