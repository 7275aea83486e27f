//! API keys. Only a key's hash is kept.

use crate::column::stored_as_text;
use crate::vault::sha256;
use crate::{KeyId, Name, OrgId, Page, Paging, Reader, Result, Slug, Store, Tenant, Timestamp, Writer};
use serde::{Deserialize, Serialize, de::IntoDeserializer};
use std::{fmt, str::FromStr};
use utoipa::ToSchema;

/// Each role may do all that the ones before it may.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
pub enum Role {
    Viewer,
    Runner,
    Editor,
    Owner,
    /// Runs the service. Only the bootstrap key has this role.
    Operator,
}

impl fmt::Display for Role {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl FromStr for Role {
    type Err = serde::de::value::Error;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        Self::deserialize(text.into_deserializer())
    }
}

stored_as_text!(Role);

/// What a caller presents. It is long enough that a fast hash is safe to keep.
pub struct KeySecret(pub String);

impl KeySecret {
    pub fn generate() -> Self {
        Self(format!("llk_{}", hex::encode(crate::vault::random::<32>())))
    }

    fn hash(&self) -> String {
        sha256(self.0.as_bytes())
    }
}

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Key {
    pub id: KeyId,
    pub name: Name,
    pub role: Role,
    pub created_at: Timestamp,
}

/// Who holds a key.
#[derive(Clone)]
pub struct Caller {
    pub key: KeyId,
    pub role: Role,
    pub tenant: Tenant,
}

macro_rules! select_caller {
    ($condition:literal) => {
        sqlx::query_as(concat!(
            "SELECT k.id, k.role, o.id, o.slug FROM api_keys k JOIN orgs o ON o.id = k.org_id
             WHERE k.revoked_at IS NULL AND ",
            $condition
        ))
    };
}

impl Store {
    pub async fn caller_with_secret(&self, secret: &KeySecret) -> Result<Option<Caller>> {
        Ok(self.caller(select_caller!("k.hash = $1").bind(secret.hash()).fetch_optional(&self.pool).await?))
    }

    pub async fn caller_with_key(&self, key: KeyId) -> Result<Option<Caller>> {
        Ok(self.caller(select_caller!("k.id = $1").bind(key).fetch_optional(&self.pool).await?))
    }

    fn caller(&self, row: Option<(KeyId, Role, OrgId, Slug)>) -> Option<Caller> {
        row.map(|(key, role, org, slug)| Caller { key, role, tenant: Tenant::new(self, org, slug) })
    }
}

impl Reader {
    pub async fn keys(&mut self, paging: &Paging) -> Result<Page<Key>> {
        let select = self.query_as(
            "SELECT * FROM api_keys WHERE org_id = $1 AND revoked_at IS NULL AND id < $2 ORDER BY id DESC LIMIT $3",
        );
        let keys = select.bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(keys, |key: &Key| key.id))
    }

    pub async fn key(&mut self, id: KeyId) -> Result<Option<Key>> {
        let select = self.query_as("SELECT * FROM api_keys WHERE org_id = $1 AND id = $2 AND revoked_at IS NULL");
        Ok(select.bind(id).fetch_optional(self.db()).await?)
    }

    /// The operator's key, and whether it is `secret`.
    pub async fn operator_key(&mut self, secret: &KeySecret) -> Result<Option<(KeyId, bool)>> {
        let select =
            self.query_as("SELECT id, hash FROM api_keys WHERE org_id = $1 AND role = $2 AND revoked_at IS NULL");
        let row: Option<(KeyId, String)> = select.bind(Role::Operator).fetch_optional(self.db()).await?;
        Ok(row.map(|(id, hash)| (id, hash == secret.hash())))
    }
}

impl Writer {
    pub async fn create_key(&mut self, name: Name, role: Role, secret: &KeySecret) -> Result<Key> {
        let key = Key { id: KeyId::generate(), name, role, created_at: self.now() };
        self.query("INSERT INTO api_keys (org_id, id, name, role, hash, created_at) VALUES ($1, $2, $3, $4, $5, $6)")
            .bind(key.id)
            .bind(&key.name)
            .bind(key.role)
            .bind(secret.hash())
            .bind(key.created_at)
            .execute(self.db())
            .await?;
        Ok(key)
    }

    pub async fn revoke_key(&mut self, id: KeyId) -> Result<()> {
        let update = self.query("UPDATE api_keys SET revoked_at = $3 WHERE org_id = $1 AND id = $2");
        update.bind(id).bind(self.now()).execute(self.db()).await?;
        Ok(())
    }
}
