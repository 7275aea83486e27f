//! Fills a step's templates into a request.

use loadline_expr::{Template, Vars};
use loadline_plan::program::{Auth, Body, HttpRequest, Part, PartContent};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_encode};
use rand::RngExt;

use super::headers::Headers;
use super::message::{Request, is_framing};
use super::origin;
use crate::failure::{Cause, Failure};

const RESERVED: &AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~');

/// OAuth needs a request of its own, so its header is added later.
pub(crate) fn render(step: &HttpRequest, vars: &mut Vars, request: &mut Request) -> Result<(), Failure> {
    let Request { method, url, headers, body } = request;
    method.push_str(&step.method);
    fill(&step.url, vars, url)?;
    if !step.query.is_empty() {
        url.truncate(memchr::memchr(b'#', url).unwrap_or(url.len()));
        if !matches!(url.last(), Some(b'?' | b'&')) {
            url.push(if url.contains(&b'?') { b'&' } else { b'?' });
        }
        pairs(&step.query, vars, url)?;
    }
    for (name, value) in &step.headers {
        if !is_framing(name) {
            headers.push_with(name, |line| fill(value, vars, line))?;
        }
    }
    if step.auth.is_some() && headers.first("authorization").is_some() {
        headers.remove(&["authorization"]);
    }
    match &step.auth {
        Some(Auth::Basic { username, password }) => {
            headers.push("Authorization", origin::basic(&filled(username, vars)?, &filled(password, vars)?))?;
        }
        Some(Auth::Bearer(token)) => headers.push_with("Authorization", |line| {
            line.extend_from_slice(b"Bearer ");
            fill(token, vars, line)
        })?,
        Some(Auth::OAuth2(_)) | None => {}
    }
    match &step.body {
        Body::Empty => {}
        Body::Text(text) => fill(text, vars, body)?,
        Body::Bytes(bytes) => body.extend_from_slice(bytes),
        Body::Form(fields) => pairs(fields, vars, body)?,
        Body::Multipart(parts) => multipart(parts, vars, headers, body)?,
    }
    Ok(())
}

fn fill(template: &Template, vars: &mut Vars, out: &mut Vec<u8>) -> Result<(), Failure> {
    template.render(vars, out).map_err(|error| Cause::Invalid.because(error))
}

pub(super) fn filled(template: &Template, vars: &mut Vars) -> Result<Vec<u8>, Failure> {
    let mut text = Vec::new();
    fill(template, vars, &mut text).map(|()| text)
}

pub(crate) fn encode(text: &[u8], out: &mut Vec<u8>) {
    percent_encode(text, RESERVED).for_each(|piece| out.extend_from_slice(piece.as_bytes()));
}

fn pairs(fields: &[(Template, Template)], vars: &mut Vars, out: &mut Vec<u8>) -> Result<(), Failure> {
    for (name, value) in fields {
        for (template, separator) in [(name, b'='), (value, b'&')] {
            let start = out.len();
            fill(template, vars, out)?;
            if !out[start..].iter().all(u8::is_ascii_alphanumeric) {
                encode(&out.split_off(start), out);
            }
            out.push(separator);
        }
    }
    out.pop_if(|_| !fields.is_empty());
    Ok(())
}

fn multipart(parts: &[Part], vars: &mut Vars, headers: &mut Headers, body: &mut Vec<u8>) -> Result<(), Failure> {
    let boundary = format!("loadline-{:032x}", vars.rng().random::<u128>());
    headers.remove(&["content-type"]);
    headers.push("Content-Type", format!("multipart/form-data; boundary={boundary}"))?;
    for Part { name, file_name, content_type, content } in parts {
        let mut disposition = format!("form-data; name={}", quoted(name));
        if let Some(file_name) = file_name {
            disposition += &format!("; filename={}", quoted(&String::from_utf8_lossy(&filled(file_name, vars)?)));
        }
        let mut head = Headers::default();
        head.push("Content-Disposition", disposition)?;
        if let Some(content_type) = content_type.as_deref().or(file_name.as_ref().map(|_| "application/octet-stream")) {
            head.push("Content-Type", content_type)?;
        }
        body.extend([b"--", boundary.as_bytes(), b"\r\n", head.as_bytes(), b"\r\n"].concat());
        match content {
            PartContent::Text(text) => fill(text, vars, body)?,
            PartContent::Bytes(bytes) => body.extend_from_slice(bytes),
        }
        body.extend_from_slice(b"\r\n");
    }
    body.extend([b"--", boundary.as_bytes(), b"--\r\n"].concat());
    Ok(())
}

/// As the HTML standard escapes names in a form.
fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "%22").replace('\r', "%0D").replace('\n', "%0A"))
}
