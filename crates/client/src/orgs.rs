//! Organisations, and what is set once for each: target policy, keys and default criteria.

use crate::{Client, Result};
use loadline_plan::criteria::Criterion;
use reqwest::Method;
use serde::{Deserialize, de::IgnoredAny};
use serde_json::json;

impl Client {
    /// The same key, acting in the organisation that it belongs to.
    pub async fn in_own_org(&self) -> Result<Self> {
        #[derive(Deserialize)]
        struct Whoami {
            org: String,
        }
        let whoami: Whoami = self.send(self.global(Method::GET, &["auth", "whoami"])).await?;
        Ok(self.with_org(&whoami.org))
    }

    /// For the operator. Answers the same key, acting in the new organisation.
    pub async fn create_org(&self, slug: &str, name: &str) -> Result<Self> {
        self.send::<IgnoredAny>(self.global(Method::POST, &["orgs"]).json(&json!({"slug": slug, "name": name})))
            .await?;
        Ok(self.with_org(slug))
    }

    /// For the operator.
    pub async fn set_target_policy(&self, policy: &str, allow: &[&str]) -> Result<()> {
        let request = self.request(Method::PUT, &["target-policy"]).json(&json!({"policy": policy, "allow": allow}));
        self.send::<IgnoredAny>(request).await.map(drop)
    }

    /// Answers the new key.
    pub async fn create_key(&self, name: &str, role: &str) -> Result<String> {
        #[derive(Deserialize)]
        struct Created {
            key: String,
        }
        let request = self.request(Method::POST, &["keys"]).json(&json!({"name": name, "role": role}));
        Ok(self.send::<Created>(request).await?.key)
    }

    pub async fn set_default_criteria(&self, kind: &str, criteria: &[Criterion]) -> Result<()> {
        let request = self.request(Method::PUT, &["default-criteria", kind]).json(&json!({"criteria": criteria}));
        self.send::<IgnoredAny>(request).await.map(drop)
    }
}
