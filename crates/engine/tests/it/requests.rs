//! What arrives at the server.

use std::collections::BTreeSet;

use loadline_metrics::names;
use url::form_urlencoded;

use crate::harness::{Test, get};
use crate::stub::{Stub, answer, ok};

const AWKWARD: &str = "a&b=c d/é\"\\?#%+";

#[test]
fn a_value_stays_a_value_in_a_path_a_query_a_form_and_json() {
    let stub = Stub::start(|_| ok(""));
    let steps = r#"{request: {url: '/p/{{v}}?a={{v}}', query: {b: '{{v}}'}}},
        {request: {url: /, body: {type: form, fields: {a: '{{v}}', b: two}}}},
        {request: {url: /, body: {type: json, content: '{"a": "{{v}}"}'}}}"#;
    Test::once(&stub.url, steps).variable("v", AWKWARD).run().clean();
    let seen = stub.seen();
    let values =
        |encoded: &[u8]| form_urlencoded::parse(encoded).map(|(_, value)| value.into_owned()).collect::<Vec<_>>();
    let (path, query) = seen[0].target.split_once('?').unwrap();
    assert_eq!(percent_encoding::percent_decode_str(path.rsplit('/').next().unwrap()).decode_utf8().unwrap(), AWKWARD);
    assert_eq!(values(query.as_bytes()), [AWKWARD, AWKWARD]);
    assert_eq!(values(&seen[1].body), [AWKWARD, "two"]);
    assert_eq!(serde_json::from_slice::<serde_json::Value>(&seen[2].body).unwrap(), serde_json::json!({"a": AWKWARD}));
    assert_eq!(seen[2].header("content-type"), "application/json");
}

#[test]
fn a_value_that_would_break_a_header_is_not_sent() {
    let stub = Stub::start(|_| ok(r#"{"v": "a\r\nX-Extra: 1"}"#));
    let ran =
        Test::once(&stub.url, "{request: {url: /}, extract: {v: $.v}}, {request: {url: /, headers: {X-V: '{{v}}'}}}")
            .run();
    assert_eq!(
        (ran.causes(), ran.rate(names::REQ_FAILED), stub.seen().len()),
        (vec!["invalid request".into()], (1, 2), 1)
    );
}

#[test]
fn a_19_digit_id_survives_extraction_comparison_and_reuse() {
    let stub = Stub::start(|_| ok(r#"{"id": 9007199254740993123}"#));
    let steps = r#"{request: {url: /}, extract: {id: $.id},
            checks: [{type: jsonPath, path: $.id, value: 9007199254740993123}, {type: jsonPath, path: $.id, value: 9007199254740993124}]},
        {request: {url: '/{{id}}', body: {type: json, content: '{"id": {{id}}}'}}}"#;
    let ran = Test::once(&stub.url, steps).run();
    assert_eq!(ran.steps()[0].checks.iter().map(|check| check.passed).collect::<Vec<_>>(), [true, false]);
    assert_eq!(
        (stub.seen()[1].target.as_str(), stub.seen()[1].text()),
        ("/9007199254740993123", r#"{"id": 9007199254740993123}"#.into())
    );
}

#[test]
fn multipart_carries_fields_and_binary_files() {
    let stub = Stub::start(|_| ok(""));
    let step = r#"{request: {url: /, body: {parts: [{name: 'a"b', value: 'vu {{__VU}}'}, {name: f, file: dot.bin, contentType: image/png}]}}}"#;
    Test::once(&stub.url, step).file("dot.bin", [0, 255, 13, 10]).run().clean();
    let seen = &stub.seen()[0];
    let boundary = seen.header("content-type").strip_prefix("multipart/form-data; boundary=").unwrap().to_owned();
    let before = format!(
        "--{boundary}\r\nContent-Disposition: form-data; name=\"a%22b\"\r\n\r\nvu 1\r\n\
         --{boundary}\r\nContent-Disposition: form-data; name=\"f\"; filename=\"dot.bin\"\r\nContent-Type: image/png\r\n\r\n"
    );
    assert_eq!(
        seen.body,
        [before.as_bytes(), &[0, 255, 13, 10], format!("\r\n--{boundary}--\r\n").as_bytes()].concat()
    );
}

#[test]
fn basic_and_bearer_credentials_are_sent() {
    let stub = Stub::start(|_| ok(""));
    let in_url = get(&format!("http://ann:p%40ss@127.0.0.1:{}/", stub.port));
    let steps = format!(
        "{{request: {{url: /, auth: {{username: ann, password: p@ss}}}}}}, {in_url}, {{request: {{url: /, auth: {{token: t}}}}}}"
    );
    Test::once(&stub.url, &steps).run().clean();
    let sent: Vec<_> = stub.seen().iter().map(|seen| seen.header("authorization")).collect();
    assert_eq!(sent, ["Basic YW5uOnBAc3M=", "Basic YW5uOnBAc3M=", "Bearer t"]);
}

#[test]
fn an_empty_post_states_its_length_and_a_head_reads_no_body() {
    let stub = Stub::start(|_| vec![crate::stub::Act::Send(b"HTTP/1.1 204 X\r\nContent-Length: 9\r\n\r\n".into())]);
    Test::once(&stub.url, "{request: {url: /, method: POST}}, {request: {url: /, method: HEAD}}").run().clean();
    assert_eq!(stub.seen().iter().map(|seen| seen.header("content-length")).collect::<Vec<_>>(), ["0", ""]);
    assert_eq!(stub.connections(), 1);
}

const OAUTH: &str = "{request: {url: /api, auth: {tokenUrl: '{{base}}/token', clientId: id, clientSecret: shh, scope: a b}}, thinkTime: 20ms}";

fn token_server(life: &'static str, api_status: u16) -> Stub {
    Stub::start(move |seen| match seen.target.as_str() {
        "/token" => ok(format!(r#"{{"access_token": "t{}", "expires_in": {life}}}"#, seen.number)),
        _ => vec![answer(api_status, "", "")],
    })
}

fn tokens_used(stub: &Stub) -> usize {
    let calls = stub.seen().into_iter().filter(|seen| seen.target == "/api");
    calls.map(|seen| seen.header("authorization")).collect::<BTreeSet<_>>().len()
}

#[test]
fn vus_share_one_oauth_token_which_is_not_measured() {
    let stub = token_server("3600", 200);
    let ran = Test::new(&stub.url, "vus: 8, iterations: 24", OAUTH).run().clean();
    let seen = stub.seen();
    assert_eq!((seen.len(), ran.count(names::REQS), seen[1].header("authorization")), (25, 24, "Bearer t0".into()));
    assert_eq!(
        (seen[0].header("authorization"), seen[0].text()),
        ("Basic aWQ6c2ho".into(), "grant_type=client_credentials&scope=a%20b".into())
    );
}

#[test]
fn an_oauth_token_is_renewed_before_it_expires_and_after_a_refusal() {
    for stub in [token_server("\"1\"", 200), token_server("3600", 401)] {
        Test::new(&stub.url, "vus: 2, duration: 2s", OAUTH).run();
        assert!((2..=3).contains(&tokens_used(&stub)), "{}", tokens_used(&stub));
    }
}

#[test]
fn without_an_oauth_token_the_request_fails_unsent() {
    let stub = Stub::start(|_| vec![answer(400, "", r#"{"error": "invalid_client"}"#)]);
    let ran = Test::once(&stub.url, OAUTH).run();
    assert_eq!((ran.causes(), stub.targets()), (vec!["no OAuth token".into()], vec!["/token".into()]));
}
