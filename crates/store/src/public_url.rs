//! Where people reach the service. The API knows it, and a scheduler in another process needs it for its links.

use crate::{Reader, Result, Store};

impl Store {
    pub async fn announce_public_url(&self, url: &str) -> Result<()> {
        let upsert = sqlx::query("INSERT INTO public_url VALUES (1, $1) ON CONFLICT (id) DO UPDATE SET url = $1");
        upsert.bind(url).execute(&self.pool).await?;
        Ok(())
    }
}

impl Reader {
    /// That of the API which started last, if any has.
    pub async fn announced_public_url(&mut self) -> Result<Option<String>> {
        Ok(sqlx::query_scalar("SELECT url FROM public_url").fetch_optional(self.db()).await?)
    }
}
