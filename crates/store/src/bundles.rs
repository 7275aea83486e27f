//! A test's files, stored by hash: a new version of a test does not copy its data again.

use crate::{Error, Reader, Result, Writer, vault::sha256};
use loadline_plan::Bundle;

/// A bundle with its hashes, which are worked out before a writer's turn begins.
pub struct HashedBundle {
    bundle: Bundle,
    file_hashes: Vec<String>,
    hash: String,
}

impl HashedBundle {
    pub fn new(bundle: Bundle) -> Self {
        Self { hash: bundle.hash(), file_hashes: bundle.iter().map(|(_, bytes)| sha256(bytes)).collect(), bundle }
    }

    pub fn hash(&self) -> &str {
        &self.hash
    }
}

impl Reader {
    pub async fn bundle(&mut self, hash: &str) -> Result<Bundle> {
        let select = self.query_as(
            "SELECT b.name, f.content FROM bundle_files b JOIN files f ON f.org_id = b.org_id AND f.hash = b.file
             WHERE b.org_id = $1 AND b.bundle = $2",
        );
        let files: Vec<(String, Vec<u8>)> = select.bind(hash).fetch_all(self.db()).await?;
        Bundle::new(files).map_err(|error| Error::Damaged(format!("bundle {hash}: {error}")))
    }
}

impl Writer {
    pub async fn save_bundle(&mut self, hashed: &HashedBundle) -> Result<()> {
        for (number, ((name, bytes), file)) in (0_i64..).zip(hashed.bundle.iter().zip(&hashed.file_hashes)) {
            let stored = self.query("SELECT hash FROM files WHERE org_id = $1 AND hash = $2").bind(file);
            if stored.fetch_optional(self.db()).await?.is_none() {
                let insert = self.query("INSERT INTO files (org_id, hash, content) VALUES ($1, $2, $3)");
                insert.bind(file).bind(&bytes[..]).execute(self.db()).await?;
            }
            let insert = self.query(
                "INSERT INTO bundle_files (org_id, bundle, number, name, file) VALUES ($1, $2, $3, $4, $5)
                 ON CONFLICT DO NOTHING",
            );
            insert.bind(&hashed.hash).bind(number).bind(name).bind(file).execute(self.db()).await?;
        }
        Ok(())
    }
}
