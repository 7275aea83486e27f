//! Against a real server, with reqwest as the oracle.

use std::fs;

use loadline_metrics::names;
use loadline_testkit::{Certificates, Nginx, NginxOptions};

use crate::harness::{Test, block_on, get};

const SITE: &str = r#"
    gzip on; gzip_types *; gzip_min_length 1; default_type text/plain;
    location = /small { add_header X-Twice a; add_header X-Twice b; return 200 "hello"; }
    location = /empty { return 204; }
    location = /moved { return 302 /small; }
    location = /protocol { return 200 "$server_protocol $ssl_client_s_dn"; }
    location = /chunked { ssi on; ssi_types *; alias html/page.txt; }
"#;

fn site(options: NginxOptions) -> Nginx {
    let nginx = Nginx::start_with(options, SITE);
    fs::write(nginx.root().join("page.txt"), (0..2000).map(|line| format!("{line} é\n")).collect::<String>()).unwrap();
    nginx
}

fn trusting(test: Test, certificates: &Certificates, more: &str) -> Test {
    test.with(&format!("options: {{tls: {{ca: ca.pem}}, {more}}}")).file("ca.pem", certificates.ca.clone())
}

#[test]
fn answers_agree_with_reqwest_on_every_transport() {
    let certificates = Certificates::generate();
    let paths = ["/small", "/empty", "/moved", "/page.txt", "/chunked", "/missing"];
    for (tls, http2) in [(false, false), (true, false), (true, true), (false, true)] {
        let nginx = site(NginxOptions { tls: tls.then_some(&certificates), http2, ..NginxOptions::default() });
        let mut oracle = reqwest::Client::builder().no_proxy();
        oracle = oracle.tls_certs_only([reqwest::Certificate::from_pem(certificates.ca.as_bytes()).unwrap()]);
        let oracle = if http2 { oracle.http2_prior_knowledge() } else { oracle }.build().unwrap();
        let steps = paths.map(get).join(",") + ", {request: {url: /page.txt, headers: {Accept-Encoding: gzip}}}";
        let version = if http2 && !tls { "httpVersion: http2" } else { "" };
        let ran = trusting(Test::once(&nginx.url(), &steps), &certificates, version).run();
        block_on(async {
            for (step, path) in ran.steps().iter().zip(paths.iter().chain(&["/page.txt"])) {
                let expected = oracle.get(nginx.url() + path).send().await.unwrap();
                let response = step.response.as_ref().unwrap_or_else(|| panic!("{step:#?}"));
                assert_eq!(step.status, Some(expected.status().as_u16()), "{path}");
                assert_eq!(response.line.starts_with("HTTP/2"), http2);
                let twice = response.headers.iter().filter(|(name, _)| name.eq_ignore_ascii_case("x-twice"));
                assert!(twice.map(|(_, value)| value).eq(expected.headers().get_all("x-twice")), "{path}");
                assert_eq!(response.body, expected.text().await.unwrap(), "{path}");
            }
        });
        let compressed = &ran.steps()[paths.len()].response.as_ref().unwrap().headers;
        assert!(
            compressed.iter().any(|(name, value)| name.eq_ignore_ascii_case("content-encoding") && value == "gzip")
        );
    }
}

#[test]
fn the_count_equals_the_servers_though_it_keeps_closing_connections() {
    let certificates = Certificates::generate();
    for http2 in [false, true] {
        let options = NginxOptions { tls: Some(&certificates), http2, ..NginxOptions::default() };
        let nginx = Nginx::start_with(options, "keepalive_requests 7; location / { return 200 ok; }");
        let test = Test::new(&nginx.url(), "vus: 5, duration: 700ms", "{request: {url: /, body: {content: hello}}}");
        let ran = trusting(test, &certificates, "").run().clean();
        assert!(ran.count(names::REQS) > 35);
        assert_eq!((ran.count(names::REQS), ran.count(names::INTERRUPTED_REQS)), (nginx.requests(), 0));
    }
}

#[test]
fn connecting_and_tls_are_phases_of_the_duration() {
    let certificates = Certificates::generate();
    let nginx = site(NginxOptions { tls: Some(&certificates), ..NginxOptions::default() });
    let ran = trusting(Test::new(&nginx.url(), "iterations: 2", &get("/small")), &certificates, "").run().clean();
    for phase in [names::REQ_CONNECTING, names::REQ_TLS] {
        assert!(ran.timing(phase).max() > Some(0.0), "the first request has the phase {phase}");
        assert_eq!((ran.timing(phase).count(), ran.timing(phase).min()), (2, Some(0.0)), "the second has none");
    }
    let phases: f64 = names::PHASES.iter().map(|phase| ran.timing(phase).avg().unwrap()).sum();
    assert!((phases - ran.timing(names::REQ_DURATION).avg().unwrap()).abs() < 0.005);
}

#[test]
fn a_private_authority_must_be_trusted_or_waived() {
    let certificates = Certificates::generate();
    let nginx = site(NginxOptions { tls: Some(&certificates), ..NginxOptions::default() });
    let test = || Test::once(&nginx.url(), &get("/small"));
    assert_eq!(test().run().causes(), ["TLS failed"]);
    assert_eq!(test().with("options: {tls: {insecure: true}}").run().body(0), "hello");
    let other_name = Test::once(&format!("https://other.test:{}", nginx.port()), &get("/small"));
    assert_eq!(trusting(other_name, &certificates, "hosts: {other.test: 127.0.0.1}").run().causes(), ["TLS failed"]);
}

#[test]
fn a_client_certificate_is_presented_and_http1_can_be_forced() {
    let certificates = Certificates::generate();
    let nginx = site(NginxOptions { tls: Some(&certificates), http2: true, require_client_certificate: true });
    let test = || Test::once(&nginx.url(), &get("/protocol"));
    assert_eq!(trusting(test(), &certificates, "").run().causes(), ["status 400"]);
    let ran = test()
        .with("options: {httpVersion: http1, tls: {ca: ca.pem, certificate: me.pem, key: me.key}}")
        .file("ca.pem", certificates.ca)
        .file("me.pem", certificates.client.certificate)
        .file("me.key", certificates.client.key)
        .run();
    assert_eq!(ran.body(0), "HTTP/1.1 CN=client");
}

#[test]
fn a_body_past_the_limit_is_counted_and_its_start_is_checked() {
    for http2 in [false, true] {
        let nginx = site(NginxOptions { http2, ..NginxOptions::default() });
        fs::write(nginx.root().join("large"), [&b"start"[..], &vec![b'.'; 17 << 20], b"end"].concat()).unwrap();
        let step =
            "{request: {url: /large}, checks: [{type: bodyContains, value: start}, {type: bodyContains, value: end}]}";
        let options = format!("options: {{httpVersion: {}}}", if http2 { "http2" } else { "http1" });
        let ran = Test::new(&nginx.url(), "iterations: 1", step).with(&options).run();
        assert_eq!((ran.rate(names::REQ_FAILED), ran.rate(names::CHECKS)), ((0, 1), (1, 2)));
        assert!(ran.count(names::DATA_RECEIVED) > 17 << 20);
    }
}

#[test]
fn distinct_urls_in_one_step_make_one_series() {
    let nginx = Nginx::start("access_log off; location / { return 200 ok; }");
    let series = |iterations| {
        let ran =
            Test::new(&nginx.url(), &format!("vus: 2, iterations: {iterations}"), &get("/{{$uuid}}")).run().clean();
        assert_eq!(ran.count(names::REQS), iterations);
        ran.measured.series.iter().filter(|(key, _)| key.step.is_some()).count()
    };
    assert_eq!(series(5000), series(2));
}
