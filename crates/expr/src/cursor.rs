//! The reading position of the small parsers in this crate.

use crate::ExprError;

/// Parsers recurse, so this bounds their stack.
const MAX_NESTING: usize = 64;

#[derive(Debug, Clone, Copy)]
pub(crate) struct Cursor<'a> {
    source: &'a str,
    offset: usize,
    depth: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(source: &'a str) -> Self {
        Self { source, offset: 0, depth: 0 }
    }

    pub fn offset(&self) -> usize {
        self.offset
    }

    pub fn rest(&self) -> &'a str {
        &self.source[self.offset..]
    }

    /// What has been read from `start` on.
    pub fn since(&self, start: usize) -> &'a str {
        &self.source[start..self.offset]
    }

    pub fn peek(&self) -> Option<char> {
        self.rest().chars().next()
    }

    pub fn bump(&mut self) -> Option<char> {
        self.peek().inspect(|next| self.offset += next.len_utf8())
    }

    pub fn take(&mut self, bytes: usize) -> &'a str {
        self.offset += bytes;
        self.since(self.offset - bytes)
    }

    pub fn take_while(&mut self, wanted: impl Fn(char) -> bool) -> &'a str {
        self.take(self.rest().find(|next| !wanted(next)).unwrap_or(self.rest().len()))
    }

    pub fn skip_blanks(&mut self) {
        self.take_while(|next| matches!(next, ' ' | '\t' | '\n' | '\r'));
    }

    pub fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.offset += if found { token.len() } else { 0 };
        found
    }

    /// Moves only if the token is there.
    pub fn eat_after_blanks(&mut self, token: &str) -> bool {
        let mut ahead = *self;
        ahead.skip_blanks();
        let found = ahead.eat(token);
        if found {
            *self = ahead;
        }
        found
    }

    pub fn expect(&mut self, token: &str) -> Result<(), ExprError> {
        self.skip_blanks();
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    pub fn expect_end(&self) -> Result<(), ExprError> {
        if self.rest().is_empty() { Ok(()) } else { Err(self.expected("the end")) }
    }

    /// Text in `'` or `"`. A backslash that starts no escape stays, so that `"\d+"` is a pattern.
    pub fn quoted(&mut self) -> Result<Option<String>, ExprError> {
        let start = self.offset;
        let Some(quote) = self.peek().filter(|next| matches!(next, '"' | '\'')) else { return Ok(None) };
        self.bump();
        let mut text = String::new();
        while let Some(next) = self.bump() {
            match next {
                _ if next == quote => return Ok(Some(text)),
                '\\' => match self.bump() {
                    Some('n') => text.push('\n'),
                    Some('r') => text.push('\r'),
                    Some('t') => text.push('\t'),
                    Some(plain @ ('\\' | '"' | '\'')) => text.push(plain),
                    other => text.extend(std::iter::once('\\').chain(other)),
                },
                _ => text.push(next),
            }
        }
        Err(ExprError::new(format!("the text that opens with {quote} is never closed")).at(start))
    }

    pub fn enter(&mut self) -> Result<(), ExprError> {
        self.depth += 1;
        if self.depth > MAX_NESTING {
            return Err(self.error(format!("nested deeper than the limit of {MAX_NESTING}")));
        }
        Ok(())
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }

    pub fn error(&self, message: impl Into<String>) -> ExprError {
        ExprError::new(message).at(self.offset)
    }

    pub fn expected(&self, what: &str) -> ExprError {
        match self.rest().chars().take(16).collect::<String>().as_str() {
            "" => self.error(format!("expected {what} at the end")),
            found => self.error(format!("expected {what}, found `{found}`")),
        }
    }
}
