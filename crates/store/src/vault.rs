//! Encryption at rest.
//!
//! Secrets are sealed with a random data key, which is itself stored sealed with the operator's secret key.
//! Rotating the secret key therefore rewrites one row, and a wrong one is noticed at start-up.

use crate::column::stored_as;
use crate::{Error, Result, Store};
use aws_lc_rs::aead::{AES_256_GCM, Aad, LessSafeKey, NONCE_LEN, Nonce, UnboundKey};
use aws_lc_rs::digest::{SHA256, digest};
use aws_lc_rs::hmac;
use std::sync::Arc;

pub(crate) fn random<const N: usize>() -> [u8; N] {
    let mut bytes = [0; N];
    aws_lc_rs::rand::fill(&mut bytes).expect("the system gives random bytes");
    bytes
}

pub(crate) fn sha256(bytes: &[u8]) -> String {
    hex::encode(digest(&SHA256, bytes))
}

/// The operator's secret, from which a key is derived for each purpose.
#[derive(Clone)]
pub struct SecretKey(pub String);

impl SecretKey {
    pub fn generate() -> Self {
        Self(hex::encode(random::<32>()))
    }

    pub fn derive(&self, purpose: &str) -> Vec<u8> {
        hmac::sign(&hmac::Key::new(hmac::HMAC_SHA256, self.0.as_bytes()), purpose.as_bytes()).as_ref().to_vec()
    }

    fn vault(&self) -> Vault {
        Vault::new(&self.derive("data key"))
    }
}

/// An encrypted value, for a BYTEA column.
#[derive(Clone, Debug)]
pub struct Sealed(Vec<u8>);
stored_as!(Sealed, Vec<u8>, |sealed| sealed.0.clone(), |bytes| Ok(Sealed(bytes)));

#[derive(Clone)]
pub struct Vault(Arc<LessSafeKey>);

impl Vault {
    fn new(key: &[u8]) -> Self {
        Self(Arc::new(LessSafeKey::new(UnboundKey::new(&AES_256_GCM, key).expect("a key of 32 bytes"))))
    }

    pub fn seal(&self, plain: &[u8]) -> Sealed {
        let (nonce, mut body) = (random::<NONCE_LEN>(), plain.to_vec());
        self.0
            .seal_in_place_append_tag(Nonce::assume_unique_for_key(nonce), Aad::empty(), &mut body)
            .expect("a secret is far shorter than the cipher's limit");
        Sealed([&nonce, body.as_slice()].concat())
    }

    pub fn open(&self, sealed: &Sealed) -> Result<Vec<u8>> {
        let (nonce, body) = sealed.0.split_first_chunk().ok_or(Error::WrongSecretKey)?;
        let mut body = body.to_vec();
        let plain = self.0.open_in_place(Nonce::assume_unique_for_key(*nonce), Aad::empty(), &mut body);
        Ok(plain.map_err(|_| Error::WrongSecretKey)?.to_vec())
    }
}

impl Store {
    /// Whether a secret key was ever used with this database.
    pub async fn has_vault(&self) -> Result<bool> {
        Ok(sqlx::query("SELECT id FROM data_key").fetch_optional(&self.pool).await?.is_some())
    }

    /// Opens the database's vault with `secret`; or with `previous`, and then only `secret` opens it from now on.
    pub async fn unlock(&self, secret: &SecretKey, previous: Option<&SecretKey>) -> Result<Vault> {
        let mut transaction = self.begin_write().await?;
        sqlx::query("INSERT INTO data_key (id, sealed) VALUES (1, $1) ON CONFLICT (id) DO NOTHING")
            .bind(secret.vault().seal(&random::<32>()))
            .execute(&mut *transaction)
            .await?;
        let sealed = sqlx::query_scalar("SELECT sealed FROM data_key").fetch_one(&mut *transaction).await?;
        let data_key = match (secret.vault().open(&sealed), previous) {
            (Err(_), Some(previous)) => {
                let data_key = previous.vault().open(&sealed)?;
                let update = sqlx::query("UPDATE data_key SET sealed = $1").bind(secret.vault().seal(&data_key));
                update.execute(&mut *transaction).await?;
                data_key
            }
            (opened, _) => opened?,
        };
        transaction.commit().await?;
        Ok(Vault::new(&data_key))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sealed_value_opens_only_with_its_own_key() {
        let (ours, theirs) = (SecretKey::generate().vault(), SecretKey::generate().vault());
        let sealed = ours.seal(b"hunter2");
        assert!(!sealed.0.windows(7).any(|window| window == b"hunter2"));
        assert_eq!(ours.open(&sealed).unwrap(), b"hunter2");
        assert!(theirs.open(&sealed).is_err());
    }
}
