use loadline_store::Location;
use std::{num::NonZero, path::PathBuf, time::Duration};
use url::Url;

const SECRETS: &str = "Secrets come from the environment only, and have 32 characters or more:
  LOADLINE_BOOTSTRAP_KEY        The operator's API key; else one is made and shown once
  LOADLINE_SECRET_KEY           Encrypts secrets, signs tokens; PostgreSQL needs it
  LOADLINE_PREVIOUS_SECRET_KEY  The old secret key, for one start after it is changed";

#[derive(clap::Args)]
#[command(after_help = SECRETS, mut_args = ignore_empty_variable)]
#[group(id = "serve")]
pub struct Args {
    /// Where the API listens
    #[arg(long, env = "LOADLINE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    pub listen: String,
    /// Holds the SQLite database and its secret key
    #[arg(long, env = "LOADLINE_DATA_DIR", value_name = "DIR", default_value = "loadline-data")]
    pub data_dir: PathBuf,
    /// PostgreSQL in place of SQLite: postgres://user:password@host/database
    #[arg(long, env = "LOADLINE_DATABASE_URL", value_name = "URL", hide_env_values = true)]
    pub database_url: Option<String>,
    /// Redis in place of the queue in this process: redis://host:6379
    #[arg(long, env = "LOADLINE_REDIS_URL", value_name = "URL", hide_env_values = true)]
    pub redis_url: Option<String>,
    /// What this process does
    #[arg(long, env = "LOADLINE_ROLES", value_delimiter = ',', default_value = "api,scheduler,worker")]
    pub roles: Vec<Role>,
    /// How long a worker may be silent before its runs count as lost
    #[arg(long, env = "LOADLINE_LEASE", value_name = "DURATION", default_value = "60s", value_parser = lease)]
    pub lease: Duration,
    /// Where people reach the service, for links in runs and alerts [default: http://ADDR]
    #[arg(long, env = "LOADLINE_PUBLIC_URL", value_name = "URL")]
    pub public_url: Option<Url>,
    /// How many runs this worker leads at once; they share its cores [default: one a core, at least 2]
    #[arg(long, env = "LOADLINE_SLOTS", value_name = "N")]
    pub slots: Option<NonZero<usize>>,
    /// The memory that one run's process may use
    #[arg(long, env = "LOADLINE_RUN_MEMORY_MIB", value_name = "MIB", default_value = "4096")]
    pub run_memory_mib: NonZero<u32>,
    #[command(flatten)]
    pub notifications: super::notifications::NotificationArgs,
    #[command(flatten)]
    pub limits: crate::limits::LimitArgs,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub enum Role {
    Api,
    Scheduler,
    Worker,
}

fn lease(text: &str) -> Result<Duration, String> {
    let lease = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let allowed = Duration::from_secs(1)..=Duration::from_secs(24 * 3600);
    allowed.contains(&lease).then_some(lease).ok_or_else(|| "a lease lasts from 1s to 24h".into())
}

impl Args {
    /// The URL is not parsed by clap, whose error would show the password.
    pub fn database(&self) -> anyhow::Result<Location> {
        let Some(text) = given(&self.database_url) else {
            return Ok(Location::Sqlite(self.data_dir.join("loadline.db")));
        };
        if let Some(path) = text.strip_prefix("sqlite:") {
            let path = path.trim_start_matches("//").trim_end_matches("?mode=rwc");
            anyhow::ensure!(
                !path.contains('?') && path != ":memory:",
                "--database-url: after `sqlite:`, give only a file"
            );
            return Ok(Location::Sqlite(path.into()));
        }
        match Url::parse(text) {
            Ok(url) if matches!(url.scheme(), "postgres" | "postgresql") => Ok(Location::Postgres(url)),
            _ => anyhow::bail!("--database-url: write it like postgres://user:password@host:5432/database"),
        }
    }

    pub fn redis(&self) -> Option<&str> {
        given(&self.redis_url)
    }
}

/// A deployment's template often sets a variable to nothing.
fn ignore_empty_variable(flag: clap::Arg) -> clap::Arg {
    let is_empty = flag.get_env().and_then(std::env::var_os).is_some_and(|value| value.is_empty());
    if is_empty { flag.env(None) } else { flag }
}

/// The same for a flag's value, and without the line break of a value that was read from a file.
pub fn given(value: &Option<String>) -> Option<&str> {
    value.as_deref().map(str::trim).filter(|text| !text.is_empty())
}
