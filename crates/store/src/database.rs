//! Opening a database, and the few places where the two dialects differ.

use crate::{Error, Result, Timestamp};
use percent_encoding::{NON_ALPHANUMERIC, percent_encode};
use sqlx::{Any, AnyConnection, AnyPool, Connection, Executor, Transaction, any::AnyPoolOptions};
use std::path::{self, PathBuf};
use std::{fmt, fs::File, io, time::Duration};
use url::Url;

const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);

#[derive(Clone)]
pub enum Location {
    Sqlite(PathBuf),
    Postgres(Url),
}

impl Location {
    fn url(&self) -> String {
        match self {
            Self::Sqlite(path) => {
                format!("sqlite:{}?mode=rwc", percent_encode(path.as_os_str().as_encoded_bytes(), NON_ALPHANUMERIC))
            }
            Self::Postgres(url) => url.to_string(),
        }
    }

    /// Lets one process at a time set up an SQLite file; with PostgreSQL, sqlx sees to that. The lock is on the folder,
    /// because closing a second handle of the file itself would release SQLite's own locks.
    async fn take_turn(&self) -> io::Result<Option<File>> {
        let Self::Sqlite(path) = self else { return Ok(None) };
        let folder = File::open(path::absolute(path)?.with_file_name("."))?;
        tokio::task::spawn_blocking(move || folder.lock().map(|()| Some(folder))).await?
    }

    fn dialect(&self) -> &'static Dialect {
        match self {
            Self::Sqlite(_) => &SQLITE,
            Self::Postgres(_) => &POSTGRES,
        }
    }
}

/// Leaves out the password, which may also be in the query.
impl fmt::Display for Location {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sqlite(path) => path.display().fmt(f),
            Self::Postgres(url) => {
                let (host, port) = (url.host_str().unwrap_or_default(), url.port().unwrap_or(5432));
                write!(f, "postgres://{host}:{port}{}", url.path())
            }
        }
    }
}

struct Dialect {
    on_connect: &'static str,
    begin_write: &'static str,
    now: &'static str,
}

const SQLITE: Dialect = Dialect {
    on_connect: "PRAGMA busy_timeout = 60000; PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL",
    begin_write: "BEGIN IMMEDIATE",
    now: "SELECT CAST(unixepoch('subsec') * 1000 AS BIGINT)",
};

const POSTGRES: Dialect = Dialect {
    // A process that vanishes inside a transaction must not hold its organisation's lock for good.
    on_connect: "SET client_min_messages = warning; SET idle_in_transaction_session_timeout = '2min'",
    begin_write: "BEGIN",
    now: "SELECT CAST(EXTRACT(EPOCH FROM clock_timestamp()) * 1000 AS BIGINT)",
};

#[derive(Clone)]
pub struct Store {
    pub(crate) pool: AnyPool,
    dialect: &'static Dialect,
}

impl Store {
    /// Connects and brings the schema up to date. A missing SQLite file is created.
    pub async fn open(location: &Location) -> Result<Self> {
        sqlx::any::install_default_drivers();
        let failed =
            |cause: &dyn fmt::Display| Error::Open { location: location.to_string(), cause: cause.to_string() };
        let (url, dialect) = (location.url(), location.dialect());

        let _turn = location.take_turn().await.map_err(|error| failed(&error))?;
        // A pool would retry a refused connection, and then report only that it timed out.
        let mut first = tokio::time::timeout(CONNECT_TIMEOUT, AnyConnection::connect(&url))
            .await
            .map_err(|_| failed(&"no answer within 10 s"))?
            .map_err(|error| failed(&error))?;
        first.execute(dialect.on_connect).await.map_err(|error| failed(&error))?;
        sqlx::migrate!("../../migrations").run(&mut first).await.map_err(|error| failed(&error))?;
        first.close().await?;

        let pool = AnyPoolOptions::new()
            .max_connections(16)
            .acquire_timeout(CONNECT_TIMEOUT)
            .after_connect(|connection, _| Box::pin(async { connection.execute(dialect.on_connect).await.map(drop) }))
            .connect_lazy(&url)?;
        Ok(Self { pool, dialect })
    }

    /// Waits for connections in use, and leaves an SQLite database in its one file.
    pub async fn close(&self) {
        self.pool.close().await;
    }

    /// The database's clock: the one that every process agrees on.
    pub async fn now(&self) -> Result<Timestamp> {
        self.now_on(&mut *self.pool.acquire().await?).await
    }

    pub(crate) async fn now_on(&self, connection: &mut AnyConnection) -> Result<Timestamp> {
        Ok(sqlx::query_scalar(self.dialect.now).fetch_one(connection).await?)
    }

    pub(crate) async fn begin_write(&self) -> Result<Transaction<'static, Any>> {
        Ok(self.pool.begin_with(self.dialect.begin_write).await?)
    }
}
