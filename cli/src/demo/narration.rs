//! What the demo says. Every figure is read from the service's answers.

use std::io::{self, Write};

use console::style;
use loadline_plan::criteria::CriterionType;
use loadline_shop::Shop;
use loadline_verdict::{AlertState, CriterionResult, Notification, Run, Subject, Unit, Verdict, signed_percent};

use super::service::Service;
use super::story::{ORG, TEST};

const WIDTH: usize = 92;
const MILLISECONDS_A_BLOCK: f64 = 20.0;
const LONGEST_BAR: usize = 24;

/// The story goes on to its clean end even if nobody reads it.
macro_rules! say {
    ($($format:tt)*) => {{
        let _ = writeln!(io::stdout(), $($format)*);
    }};
}

pub fn opening(service: &Service, shop: &Shop) {
    say!("{}", style("Loadline: a scheduled load test catches a slow release").bold());
    say!("The service is at {}, and a sample shop at {}.", service.url, shop.url());
}

pub fn chapter(number: usize, title: &str) {
    say!("\n{}\n", style(format!("{number}. {title}")).bold().cyan());
}

/// A `path` without a leading slash is under the organisation.
pub fn call(method: &str, path: &str, meaning: &str) {
    let path = if path.starts_with('/') { path.to_owned() } else { format!("/orgs/{ORG}/{path}") };
    say!("   {} {meaning}", style(format!("{method:<4} {path:<32}")).dim());
}

pub fn schedule(version: &str) {
    call("PUT", "schedules/nightly", &format!("every few seconds here, labelled version={version}\n"));
}

fn comparison(run: &Run) -> Option<&CriterionResult> {
    run.criteria.iter().find(|result| result.kind == CriterionType::ChangeFromBaseline)
}

fn time(milliseconds: f64) -> String {
    Unit::Milliseconds.format(milliseconds)
}

pub fn run(number: usize, run: &Run) {
    let p95 = comparison(run).and_then(|result| result.value).unwrap_or_default();
    let bar = "█".repeat(((p95 / MILLISECONDS_A_BLOCK).round() as usize).min(LONGEST_BAR));
    let (verdict, colour) = match run.verdict {
        Some(Verdict::Passed) => ("passed", console::Style::new().green()),
        Some(Verdict::Failed) => ("failed", console::Style::new().red()),
        _ => ("inconclusive", console::Style::new().yellow()),
    };
    let against = match comparison(run).and_then(|result| result.baseline.as_ref()) {
        Some(baseline) => {
            format!("{} from {}", signed_percent(baseline.change.unwrap_or_default()), time(baseline.value))
        }
        None => "no baseline yet".to_owned(),
    };
    let version = run.labels.get("version").map_or("", String::as_str);
    let (verdict, bar) = (colour.apply_to(verdict), colour.apply_to(format!("{bar:<LONGEST_BAR$}")));
    say!("   run {number}  v{version}  {verdict}  p95 {:>7}  {bar}  {against}", time(p95));
    if run.verdict == Some(Verdict::Inconclusive) {
        paragraph(run.reason.as_deref().unwrap_or_default());
    }
}

/// `history` is oldest first.
pub fn regression(failed: &Run, history: &[Run]) {
    if let Some(baseline) = comparison(failed).and_then(|result| result.baseline.as_ref()) {
        say!("\n   The baseline is the weighted average of the earlier runs:\n");
        for earlier in &baseline.runs {
            let number = history.iter().position(|run| run.header.id == earlier.id).map_or(0, |index| index + 1);
            say!("     run {number}  {:>7}  weight {}", time(earlier.value), earlier.weight);
        }
        say!("     {}", style(format!("=      {:>7}", time(baseline.value))).bold());
    }
    say!("");
    paragraph(failed.explanation.as_deref().unwrap_or_default());
}

pub fn webhook(notification: &Notification, signature: &str) {
    let Subject::Alert(alert) = &notification.data else { return };
    let state = match alert.state {
        AlertState::Open => style("open").red(),
        AlertState::Accepted => style("accepted").yellow(),
        AlertState::Recovered => {
            say!("");
            style("recovered").green()
        }
    };
    say!(
        "   webhook  {}  {}",
        style(notification.event).bold(),
        style(format!("signature verified: {signature}")).dim()
    );
    say!("   alert    {} on {}: {state}", alert.id, alert.test);
    if alert.state == AlertState::Open {
        say!("   run      {}", alert.url);
    }
}

pub fn ending(service: &Service, shop: &Shop, keep: bool) {
    if !keep {
        say!("\nThe slow run never joined the baseline. To look around afterwards: loadline demo --keep");
        return;
    }
    let (url, shop) = (&service.url, shop.url());
    say!(
        r#"
{}

   API reference     {url}/docs
   The key           export LOADLINE_API_KEY={}
   The runs          curl -H "Authorization: Bearer $LOADLINE_API_KEY" {url}/api/v1/orgs/{ORG}/runs
   Slow the shop     curl -X PUT {shop}/_shop/orders -d '{{"delayMs": 500}}'
   Run again         curl -X POST -H "Authorization: Bearer $LOADLINE_API_KEY" {url}/api/v1/orgs/{ORG}/tests/{TEST}/runs"#,
        style("The service and the shop keep running. Ctrl-C stops them and removes their data.").bold(),
        service.operator_key,
    );
}

fn paragraph(text: &str) {
    let mut line = String::new();
    for word in text.split_whitespace() {
        if line.len() + word.len() > WIDTH {
            say!("  {}", std::mem::take(&mut line));
        }
        line = line + " " + word;
    }
    say!("  {line}");
}
