//! Carries messages between processes on one Redis stream.
//!
//! There is no consumer group: Redis cannot know which worker may take a run, so all are woken.

use std::time::Duration;

use deadpool_redis::redis::aio::MultiplexedConnection;
use deadpool_redis::redis::streams::{StreamMaxlen, StreamRangeReply, StreamReadOptions, StreamReadReply};
use deadpool_redis::redis::{self, AsyncCommands, AsyncConnectionConfig, Client, RedisResult};
use deadpool_redis::{Connection, Manager, Pool, Runtime};
use tokio::task::JoinHandle;

use crate::Error;
use crate::local::{Local, Message};

const STREAM: &str = "loadline:queue";
const FIELD: &str = "message";
const KEPT_MESSAGES: usize = 10_000;
const TIMEOUT: Duration = Duration::from_secs(2);
const BLOCK: Duration = Duration::from_secs(5);
const RECONNECT_PAUSE: Duration = Duration::from_millis(500);

pub(crate) struct Streams {
    pool: Pool,
    /// Host and port alone: the URL may hold a password.
    address: String,
    reader: JoinHandle<()>,
}

impl Streams {
    pub(crate) async fn connect(url: &str, local: Local) -> Result<Self, Error> {
        let client = Client::open(url).map_err(|error| Error::Url(error.to_string()))?;
        let address = client.get_connection_info().addr().to_string();
        let last = last_id(&client).await.map_err(|error| unreachable(&address, error))?;
        let manager = Manager::new_with_config(url, config(TIMEOUT)).map_err(|error| Error::Url(error.to_string()))?;
        let pool = Pool::builder(manager).runtime(Runtime::Tokio1).wait_timeout(Some(TIMEOUT)).build();
        let pool = pool.expect("a runtime is set");
        Ok(Self { pool, address, reader: tokio::spawn(read_forever(client, last, local)) })
    }

    pub(crate) async fn add(&self, message: &Message) -> Result<(), Error> {
        let fields = [(FIELD, serde_json::to_string(message).expect("a message is plain data"))];
        let mut connection = self.connection().await?;
        let added = connection.xadd_maxlen(STREAM, StreamMaxlen::Approx(KEPT_MESSAGES), "*", &fields).await;
        added.map_err(|error| unreachable(&self.address, error))
    }

    pub(crate) async fn ping(&self) -> Result<(), Error> {
        let mut connection = self.connection().await?;
        redis::cmd("PING").exec_async(&mut connection).await.map_err(|error| unreachable(&self.address, error))
    }

    async fn connection(&self) -> Result<Connection, Error> {
        self.pool.get().await.map_err(|error| unreachable(&self.address, error))
    }
}

impl Drop for Streams {
    fn drop(&mut self) {
        self.reader.abort();
    }
}

fn unreachable(address: &str, cause: impl ToString) -> Error {
    Error::Unreachable { address: address.to_owned(), cause: cause.to_string() }
}

fn config(response_timeout: Duration) -> AsyncConnectionConfig {
    AsyncConnectionConfig::new().set_connection_timeout(Some(TIMEOUT)).set_response_timeout(Some(response_timeout))
}

/// A blocking read holds its connection up, so it does not come from the pool.
async fn reading_connection(client: &Client) -> RedisResult<MultiplexedConnection> {
    client.get_multiplexed_async_connection_with_config(&config(BLOCK + TIMEOUT)).await
}

async fn last_id(client: &Client) -> RedisResult<String> {
    let newest: StreamRangeReply = reading_connection(client).await?.xrevrange_count(STREAM, "+", "-", 1).await?;
    Ok(newest.ids.into_iter().next().map_or_else(|| "0".to_owned(), |entry| entry.id))
}

/// Ids are times, so `last` stays good when Redis comes back empty.
async fn read_forever(client: Client, mut last: String, local: Local) {
    loop {
        if let Ok(connection) = reading_connection(&client).await {
            let Err(error) = read(connection, &mut last, &local).await;
            tracing::warn!("lost the connection to Redis, reconnecting: {error}");
        }
        tokio::time::sleep(RECONNECT_PAUSE).await;
    }
}

async fn read(
    mut connection: MultiplexedConnection,
    last: &mut String,
    local: &Local,
) -> RedisResult<std::convert::Infallible> {
    let options = StreamReadOptions::default().block(BLOCK.as_millis() as usize).count(256);
    loop {
        let reply: Option<StreamReadReply> = connection.xread_options(&[STREAM], &[last.as_str()], &options).await?;
        for entry in reply.into_iter().flat_map(|reply| reply.keys).flat_map(|stream| stream.ids) {
            // During an upgrade a newer process may send what this one does not know.
            if let Some(message) = entry.get::<String>(FIELD).and_then(|text| serde_json::from_str(&text).ok()) {
                local.deliver(message);
            }
            *last = entry.id;
        }
    }
}
