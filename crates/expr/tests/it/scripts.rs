use std::cell::Cell;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use loadline_expr::{
    Effect, Files, Host, Input, Interpreter, Invocation, Progress, Reply, SampleKind, Script, ScriptError,
    ScriptRequest,
};

use crate::fixture::{ORDER, Vu, answer};

struct OneFile;

impl Files for OneFile {
    fn bytes(&self, name: &str) -> Option<Arc<[u8]>> {
        (name == "keys.json").then(|| Arc::from("\u{feff}{\"key\": \"é\"}".as_bytes()))
    }

    fn rows(&self, _: &str) -> Result<String, String> {
        Ok(r#"[{"code": "007"}]"#.to_owned())
    }
}

/// Each look at it takes a millisecond, so no test depends on the machine's speed.
fn ticking_cpu_time() -> Duration {
    thread_local!(static TICKS: Cell<u64> = const { Cell::new(0) });
    Duration::from_millis(TICKS.replace(TICKS.get() + 1))
}

struct Runner {
    vu: Vu,
    interpreter: Interpreter,
    effects: Vec<Effect>,
}

impl Runner {
    fn new() -> Self {
        let vu = Vu::with(&[("code", "007"), ("out", "")]);
        Self {
            interpreter: Interpreter::new(vu.names.clone(), Rc::new(OneFile), ticking_cpu_time),
            vu,
            effects: Vec::new(),
        }
    }

    fn start(&mut self, source: &str, input: Input<'_>) -> (Invocation, Progress) {
        let host = Host { vars: &mut self.vu.vars, effects: &mut self.effects };
        self.interpreter.start(&Script::compile("test", source).unwrap(), input, host)
    }

    fn resume(&mut self, invocation: &mut Invocation, reply: Reply<'_>) -> Progress {
        invocation.resume(reply, Host { vars: &mut self.vu.vars, effects: &mut self.effects })
    }

    fn run(&mut self, source: &str) -> Result<Option<ScriptRequest>, ScriptError> {
        match self.start(source, Input { request: None, answer: Some(&answer(ORDER)) }).1 {
            Progress::Done(outcome) => outcome,
            waiting => panic!("{waiting:?}"),
        }
    }

