//! HTTP/1.1 on the wire.

use std::io::ErrorKind;
use std::mem::MaybeUninit;

use httparse::Status;
use tokio::io::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt};

use super::message::{Request, Response};
use super::origin::Origin;
use crate::exchange::{Phase, Stopwatch};
use crate::failure::{Cause, Failure};

const READ_SIZE: usize = 32 << 10;
const MAX_HEAD: usize = 256 << 10;
const MAX_HEADERS: usize = 256;

/// Writes the request into `wire`. Through a proxy, it names the whole URL.
pub(super) fn encode(request: &Request, origin: &Origin, proxy: Option<&Origin>, wire: &mut Vec<u8>) {
    wire.clear();
    let mut put = |parts: &[&[u8]]| parts.iter().for_each(|part| wire.extend_from_slice(part));
    put(&[request.method.as_bytes(), b" "]);
    if proxy.is_some() {
        put(&[b"http://", origin.authority.as_bytes()]);
    }
    put(&[origin.target(&request.url), b" HTTP/1.1\r\n"]);
    if request.headers.first("host").is_none() {
        put(&[b"Host: ", origin.authority.as_bytes(), b"\r\n"]);
    }
    if let Some(authorization) = proxy.and_then(|proxy| proxy.authorization.as_ref()) {
        put(&[b"Proxy-Authorization: ", authorization.as_bytes(), b"\r\n"]);
    }
    if request.has_length() {
        put(&[b"Content-Length: ", itoa::Buffer::new().format(request.body.len()).as_bytes(), b"\r\n"]);
    }
    put(&[request.headers.as_bytes(), b"\r\n", &request.body]);
}

/// Sends what is in `wire`, then reads the response through it. Answers whether the stream can take another request.
pub(super) async fn exchange<S: AsyncRead + AsyncWrite + Unpin>(
    stream: &mut S,
    wire: &mut Vec<u8>,
    expects_body: bool,
    response: &mut Response,
    stopwatch: &mut Stopwatch,
) -> Result<bool, Failure> {
    // A server may answer and close before it has read a large body, so a failed write is not yet a failure.
    let was_sent = stream.write_all(wire).await.is_ok() && stream.flush().await.is_ok();
    wire.clear();
    let mut reader = Reader { stream, buffer: wire, position: 0 };
    if !reader.fill(Cause::Unanswered).await? {
        return Err(Cause::Unanswered.because("the server closed the connection"));
    }
    stopwatch.enter(Phase::Receiving);
    let head = loop {
        match parse_head(reader.unread(), response)? {
            Some(head) => {
                reader.position += head.length;
                if response.status >= 200 || response.status == 101 {
                    break head;
                }
            }
            None => reader.fill_line().await?,
        }
    };
    let has_body = expects_body && !matches!(response.status, 101 | 204 | 304);
    match head.framing {
        _ if !has_body => {}
        Framing::Length(length) => reader.body(length, response).await?,
        Framing::Chunked => reader.chunks(response).await?,
        Framing::UntilClose => return reader.rest(response).await.map(|()| false),
    }
    Ok(was_sent && head.keeps_alive && response.status != 101 && reader.unread().is_empty())
}

struct Head {
    length: usize,
    framing: Framing,
    keeps_alive: bool,
}

enum Framing {
    Length(u64),
    Chunked,
    UntilClose,
}

