//! Messages for a Slack incoming webhook.

use loadline_egress::Guard;
use loadline_verdict::Notification;
use serde_json::json;
use url::Url;

use crate::Outcome;
use crate::post::post_json;
use crate::wording::{Wording, shorten};

/// Slack refuses a section of over 3,000 characters.
const SECTION_CHARACTERS: usize = 2_900;

pub async fn send_to_slack(guard: &Guard, url: &Url, notification: &Notification) -> Outcome {
    let wording = Wording::of(notification);
    // Users' text goes only into `plain_text`, where Slack sees no formatting, link or mention.
    let section = |text: &str| {
        let text = shorten(&escape(text), SECTION_CHARACTERS);
        json!({"type": "section", "text": {"type": "plain_text", "text": text, "emoji": false}})
    };
    let mut blocks = vec![section(&wording.title), section(&wording.summary)];
    if !wording.details.is_empty() {
        blocks.push(section(&wording.details.iter().map(|line| format!("• {line}")).collect::<Vec<_>>().join("\n")));
    }
    if let Some(link) = &wording.link {
        let text = format!("<{}|Open in Loadline>", escape(link.as_str()).replace('|', "%7C"));
        blocks.push(json!({"type": "context", "elements": [{"type": "mrkdwn", "text": text}]}));
    }
    let message = json!({"text": escape(&wording.title), "mrkdwn": false, "blocks": blocks});
    post_json(guard, url, &[], message.to_string().into_bytes()).await
}

fn escape(text: &str) -> String {
    text.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
}
