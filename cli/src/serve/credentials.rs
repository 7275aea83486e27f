//! The two secrets that a service starts with. Neither is a flag, since other users can read a command line.

use anyhow::{Context, Result, bail, ensure};
use loadline_store::{Error, KeySecret, Role, SecretKey, Store, Vault};
use std::io::{ErrorKind, Write};
use std::{env, fs, path::Path};

const SECRET_KEY: &str = "LOADLINE_SECRET_KEY";
const PREVIOUS_SECRET_KEY: &str = "LOADLINE_PREVIOUS_SECRET_KEY";
const BOOTSTRAP_KEY: &str = "LOADLINE_BOOTSTRAP_KEY";
const MIN_LENGTH: usize = 32;

pub struct Credentials {
    secret: Option<SecretKey>,
    previous: Option<SecretKey>,
    bootstrap: Option<KeySecret>,
}

fn variable(name: &str) -> Result<Option<String>> {
    let value = match env::var(name) {
        Err(env::VarError::NotPresent) => return Ok(None),
        // A value read from a file often ends in a line break.
        value => value.with_context(|| format!("cannot read {name}"))?.trim().to_owned(),
    };
    ensure!(
        value.is_empty() || value.chars().count() >= MIN_LENGTH,
        "{name} must have {MIN_LENGTH} characters or more; `openssl rand -hex 32` makes a good one"
    );
    Ok(Some(value).filter(|value| !value.is_empty()))
}

impl Credentials {
    pub fn from_environment() -> Result<Self> {
        Ok(Self {
            secret: variable(SECRET_KEY)?.map(SecretKey),
            previous: variable(PREVIOUS_SECRET_KEY)?.map(SecretKey),
            bootstrap: variable(BOOTSTRAP_KEY)?.map(KeySecret),
        })
    }

    /// `file` is where a service on SQLite keeps the key that it made for itself.
    pub async fn unlock(&self, store: &Store, file: Option<&Path>) -> Result<(SecretKey, Vault)> {
        let (secret, source) = match (&self.secret, file) {
            (Some(secret), _) => (secret.clone(), SECRET_KEY.to_owned()),
            (None, Some(file)) => {
                let may_create = !store.has_vault().await?;
                let secret = key_file(file, may_create).with_context(|| {
                    format!("{SECRET_KEY} is not set, and the secret key cannot be read from {}", file.display())
                })?;
                (secret, file.display().to_string())
            }
            (None, None) => bail!("{SECRET_KEY} is required with PostgreSQL; `openssl rand -hex 32` makes one"),
        };
        match store.unlock(&secret, self.previous.as_ref()).await {
            Err(error @ Error::WrongSecretKey) => {
                bail!("{source}: {error}. To change {SECRET_KEY}, also give the old one as {PREVIOUS_SECRET_KEY}")
            }
            vault => Ok((secret, vault?)),
        }
    }

    /// Makes sure that there is an operator's key, and returns it if it was made up here.
    /// A bootstrap key that differs from the stored one replaces it: that is how a lost key is recovered.
    pub async fn bootstrap(self, store: &Store) -> Result<Option<KeySecret>> {
        let given = self.bootstrap.is_some();
        let secret = self.bootstrap.unwrap_or_else(KeySecret::generate);
        let known = store.caller_with_secret(&secret).await?;
        ensure!(
            known.is_none_or(|caller| caller.role == Role::Operator),
            "{BOOTSTRAP_KEY} is already another API key; choose a new value"
        );
        let mut writer = store.default_tenant().await?.write().await?;
        match writer.operator_key(&secret).await? {
            Some((_, same)) if same || !given => return Ok(None),
            Some((old, _)) => {
                tracing::warn!("{BOOTSTRAP_KEY} has changed, so the operator's old key is revoked");
                writer.revoke_key(old).await?;
            }
            None => {}
        }
        writer.create_key("operator".parse()?, Role::Operator, &secret).await?;
        writer.commit().await?;
        Ok((!given).then_some(secret))
    }
}

fn key_file(path: &Path, may_create: bool) -> std::io::Result<SecretKey> {
    if may_create {
        // A temporary file has mode 0600, and appears under its name whole or not at all.
        let mut file = tempfile::NamedTempFile::new_in(path.parent().expect("it is in the data folder"))?;
        writeln!(file, "{}", SecretKey::generate().0)?;
        file.as_file().sync_all()?;
        match file.persist_noclobber(path) {
            Err(failure) if failure.error.kind() != ErrorKind::AlreadyExists => return Err(failure.error),
            _ => {}
        }
    }
    Ok(SecretKey(fs::read_to_string(path)?.trim().to_owned()))
}
