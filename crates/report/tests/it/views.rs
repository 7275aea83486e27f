//! What each view says.

use insta::assert_snapshot;
use loadline_report::{TraceDetail, html, junit, markdown, terminal, trace};

use crate::runs::{self, PLAIN};

#[test]
fn the_terminal_summary_of_a_first_run_and_of_a_regression() {
    assert_snapshot!("first_run", terminal(&runs::first(PLAIN), false));
    assert_snapshot!("regression", terminal(&runs::regressed(PLAIN), false));
}

#[test]
fn colour_changes_no_text() {
    let run = runs::regressed(PLAIN);
    let coloured = terminal(&run, true);
    assert!(coloured.contains("\u{1b}[31m"));
    assert_eq!(console::strip_ansi_codes(&coloured), terminal(&run, false));
}

#[test]
fn markdown_shows_the_history_and_the_band() {
    assert_snapshot!("markdown", markdown(&runs::regressed(PLAIN)));
}

#[test]
fn a_try_shows_everything_and_a_test_details_only_what_failed() {
    let steps = runs::functional(PLAIN).trace.unwrap();
    assert_snapshot!("try", trace(&steps, false, TraceDetail::Full));
    assert_snapshot!("test", trace(&steps, false, TraceDetail::Failures));
}

#[test]
fn junit_has_a_case_for_each_criterion_or_scenario() {
    assert_snapshot!("junit_load", junit(&runs::regressed(PLAIN)));
    assert_snapshot!("junit_functional", junit(&runs::functional(PLAIN)));
}

#[test]
fn junit_is_never_green_for_a_run_that_did_not_pass() {
    let mut stopped = runs::first(PLAIN);
    assert!(junit(&stopped).contains(r#"failures="0" errors="0""#));
    stopped.verdict = Some(loadline_verdict::Verdict::Inconclusive);
    assert!(junit(&stopped).contains(r#"errors="1""#));
}

#[test]
fn the_page_has_every_chart_and_needs_nothing_else() {
    let page = html(&runs::regressed(PLAIN));
    for chart in [
        "Latency",
        "Distribution of latency",
        "Requests per second",
        "Virtual users",
        "Failed requests",
        "p(95) latency",
    ] {
        assert!(page.contains(&format!("aria-label=\"{chart}\"")), "{chart}");
    }
    assert!(page.contains(r#"<path class="band""#) && page.contains(r#"<circle class="regressed now""#));
    for outside in ["<script", "<link", "src=", "href=", "url(", "@import"] {
        assert!(!page.contains(outside), "{outside}");
    }
}

#[test]
fn a_run_that_measured_nothing_shows_no_made_up_number() {
    let run = runs::unmeasured();
    for view in [terminal(&run, false), markdown(&run), html(&run), junit(&run)] {
        assert!(
            view.to_lowercase().contains("inconclusive") && !view.contains("NaN") && !view.contains("inf"),
            "{view}"
        );
    }
}

#[test]
fn thousands_of_steps_fit_a_comment_and_the_failing_one_is_kept() {
    let mut run = runs::regressed(PLAIN);
    let healthy = loadline_verdict::StepSummary { id: "other".into(), name: "x".repeat(5000), ..run.steps[0].clone() };
    run.steps.splice(..0, vec![healthy; 5000]);
    let comment = markdown(&run);
    assert!(comment.len() < 65_536 && comment.contains("Place the order | 100") && comment.contains("And 4972 more."));
    assert!(terminal(&run, false).lines().count() < 120);
}
