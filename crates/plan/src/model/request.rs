//! An HTTP request as it is written.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Json, Located, Pairs, Text, mappings};
use crate::Span;

mappings! {
    #[schemars(extend("required" = ["url"]))]
    pub struct Request {
        /// GET unless given, or POST if there is a body.
        pub method: Option<Text>,
        /// One that starts with `/` is relative to the variable `base`.
        pub url: Text,
        pub headers: Pairs,
        pub query: Pairs,
        pub body: Option<Located<Body>>,
        pub auth: Option<Located<Auth>>,
        pub timeout: Option<Located<Span>>,
        pub follow_redirects: Option<bool>,
        pub max_redirects: Option<u32>,
        /// It changes data on the target, so a run or a try asks first.
        pub modifies_data: bool,
    }

    pub struct Body {
        /// Unless given, it follows from the other keys.
        #[serde(rename = "type")]
        pub kind: Option<BodyType>,
        /// Text with templates. JSON may also be written as a mapping or a list.
        #[serde(alias = "payload")]
        pub content: Option<Located<Json>>,
        /// A file to send as it is.
        pub file: Option<Text>,
        /// Of a form.
        #[serde(alias = "form")]
        pub fields: Pairs,
        /// Of a multipart body.
        #[serde(alias = "multipart")]
        pub parts: Vec<Located<Part>>,
        #[serde(alias = "content_type")]
        pub content_type: Option<Text>,
    }

    pub struct Part {
        #[serde(alias = "key")]
        pub name: String,
        /// Text with templates.
        #[serde(alias = "content")]
        pub value: Option<Text>,
        /// `value` is binary, written in base64.
        pub base64: bool,
        /// A file to send, in place of `value`.
        pub file: Option<Text>,
        /// With one, the part is sent as a file. Unless given, it is the name of `file`.
        #[serde(alias = "filename")]
        pub file_name: Option<Text>,
        pub content_type: Option<Text>,
    }

    /// Sets the `Authorization` header. Values may hold templates.
    pub struct Auth {
        /// Unless given, it follows from the other keys.
        #[serde(rename = "type")]
        pub kind: Option<AuthType>,
        #[serde(alias = "user")]
        pub username: Option<Text>,
        pub password: Option<Text>,
        /// A bearer token.
        pub token: Option<Text>,
        #[serde(alias = "token_url")]
        pub token_url: Option<Text>,
        #[serde(alias = "client_id")]
        pub client_id: Option<Text>,
        #[serde(alias = "client_secret")]
        pub client_secret: Option<Text>,
        pub scope: Option<Text>,
        pub audience: Option<Text>,
        /// More form fields for the token request.
        pub parameters: Pairs,
        /// Sends the client's id and secret as form fields, not as basic authentication.
        pub credentials_in_body: bool,
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum BodyType {
    #[serde(alias = "text")]
    Raw,
    Json,
    Xml,
    #[serde(alias = "urlencoded")]
    Form,
    Multipart,
    None,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub enum AuthType {
    /// Leaves out the test's `auth` for this request.
    None,
    Basic,
    Bearer,
    /// The client credentials grant.
    #[serde(rename = "oauth2", alias = "clientCredentials")]
    OAuth2,
}
