//! What users are told. One mistake is one error, and all of them come at once.

use insta::assert_snapshot;
use loadline_plan::{Bundle, validate};

use crate::written::{file, files, lines};

fn said(text: &str) -> String {
    lines(&validate(&file(text)))
}

#[test]
fn misspelt_and_misplaced_keys_get_their_fix() {
    assert_snapshot!(said(
        r#"name: t
verison: 1
options: {warmUp: 3s, timeout: soon, followRedirects: maybe}
scenarios:
  - executor: {type: ramping-vu, stages: [{duration: 5s, target: 5}]}
    steps:
      - url: http://shop.test/
      - request:
          urll: http://shop.test/
          checks: [status_code == 200]
        thinktime: 1s
        colour: blue
        stages: []
  - executor: {vus: -1, duration: 1s}
    steps:
      request: {url: "http://shop.test/"}
"#
    ));
}

#[test]
fn faults_in_steps_are_all_found_in_one_pass() {
    assert_snapshot!(said(
        r#"name: ""
version: 2
variables: {base: "http://shop.test", 1st: x}
environments:
  Prod: {variables: {bsae: x}}
scenarios:
  - name: a
    steps:
      - request: {url: "{{base}}/{{later}}", method: GTE, headers: {"a b": "{{bse}}"}}
      - request: {url: "{{base}}/{{$random}}", body: {type: json, content: '{"a": }'}}
        extract: [{var: later, from: regex, expr: "(a)", group: 2}]
        thinkTime: 3s-1s
      - {id: twin, request: {url: "{{base}}/{{open"}, checks: [{type: status, op: lessThen, value: 2}]}
      - {id: twin, request: {url: shop.test/a}, script: "vars.a = 1"}
      - {script: "vars.a = ("}
      - {when: status_code == 200, poll: {until: "true"}, set: {a: 1}}
      - {loop: {times: many, steps: [{record: {visits: 1}}]}}
      - {name: idle}
  - name: a
thresholds:
  - {metric: req_duraton, expr: "p(95)<5"}
  - {metric: req_duration, expr: "p(95)<5", filter: {step: twine}}
"#
    ));
}

#[test]
fn faults_in_a_load_name_the_keys_that_the_executor_takes() {
    assert_snapshot!(said(
        r#"name: t
scenarios:
  - {executor: {type: constant-vus, vus: 2, rate: 3}, steps: &s [{request: {url: "http://shop.test/"}}]}
  - {executor: {type: ramping-vus, stages: [{duration: 10, target: 2}, {target: 1.5}]}, steps: *s}
  - {executor: {rate: 0, duration: 1s}, weight: 2, steps: *s}
  - {executor: {rate: 5, duration: 0s, preAllocatedVUs: 9}, steps: *s}
  - {executor: {vus: 2000000, duration: 1s}, steps: *s}
"#
    ));
}

#[test]
fn faults_in_the_compact_style_are_told_in_its_own_keys() {
    assert_snapshot!(said(
        r#"scenarios:
  - steps:
      - get: /items/${nobody}
        expct: [200]
      - {post: /items, json: {}, body: text}
      - name: neither
      - think: 1-3s
      - {get: /a, post: /b}
thresholds:
  - {metric: http_req_duration, stat: p95, op: "<<", value: 3}
  - {metric: http_req_duration, op: "<", value: 3}
"#
    ));
}

#[test]
fn faults_in_a_suite_name_their_file() {
    let tests = r#"tests:
  - name: a
    steps:
      - http:
          url: "{{host}}/users"
          assertions:
            - status_code == 200
      - llm: {prompt: hello}
      - grpc: {method: Ping}
        assertions: [response.ok == true]
  - name: b
"#;
    let profiles = r#"profiles:
  p:
    phases:
      - {type: constant, duration: 1s, users: 1, rate: 2}
      - {type: ramp_up, duration: 1s}
    thresholds:
      - {metric: speed, operator: lt, value: 1}
"#;
    let others = [("old.yaml", "plan: {name: x}"), ("slip.yaml", "test: []"), ("stray.yaml", "colour: blue")];
    let bundle = files(&[&[("a.yaml", tests), ("load.yaml", profiles)], &others[..]].concat());
    assert_snapshot!(lines(&validate(&bundle)));
}

#[test]
fn a_file_that_cannot_be_parsed_says_where_and_why() {
    let texts: [&[u8]; 12] = [
        b"```yaml\nname: t\n```\n",
        b"name:\xc2\xa0t\nscenarios: []\n",
        b"// a note\n{\n\"name\": \"t\"}",
        b"name: t\nurl: {{base}}/x\n",
        b"{\"name\": \"t\"\n \"scenarios\": []}",
        b"name: t\nscenarios:\n\t- steps: []\n",
        b"name: t\nname: u\n",
        b"name: t\n---\nname: u\n",
        b"name: t\ndescription: caf\xe9\n",
        b"name: !secret t\n",
        b"[1]",
        b"",
    ];
    assert_snapshot!(texts.map(|text| lines(&validate(&Bundle::single("test.yaml", text)))).concat());
}

#[test]
fn an_error_is_shown_under_its_line() {
    let bundle = file(
        r#"name: café
variables: {base: "http://shop.test", user: ann}
scenarios:
  - steps:
      - request:
          url: "{{base}}/crème/{{usr}}"
          body:
            content: |
              first line
                {{missing}}
"#,
    );
    let rendered: Vec<_> = validate(&bundle).iter().map(|error| error.render(&bundle, false)).collect();
    assert_snapshot!(rendered.join("\n\n"));
}

#[test]
fn control_characters_in_a_file_do_not_reach_the_terminal() {
    let bundle =
        file("name: t\n\"\\e[2Jkey\": 1\nvariables: {\"\\e[2J\": 1}\nenvironments: {a: {variables: {\"\\e[2K\": 1}}}");
    let rendered: String = validate(&bundle).iter().map(|error| error.render(&bundle, false)).collect();
    assert!(rendered.contains("unknown key") && !rendered.contains('\x1b'), "{rendered:?}");
}

#[test]
fn habits_from_another_style_or_tool_are_translated() {
    let full = r#"name: t
variables: {a: 1}
options: {insecureSkipTLSVerify: true}
thresholds: {req_duration: ["p(95)<5"]}
scenarios:
  - steps:
      - {request: {url: "http://shop.test/${a}/${unrelated}", body: {colour: blue}}, think: 1s, expect: [200]}
      - {get: /a, checks: [], protocol: http}
"#;
    let compact = r#"baseURL: http://shop.test
thresholds:
  - metric: checks
    stat: rate
    op: >
    value: 0.9
scenarios:
  - steps:
      - {get: "/{{__vu}}", extract: {a: id}}
"#;
    let suite = r#"tests:
  - {name: a, table: [{id: 1}], steps: [{http: {url: "http://shop.test/{{id}}"}, checks: []}]}
  - {name: b, data: [], steps: [{http: {url: "http://shop.test/", json: {}}}]}
"#;
    let script = lines(&validate(&Bundle::single("load.js", &b"export default function () {}"[..])));
    assert_snapshot!([said(full), said(compact), said(suite), script].join("\n"));
}
