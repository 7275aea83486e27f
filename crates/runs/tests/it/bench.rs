use loadline_metrics::{Measurements, Rate, Samples, SeriesKey, Timing, names};
use loadline_plan::Bundle;
use loadline_queue::Queue;
use loadline_runs::{Claim, Heartbeat, Runs, Start};
use loadline_store::{AlertFilter, HashedBundle, Location, Name, Paging, RunId, Store, Tenant};
use loadline_testkit::Postgres;
use loadline_verdict::{Alert, Round, Run};
use std::{any::Any, time::Duration};

pub const LEASE: Duration = Duration::from_secs(600);
/// Has run out by the time that anyone looks.
pub const NO_LEASE: Duration = Duration::ZERO;

const TEST: &str = "
name: Shop
criteria:
  - {metric: req_duration, expr: med<10%, type: changeFromBaseline}
scenarios:
  - name: browse
    executor: {type: shared-iterations, vus: 1, iterations: 100}
    steps:
      - {id: home, request: {url: 'http://shop.invalid/'}}
";

/// An organisation with the test `shop`.
pub struct Bench {
    pub runs: Runs,
    pub tenant: Tenant,
    _keeps_the_database: Box<dyn Any + Send + Sync>,
}

impl Bench {
    pub async fn sqlite() -> Self {
        // A path is not a URL, and may hold anything.
        let folder = tempfile::Builder::new().prefix("50% off? #1 é ").tempdir().unwrap();
        let file = folder.path().join("history.db");
        let bench = Self::open(Location::Sqlite(file.clone()), folder).await;
        assert!(file.exists());
        bench
    }

    pub async fn postgres() -> Self {
        let server = Postgres::start();
        Self::open(Location::Postgres(server.url().parse().unwrap()), server).await
    }

    async fn open(location: Location, keeper: impl Any + Send + Sync) -> Self {
        let store = Store::open(&location).await.unwrap();
        let tenant = store.default_tenant().await.unwrap();
        let mut writer = tenant.write().await.unwrap();
        writer.save_test(&shop(), &HashedBundle::new(Bundle::single("shop.yaml", TEST.as_bytes()))).await.unwrap();
        writer.commit().await.unwrap();
        Self { runs: Runs::new(store, Queue::in_process(), None), tenant, _keeps_the_database: Box::new(keeper) }
    }

    pub async fn queue(&self, start: Start) -> RunId {
        self.runs.start(&self.tenant, &shop(), start).await.unwrap().header.id.parse().unwrap()
    }

    pub async fn running(&self, start: Start) -> Claim {
        let claim = self.runs.claim_run(&self.tenant, self.queue(start).await, "worker", LEASE).await.unwrap().unwrap();
        assert_eq!(self.runs.started(&claim, LEASE).await.unwrap(), Heartbeat::Continue);
        claim
    }

    pub async fn run(&self, round: Round) -> Run {
        self.runs.finish(&self.running(Start::default()).await, vec![round]).await.unwrap()
    }

    pub async fn read(&self, id: RunId) -> Run {
        self.tenant.read().await.unwrap().run(id).await.unwrap().unwrap()
    }

    pub async fn alerts(&self) -> Vec<Alert> {
        let mut reader = self.tenant.read().await.unwrap();
        reader.alerts(&AlertFilter::default(), &EVERYTHING).await.unwrap().items
    }
}

pub const EVERYTHING: Paging = Paging { cursor: None, limit: 1000 };

pub fn shop() -> Name {
    "shop".parse().unwrap()
}

/// 100 requests that each took `millis`.
pub fn taking(millis: f64) -> Round {
    round(100, millis, 0)
}

pub fn round(requests: u64, millis: f64, failed: u64) -> Round {
    let mut measurements = Measurements { duration: Duration::from_secs(10), ..Measurements::default() };
    let mut add = |metric, samples| {
        measurements.series.add(SeriesKey::new(metric).in_scenario("browse").in_step("home"), samples)
    };
    add(names::REQS, Samples::Counter(requests as f64));
    add(names::REQ_DURATION, Samples::Timing(Timing::from_millis((0..requests).map(|_| millis))));
    add(names::REQ_FAILED, Samples::Rate(Rate { hits: failed, total: requests }));
    Round { measurements, ..Round::default() }
}
