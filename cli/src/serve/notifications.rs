//! The flags of the scheduler role.

use anyhow::{Context, Result};
use loadline_notify::Mailer;
use std::{net::SocketAddr, time::Duration};

#[derive(clap::Args)]
pub struct NotificationArgs {
    /// The mail server for e-mail channels: smtps://user:password@host, or smtp://host:587?tls=required
    #[arg(long, env = "LOADLINE_SMTP_URL", value_name = "URL", hide_env_values = true)]
    smtp_url: Option<String>,
    /// The sender of mail
    #[arg(long, env = "LOADLINE_MAIL_FROM", value_name = "ADDRESS", default_value = "Loadline <loadline@localhost>")]
    mail_from: String,
    /// How long an open alert stays quiet between reminders
    #[arg(long, env = "LOADLINE_REMIND_AFTER", value_name = "DURATION", default_value = "3d", value_parser = interval)]
    remind_after: Duration,
}

fn interval(text: &str) -> Result<Duration, String> {
    let interval = humantime::parse_duration(text).map_err(|error| error.to_string())?;
    let allowed = Duration::from_secs(1)..=Duration::from_secs(3650 * 24 * 3600);
    allowed.contains(&interval).then_some(interval).ok_or_else(|| "expected 1s to 3650d".into())
}

impl NotificationArgs {
    pub fn settings(&self, service_addresses: Vec<SocketAddr>) -> Result<loadline_scheduler::Settings> {
        let mailer = super::args::given(&self.smtp_url).map(|url| Mailer::new(url, &self.mail_from));
        let mailer = mailer.transpose().context("--smtp-url and --mail-from")?;
        Ok(loadline_scheduler::Settings { service_addresses, mailer, remind_after: self.remind_after })
    }
}
