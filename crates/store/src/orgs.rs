use crate::{Json, Name, OrgId, Page, Paging, Reader, Result, Slug, Store, Tenant, Timestamp, Writer};
use loadline_egress::TargetPolicy;
use serde::Serialize;
use utoipa::ToSchema;

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[serde(rename_all = "camelCase")]
pub struct Org {
    pub id: OrgId,
    pub slug: Slug,
    pub name: Name,
    #[schema(value_type = TargetPolicy)]
    pub target_policy: Json<TargetPolicy>,
    pub created_at: Timestamp,
}

impl Store {
    /// `None` if the slug is taken.
    pub async fn create_org(&self, slug: &Slug, name: &Name, policy: &TargetPolicy) -> Result<Option<Org>> {
        let insert = sqlx::query_as(
            "INSERT INTO orgs (id, slug, name, target_policy, created_at) VALUES ($1, $2, $3, $4, $5)
             ON CONFLICT (slug) DO NOTHING RETURNING *",
        );
        let insert = insert.bind(OrgId::generate()).bind(slug).bind(name).bind(Json(policy)).bind(self.now().await?);
        // Reading to the end lets SQLite commit before the answer is given.
        Ok(insert.fetch_all(&self.pool).await?.pop())
    }

    /// The operator's own organisation, which is made on first use.
    pub async fn default_tenant(&self) -> Result<Tenant> {
        let slug = Slug::default();
        self.create_org(&slug, &"Default".parse().expect("a valid name"), &TargetPolicy::trusted()).await?;
        Ok(self.tenant_named(&slug).await?.ok_or(sqlx::Error::RowNotFound)?)
    }

    pub async fn orgs(&self, paging: &Paging) -> Result<Page<Org>> {
        let select = sqlx::query_as("SELECT * FROM orgs WHERE id < $1 ORDER BY id DESC LIMIT $2");
        let orgs = select.bind(paging.before()).bind(paging.rows()).fetch_all(&self.pool).await?;
        Ok(paging.page(orgs, |org: &Org| org.id))
    }

    /// For work that acts on nobody's request, having found the id in a row of its own.
    pub async fn tenant(&self, id: OrgId) -> Result<Tenant> {
        let slug = sqlx::query_scalar("SELECT slug FROM orgs WHERE id = $1").bind(id).fetch_one(&self.pool).await?;
        Ok(Tenant::new(self, id, slug))
    }

    pub async fn tenant_named(&self, slug: &Slug) -> Result<Option<Tenant>> {
        let id =
            sqlx::query_scalar("SELECT id FROM orgs WHERE slug = $1").bind(slug).fetch_optional(&self.pool).await?;
        Ok(id.map(|id| Tenant::new(self, id, slug.clone())))
    }
}

impl Reader {
    pub async fn org(&mut self) -> Result<Org> {
        Ok(self.query_as("SELECT * FROM orgs WHERE id = $1").fetch_one(self.db()).await?)
    }

    pub async fn target_policy(&mut self) -> Result<TargetPolicy> {
        Ok(self.org().await?.target_policy.0)
    }
}

impl Writer {
    pub async fn set_target_policy(&mut self, policy: &TargetPolicy) -> Result<()> {
        self.query("UPDATE orgs SET target_policy = $2 WHERE id = $1").bind(Json(policy)).execute(self.db()).await?;
        Ok(())
    }
}
