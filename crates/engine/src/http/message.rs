//! A request and a response, in buffers that are used again and again.

use std::io::{self, Read};

use loadline_expr::{Fields, ScriptRequest};
use loadline_metrics::MessageTrace;

use super::headers::Headers;
use crate::failure::{Cause, Failure};
use crate::tracer;

/// How much of a body is kept for checks, before and after decompression. The rest is counted and dropped.
pub(crate) const MAX_BODY: usize = 16 << 20;
/// How much is kept of a body that nothing reads, to show with an error.
pub(crate) const SAMPLE_BODY: usize = 2048;

/// The engine states a body's length itself: one copied from a recording is wrong as soon as a value changes.
pub(super) fn is_framing(header: &str) -> bool {
    header.eq_ignore_ascii_case("content-length") || header.eq_ignore_ascii_case("transfer-encoding")
}

#[derive(Debug, Default)]
pub(crate) struct Request {
    pub method: String,
    pub url: Vec<u8>,
    pub headers: Headers,
    pub body: Vec<u8>,
}

impl Request {
    pub fn clear(&mut self) {
        self.method.clear();
        self.url.clear();
        self.headers.clear();
        self.body.clear();
    }

    /// Sending it twice does no more than sending it once.
    pub fn is_safe(&self) -> bool {
        matches!(self.method.as_str(), "GET" | "HEAD" | "OPTIONS" | "TRACE")
    }

    /// Whether it states its length, as servers demand even of an empty POST.
    pub fn has_length(&self) -> bool {
        !self.body.is_empty() || matches!(self.method.as_str(), "POST" | "PUT" | "PATCH")
    }

    pub fn for_script(&self) -> ScriptRequest {
        let (url, headers) = (String::from_utf8_lossy(&self.url).into_owned(), self.headers.all());
        ScriptRequest { method: self.method.clone(), url, headers, body: self.body.clone(), ..ScriptRequest::default() }
    }

    /// Refuses a method or a header that would break the request.
    pub fn take_from_script(
        &mut self,
        ScriptRequest { method, url, headers, body, .. }: ScriptRequest,
    ) -> Result<(), Failure> {
        *self = Self { method: method.to_ascii_uppercase(), url: url.into(), headers: Headers::default(), body };
        http::Method::try_from(method.as_str())
            .map_err(|_| Cause::Invalid.because(format_args!("{method:?} is no method")))?;
        for (name, value) in headers.iter().filter(|(name, _)| !is_framing(name)) {
            http::HeaderName::try_from(name)
                .map_err(|_| Cause::Invalid.because(format_args!("{name:?} is no header name")))?;
            self.headers.push(name, value)?;
        }
        Ok(())
    }

    pub fn trace(&self) -> MessageTrace {
        let line = format!("{} {}", self.method, String::from_utf8_lossy(&self.url));
        tracer::message(line, self.headers.all(), &self.body, self.body.len() as u64)
    }
}

#[derive(Debug, Default)]
pub(crate) struct Response {
    pub version: &'static str,
    pub status: u16,
    pub headers: Headers,
    pub body: Vec<u8>,
    /// How many more bytes came than were kept.
    dropped: u64,
    /// How much of the body to keep.
    pub room: usize,
}

impl Response {
    pub fn clear(&mut self) {
        self.status = 0;
        self.headers.clear();
        self.body.clear();
        self.dropped = 0;
    }

    pub fn receive(&mut self, bytes: &[u8]) {
        let kept = bytes.len().min(self.room - self.body.len());
        self.body.extend_from_slice(&bytes[..kept]);
        self.dropped += (bytes.len() - kept) as u64;
    }

    /// Undoes each `Content-Encoding`, last first. A body that nothing will read is dropped instead.
    pub fn decompress(&mut self) -> Result<(), Failure> {
        if self.room <= SAMPLE_BODY && self.status < 400 {
            self.dropped += self.body.drain(..).len() as u64;
        }
        let Some(encodings) = (!self.body.is_empty()).then(|| self.headers.get("content-encoding")).flatten() else {
            return Ok(());
        };
        let mut is_partial = self.dropped > 0;
        for encoding in encodings.rsplit(',').map(|encoding| encoding.trim().to_ascii_lowercase()) {
            let mut plain = Vec::new();
            let read =
                decoder(&encoding, &self.body).and_then(|source| source.take(self.room as u64).read_to_end(&mut plain));
            if let (Err(error), false) = (read, is_partial) {
                return Err(Cause::Malformed.because(format_args!("the body is not valid {encoding}: {error}")));
            }
            is_partial |= plain.len() == self.room;
            self.body = plain;
        }
        Ok(())
    }

    pub fn trace(&self) -> MessageTrace {
        let size = self.body.len() as u64 + self.dropped;
        tracer::message(format!("{} {}", self.version, self.status), self.headers.all(), &self.body, size)
    }
}

fn decoder<'a>(encoding: &str, body: &'a [u8]) -> io::Result<Box<dyn Read + 'a>> {
    Ok(match encoding {
        "gzip" | "x-gzip" => Box::new(flate2::bufread::MultiGzDecoder::new(body)),
        "deflate" => Box::new(flate2::bufread::ZlibDecoder::new(body)),
        "br" => Box::new(brotli::Decompressor::new(body, 4096)),
        "zstd" => Box::new(zstd::Decoder::with_buffer(body)?),
        _ => Box::new(body),
    })
}