    fn value_of(&mut self, expression: &str) -> &str {
        self.run(&format!("vars.out = {expression}")).unwrap_or_else(|error| panic!("{expression}: {error}"));
        self.vu.get("out").unwrap()
    }
}

#[test]
fn a_script_reads_variables_the_response_and_files() {
    let mut runner = Runner::new();
    for (expression, expected) in [
        ("[vars.code, vars.get('code'), vars.nothing === undefined, vu.id]", r#"["007","007",true,3]"#),
        (
            "[response.status, response.duration, response.headers['x-total'], response.cookies.session]",
            r#"[201,120,"42","s-1"]"#,
        ),
        (
            "({id: response.json().id, next: response.json().id + 1n})",
            r#"{"id":9007199254740993123,"next":9007199254740993124}"#,
        ),
        ("vars.out.id", "9007199254740993123"),
        ("files.json('keys.json').key + files.rows('users.csv')[0].code + files.bytes('keys.json').length", "é00716"),
        ("fake.email().endsWith('@example.com')", "true"),
    ] {
        assert_eq!(runner.value_of(expression), expected);
    }
    runner.run("vars['made' + 1] = 5; vars.code = 'x'; delete vars.code").unwrap();
    assert_eq!(runner.value_of("vars.made1 + vars.code"), "5007");
}

#[test]
fn hashes_and_codecs_give_the_published_values() {
    let mut runner = Runner::new();
    for (expression, expected) in [
        ("crypto.md5('abc')", "900150983cd24fb0d6963f7d28e17f72"),
        ("crypto.sha1('abc', 'base64')", "qZk+NkcGgWq6PiVxeFDCbJzQ2J0="),
        (
            "crypto.hmac('SHA-256', 'Jefe', 'what do ya want for nothing?')",
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843",
        ),
        (
            "crypto.hmac('sha1', hex.decode('0b'.repeat(20), 'bytes'), 'Hi There')",
            "b617318655057264e28bc0b6fb378c8ef146be00",
        ),
        ("[base64.encode('é?>'), base64url.encode('é?>'), base64.decode('w6k/Pg==')].join(' ')", "w6k/Pg== w6k_Pg é?>"),
    ] {
        assert_eq!(runner.value_of(expression), expected);
    }
}

#[test]
fn a_before_hook_changes_the_request_and_nothing_else() {
    let request = ScriptRequest {
        method: "POST".into(),
        url: "http://h/a?b=1".into(),
        headers: vec![("Accept".into(), "*/*".into())],
        body: vec![0xff, 0],
        ..ScriptRequest::default()
    };
    let mut runner = Runner::new();
    let mut hook = |source| runner.start(source, Input { request: Some(&request), answer: None }).1;
    assert_eq!(hook("request.headers.accept"), Progress::Done(Ok(None)));
    let headers = vec![("Accept".into(), "text/csv".into()), ("X-Signed".into(), "/a?b=1 ff00".into())];
    assert_eq!(
        hook(
            "request.headers.ACCEPT = 'text/csv'; request.headers['X-Signed'] = `${request.path} ${hex.encode(request.body)}`"
        ),
        Progress::Done(Ok(Some(ScriptRequest { headers, ..request.clone() })))
    );
    assert!(matches!(hook("request.header = {}"), Progress::Done(Err(_))));
}

#[test]
fn requests_and_pauses_are_handed_to_the_engine_in_order() {
    let mut runner = Runner::new();
    let source = "const response = await http.post('http://h/a', {code: vars.code}, {name: 'save'});
        await sleep(250);
        try { await http.get('http://h/b') } catch (error) { vars.out = `${response.status} ${error.message}` }";
    let (mut call, progress) = runner.start(source, Input::default());
    let expected = ScriptRequest {
        method: "POST".into(),
        url: "http://h/a".into(),
        headers: vec![("Content-Type".into(), "application/json".into())],
        body: br#"{"code":"007"}"#.to_vec(),
        name: Some("save".into()),
        timeout: None,
    };
    assert_eq!(progress, Progress::Send(expected));
    assert_eq!(runner.value_of("'another call runs meanwhile'"), "another call runs meanwhile");
    assert_eq!(runner.resume(&mut call, Reply::Answer(&answer(""))), Progress::Sleep(Duration::from_millis(250)));
    assert!(matches!(runner.resume(&mut call, Reply::Slept), Progress::Send(request) if request.url == "http://h/b"));
    assert_eq!(runner.resume(&mut call, Reply::Failed("refused")), Progress::Done(Ok(None)));
    assert_eq!(runner.vu.get("out"), Some("201 refused"));
}

#[test]
fn logs_checks_and_samples_are_recorded() {
    let mut runner = Runner::new();
    runner.run("log('a', {b: 1}); check('paid', response.json().paid); metrics.counter('orders'); metrics.rate('hit', false)").unwrap();
    let sample = |metric: &str, kind, value| Effect::Sample { metric: metric.into(), kind, value };
    let expected = [
        Effect::Log(r#"a {"b":1}"#.into()),
        Effect::Check { name: "paid".into(), passed: true },
        sample("orders", SampleKind::Counter, 1.0),
        sample("hit", SampleKind::Rate, 0.0),
    ];
    assert_eq!(runner.effects, expected);
}

#[test]
fn mistakes_fail_the_call_with_their_line() {
    for (source, expected) in [
        ("\nthrow new Error('no stock')", "no stock (line 2)"),
        ("total = 1", "total is not defined (line 1)"),
        ("\n\nhttp.get('http://h').status", "the response is not there yet: put `await` before the request (line 3)"),
        ("metrics.timing('wait', 'slow')", "`wait` cannot take slow (line 1)"),
        ("files.text('../other')", "`../other` is not among the test's files (line 1)"),
        ("(async () => { throw new Error('lost') })()", "lost (line 1)"),
        ("await new Promise(() => {})", "the script awaits a promise that never settles"),
        (
            "class Late extends Error { constructor() { super('late'); this.name = 'Late' } }; throw new Late()",
            "late (line 1)",
        ),
    ] {
        assert_eq!(Runner::new().run(source).unwrap_err().to_string(), expected);
    }
}

#[test]
fn compiling_finds_syntax_errors_and_runs_nothing() {
    let error = Script::compile("s", "let a = 1;\nlet b = ;\n").unwrap_err();
    assert!(error.message.ends_with("(line 2)") && error.offset == Some(11), "{error:?}");
    Script::compile("s", "for (;;) {} // no end").unwrap();
    Script::compile("s", "}); for (;;) {} (function () {").unwrap_err();
    Script::compile("s", &"(".repeat(100_000)).unwrap_err();
}

#[test]
fn a_call_past_a_limit_is_stopped_and_the_next_one_runs() {
    let mut runner = Runner::new();
    for (source, limit) in [
        ("for (;;) { try { for (;;) {} } catch {} }", "1 s of CPU time"),
        ("for (;;) await null", "1 s of CPU time"),
        ("/(a+)+$/.test('a'.repeat(50) + 'b')", "1 s of CPU time"),
        ("const kept = []; for (;;) kept.push(new Uint8Array(1 << 20))", "64 MiB of memory"),
        ("const line = 'x'.repeat(1 << 22); for (let n = 0; n < 20; n++) log(line)", "64 MiB of memory"),
        ("const deeper = () => deeper() + 1; deeper()", "stack size"),
    ] {
        let error = runner.run(source).unwrap_err();
        assert!(error.message.contains(limit), "{source}: {error}");
        assert_eq!(runner.value_of("new Uint8Array(48 << 20).length"), "50331648");
    }
}

#[test]
fn waiting_calls_each_have_their_own_memory() {
    let mut runner = Runner::new();
    let calls = [(); 3]
        .map(|()| runner.start("const kept = new Uint8Array(40 << 20); await sleep(1); kept[0]", Input::default()));
    for (mut call, _) in calls {
        assert_eq!(runner.resume(&mut call, Reply::Slept), Progress::Done(Ok(None)));
    }
}

#[test]
fn nothing_leaks_from_one_call_into_the_next() {
    let mut runner = Runner::new();
    for place in [
        "globalThis",
        "Object.prototype",
        "Array.prototype.map",
        "Math",
        "http",
        "http.get",
        "fake",
        "Object.getPrototypeOf([].values())",
        "Object.getPrototypeOf(async () => {})",
        "Function('return this')()",
    ] {
        runner.run(&format!("try {{ {place}.leak = 'leaked' }} catch {{}}")).unwrap();
        assert_eq!(runner.value_of(&format!("{place}.leak === 'leaked'")), "false", "{place}");
    }
    runner.run("var a = 1; function b() {}; try { (0, eval)('var c = 1') } catch {}").unwrap();
    assert_eq!(runner.value_of("[typeof a, typeof b, typeof c, typeof require].join()"), ["undefined"; 4].join(","));
}

#[test]
fn random_numbers_repeat_with_the_seed() {
    let draw = || Runner::new().value_of("[Math.random(), crypto.randomUUID()]").to_owned();
    assert_eq!(draw(), draw());
}

#[test]
fn names_and_files_are_found_in_the_source() {
    let source =
        "vars.a = 1; vars.set('b', 2); vars[\"c\"] ??= 3; vars.n++; if (vars.d == 1) files.rows('data/users.csv')";
    assert_eq!(Script::assigned_names(source), ["a", "b", "c", "n"]);
    assert_eq!(Script::file_names(source), ["data/users.csv"]);
}
