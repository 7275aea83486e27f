//! One POST to an address that the guard permits.

use std::error::Error;

use loadline_egress::Guard;
use reqwest::{Client, header, redirect};
use url::Url;

use crate::{Failure, Outcome, in_time};

pub(crate) async fn post_json(guard: &Guard, url: &Url, headers: &[(&str, String)], body: Vec<u8>) -> Outcome {
    in_time(async {
        let (host, port) =
            url.host_str().zip(url.port_or_known_default()).ok_or(Failure::new("the URL has no host"))?;
        // A client of its own, tied to the checked addresses: there is no second look-up, and no
        // pooled connection that another organisation's policy opened.
        let addresses = guard.for_webhooks().resolve(host, port).await.map_err(Failure::new)?;
        let mut client =
            Client::builder().resolve_to_addrs(host, &addresses).no_proxy().redirect(redirect::Policy::none());
        if url.scheme() == "http" {
            // Saves reading the system's certificates.
            client = client.tls_certs_only([]);
        }
        let client = client.user_agent(concat!("Loadline/", env!("CARGO_PKG_VERSION"))).build().map_err(root_cause)?;
        let request = client.post(url.clone()).header(header::CONTENT_TYPE, "application/json").body(body);
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, value));
        let status = request.send().await.map_err(root_cause)?.status();
        if status.is_success() {
            return Ok(status.as_u16());
        }
        let advice = if status.is_redirection() { "; redirects are not followed" } else { "" };
        Err(Failure { status: Some(status.as_u16()), message: format!("the receiver answered {status}{advice}") })
    })
    .await
}

fn root_cause(error: reqwest::Error) -> Failure {
    let error: &dyn Error = &error.without_url();
    Failure::new(std::iter::successors(Some(error), |error| (*error).source()).last().unwrap_or(error))
}
