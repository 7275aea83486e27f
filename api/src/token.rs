//! Short-lived JWTs that stand for an API key.

use chrono::{DateTime, Utc};
use jsonwebtoken::{Algorithm, DecodingKey, EncodingKey, Header, Validation};
use loadline_store::{KeyId, SecretKey};
use serde::{Deserialize, Serialize};
use std::time::Duration;

pub const LIFETIME: Duration = Duration::from_secs(15 * 60);
const ISSUER: &str = "loadline";
const AUDIENCE: &str = "loadline-api";

#[derive(Serialize, Deserialize)]
struct Claims {
    iss: String,
    aud: String,
    sub: KeyId,
    iat: i64,
    exp: i64,
}

pub struct Tokens {
    signing: EncodingKey,
    verifying: DecodingKey,
    rules: Validation,
}

impl Tokens {
    pub fn new(secret: &SecretKey) -> Self {
        let key = secret.derive("tokens");
        let mut rules = Validation::new(Algorithm::HS256);
        rules.set_issuer(&[ISSUER]);
        rules.set_audience(&[AUDIENCE]);
        rules.set_required_spec_claims(&["exp", "iss", "aud", "sub"]);
        rules.leeway = 0;
        let signing = EncodingKey::from_secret(&key).expect("a derived key is long enough");
        let verifying = DecodingKey::from_secret(&key).expect("a derived key is long enough");
        Self { signing, verifying, rules }
    }

    pub fn issue(&self, key: KeyId, now: DateTime<Utc>) -> String {
        let (iat, exp) = (now.timestamp(), (now + LIFETIME).timestamp());
        let claims = Claims { iss: ISSUER.into(), aud: AUDIENCE.into(), sub: key, iat, exp };
        jsonwebtoken::encode(&Header::new(Algorithm::HS256), &claims, &self.signing).expect("HMAC signs any claims")
    }

    /// The key that a valid token was issued for.
    pub fn verify(&self, token: &str) -> Option<KeyId> {
        Some(jsonwebtoken::decode::<Claims>(token, &self.verifying, &self.rules).ok()?.claims.sub)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_token_is_good_until_it_expires_and_only_where_it_was_issued() {
        let (tokens, key) = (Tokens::new(&SecretKey::generate()), KeyId::generate());
        let fresh = tokens.issue(key, Utc::now());
        assert_eq!(tokens.verify(&fresh), Some(key));
        assert_eq!(Tokens::new(&SecretKey::generate()).verify(&fresh), None);
        assert_eq!(tokens.verify(&tokens.issue(key, Utc::now() - LIFETIME - Duration::from_secs(2))), None);
    }
}
