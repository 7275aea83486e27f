//! Who is calling, and the extractors that check their role.
//!
//! These extractors are the only way to a [`Tenant`] in a handler, so a handler cannot be written without naming its role.

use crate::problem::{Found, Problem, Result};
use crate::token::Tokens;
use actix_web::dev::{Payload, ServiceRequest, ServiceResponse};
use actix_web::http::{StatusCode, header};
use actix_web::{FromRequest, HttpMessage, HttpRequest, body::MessageBody, middleware::Next, web::Data};
use futures_util::future::LocalBoxFuture;
use loadline_store::{Caller, KeySecret, Role, Store, Tenant};
use std::future::{Ready, ready};
use std::ops::Deref;

pub struct Gate {
    store: Store,
    pub tokens: Tokens,
}

impl Gate {
    pub fn new(store: Store, tokens: Tokens) -> Self {
        Self { store, tokens }
    }

    fn of(request: &HttpRequest) -> &Self {
        request.app_data::<Data<Self>>().expect("the app has a gate")
    }

    async fn identify(&self, request: &HttpRequest) -> Result<Identity> {
        let refused = |detail| Problem::new(StatusCode::UNAUTHORIZED, detail);
        let presented = (request.headers().get(header::AUTHORIZATION))
            .and_then(|value| str::from_utf8(value.as_bytes()).ok()?.split_once(' '))
            .and_then(|(scheme, credential)| scheme.eq_ignore_ascii_case("bearer").then_some(credential.trim()))
            .ok_or_else(|| refused("send an API key or a token as `Authorization: Bearer …`"))?;
        // A token is looked up too, so that it dies with its key.
        let token_key = self.tokens.verify(presented);
        let caller = match token_key {
            Some(key) => self.store.caller_with_key(key).await?,
            None => self.store.caller_with_secret(&KeySecret(presented.to_owned())).await?,
        };
        let caller = caller.ok_or_else(|| refused("the API key or token is unknown, revoked or expired"))?;
        Ok(Identity { caller, by_token: token_key.is_some() })
    }
}

/// Runs before any extractor, so that a stranger's body is never read.
pub async fn authenticate(
    request: ServiceRequest,
    next: Next<impl MessageBody>,
) -> Result<ServiceResponse<impl MessageBody>, actix_web::Error> {
    let identity = Gate::of(request.request()).identify(request.request()).await?;
    request.extensions_mut().insert(identity);
    next.call(request).await
}

/// Any authenticated caller.
#[derive(Clone)]
pub struct Identity {
    pub caller: Caller,
    pub by_token: bool,
}

impl Identity {
    fn of(request: &HttpRequest) -> Self {
        request.extensions().get::<Self>().expect("the route is behind authentication").clone()
    }
}

impl FromRequest for Identity {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Ok(Self::of(request)))
    }
}

fn require(held: Role, needed: Role) -> Result<()> {
    if held >= needed {
        return Ok(());
    }
    Err(Problem::new(StatusCode::FORBIDDEN, format!("this needs the role {needed}, and the key has the role {held}")))
}

const ROLES: [Role; 5] = [Role::Viewer, Role::Runner, Role::Editor, Role::Owner, Role::Operator];

/// A caller with at least a given role in the path's `{org}`. List it first among a handler's arguments,
/// so that its refusal comes before any complaint about the input.
pub struct Member<const ROLE: usize> {
    tenant: Tenant,
    role: Role,
}

pub type Viewer = Member<0>;
pub type Runner = Member<1>;
pub type Editor = Member<2>;
pub type Owner = Member<3>;
pub type OperatorIn = Member<4>;

impl<const ROLE: usize> Member<ROLE> {
    /// For a part of a request that needs more than the route does.
    pub fn require(&self, role: Role) -> Result<()> {
        require(self.role, role)
    }
}

impl<const ROLE: usize> Deref for Member<ROLE> {
    type Target = Tenant;

    fn deref(&self) -> &Tenant {
        &self.tenant
    }
}

impl<const ROLE: usize> FromRequest for Member<ROLE> {
    type Error = Problem;
    type Future = LocalBoxFuture<'static, Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let request = request.clone();
        Box::pin(async move {
            let Caller { role, tenant, .. } = Identity::of(&request).caller;
            let tenant = match request.match_info().query("org").parse() {
                Ok(slug) if &slug == tenant.slug() => Some(tenant),
                // The operator could make an owner's key for any organisation, so it acts in each directly.
                Ok(slug) if role == Role::Operator => Gate::of(&request).store.tenant_named(&slug).await?,
                _ => None,
            };
            let tenant = tenant.or_not_found("organisation")?;
            require(role, ROLES[ROLE])?;
            Ok(Self { tenant, role })
        })
    }
}

/// The operator, on a route that belongs to no organisation.
pub struct Operator(pub Store);

impl FromRequest for Operator {
    type Error = Problem;
    type Future = Ready<Result<Self>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let role = Identity::of(request).caller.role;
        ready(require(role, Role::Operator).map(|()| Self(Gate::of(request).store.clone())))
    }
}
