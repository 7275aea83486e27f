//! A run as JUnit XML: a case for each criterion, or in a functional test for each scenario.

use std::time::Duration;

use loadline_metrics::{IterationTrace, Phase};
use loadline_plan::Mode;
use loadline_verdict::{CriterionResult, Outcome, Run, Verdict};
use quick_junit::{NonSuccessKind, Report, TestCase, TestCaseStatus, TestSuite};

use crate::text::printable;
use crate::{overview, trace};

pub fn junit(run: &Run) -> String {
    let name = overview::title(run);
    let mut cases: Vec<_> = match run.trace.as_ref().filter(|_| run.mode == Mode::Functional) {
        Some(trace) => {
            trace.iterations.iter().filter(|one| one.phase == Phase::Scenario || one.failed).map(scenario).collect()
        }
        None => run.criteria.iter().map(criterion).collect(),
    };
    // A build must not go green on a run that did not pass, whatever its cases say.
    let shows_it = cases.iter().any(|case| matches!(case.status, TestCaseStatus::NonSuccess { .. }));
    let explanation = run.explanation.as_deref().unwrap_or("The run has not finished.");
    match run.verdict {
        Some(Verdict::Passed) => {}
        Some(Verdict::Failed) if shows_it => {}
        Some(Verdict::Failed) => cases.push(TestCase::new("verdict", fault(NonSuccessKind::Failure, explanation))),
        Some(Verdict::Inconclusive) | None => {
            cases.push(TestCase::new("verdict", fault(NonSuccessKind::Error, explanation)))
        }
    }
    for case in &mut cases {
        case.set_classname(&name);
    }

    let mut suite = TestSuite::new(&name);
    suite.add_test_cases(cases).set_time(duration(run.duration)).set_system_out(printable(explanation));
    suite.add_property(("verdict", overview::verdict(run).text.to_lowercase().as_str()));
    if let Some(started) = run.header.started_at {
        suite.set_timestamp(started);
    }
    let mut report = Report::new("loadline");
    report.add_test_suite(suite).set_time(duration(run.duration));
    report.to_string().expect("writing to memory does not fail")
}

fn criterion(result: &CriterionResult) -> TestCase {
    let finding = result.finding();
    let status = match result.outcome {
        Outcome::Passed => TestCaseStatus::success(),
        Outcome::Failed => fault(NonSuccessKind::Failure, &finding),
        Outcome::NoData => fault(NonSuccessKind::Error, &finding),
        Outcome::NoBaseline | Outcome::NotApplicable => {
            with_message(TestCaseStatus::skipped(), result.reason.as_deref().unwrap_or_default())
        }
    };
    let mut case = TestCase::new(printable(&result.name()), status);
    case.set_system_out(printable(&finding));
    case
}

fn scenario(iteration: &IterationTrace) -> TestCase {
    let mut status = TestCaseStatus::success();
    if iteration.failed {
        let message = iteration.steps.iter().find(|step| step.failed).map(|step| {
            let check = step.checks.iter().find(|check| !check.passed);
            let cause = check.map(|check| format!("{} (actual: {})", check.name, check.actual)).or(step.error.clone());
            format!("{}: {}", step.name, cause.as_deref().unwrap_or("failed"))
        });
        status = fault(NonSuccessKind::Failure, message.as_deref().unwrap_or("failed"));
        status.set_description(trace::failures(iteration));
    }
    let mut case = TestCase::new(printable(&iteration.scenario), status);
    case.set_time(duration(iteration.duration));
    case
}

fn fault(kind: NonSuccessKind, message: &str) -> TestCaseStatus {
    with_message(TestCaseStatus::non_success(kind), message)
}

fn with_message(mut status: TestCaseStatus, message: &str) -> TestCaseStatus {
    status.set_message(printable(message));
    status
}

fn duration(millis: f64) -> Duration {
    Duration::try_from_secs_f64(millis / 1000.0).unwrap_or_default()
}
