use crate::Service;
use crate::auth::Owner;
use crate::extract::{Body, Paged, Segment};
use crate::problem::{Found, Problem, Result};
use actix_web::{HttpResponse, delete, get, http::header, patch, post, web::Data, web::Json};
use base64::{Engine, prelude::BASE64_STANDARD};
use loadline_queue::Event;
use loadline_store::{Channel, ChannelId, Delivery, DeliveryState, Destination, Name, Page, Routing};
use loadline_verdict::EventType;
use serde::{Deserialize, Serialize};
use std::time::{Duration, Instant};
use url::Url;
use utoipa::ToSchema;
use utoipa_actix_web::service_config::ServiceConfig;

pub fn routes(config: &mut ServiceConfig) {
    config.service(create_channel).service(list_channels).service(get_channel).service(change_channel);
    config.service(delete_channel).service(test_channel).service(list_deliveries);
}

const MAX_CHANNELS: usize = 100;
const MAX_RECIPIENTS: usize = 50;
/// A little longer than one attempt may take.
const TEST_WAIT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Deserialize, ToSchema)]
#[serde(rename_all = "camelCase")]
enum ChannelType {
    Webhook,
    Slack,
    #[serde(alias = "mail", alias = "e-mail")]
    Email,
}

#[derive(Deserialize, ToSchema)]
#[serde(untagged, expecting = "expected an address or a list of addresses")]
enum Recipients {
    One(String),
    Several(Vec<String>),
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct NewChannel {
    r#type: ChannelType,
    name: Option<Name>,
    /// For a webhook, or Slack's incoming webhook.
    #[schema(value_type = Option<String>)]
    url: Option<Url>,
    /// For e-mail.
    #[serde(alias = "recipients")]
    to: Option<Recipients>,
    /// Only these events. All by default.
    #[serde(default)]
    events: Vec<EventType>,
    /// Only tests with one of these tags. All by default.
    #[serde(default)]
    tags: Vec<String>,
}

fn destination(kind: ChannelType, url: Option<Url>, to: Option<Recipients>) -> Result<Destination> {
    match (kind, url, to) {
        (ChannelType::Email, Some(_), _) => Err(Problem::invalid("url", "an e-mail channel has `to`, and no URL")),
        (ChannelType::Email, None, to) => Ok(Destination::Email { to: addresses(to)? }),
        (_, _, Some(_)) => Err(Problem::invalid("to", "only an e-mail channel has recipients")),
        (kind, Some(url), None) if matches!(url.scheme(), "http" | "https") => Ok(match kind {
            ChannelType::Slack => Destination::Slack { url },
            _ => Destination::webhook(url),
        }),
        _ => Err(Problem::invalid("url", "expected a URL that starts with https:// or http://")),
    }
}

fn addresses(to: Option<Recipients>) -> Result<Vec<String>> {
    let written = match to {
        Some(Recipients::One(text)) => text.split(',').map(str::to_owned).collect(),
        Some(Recipients::Several(list)) => list,
        None => Vec::new(),
    };
    if !(1..=MAX_RECIPIENTS).contains(&written.len()) {
        return Err(Problem::invalid("to", format!("expected 1 to {MAX_RECIPIENTS} addresses")));
    }
    let check = |address: &String| {
        let refusal = || Problem::invalid("to", format!("{address:?} is not an address such as team@example.com"));
        Some(address.trim().to_owned()).filter(|address| is_address(address)).ok_or_else(refusal)
    };
    written.iter().map(check).collect()
}

fn is_address(text: &str) -> bool {
    let is_dotted = |text: &str, marks: &str| {
        let is_word = |word: &str| word.chars().all(|c| c.is_ascii_alphanumeric() || marks.contains(c));
        text.split('.').all(|word| !word.is_empty() && is_word(word))
    };
    text.split_once('@').is_some_and(|(user, domain)| {
        user.len() <= 64 && text.len() <= 254 && is_dotted(user, "+-_'=#&") && is_dotted(domain, "-")
    })
}

#[derive(Serialize, ToSchema)]
struct CreatedChannel {
    #[serde(flatten)]
    channel: Channel,
    /// A webhook's signing secret, in the form that Standard Webhooks libraries take. Shown in this answer only.
    #[serde(skip_serializing_if = "Option::is_none")]
    secret: Option<String>,
}

/// Create a channel
#[utoipa::path(tag = "channels", security(("role" = ["owner"])), request_body = NewChannel,
    responses((status = 201, body = CreatedChannel)))]
