//! Requests in the full form.

use std::time::Duration;

use loadline_plan::program::{Auth, Body, Cookies, HttpVersion, PartContent, Program, Reuse};

use crate::written::*;

fn program(top: &str, steps: &str) -> Program {
    built(&file(&full(top, steps))).program
}

/// The headers and the text of a body.
fn sent(request: &str) -> (Vec<String>, String) {
    let top = r#"variables: {base: 'http://shop.test', odd: 'a"<&', count: '7'}"#;
    let program = program(top, &format!("{{request: {{url: /, {request}}}}}"));
    let request = first_request(&program);
    let text = match &request.body {
        Body::Text(text) => render(&program, text),
        Body::Form(fields) => fields
            .iter()
            .map(|(key, value)| format!("[{}={}]", render(&program, key), render(&program, value)))
            .collect(),
        other => panic!("{other:?}"),
    };
    (headers(&program, request), text)
}

#[test]
fn all_that_is_obvious_has_a_default() {
    let steps = "{request: {url: '{{base}}/users/42?a=1'}}, {request: {url: /users/7}}, {name: Sign up!, request: {url: /users, body: {content: x}}}";
    let program = program("", steps);
    let steps = &program.scenarios[0].steps;
    let named: Vec<_> = steps.iter().map(|step| (&*step.id, &*step.name, &*request(step).method)).collect();
    assert_eq!(
        named,
        [("get_users", "GET /users/*", "GET"), ("get_users_2", "GET /users/*", "GET"), ("sign_up", "Sign up!", "POST")]
    );
    let first = request(&steps[0]);
    assert_eq!((first.timeout, first.max_redirects), (Duration::from_secs(30), 10));
    assert_eq!(&*program.scenarios[0].name, "main");
    assert!(steps[0].pacing.is_none() && !program.scenarios[0].stops_on_failure);
}

#[test]
fn a_made_up_id_keeps_clear_of_a_given_one() {
    let program = program("", "{name: login, request: {url: /}}, {id: login, request: {url: /}}");
    assert_eq!(program.scenarios[0].steps.iter().map(|step| &*step.id).collect::<Vec<_>>(), ["login_2", "login"]);
}

#[test]
fn a_status_check_says_which_statuses_are_no_failure() {
    let expected = |checks| {
        first_request(&program("", &format!("{{request: {{url: /}}, checks: [{checks}]}}"))).expected_statuses.clone()
    };
    assert_eq!(expected(""), [(100, 399)]);
    assert_eq!(expected("{type: status, value: 404}"), [(404, 404)]);
    assert_eq!(expected("{type: status, op: in, value: [200, 404]}"), [(200, 200), (404, 404)]);
    assert_eq!(expected("status_code >= 200, status_code < 500"), [(200, 499)]);
}

