use crate::harness::Test;
use crate::stub::{Stub, answer, ok};

const PASSWORD: &str = "hunter \"2\" & é";

#[test]
fn secrets_are_masked_in_traces_and_error_samples_in_every_form() {
    let stub = Stub::start(|seen| match seen.number {
        0 => vec![answer(
            200,
            "Set-Cookie: sid=cookie-value-123; Path=/\r\n",
            r#"{"token": "token-value-456", "id": "plain-id"}"#,
        )],
        _ => vec![answer(500, "", format!("{} {} {:?}", seen.target, seen.text(), seen.headers))],
    });
    let steps = r#"{request: {url: /login}, extract: {token: $.token, id: $.id}},
        {request: {url: '/{{password}}?p={{password}}', headers: {X-Api-Key: header-value-789}, auth: {token: '{{token}}'},
            body: {type: json, content: '{"p": "{{password}}"}'}}, checks: [{type: body, value: other}], after: 'log(vars.password)'},
        {request: {url: /, auth: {username: ann, password: '{{password}}'}, body: {type: xml, content: '<p>{{password}}</p>'}}}"#;
    let ran = Test::once(&stub.url, steps).variable("password", PASSWORD).run();
    let shown = format!("{:#?} {:#?}", ran.traces, ran.measured.errors);
    let basic = stub.seen()[2].header("authorization").replace("Basic ", "");
    for secret in ["hunter", "cookie-value", "token-value", "header-value", &basic] {
        assert!(!shown.contains(secret), "{secret} shows in {shown}");
    }
    assert!(["plain-id", "Bearer ***", "sid=***; Path=/"].iter().all(|kept| shown.contains(kept)), "{shown}");
}

#[test]
fn discarded_bodies_show_nowhere_but_still_reach_extractors() {
    let stub = Stub::start(|seen| if seen.number == 0 { ok(r#"{"id": 3}"#) } else { vec![answer(500, "", "private")] });
    let steps = "{request: {url: /}, extract: {id: $.id}}, {request: {url: '/{{id}}'}}";
    let ran = Test::once(&stub.url, steps).with("options: {discardResponseBodies: true}").run();
    assert_eq!((stub.targets()[1].as_str(), ran.body(1)), ("/3", ""));
    assert!(!format!("{:?}", ran.measured.errors).contains("private"));
}

#[test]
fn a_secret_is_masked_wherever_a_long_text_is_cut() {
    let stub = Stub::start(|seen| vec![answer(500, "", format!("{}{}", &seen.target[1..], "QQsecret ".repeat(5000)))]);
    let steps = (0..9)
        .map(|shift| format!("{{request: {{url: '/{}'}}, checks: [{{type: body, value: x}}]}}", "-".repeat(shift)));
    let ran = Test::once(&stub.url, &steps.collect::<Vec<_>>().join(",")).variable("password", "QQsecret").run();
    assert!(!format!("{:?} {:?}", ran.traces, ran.measured.errors).contains("QQs"));
}

#[test]
fn a_field_named_as_a_credential_is_masked_though_no_variable_holds_it() {
    let stub =
        Stub::start(|_| vec![answer(500, "", r#"{"refresh_token" : "hidden \" hidden", "token": "", "id": "kept"}"#)]);
    let steps = "{request: {url: '/?api_key=hidden&page=2', body: {fields: {newPassword: hidden, user: ann}}}}";
    let ran = Test::once(&stub.url, steps).run();
    let shown = format!("{:?} {:?}", ran.traces, ran.measured.errors);
    assert!(!shown.contains("hidden"), "{shown}");
    assert!(["api_key=***&page=2", "newPassword=***&user=ann"].iter().all(|kept| shown.contains(kept)), "{shown}");
    assert_eq!(ran.body(0), r#"{"refresh_token" : "***", "token": "", "id": "kept"}"#);
}