#[post("/orgs/{org}/channels")]
async fn create_channel(owner: Owner, service: Data<Service>, body: Body<NewChannel>) -> Result<HttpResponse> {
    let NewChannel { r#type, name, url, to, events, tags } = body.0;
    let destination = destination(r#type, url, to)?;
    let mut writer = owner.write().await?;
    if writer.all_channels().await?.len() >= MAX_CHANNELS {
        return Err(Problem::conflict(format!("an organisation has at most {MAX_CHANNELS} channels")));
    }
    let channel = writer.create_channel(name, &destination, Routing { events, tags }, &service.vault).await?;
    writer.commit().await?;
    let secret = match destination {
        Destination::Webhook { secret, .. } => Some(format!("whsec_{}", BASE64_STANDARD.encode(secret))),
        Destination::Slack { .. } | Destination::Email { .. } => None,
    };
    Ok(HttpResponse::Created()
        .insert_header((header::CACHE_CONTROL, "no-store"))
        .json(CreatedChannel { channel, secret }))
}

/// List channels
#[utoipa::path(tag = "channels", security(("role" = ["owner"])), params(Paged),
    responses((status = 200, body = Page<Channel>)))]
#[get("/orgs/{org}/channels")]
async fn list_channels(owner: Owner, paged: Paged) -> Result<Json<Page<Channel>>> {
    Ok(Json(owner.read().await?.channels(&paged.0).await?))
}

/// Get a channel
#[utoipa::path(tag = "channels", security(("role" = ["owner"])), responses((status = 200, body = Channel)))]
#[get("/orgs/{org}/channels/{id}")]
async fn get_channel(owner: Owner, id: Segment<ChannelId>) -> Result<Json<Channel>> {
    owner.read().await?.channel(id.0).await?.or_not_found("channel").map(Json)
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct ChannelChange {
    name: Option<Name>,
    events: Option<Vec<EventType>>,
    tags: Option<Vec<String>>,
}

/// Change a channel's name, events or tags
#[utoipa::path(tag = "channels", security(("role" = ["owner"])), request_body = ChannelChange,
    responses((status = 200, body = Channel)))]
#[patch("/orgs/{org}/channels/{id}")]
async fn change_channel(owner: Owner, id: Segment<ChannelId>, body: Body<ChannelChange>) -> Result<Json<Channel>> {
    let ChannelChange { name, events, tags } = body.0;
    let mut writer = owner.write().await?;
    let mut channel = writer.channel(id.0).await?.or_not_found("channel")?;
    let settings = &mut channel.settings.0;
    let old = std::mem::take(&mut settings.routing);
    settings.routing = Routing { events: events.unwrap_or(old.events), tags: tags.unwrap_or(old.tags) };
    settings.name = name.or(settings.name.take());
    writer.update_channel(&channel).await?;
    writer.commit().await?;
    Ok(Json(channel))
}

/// Delete a channel, with its log and all that it has not been sent yet
#[utoipa::path(tag = "channels", security(("role" = ["owner"])), responses((status = 204)))]
#[delete("/orgs/{org}/channels/{id}")]
async fn delete_channel(owner: Owner, id: Segment<ChannelId>) -> Result<HttpResponse> {
    let mut writer = owner.write().await?;
    writer.channel(id.0).await?.or_not_found("channel")?;
    writer.delete_channel(id.0).await?;
    writer.commit().await?;
    Ok(HttpResponse::NoContent().finish())
}

/// Send a test notification
///
/// It is tried once, and the answer waits for that attempt. It is still `pending` if no scheduler has made it in 20 s.
#[utoipa::path(tag = "channels", security(("role" = ["owner"])), responses((status = 200, body = Delivery)))]
#[post("/orgs/{org}/channels/{id}/test")]
async fn test_channel(owner: Owner, service: Data<Service>, id: Segment<ChannelId>) -> Result<Json<Delivery>> {
    let mut writer = owner.write().await?;
    writer.channel(id.0).await?.or_not_found("channel")?;
    let delivery = writer.enqueue_channel_test(id.0).await?;
    writer.commit().await?;
    service.queue.publish(Event::Outbox).await;
    let started = Instant::now();
    loop {
        tokio::time::sleep(Duration::from_millis(100)).await;
        let delivery = owner.read().await?.delivery(delivery).await?.or_not_found("channel")?;
        if delivery.state != DeliveryState::Pending || started.elapsed() > TEST_WAIT {
            return Ok(Json(delivery));
        }
    }
}

/// List a channel's deliveries, each with its attempts
#[utoipa::path(tag = "channels", security(("role" = ["owner"])), params(Paged),
    responses((status = 200, body = Page<Delivery>)))]
#[get("/orgs/{org}/channels/{id}/deliveries")]
async fn list_deliveries(owner: Owner, id: Segment<ChannelId>, paged: Paged) -> Result<Json<Page<Delivery>>> {
    let mut reader = owner.read().await?;
    reader.channel(id.0).await?.or_not_found("channel")?;
    Ok(Json(reader.deliveries(id.0, &paged.0).await?))
}
