use loadline_metrics::names;

use crate::harness::{Test, get};
use crate::stub::{Stub, answer, ok};

#[test]
fn a_script_sends_requests_reads_files_and_sets_variables_for_later_steps() {
    let stub = Stub::start(|_| vec![answer(200, "Set-Cookie: s=1\r\n", r#"{"id": 5}"#)]);
    let script = r#"
        const answer = await http.post(vars.base + "/made", files.rows("users.csv")[1]);
        vars.id = answer.json().id + 1;
        check("made", answer.ok);
        metrics.counter("orders", 2);
    "#;
    let ran = Test::new(&stub.url, "iterations: 1", &["{id: js, script: {file: make.js}}", &get("/{{id}}")].join(","))
        .file("make.js", script)
        .file("users.csv", "name\nann\nbo\n")
        .run()
        .clean();
    let seen = stub.seen();
    assert_eq!(
        (seen[0].text().as_str(), seen[1].target.as_str(), seen[1].header("cookie")),
        (r#"{"name":"bo"}"#, "/6", "s=1".into())
    );
    assert_eq!((ran.requests_of("js"), ran.rate(names::CHECKS), ran.count("orders")), (1, (1, 1), 2));
}

#[test]
fn hooks_sign_a_request_and_see_its_answer_and_their_own_requests_count_apart() {
    let stub = Stub::start(|_| ok("fine"));
    let step = r#"{id: signed, request: {url: /, body: {type: raw, content: 'what do ya want for nothing?'}},
        before: 'request.headers["X-Signature"] = crypto.hmac("sha256", "Jefe", request.body)',
        after: 'log(response.status, response.body); await http.get(vars.base + "/audit")'}"#;
    let ran = Test::once(&stub.url, step).run().clean();
    // Test case 2 of RFC 4231.
    assert_eq!(
        stub.seen()[0].header("x-signature"),
        "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
    );
    assert_eq!(ran.steps().iter().flat_map(|step| &step.logs).collect::<Vec<_>>(), ["200 fine"]);
    assert_eq!((ran.requests_of("signed"), ran.requests_of("signed/hook")), (1, 1));
}

#[test]
fn a_script_cannot_break_a_request() {
    let stub = Stub::start(|_| ok(""));
    for hook in [
        r#"request.headers["A"] = "1\r\nB: 2""#,
        r#"request.headers["A: 1\r\nB"] = "2""#,
        r#"request.method = "GET / HTTP/1.1\r\n""#,
    ] {
        assert_eq!(
            Test::once(&stub.url, &format!("{{request: {{url: /}}, before: '{hook}'}}")).run().causes(),
            ["invalid request"]
        );
    }
    assert!(stub.seen().is_empty());
}

#[test]
fn a_script_that_throws_spins_or_hoards_fails_its_step_and_the_run_goes_on() {
    for script in [
        "throw new Error(\"no\")",
        "for (;;) {}",
        "const all = []; for (;;) all.push(new Uint8Array(1e7))",
        "metrics.counter(\"reqs\")",
    ] {
        let stub = Stub::start(|_| ok(""));
        let ran = Test::new(
            &stub.url,
            "iterations: 1",
            &format!("{{request: {{url: /hooked}}, before: '{script}'}}, {}", get("/next")),
        )
        .run();
        assert_eq!((ran.causes(), ran.count(names::SCRIPT_ERRORS)), (vec!["script error".into()], 1), "{script}");
        assert_eq!((stub.targets(), ran.rate(names::ITERATION_FAILED)), (vec!["/next".into()], (1, 1)));
    }
}

#[test]
fn a_waiting_script_holds_up_no_other_vu() {
    let all_vus = std::sync::Barrier::new(6);
    let stub = Stub::start(move |_| {
        all_vus.wait();
        ok("")
    });
    let step = "{script: 'await sleep(10); await http.get(vars.base)'}";
    assert_eq!(
        Test::new(&stub.url, "type: per-vu-iterations, vus: 6, iterations: 2", step).run().clean().count(names::REQS),
        12
    );
}
