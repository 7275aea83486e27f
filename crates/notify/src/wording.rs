//! A notification in words, for people. Each part is plain text on one line.

use loadline_verdict::{Alert, AlertCause, Announcement, EventType, Notification, Subject};
use url::Url;

const NAME_CHARACTERS: usize = 200;
const LINE_CHARACTERS: usize = 2_500;
const CRITERIA_SHOWN: usize = 10;

pub(crate) struct Wording {
    pub title: String,
    pub summary: String,
    pub details: Vec<String>,
    pub link: Option<Url>,
}

impl Wording {
    pub(crate) fn of(notification: &Notification) -> Self {
        let Self { title, summary, details, link } = match &notification.data {
            Subject::Alert(alert) => Self::of_alert(notification.event, alert),
            Subject::Announcement(announcement) => Self::of_announcement(announcement),
        };
        let details = details.iter().map(|detail| one_line(detail)).collect();
        Self { title: one_line(&title), summary: one_line(&summary), details, link }
    }

    fn of_alert(event: EventType, alert: &Alert) -> Self {
        let test = match alert.baseline.as_str() {
            "default" => alert.test.clone(),
            baseline => format!("{} ({})", alert.test, shorten(baseline, NAME_CHARACTERS)),
        };
        let since = alert.opened_at.format("%Y-%m-%d %H:%M UTC");
        let explanation = &alert.explanation;
        let (news, summary) = match (event, alert.acknowledged_until) {
            (EventType::AlertRecovered, _) => {
                ("Recovered", format!("It passes again. The alert was open since {since}."))
            }
            (EventType::AlertAccepted, _) => ("Accepted", format!("The alert of {since} is accepted, and closed.")),
            (EventType::AlertAcknowledged, Some(until)) => {
                ("Acknowledged", format!("There are no reminders until {}.", until.format("%Y-%m-%d %H:%M UTC")))
            }
            (EventType::AlertReminder, _) => ("Still open", format!("The alert is open since {since}. {explanation}")),
            (EventType::AlertWorsened, _) => ("Worse", explanation.clone()),
            _ if alert.cause == AlertCause::Inconclusive => ("Inconclusive", explanation.clone()),
            _ => ("Failed", explanation.clone()),
        };
        let is_bad_news = matches!(event, EventType::AlertOpened | EventType::AlertWorsened | EventType::AlertReminder);
        let criteria = if is_bad_news { alert.criteria.as_slice() } else { &[] };
        let mut details: Vec<_> = criteria.iter().take(CRITERIA_SHOWN).map(|result| result.finding()).collect();
        if criteria.len() > CRITERIA_SHOWN {
            details.push(format!("and {} more", criteria.len() - CRITERIA_SHOWN));
        }
        Self { title: format!("{news}: {test}"), summary, details, link: alert.url.parse().ok() }
    }

    fn of_announcement(Announcement { message, test, url, .. }: &Announcement) -> Self {
        let title = test.as_ref().map_or_else(|| "Test notification".to_owned(), |test| format!("Notice: {test}"));
        let link = url.as_ref().and_then(|url| url.parse().ok());
        Self { title, summary: message.clone(), details: Vec::new(), link }
    }
}

/// A line break in a name must not pass for a line of ours, nor a direction mark turn one round.
fn one_line(text: &str) -> String {
    let is_layout = |c: char| c.is_control() || matches!(c, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    shorten(&text.split(is_layout).filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "), LINE_CHARACTERS)
}

pub(crate) fn shorten(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}
