//! Basic, bearer and OAuth 2 authentication.

use loadline_expr::{Escape, Template};

use super::Compiler;
use crate::model::{self, AuthType, Located, Place, Text};
use crate::program::{Auth, ClientCredentials};

impl Compiler<'_, '_> {
    pub(super) fn auth(&mut self, auth: &Located<model::Auth>) -> Option<Auth> {
        let place = auth.place;
        match self.auth_type(auth) {
            AuthType::None => None,
            AuthType::Basic => Some(Auth::Basic {
                username: self.required(&auth.username, place, "username"),
                password: self.template(&auth.password.clone().unwrap_or_default(), Escape::Text),
            }),
            AuthType::Bearer => Some(Auth::Bearer(self.required(&auth.token, place, "token"))),
            AuthType::OAuth2 => {
                let usual = [("scope", &auth.scope), ("audience", &auth.audience)];
                let usual = usual.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
                let parameters = usual.chain(auth.parameters.0.iter().map(|pair| (pair.key.as_str(), &pair.value)));
                Some(Auth::OAuth2(Box::new(ClientCredentials {
                    token_url: self.url(&auth.token_url.clone().unwrap_or_default(), place, "tokenUrl"),
                    client_id: self.required(&auth.client_id, place, "clientId"),
                    client_secret: self.required(&auth.client_secret, place, "clientSecret"),
                    parameters: parameters
                        .map(|(name, value)| (name.to_owned(), self.template(value, Escape::Text)))
                        .collect(),
                    credentials_in_body: auth.credentials_in_body,
                })))
            }
        }
    }

    fn auth_type(&mut self, auth: &Located<model::Auth>) -> AuthType {
        let keys = [
            (&auth.username, AuthType::Basic),
            (&auth.password, AuthType::Basic),
            (&auth.token, AuthType::Bearer),
            (&auth.token_url, AuthType::OAuth2),
            (&auth.client_id, AuthType::OAuth2),
            (&auth.client_secret, AuthType::OAuth2),
            (&auth.scope, AuthType::OAuth2),
            (&auth.audience, AuthType::OAuth2),
        ];
        let given: Vec<_> = keys.into_iter().filter_map(|(value, kind)| Some((value.as_ref()?.place, kind))).collect();
        let Some(kind) = auth.kind.or(given.first().map(|(_, kind)| *kind)) else {
            self.problems.missing(auth.place, "type", "use basic, bearer, oauth2 or none");
            return AuthType::None;
        };
        for (place, _) in given.into_iter().filter(|(_, of)| *of != kind) {
            self.problems.error(
                place,
                "this key belongs to another type of authentication",
                "remove it, or change the `type`",
            );
        }
        kind
    }

    fn required(&mut self, text: &Option<Text>, owner: Place, key: &str) -> Template {
        let text = text.clone().unwrap_or_default();
        self.require(&text, owner, key, &format!("add `{key}`"));
        self.template(&text, Escape::Text)
    }
}
