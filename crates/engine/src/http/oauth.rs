//! OAuth 2 client credentials (RFC 6749, section 4.4). Token requests are not part of the metrics.

use std::cell::RefCell;
use std::time::Duration;

use loadline_expr::Vars;
use loadline_plan::program::ClientCredentials;
use serde::Deserialize;
use tokio::time::Instant;

use super::message::Request;
use super::render::{encode, filled};
use super::{Client, Limits, Session, origin};
use crate::failure::{Cause, Failure};
use crate::keyed::{Entry, Keyed};

/// After a refusal, by the token server or by the target, a new token is asked for no sooner than this.
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// A token is renewed at this share of its life, so that none expires on its way to the target.
const RENEW_AT: f64 = 0.75;
const UNSTATED_LIFE: f64 = 3600.0;
const MAX_ANSWER: usize = 1 << 20;

/// By the request that obtains it, the token that all VUs of a shard share.
#[derive(Default)]
pub(crate) struct Tokens(Keyed<Vec<u8>, Option<Token>>);

struct Token {
    authorization: Result<String, Failure>,
    asked_at: Instant,
    renew_at: Instant,
}

/// Lets the caller report that the target refused the token it was sent.
pub(crate) struct Grant {
    token: Entry<Option<Token>>,
    asked_at: Instant,
}

#[derive(Deserialize)]
struct TokenAnswer {
    access_token: String,
    expires_in: Option<Seconds>,
}

/// Some providers send the number as a string.
#[derive(Deserialize)]
#[serde(untagged)]
enum Seconds {
    Number(f64),
    Text(String),
}

impl Tokens {
    pub async fn authorize(
        &self,
        client: &Client,
        session: &Session,
        credentials: &ClientCredentials,
        vars: &RefCell<Vars>,
        request: &mut Request,
    ) -> Result<Grant, Failure> {
        let asking = token_request(credentials, &mut vars.borrow_mut())?;
        let key = [&asking.url, asking.headers.as_bytes(), &asking.body].join(&b'\n');
        let shared = self.0.entry(key).await;
        let mut slot = shared.lock().await;
        let token = match slot.take().filter(|token| Instant::now() < token.renew_at) {
            Some(token) => token,
            None => fetch(client, session, asking).await,
        };
        let token = slot.insert(token);
        request.headers.push("Authorization", token.authorization.as_ref().map_err(Failure::clone)?)?;
        Ok(Grant { token: shared.clone(), asked_at: token.asked_at })
    }
}

impl Grant {
    pub async fn refused(self) {
        if let Some(token) = self.token.lock().await.as_mut().filter(|token| token.asked_at == self.asked_at) {
            token.renew_at = token.renew_at.min(token.asked_at + RETRY_AFTER);
        }
    }
}

fn token_request(credentials: &ClientCredentials, vars: &mut Vars) -> Result<Request, Failure> {
    let mut request =
        Request { method: "POST".into(), url: filled(&credentials.token_url, vars)?, ..Request::default() };
    request.headers.push("Content-Type", "application/x-www-form-urlencoded")?;
    request.headers.push("Accept", "application/json")?;
    let mut fields: Vec<_> = credentials.parameters.iter().map(|(name, value)| (name.as_str(), value)).collect();
    if credentials.credentials_in_body {
        fields.extend([("client_id", &credentials.client_id), ("client_secret", &credentials.client_secret)]);
    } else {
        let (mut id, mut secret) = (Vec::new(), Vec::new());
        encode(&filled(&credentials.client_id, vars)?, &mut id);
        encode(&filled(&credentials.client_secret, vars)?, &mut secret);
        request.headers.push("Authorization", origin::basic(&id, &secret))?;
    }
    request.body.extend_from_slice(b"grant_type=client_credentials");
    for (name, value) in fields {
        request.body.push(b'&');
        encode(name.as_bytes(), &mut request.body);
        request.body.push(b'=');
        encode(&filled(value, vars)?, &mut request.body);
    }
    Ok(request)
}

async fn fetch(client: &Client, session: &Session, request: Request) -> Token {
    let asked_at = Instant::now();
    let mut exchange = client.exchange();
    exchange.transfer.request = request;
    session
        .send(client, &mut exchange, Limits { timeout: client.options().timeout, max_redirects: 0, body: MAX_ANSWER })
        .await;
    let response = &exchange.transfer.response;
    let answer = match exchange.failure.take() {
        Some(failure) if failure.cause == Cause::Generator => Err(failure),
        Some(Failure { cause, detail }) => Err(Cause::Token.because(format_args!("{}: {detail}", cause.label()))),
        None => serde_json::from_slice::<TokenAnswer>(&response.body).map_err(|_| {
            Cause::Token.because(format_args!("the token server answered {} without an access_token", response.status))
        }),
    };
    let renew_at = match &answer {
        Ok(answer) => asked_at + answer.life().mul_f64(RENEW_AT),
        Err(_) => Instant::now() + RETRY_AFTER,
    };
    Token { authorization: answer.map(|answer| format!("Bearer {}", answer.access_token)), asked_at, renew_at }
}

impl TokenAnswer {
    fn life(&self) -> Duration {
        let stated = self.expires_in.as_ref().and_then(|seconds| match seconds {
            Seconds::Number(number) => Some(*number),
            Seconds::Text(text) => text.parse().ok(),
        });
        Duration::from_secs_f64(stated.filter(|seconds| (0.001..1e9).contains(seconds)).unwrap_or(UNSTATED_LIFE))
    }
}
