//! Judging, baselines, the choice of the next round, alerts and the run document.
//!
//! Pure: it opens nothing and reads no clock. It knows nothing of protocols, storage or channels.
//! [`Terms`] are pinned when a run starts, [`BreakingPoints`] watch each [`Round`], [`next_round`] asks for
//! confirmation, and [`judge`] gives the verdict against a [`History`].

mod alert;
mod assess;
mod backtest;
mod baseline;
mod breaking;
mod conditions;
mod document;
mod evidence;
mod explanation;
mod history;
mod judge;
mod layers;
mod measure;
mod notice;
mod notification;
mod preview;
mod probe;
mod record;
mod regression;
mod result;
mod round;
mod templates;
mod terms;
mod trend;
mod unit;
mod yardstick;

pub use alert::{Alert, AlertCause, AlertEvent, AlertState, AlertUpdate, FinishedRun, RecoveryLimit, follow_alert};
pub use backtest::{BacktestRun, backtest};
pub use baseline::{Baseline, BaselineRun};
pub use breaking::BreakingPoints;
pub use conditions::Conditions;
pub use document::{
    Bucket, CheckSummary, MetricSummary, ProducedMetric, RoundSummary, Run, RunHeader, RunStatus, StatusCount,
    StepSummary, WarmUp, produced_metrics,
};
pub use explanation::{Details, Phase, PhaseChange, RunMention, StepChange};
pub use history::{EarlierRun, History, Marks};
pub use judge::{Judgement, Verdict, judge, next_round};
pub use layers::{Defaults, EffectiveCriterion, Source, effective_criteria};
pub use notice::{Notice, NoticeKind};
pub use notification::{Announcement, EventType, Notification, Subject};
pub use preview::{Preview, PreviewRun, preview};
pub use record::{Needs, Record, Standing};
pub use result::{Confirmation, CriterionResult, Outcome};
pub use round::{Break, Ending, Reading, Round, RoundKind};
pub use templates::{Template, templates};
pub use terms::{Choices, Terms};
pub use trend::{BaselineView, Trend, TrendPoint, ViewedRun, baseline_view, trends};
pub use unit::{Unit, signed_percent};
