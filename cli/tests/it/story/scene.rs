//! A service, a shop to test, and a webhook that the same shop receives.

use crate::service::{Backend, Service, User, eventually, samples};
use loadline_shop::{Received, Shop};
use serde_json::{Value, json};

pub const EVERY_SECOND: &str = "* * * * * *";

pub struct Scene {
    pub service: Service,
    pub shop: Shop,
    pub owner: User,
}

impl Scene {
    pub fn new(backend: Backend) -> Self {
        Self::with_flags(backend, &[])
    }

    pub fn with_flags(backend: Backend, flags: &[&str]) -> Self {
        let service = Service::start_with(backend, flags);
        Self { owner: service.user("owner"), service, shop: Shop::start() }
    }

    pub fn hook_url(&self, name: &str) -> String {
        format!("{}/hooks/{name}", self.shop.url())
    }

    pub fn add_webhook(&self, name: &str) -> Value {
        self.add_channel(json!({"type": "webhook", "url": self.hook_url(name)}))
    }

    pub fn add_channel(&self, channel: Value) -> Value {
        self.owner.post("channels", channel).expect(201)
    }

    /// The first `count` requests or more that reached a hook, oldest first.
    #[track_caller]
    pub fn heard(&self, name: &str, count: usize) -> Vec<Received> {
        eventually(&format!("the hook {name} has heard {count} times"), || {
            let heard: Vec<_> = self.shop.hooks().into_iter().filter(|hook| hook.path.ends_with(name)).collect();
            (heard.len() >= count).then_some(heard)
        })
    }

    /// The events that were ever written for a channel, oldest first. Unlike a hook, it is never behind.
    pub fn events(&self, channel: &Value) -> Vec<String> {
        self.deliveries(channel).iter().map(|delivery| text(&delivery["type"]).to_owned()).collect()
    }

    /// Oldest first.
    pub fn deliveries(&self, channel: &Value) -> Vec<Value> {
        self.owner.list(&format!("channels/{}/deliveries", text(&channel["id"]))).into_iter().rev().collect()
    }

    /// Runs a test that fails while the shop does, and so opens an alert.
    pub fn raise_alert(&self, name: &str, test: Value) -> Value {
        self.owner.save_test(name, test);
        self.shop.set_outage(Some(503));
        assert_eq!(self.owner.run(name, json!({}))["verdict"], "failed");
        self.shop.set_outage(None);
        self.owner.list("alerts").remove(0)
    }

    pub fn raise_any_alert(&self) -> Value {
        self.raise_alert("shop", samples::quick(&self.shop))
    }

    #[track_caller]
    pub fn schedule(&self, body: Value) -> Value {
        let answer = self.owner.put("schedules/nightly", body);
        answer.expect(if answer.status == 200 { 200 } else { 201 })
    }

    /// Oldest first.
    pub fn runs(&self) -> Vec<Value> {
        self.owner.list("runs?test=shop&limit=1000").into_iter().rev().collect()
    }

    /// Lets the schedule start at least `count` runs of the test `shop`, and answers them finished, oldest first.
    pub fn nights(&self, count: usize) -> Vec<Value> {
        let before = self.runs().len();
        self.schedule(json!({"test": "shop", "cron": EVERY_SECOND}));
        eventually("the schedule has started its runs", || (self.runs().len() >= before + count).then_some(()));
        self.schedule(json!({"test": "shop", "cron": EVERY_SECOND, "enabled": false}));
        self.runs()[before..].iter().map(|run| self.owner.finished_run(text(&run["id"]))).collect()
    }
}

#[track_caller]
pub fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_else(|| panic!("{value} is not text"))
}