#[test]
fn each_kind_of_body_keeps_a_value_a_value() {
    let json = || vec!["Content-Type: application/json".to_owned()];
    assert_eq!(sent(r#"body: {type: json, content: '{"a": "{{odd}}"}'}"#), (json(), r#"{"a": "a\"<&"}"#.into()));
    assert_eq!(
        sent("body: {content: {n: '{{count | number}}', s: '{{count}}'}}"),
        (json(), r#"{"n":7,"s":"7"}"#.into())
    );
    assert_eq!(
        sent(r#"headers: {Content-Type: application/json}, body: {type: raw, content: '["{{odd}}"]'}"#),
        (json(), r#"["a\"<&"]"#.into())
    );
    assert_eq!(sent("body: {type: xml, content: '<a>{{odd}}</a>'}").1, "<a>a&quot;&lt;&amp;</a>");
    assert_eq!(sent("body: {content: '{{odd}}'}"), (vec![], r#"a"<&"#.into()));
    for form in [
        "fields: {a: '{{odd}}'}",
        "type: form, content: 'a={{odd}}'",
        "type: form, content: [{key: a, value: '{{odd}}'}]",
    ] {
        let form_type = vec!["Content-Type: application/x-www-form-urlencoded".to_owned()];
        assert_eq!(sent(&format!("body: {{{form}}}")), (form_type, r#"[a=a"<&]"#.into()));
    }
}

#[test]
fn numbers_in_a_body_are_sent_as_they_are_written() {
    let (_, text) =
        sent("body: {content: {id: 12345678901234567890123, price: 1.10, code: 007, on: true, word: no, none: null}}");
    assert_eq!(text, r#"{"id":12345678901234567890123,"price":1.10,"code":"007","on":true,"word":"no","none":null}"#);
}

#[test]
fn parts_come_from_text_base64_and_files() {
    let parts = "[{name: note, value: hi}, {name: raw, value: AP8=, base64: true, fileName: a.bin}, {name: up, file: in/p.png}]";
    let test = full("", &format!("{{request: {{url: /, body: {{parts: {parts}}}}}}}"));
    let program = built(&files(&[("test.yaml", &test), ("in/p.png", "{{picture}}")])).program;
    let Body::Multipart(parts) = &first_request(&program).body else { panic!() };
    let parts = parts.iter().map(|part| {
        let content = match &part.content {
            PartContent::Text(text) => render(&program, text).into_bytes(),
            PartContent::Bytes(bytes) => bytes.to_vec(),
        };
        (part.file_name.as_ref().and_then(|name| name.literal()), content)
    });
    assert_eq!(
        parts.collect::<Vec<_>>(),
        [(None, b"hi".to_vec()), (Some("a.bin"), vec![0, 255]), (Some("p.png"), b"{{picture}}".to_vec())]
    );
}

#[test]
fn a_request_replaces_default_headers_and_authentication() {
    let top = "options: {headers: {Accept: a/b, X-Session: '{{token}}'}, auth: {token: '{{token}}'}}";
    let steps = "{request: {url: /, headers: {accept: c/d}, auth: {type: none}}, extract: {token: $.token}}, {request: {url: /}}";
    let program = program(top, steps);
    let [login, next] = [0, 1].map(|index| request(&program.scenarios[0].steps[index]));
    assert_eq!(headers(&program, login), ["accept: c/d", "X-Session: "]);
    assert_eq!(headers(&program, next), ["Accept: a/b", "X-Session: "]);
    assert!(login.auth.is_none() && matches!(next.auth, Some(Auth::Bearer(_))));
}

#[test]
fn the_kind_of_authentication_follows_from_its_keys() {
    let with = |auth| file(&full("", &format!("{{request: {{url: /, auth: {auth}}}}}")));
    assert!(matches!(
        first_request(&built(&with("{username: a, password: b}")).program).auth,
        Some(Auth::Basic { .. })
    ));
    let program = built(&with("{tokenUrl: /token, clientId: a, clientSecret: b, scope: read}")).program;
    let Some(Auth::OAuth2(client)) = &first_request(&program).auth else { panic!() };
    assert_eq!(
        (render(&program, &client.token_url), &*client.parameters[0].0),
        ("http://shop.test/token".into(), "scope")
    );
    refused(&with("{username: a, token: b}"), "another type of authentication");
    refused(&with("{tokenUrl: /token, clientId: a}"), "`clientSecret` is required");
}

#[test]
fn connection_options_reach_the_program() {
    let top = "options: {httpVersion: 2, connectionReuse: false, cookies: iteration, proxy: 'http://proxy.test:3128', hosts: {'Shop.test:443': ['10.0.0.5', '[::1]:8443']}}";
    let http = program(top, "{request: {url: /}}").http;
    assert_eq!((http.version, http.reuse, http.cookies), (HttpVersion::Http2, Reuse::Never, Cookies::PerIteration));
    assert_eq!(http.proxy.unwrap().port(), Some(3128));
    let host = &http.hosts[0];
    assert_eq!((&*host.host, host.port), ("shop.test", Some(443)));
    assert_eq!(host.addresses, [("10.0.0.5".parse().unwrap(), None), ("::1".parse().unwrap(), Some(8443))]);
}

#[test]
fn bad_connection_options_are_refused() {
    let with = |options: &str| {
        files(&[("test.yaml", &full(&format!("options: {options}"), "{request: {url: /}}")), ("ca.der", "0")])
    };
    refused(&with("{proxy: 'socks5://proxy.test'}"), "a proxy is an http:// address");
    refused(&with("{hosts: {shop.test: other.test}}"), "is not an IP address");
    refused(&with("{tls: {ca: ca.der}}"), "not a PEM certificate");
    refused(&with("{tls: {ca: ca.pem}}"), "there is no file `ca.pem`");
    refused(&with("{tls: {cert: '-----BEGIN CERTIFICATE-----'}}"), "`key` is required");
}

#[test]
fn other_protocols_are_refused_by_name() {
    refused(&file(&full("", "{protocol: kafka, request: {url: /}}")), "the protocol `kafka` is not supported");
}

#[test]
fn the_outline_lists_what_is_measured_and_what_writes() {
    let top = "setup: [{name: seed, request: {url: /, modifiesData: true}}]";
    let steps = "{name: quiet, measured: false, request: {url: /}}, {tags: [g], steps: [{name: buy, modifiesData: true, request: {url: /}, checks: [{name: ok, type: status, value: 200}]}]}, {thinkTime: 1s}";
    let outline = built(&file(&full(top, steps))).outline;
    let steps: Vec<_> =
        outline.steps.iter().map(|step| (&*step.id, step.tags.concat(), step.checks.concat())).collect();
    assert_eq!(steps, [("buy", "g".to_owned(), "ok".to_owned())]);
    assert_eq!(outline.writing_steps, ["seed", "buy"]);
}

#[test]
fn a_raw_body_that_is_shaped_as_json_or_xml_keeps_its_values_values() {
    for (written, sent) in
        [(r#"[ {"a": "{{v}}"}]"#, r#"[ {"a": "\"<"}]"#), ("<a>{{v}}</a>", "<a>&quot;&lt;</a>"), ("{{v}} it", "\"< it")]
    {
        let step = format!("{{request: {{url: 'http://shop.test/', body: {{type: raw, content: '{written}'}}}}}}");
        let program = program("variables: {v: '\"<'}", &step);
        let Body::Text(body) = &first_request(&program).body else { panic!("{written} is not text") };
        assert_eq!(render(&program, body), sent);
    }
}
