//! Headers kept as HTTP/1.1 writes them, so that the usual path copies them whole and parses nothing.

use std::borrow::Cow;

use loadline_expr::Fields;
use memchr::memchr;

use crate::failure::{Cause, Failure};

/// Lines of `name: value`.
#[derive(Debug, Default, Clone)]
pub(crate) struct Headers(Vec<u8>);

impl Headers {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Takes lines that a parser has accepted.
    pub fn extend(&mut self, lines: &[u8]) {
        self.0.extend_from_slice(lines);
    }

    /// Refuses a value that could end the header and start another.
    pub fn push_with(
        &mut self,
        name: &str,
        write_value: impl FnOnce(&mut Vec<u8>) -> Result<(), Failure>,
    ) -> Result<(), Failure> {
        let line_start = self.0.len();
        self.0.extend_from_slice(name.as_bytes());
        self.0.extend_from_slice(b": ");
        let value_start = self.0.len();
        write_value(&mut self.0)?;
        if self.0[value_start..].iter().fold(false, |found, &byte| found | (byte.is_ascii_control() & (byte != b'\t')))
        {
            self.0.truncate(line_start);
            let problem =
                format_args!("the value of the header {name} holds a line break or another control character");
            return Err(Cause::Invalid.because(problem));
        }
        self.0.extend_from_slice(b"\r\n");
        Ok(())
    }

    pub fn push(&mut self, name: &str, value: impl AsRef<[u8]>) -> Result<(), Failure> {
        self.push_with(name, |line| {
            line.extend_from_slice(value.as_ref());
            Ok(())
        })
    }

    pub fn remove(&mut self, names: &[&str]) {
        let is_kept = |line: &&[u8]| !names.iter().any(|name| value_if_named(line, name).is_some());
        self.0 = self.lines().filter(is_kept).flatten().copied().collect();
    }

    pub fn iter(&self) -> impl Iterator<Item = (&[u8], &[u8])> {
        self.lines().filter_map(|line| memchr(b':', line).map(|colon| (&line[..colon], line[colon + 1..].trim_ascii())))
    }

    pub fn values<'a>(&'a self, name: &str) -> impl Iterator<Item = &'a [u8]> {
        self.lines().filter_map(move |line| value_if_named(line, name))
    }

    pub fn first(&self, name: &str) -> Option<&[u8]> {
        self.values(name).next()
    }

    fn lines(&self) -> impl Iterator<Item = &[u8]> {
        let mut start = 0;
        memchr::memchr_iter(b'\n', &self.0).map(move |end| &self.0[std::mem::replace(&mut start, end + 1)..=end])
    }
}

fn value_if_named<'a>(line: &'a [u8], name: &str) -> Option<&'a [u8]> {
    let is_named = line.get(name.len()) == Some(&b':') && line[..name.len()].eq_ignore_ascii_case(name.as_bytes());
    is_named.then(|| line[name.len() + 1..].trim_ascii())
}

impl Fields for Headers {
    fn get(&self, name: &str) -> Option<Cow<'_, str>> {
        self.values(name).map(String::from_utf8_lossy).reduce(|joined, next| format!("{joined}, {next}").into())
    }

    fn cookie(&self, name: &str) -> Option<String> {
        super::cookies::last_set(self, name)
    }

    fn all(&self) -> Vec<(String, String)> {
        let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
        self.iter().map(|(name, value)| (text(name), text(value))).collect()
    }
}