/// `None` until the whole head is there.
fn parse_head(bytes: &[u8], response: &mut Response) -> Result<Option<Head>, Failure> {
    let mut slots = [const { MaybeUninit::uninit() }; MAX_HEADERS];
    let mut parsed = httparse::Response::new(&mut []);
    let status = httparse::ParserConfig::default().parse_response_with_uninit_headers(&mut parsed, bytes, &mut slots);
    let status = status.map_err(|error| Cause::Malformed.because(format_args!("this is not HTTP/1.1: {error}")))?;
    let Status::Complete(length) = status else { return Ok(None) };
    let is_current = parsed.version == Some(1);
    let (mut content_length, mut is_chunked, mut keeps_alive) = (None, None, is_current);
    for httparse::Header { name, value } in parsed.headers.iter() {
        let tokens = || value.split(|&byte| byte == b',').map(<[u8]>::trim_ascii);
        if name.eq_ignore_ascii_case("content-length") {
            for token in tokens() {
                let stated = str::from_utf8(token).ok().and_then(|digits| digits.parse::<u64>().ok());
                if stated.is_none() || content_length.is_some_and(|earlier| Some(earlier) != stated) {
                    return Err(Cause::Malformed.because("Content-Length is not one number"));
                }
                content_length = stated;
            }
        } else if name.eq_ignore_ascii_case("transfer-encoding") {
            is_chunked = tokens().next_back().map(|last| last.eq_ignore_ascii_case(b"chunked"));
        } else if name.eq_ignore_ascii_case("connection") {
            let says = |word: &[u8]| tokens().any(|token| token.eq_ignore_ascii_case(word));
            keeps_alive = (keeps_alive || says(b"keep-alive")) && !says(b"close");
        }
    }
    response.clear();
    response.version = if is_current { "HTTP/1.1" } else { "HTTP/1.0" };
    response.status = parsed.code.unwrap_or_default();
    if let Some(first) = parsed.headers.first() {
        response.headers.extend(&bytes[first.name.as_ptr().addr() - bytes.as_ptr().addr()..length]);
    }
    let framing = match (is_chunked, content_length) {
        (Some(true), _) => Framing::Chunked,
        (None, Some(length)) => Framing::Length(length),
        _ => Framing::UntilClose,
    };
    Ok(Some(Head { length, framing, keeps_alive }))
}

struct Reader<'a, S> {
    stream: &'a mut S,
    buffer: &'a mut Vec<u8>,
    position: usize,
}

impl<S: AsyncRead + Unpin> Reader<'_, S> {
    fn unread(&self) -> &[u8] {
        &self.buffer[self.position..]
    }

    /// Answers `false` at the end of the stream.
    async fn fill(&mut self, on_error: Cause) -> Result<bool, Failure> {
        self.buffer.drain(..std::mem::take(&mut self.position));
        self.buffer.reserve(READ_SIZE);
        match self.stream.read_buf(self.buffer).await {
            Ok(count) => Ok(count > 0),
            // Many servers close TLS without a farewell. Lengths and chunks still show a cut.
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => Ok(false),
            // With TLS 1.3 a refused client certificate only shows at the first read.
            Err(error) if error.kind() == ErrorKind::InvalidData => Err(Cause::Tls.because(error)),
            Err(error) => Err(on_error.because(error)),
        }
    }

    async fn fill_more(&mut self) -> Result<(), Failure> {
        let has_more = self.fill(Cause::Truncated).await?;
        if has_more { Ok(()) } else { Err(Cause::Truncated.because("the server closed the connection midway")) }
    }

    /// For an unfinished head or line, which must not grow without end.
    async fn fill_line(&mut self) -> Result<(), Failure> {
        if self.unread().len() > MAX_HEAD {
            return Err(Cause::Malformed.because("the headers are larger than 256 KiB"));
        }
        self.fill_more().await
    }

    async fn body(&mut self, mut left: u64, response: &mut Response) -> Result<(), Failure> {
        loop {
            let count = left.min(self.unread().len() as u64) as usize;
            response.receive(&self.unread()[..count]);
            self.position += count;
            left -= count as u64;
            if left == 0 {
                return Ok(());
            }
            self.fill_more().await?;
        }
    }

    async fn rest(&mut self, response: &mut Response) -> Result<(), Failure> {
        loop {
            response.receive(self.unread());
            self.position = self.buffer.len();
            if !self.fill(Cause::Truncated).await? {
                return Ok(());
            }
        }
    }

    async fn chunks(&mut self, response: &mut Response) -> Result<(), Failure> {
        let malformed = || Cause::Malformed.because("a chunk does not have the size that it states");
        loop {
            let Status::Complete((used, size)) = httparse::parse_chunk_size(self.unread()).map_err(|_| malformed())?
            else {
                self.fill_line().await?;
                continue;
            };
            self.position += used;
            if size == 0 {
                while !self.skip_line().await? {}
                return Ok(());
            }
            self.body(size, response).await?;
            if !self.skip_line().await? {
                return Err(malformed());
            }
        }
    }

    /// Answers whether the line was empty.
    async fn skip_line(&mut self) -> Result<bool, Failure> {
        loop {
            if let Some(end) = memchr::memchr(b'\n', self.unread()) {
                let was_empty = matches!(self.unread()[..end], [] | [b'\r']);
                self.position += end + 1;
                return Ok(was_empty);
            }
            self.fill_line().await?;
        }
    }
}
