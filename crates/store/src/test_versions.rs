//! Tests and their versions.

use crate::{HashedBundle, Name, Page, Paging, Reader, Result, TestId, Timestamp, VersionId, Writer};
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Clone, Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Test {
    pub id: TestId,
    pub name: Name,
    /// The latest, counted from 1.
    pub version: i64,
    /// The hash of that version's files.
    pub bundle: String,
    pub created_at: Timestamp,
    pub updated_at: Timestamp,
}

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct TestVersion {
    pub id: VersionId,
    pub version: i64,
    /// The hash of its files.
    pub bundle: String,
    pub created_at: Timestamp,
}

impl Reader {
    pub async fn test(&mut self, name: &Name) -> Result<Option<Test>> {
        let select = self.query_as("SELECT * FROM tests WHERE org_id = $1 AND name = $2");
        Ok(select.bind(name).fetch_optional(self.db()).await?)
    }

    pub async fn tests(&mut self, paging: &Paging) -> Result<Page<Test>> {
        let select = self.query_as("SELECT * FROM tests WHERE org_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3");
        let tests = select.bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(tests, |test: &Test| test.id))
    }

    pub async fn test_version(&mut self, test: TestId, version: i64) -> Result<Option<TestVersion>> {
        let select = self.query_as("SELECT * FROM test_versions WHERE org_id = $1 AND test_id = $2 AND version = $3");
        Ok(select.bind(test).bind(version).fetch_optional(self.db()).await?)
    }

    pub async fn test_versions(&mut self, test: TestId, paging: &Paging) -> Result<Page<TestVersion>> {
        let select = self.query_as(
            "SELECT * FROM test_versions WHERE org_id = $1 AND test_id = $2 AND id < $3 ORDER BY id DESC LIMIT $4",
        );
        let versions = select.bind(test).bind(paging.before()).bind(paging.rows()).fetch_all(self.db()).await?;
        Ok(paging.page(versions, |version: &TestVersion| version.id))
    }
}

impl Writer {
    /// Makes a new version, unless the latest has the same files.
    pub async fn save_test(&mut self, name: &Name, bundle: &HashedBundle) -> Result<Test> {
        if let Some(unchanged) = self.test(name).await?.filter(|test| test.bundle == bundle.hash()) {
            return Ok(unchanged);
        }
        self.save_bundle(bundle).await?;
        let upsert = self.query_as(
            "INSERT INTO tests (org_id, id, name, version, bundle, created_at, updated_at) VALUES ($1, $2, $3, 1, $4, $5, $5)
             ON CONFLICT (org_id, name) DO UPDATE SET version = tests.version + 1, bundle = $4, updated_at = $5
             RETURNING *",
        );
        let upsert = upsert.bind(TestId::generate()).bind(name).bind(bundle.hash()).bind(self.now());
        let test: Test = upsert.fetch_one(self.db()).await?;
        self.query(
            "INSERT INTO test_versions (org_id, id, test_id, version, bundle, created_at) VALUES ($1, $2, $3, $4, $5, $6)",
        )
        .bind(VersionId::generate())
        .bind(test.id)
        .bind(test.version)
        .bind(&test.bundle)
        .bind(self.now())
        .execute(self.db())
        .await?;
        Ok(test)
    }
}
