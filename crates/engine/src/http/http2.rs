//! HTTP/2 on the wire.

use bytes::Bytes;
use h2::Reason;
use h2::client::SendRequest;

use super::message::{Request, Response};
use super::origin::Origin;
use crate::exchange::{Phase, Stopwatch};
use crate::failure::{Cause, Failure};
use crate::net::Stream;

/// As large as browsers use, so that flow control does not set the speed of a download.
const WINDOW: u32 = 6 << 20;

/// HTTP/2 forbids these, or carries them elsewhere.
const NOT_SENT: [&str; 5] = ["connection", "keep-alive", "proxy-connection", "upgrade", "host"];

/// A handle to a connection, which closes when the last handle and stream are gone.
pub(super) type Sender = SendRequest<Bytes>;

pub(super) async fn handshake(stream: Stream) -> Result<Sender, Failure> {
    let mut builder = h2::client::Builder::new();
    builder.initial_window_size(WINDOW).initial_connection_window_size(2 * WINDOW).enable_push(false);
    let (sender, connection) = builder.handshake(stream).await.map_err(|error| Cause::Unanswered.because(error))?;
    tokio::task::spawn_local(connection);
    Ok(sender)
}

pub(super) async fn exchange(
    sender: Sender,
    request: &Request,
    origin: &Origin,
    response: &mut Response,
    stopwatch: &mut Stopwatch,
) -> Result<(), Failure> {
    let head = head(request, origin).map_err(|error| Cause::Invalid.because(error))?;
    let unsent = |error| Cause::Unprocessed.because(error);
    let mut sender = sender.ready().await.map_err(unsent)?;
    let (answer, mut body) = sender.send_request(head, request.body.is_empty()).map_err(unsent)?;
    if !request.body.is_empty() {
        // If the stream has ended early, its answer or its error follows.
        let _ = body.send_data(Bytes::copy_from_slice(&request.body), true);
    }
    let (head, mut body) = answer.await.map_err(unanswered)?.into_parts();
    stopwatch.enter(Phase::Receiving);
    response.clear();
    response.version = "HTTP/2";
    response.status = head.status.as_u16();
    for (name, value) in &head.headers {
        response.headers.push(name.as_str(), value)?;
    }
    let cut = |error| Cause::Truncated.because(error);
    while let Some(bytes) = body.data().await.transpose().map_err(cut)? {
        response.receive(&bytes);
        body.flow_control().release_capacity(bytes.len()).map_err(cut)?;
    }
    Ok(())
}

fn head(request: &Request, origin: &Origin) -> Result<http::Request<()>, http::Error> {
    let uri = http::Uri::builder()
        .scheme(if origin.tls { "https" } else { "http" })
        .authority(request.headers.first("host").unwrap_or(origin.authority.as_bytes()))
        .path_and_query(origin.target(&request.url));
    let mut head = http::Request::builder().method(request.method.as_str()).uri(uri.build()?);
    for (name, value) in request.headers.iter() {
        if !NOT_SENT.iter().any(|forbidden| name.eq_ignore_ascii_case(forbidden.as_bytes())) {
            head = head.header(name, value);
        }
    }
    if request.has_length() {
        head = head.header(http::header::CONTENT_LENGTH, request.body.len());
    }
    head.body(())
}

fn unanswered(error: h2::Error) -> Failure {
    let left_in_peace = error.is_go_away() && error.reason() == Some(Reason::NO_ERROR);
    if error.is_remote() && (left_in_peace || error.reason() == Some(Reason::REFUSED_STREAM)) {
        Cause::Unprocessed.because(error)
    } else if error.is_library() {
        Cause::Malformed.because(format_args!("this is not HTTP/2: {error}"))
    } else {
        Cause::Unanswered.because(error)
    }
}
