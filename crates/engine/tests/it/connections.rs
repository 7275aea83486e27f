//! Where connections go, and how long they live.

use loadline_egress::{Guard, TargetPolicy};
use loadline_metrics::names;
use loadline_testkit::{Certificates, Nginx, NginxOptions, free_port};

use crate::harness::{Test, get};
use crate::stub::{Act, Stub, answer, ok};

#[test]
fn a_connection_lives_as_long_as_the_test_says() {
    for (reuse, connections) in [("vu", 1), ("iteration", 3), ("off", 6)] {
        let stub = Stub::start(|_| ok(""));
        let test = Test::new(&stub.url, "iterations: 3", &[get("/a"), get("/b")].join(","));
        test.with(&format!("options: {{connectionReuse: '{reuse}'}}")).run().clean();
        assert_eq!(stub.connections(), connections, "{reuse}");
    }
}

#[test]
fn new_connections_spread_over_a_hosts_addresses_and_pass_over_a_dead_one() {
    let stubs = [Stub::start(|_| ok("")), Stub::start(|_| ok(""))];
    let test = |ports: &[u16]| {
        let addresses: Vec<_> = ports.iter().map(|port| format!("'127.0.0.1:{port}'")).collect();
        let options = format!("options: {{connectionReuse: 'off', hosts: {{shop.test: [{}]}}}}", addresses.join(","));
        Test::new("http://shop.test", "iterations: 10", &get("/")).with(&options).run().clean();
    };
    test(&[stubs[0].port, stubs[1].port]);
    assert_eq!(stubs.each_ref().map(|stub| stub.seen().len()), [5, 5]);
    assert_eq!(stubs[0].seen()[0].header("host"), "shop.test");
    test(&[free_port(), stubs[0].port]);
    assert_eq!(stubs[0].seen().len(), 15);
}

#[test]
fn a_proxy_gets_plain_requests_whole_and_tunnels_tls() {
    let certificates = Certificates::generate();
    let nginx =
        Nginx::start_with(NginxOptions { tls: Some(&certificates), ..NginxOptions::default() }, "return 200 far;");
    let port = nginx.port();
    let proxy = Stub::start(move |seen| match (seen.method.as_str(), seen.target.as_str()) {
        ("CONNECT", "shop.test:443") => vec![Act::Send(b"HTTP/1.1 200 OK\r\n\r\n".into()), Act::Tunnel(port)],
        ("CONNECT", _) => vec![answer(407, "", "")],
        _ => ok("near"),
    });
    let steps = ["http://shop.test/a?b=1", "https://shop.test/", "https://closed.test/"].map(get).join(",");
    let options = format!("options: {{proxy: 'http://me:pw@127.0.0.1:{}', tls: {{ca: ca.pem}}}}", proxy.port);
    let ran = Test::once("http://shop.test", &steps).with(&options).file("ca.pem", certificates.ca).run();
    assert_eq!((ran.body(0), ran.body(1), ran.causes()), ("near", "far", vec!["proxy refused".into()]));
    assert_eq!(proxy.targets(), ["http://shop.test/a?b=1", "shop.test:443", "closed.test:443"]);
    assert!(proxy.seen().iter().all(|seen| seen.header("proxy-authorization") == "Basic bWU6cHc="));
}

#[test]
fn the_policy_holds_for_addresses_names_redirects_overrides_proxies_and_scripts() {
    let closed = Stub::start(|_| ok(""));
    let location = format!("Location: {}/\r\n", closed.url);
    let open = Stub::start(move |_| vec![answer(302, &location, "")]);
    let guard = Guard::new(&TargetPolicy::trusted(), vec![([127, 0, 0, 1], closed.port).into()]);
    let script = format!("{{script: 'await http.get(\"{}\")'}}", closed.url);
    for mut test in [
        Test::once(&closed.url, &get("/")),
        Test::once(&format!("http://localhost:{}", closed.port), &get("/")),
        Test::once(&open.url, &get("/")),
        Test::once("http://shop.test", &get("/"))
            .with(&format!("options: {{hosts: {{shop.test: '127.0.0.1:{}'}}}}", closed.port)),
        Test::once(&open.url, &get("/")).with(&format!("options: {{proxy: '{}'}}", closed.url)),
        Test::once(&open.url, &script),
    ] {
        test.guard = guard.clone();
        let ran = test.run();
        assert_eq!((ran.causes()[0].as_str(), ran.rate(names::REQ_FAILED)), ("blocked by the target policy", (1, 1)));
    }
    assert_eq!((open.seen().len(), closed.seen().len()), (1, 0));
}
