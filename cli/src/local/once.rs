//! A run with no history: led in this process, judged, and kept nowhere.

use chrono::Utc;
use loadline_egress::Guard;
use loadline_plan::{Bundle, Outline, RunRequest};
use loadline_store::RunId;
use loadline_verdict::{Choices, Defaults, History, Run, RunHeader, RunStatus, Terms, judge};
use loadline_worker::{Control, Job, Launcher, lead};

use super::live::Live;

pub async fn run(bundle: Bundle, outline: Outline, request: RunRequest, control: &Control, live: &mut Live) -> Run {
    let (options, test, started_at) = (request.options(), outline.name.clone(), Utc::now());
    let choices = Choices { labels: request.labels, ..Choices::default() };
    let terms = Terms::new(outline, &options, &Defaults::default(), choices);
    let job = Job { bundle, options, guard: Guard::unrestricted(), terms, history: History::default() };
    let rounds = lead(&job, &Launcher::InProcess, control, |progress| live.observe(progress)).await;
    let header = RunHeader {
        id: RunId::generate().to_string(),
        test,
        status: RunStatus::Finished,
        created_at: started_at,
        started_at: Some(started_at),
        finished_at: Some(Utc::now()),
        ..RunHeader::default()
    };
    Run::new(header, &job.terms, &rounds, Some(&judge(&job.terms, &job.history, &rounds)))
}
