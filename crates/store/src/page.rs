use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

/// Part of a list, newest first.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Page<T> {
    pub items: Vec<T>,
    /// Pass it as `cursor` for the items that follow. Null on the last page.
    pub next: Option<String>,
}

impl<T> Page<T> {
    /// A list that is short by nature.
    pub fn whole(items: Vec<T>) -> Self {
        Self { items, next: None }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Page<U> {
        Page { items: self.items.into_iter().map(convert).collect(), next: self.next }
    }
}

/// Which page to read. A query ends in `id < $a ORDER BY id DESC LIMIT $b`, so a late page costs what the first does.
#[derive(Clone, Debug)]
pub struct Paging {
    pub cursor: Option<String>,
    pub limit: u32,
}

impl Paging {
    pub(crate) fn before(&self) -> &str {
        // Sorts after every id, in any collation.
        self.cursor.as_deref().unwrap_or("zzzz")
    }

    /// One row more than the page holds, to learn whether another page follows.
    pub(crate) fn rows(&self) -> i64 {
        i64::from(self.limit) + 1
    }

    pub(crate) fn page<T, Id: ToString>(&self, mut items: Vec<T>, id: impl Fn(&T) -> Id) -> Page<T> {
        let more = items.len() > self.limit as usize;
        items.truncate(self.limit as usize);
        let next = items.last().filter(|_| more).map(|last| id(last).to_string());
        Page { items, next }
    }
}
