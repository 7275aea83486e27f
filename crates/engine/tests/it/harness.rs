//! Compiles a definition and takes an engine through setup, load and teardown.

use std::num::NonZero;

use loadline_egress::Guard;
use loadline_engine::{Engine, Signals};
use loadline_metrics::{Collector, Interval, IterationTrace, Measurements, Samples, StepTrace, Timing, names};
use loadline_plan::{Bundle, Mode, RunOptions};

pub struct Test {
    pub files: Vec<(String, Vec<u8>)>,
    pub guard: Guard,
    pub signals: Signals,
    definition: String,
    options: RunOptions,
}

pub struct Ran {
    pub measured: Measurements,
    pub error: Option<String>,
    pub traces: Vec<IterationTrace>,
}

impl Test {
    /// One scenario. `executor` and `steps` are the insides of a YAML mapping and a list, in flow style.
    pub fn new(base: &str, executor: &str, steps: &str) -> Self {
        let scenarios =
            format!("scenarios: [{{name: main, executor: {{{executor}}}, steps: [{}]}}]", steps.replace('\n', " "));
        Self::defined(base, &scenarios)
    }

    pub fn defined(base: &str, definition: &str) -> Self {
        Self::of_file(&format!("name: test\n{definition}\nvariables:\n  base: '{base}'"))
    }

    pub fn of_file(definition: &str) -> Self {
        Self {
            files: Vec::new(),
            guard: Guard::unrestricted(),
            signals: Signals::default(),
            definition: definition.into(),
            options: RunOptions::default(),
        }
    }

    /// One traced iteration.
    pub fn once(base: &str, steps: &str) -> Self {
        let mut test = Self::new(base, "iterations: 1", steps);
        test.options.mode = Mode::Functional;
        test
    }

    /// Adds a top-level key.
    pub fn with(mut self, line: &str) -> Self {
        self.definition = format!("{line}\n{}", self.definition);
        self
    }

    pub fn variable(mut self, name: &str, value: &str) -> Self {
        self.definition += &format!("\n  {name}: {}", serde_json::Value::from(value));
        self
    }

    pub fn file(mut self, name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        self.files.push((name.into(), bytes.into()));
        self
    }

    pub fn run(self) -> Ran {
        self.run_watching(|_| {})
    }

    pub fn run_watching(mut self, mut watch: impl FnMut(&Interval)) -> Ran {
        self.files.push(("test.yaml".into(), self.definition.clone().into()));
        let compiled = loadline_plan::compile(&Bundle::new(self.files).unwrap(), &self.options);
        let program = compiled.unwrap_or_else(|errors| panic!("{errors:#?}\n{}", self.definition)).program;
        let mut collector = Collector::new(program.warm_up);
        let mut engine = Engine::new(program, self.guard, NonZero::new(2).unwrap()).unwrap();
        let outcomes = block_on(async {
            let setup = engine.setup(&self.signals).await;
            if setup.error.is_some() {
                return vec![setup];
            }
            let report = |interval| {
                watch(&interval);
                collector.add(&interval);
            };
            let load = engine.load(setup.handover.clone(), &self.signals, report).await;
            let teardown = engine.teardown(setup.handover.clone(), &self.signals).await;
            vec![setup, load, teardown]
        });
        let error = outcomes.iter().find_map(|outcome| outcome.error.clone());
        Ran {
            measured: collector.measurements(),
            error,
            traces: outcomes.into_iter().flat_map(|outcome| outcome.traces).collect(),
        }
    }
}

pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    tokio::runtime::Builder::new_current_thread().enable_all().build().unwrap().block_on(future)
}

/// A step that gets a path below the base.
pub fn get(path: &str) -> String {
    format!("{{request: {{url: '{path}'}}}}")
}

impl Ran {
    pub fn count(&self, metric: &str) -> u64 {
        self.measured.series.counter(metric) as u64
    }

    pub fn timing(&self, metric: &str) -> Timing {
        self.measured.series.timing(metric)
    }

    /// Hits and total.
    pub fn rate(&self, metric: &str) -> (u64, u64) {
        let rate = self.measured.series.rate(metric);
        (rate.hits, rate.total)
    }

    pub fn requests_of(&self, step: &str) -> u64 {
        match self.measured.series.select(names::REQS, |key| key.step.as_deref() == Some(step)) {
            Some(Samples::Counter(count)) => count as u64,
            _ => 0,
        }
    }

    pub fn causes(&self) -> Vec<String> {
        self.measured.errors.most_frequent_first().into_iter().map(|group| group.cause).collect()
    }

    pub fn steps(&self) -> Vec<&StepTrace> {
        self.traces.iter().flat_map(|iteration| &iteration.steps).collect()
    }

    pub fn body(&self, step: usize) -> &str {
        let step = self.steps()[step];
        &step.response.as_ref().unwrap_or_else(|| panic!("{step:#?}")).body
    }

    #[track_caller]
    pub fn clean(self) -> Self {
        assert_eq!((&self.error, self.measured.errors.most_frequent_first()), (&None, Vec::new()));
        self
    }
}
