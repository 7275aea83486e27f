//! Webhooks, signed by the Standard Webhooks scheme.

use aws_lc_rs::hmac;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;
use loadline_egress::Guard;
use loadline_verdict::Notification;
use url::Url;

use crate::Outcome;
use crate::post::post_json;

/// `id` stays the same in every attempt, so that a receiver can tell a repeat.
pub async fn send_webhook(guard: &Guard, url: &Url, secret: &[u8], id: &str, notification: &Notification) -> Outcome {
    let body = serde_json::to_vec(notification).expect("a notification is plain data");
    let timestamp = chrono::Utc::now().timestamp().to_string();
    let signature = signature(secret, id, &timestamp, &body);
    let headers = [("webhook-id", id.to_owned()), ("webhook-timestamp", timestamp), ("webhook-signature", signature)];
    post_json(guard, url, &headers, body).await
}

/// The value of the `webhook-signature` header.
pub fn signature(secret: &[u8], id: &str, timestamp: &str, body: &[u8]) -> String {
    let signed = [id.as_bytes(), timestamp.as_bytes(), body].join(&b'.');
    format!("v1,{}", BASE64_STANDARD.encode(hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, secret), &signed)))
}
