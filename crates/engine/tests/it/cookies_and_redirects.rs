use loadline_metrics::names;

use crate::harness::{Test, get};
use crate::stub::{Stub, answer, ok};

#[test]
fn a_cookie_set_by_a_redirect_is_sent_once_to_its_own_host_by_its_own_vu() {
    let other = Stub::start(|_| ok(""));
    let away = format!("Location: http://other.test:{}/\r\n", other.port);
    let stub = Stub::start(move |seen| match seen.target.split_once("?vu=").unwrap() {
        ("/login", vu) => vec![answer(302, &format!("Set-Cookie: sid=of-{vu}\r\nLocation: /hop?vu={vu}\r\n"), "")],
        ("/hop", vu) => vec![answer(302, &format!("Location: /home?vu={vu}\r\n"), "")],
        _ => vec![answer(302, &away, "")],
    });
    let step = "{request: {url: '/login?vu={{__VU}}', headers: {Authorization: mine}}}";
    let test = Test::new(&stub.url, "type: per-vu-iterations, vus: 4, iterations: 1", step);
    let ran = test.with("options: {hosts: {other.test: 127.0.0.1}}").run().clean();
    assert_eq!((ran.count(names::REQS), stub.seen().len(), other.seen().len()), (4, 12, 4));
    for seen in stub.seen() {
        let (path, vu) = seen.target.split_once("?vu=").unwrap();
        assert_eq!(seen.header("cookie"), if path == "/login" { String::new() } else { format!("sid=of-{vu}") });
        assert_eq!(seen.header("authorization"), "mine");
    }
    assert!(
        other.seen().iter().all(|seen| seen.header("cookie").is_empty() && seen.header("authorization").is_empty())
    );
}

#[test]
fn cookies_live_as_long_as_the_test_says() {
    for (lifetime, expected) in
        [("vu", ["", "a=1", "a=1", "a=1"]), ("iteration", ["", "a=1", "", "a=1"]), ("off", [""; 4])]
    {
        let stub = Stub::start(|_| vec![answer(200, "Set-Cookie: a=1\r\n", "")]);
        let test = Test::new(&stub.url, "iterations: 2", &[get("/x"), get("/y")].join(","));
        test.with(&format!("options: {{cookies: '{lifetime}'}}")).run().clean();
        assert_eq!(stub.seen().iter().map(|seen| seen.header("cookie")).collect::<Vec<_>>(), expected);
    }
}

#[test]
fn cookies_obey_paths_and_expiry_and_yield_to_the_steps_own() {
    let stub = Stub::start(|seen| match seen.target.as_str() {
        "/set" => vec![answer(200, "Set-Cookie: a=1\r\nSet-Cookie: b=2; Path=/admin\r\n", "")],
        "/clear" => vec![answer(200, "Set-Cookie: a=; Max-Age=0\r\n", "")],
        _ => ok(""),
    });
    let own = "{request: {url: /admin/x, headers: {Cookie: a=own}}}".into();
    Test::once(&stub.url, &[get("/set"), own, get("/clear"), get("/after")].join(",")).run().clean();
    assert_eq!(stub.seen().iter().map(|seen| seen.header("cookie")).collect::<Vec<_>>(), ["", "b=2; a=own", "a=1", ""]);
}

#[test]
fn an_extractor_finds_a_cookie_that_a_redirect_set() {
    let stub = Stub::start(|seen| {
        if seen.target == "/login" {
            vec![answer(303, "Set-Cookie: cart=77\r\nLocation: home\r\n", "")]
        } else {
            ok("")
        }
    });
    let login = "{request: {url: /login}, extract: [{var: cart, from: cookie, expr: cart}]}";
    Test::once(&stub.url, &[login, &get("/{{cart}}")].join(",")).run().clean();
    assert_eq!(stub.targets(), ["/login", "/home", "/77"]);
}

#[test]
fn a_post_becomes_a_get_unless_the_redirect_says_to_keep_it() {
    for (status, method, body) in
        [(301, "GET", ""), (302, "GET", ""), (303, "GET", ""), (307, "POST", "x"), (308, "POST", "x")]
    {
        let stub = Stub::start(
            move |seen| if seen.number == 0 { vec![answer(status, "Location: /to\r\n", "")] } else { ok("") },
        );
        Test::once(&stub.url, "{request: {url: /, body: {type: raw, content: x, contentType: text/plain}}}")
            .run()
            .clean();
        let next = &stub.seen()[1];
        assert_eq!((next.method.as_str(), next.text().as_str()), (method, body), "{status}");
        assert_eq!(next.header("content-type").is_empty(), body.is_empty());
    }
}

#[test]
fn a_loop_of_redirects_fails_and_an_unfollowed_one_is_the_answer() {
    let stub = Stub::start(|_| vec![answer(302, "Location: /again\r\n", "")]);
    let ran =
        Test::once(&stub.url, "{request: {url: /, maxRedirects: 3}}, {request: {url: /, followRedirects: false}}")
            .run();
    assert_eq!(
        (ran.causes(), ran.steps()[1].status, stub.seen().len()),
        (vec!["too many redirects".into()], Some(302), 5)
    );
}

#[test]
fn the_cookies_of_setup_reach_teardown_and_only_if_asked_the_vus() {
    for (shares, in_load) in [(false, ""), (true, "admin=1")] {
        let stub = Stub::start(|seen| vec![answer(200, &format!("Set-Cookie: admin={}\r\n", seen.number + 1), "")]);
        Test::new(&stub.url, "iterations: 2", &get("/load"))
            .with(&format!("options: {{cookies: iteration, shareSetupCookies: {shares}}}"))
            .with("setup: [{request: {url: /setup}}]\nteardown: [{request: {url: /teardown}}]")
            .run()
            .clean();
        assert_eq!(
            stub.seen().iter().map(|seen| seen.header("cookie")).collect::<Vec<_>>(),
            ["", in_load, in_load, "admin=1"]
        );
    }
}
