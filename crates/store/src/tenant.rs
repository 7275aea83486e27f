//! The handle that carries an organisation, and its transactions.

use crate::{OrgId, Result, Slug, Store, Timestamp};
use sqlx::{Any, AnyConnection, Transaction, any::AnyArguments, any::AnyRow, query::Query, query::QueryAs};
use std::ops::{Deref, DerefMut};

#[derive(Clone)]
pub struct Tenant {
    store: Store,
    id: OrgId,
    slug: Slug,
}

impl Tenant {
    pub(crate) fn new(store: &Store, id: OrgId, slug: Slug) -> Self {
        Self { store: store.clone(), id, slug }
    }

    pub fn id(&self) -> OrgId {
        self.id
    }

    pub fn slug(&self) -> &Slug {
        &self.slug
    }

    /// Holds a connection until it is dropped, so do not wait for anything else meanwhile.
    pub async fn read(&self) -> Result<Reader> {
        Ok(Reader { tenant: self.clone(), transaction: self.store.pool.begin().await? })
    }

    /// An organisation has one writer at a time, on either database: what a writer reads stays true until it commits.
    pub async fn write(&self) -> Result<Writer> {
        let mut reader = Reader { tenant: self.clone(), transaction: self.store.begin_write().await? };
        let (revision,) = reader
            .query_as("UPDATE orgs SET revision = revision + 1 WHERE id = $1 RETURNING revision")
            .fetch_one(reader.db())
            .await?;
        let now = self.store.now_on(reader.db()).await?;
        Ok(Writer { reader, now, revision })
    }
}

pub struct Reader {
    tenant: Tenant,
    transaction: Transaction<'static, Any>,
}

impl Reader {
    pub fn tenant(&self) -> &Tenant {
        &self.tenant
    }

    /// A statement whose `$1` is the organisation.
    pub(crate) fn query(&self, sql: &'static str) -> Query<'static, Any, AnyArguments> {
        sqlx::query(sql).bind(self.tenant.id)
    }

    /// A query whose `$1` is the organisation.
    pub(crate) fn query_as<Row>(&self, sql: &'static str) -> QueryAs<'static, Any, Row, AnyArguments>
    where
        Row: for<'r> sqlx::FromRow<'r, AnyRow>,
    {
        sqlx::query_as(sql).bind(self.tenant.id)
    }

    pub(crate) fn db(&mut self) -> &mut AnyConnection {
        &mut self.transaction
    }
}

/// Dropped without [`Writer::commit`], it changes nothing.
pub struct Writer {
    reader: Reader,
    now: Timestamp,
    revision: i64,
}

impl Writer {
    /// The database's time when this writer's turn came.
    pub fn now(&self) -> Timestamp {
        self.now
    }

    /// Rises with each of the organisation's writers, so it orders events that a clock could not tell apart.
    pub fn revision(&self) -> i64 {
        self.revision
    }

    pub async fn commit(self) -> Result<()> {
        Ok(self.reader.transaction.commit().await?)
    }
}

impl Deref for Writer {
    type Target = Reader;

    fn deref(&self) -> &Reader {
        &self.reader
    }
}

impl DerefMut for Writer {
    fn deref_mut(&mut self) -> &mut Reader {
        &mut self.reader
    }
}
