//! Up to a limit a test works; past it, the refusal names the limit.

use loadline_plan::{Limits, validate};

use crate::written::*;

fn chain(steps: usize) -> String {
    let step = |index: usize| format!("{{request: {{url: '/{{{{v{index}}}}}'}}, extract: {{v{}: $.a}}}}", index + 1);
    full("variables: {base: 'http://shop.test', v0: a}", &(0..steps).map(step).collect::<Vec<_>>().join(",\n    "))
}

#[test]
fn five_thousand_steps_compile_and_one_more_does_not() {
    let outline = built(&file(&chain(5000))).outline;
    assert_eq!((outline.steps.len(), &*outline.steps[4999].id), (5000, "get_5000"));
    refused(&file(&chain(5001)), "more steps than the limit of 5000");
}

#[test]
fn limits_can_be_changed_and_are_no_part_of_the_hash() {
    let bundle = file(&chain(3));
    let strict = bundle.clone().with_limits(Limits { steps: 2, ..Limits::default() });
    refused(&strict, "limit of 2");
    assert_eq!(strict.hash(), bundle.hash());
}

#[test]
fn a_large_file_is_refused_unread() {
    refused(&file(&"[".repeat((8 << 20) + 1)), "larger than the limit of 8 MiB");
    let test = full("data: {users: u.csv}", "{request: {url: '/{{users.a}}'}}");
    let bundle = files(&[("test.yaml", &test), ("u.csv", &"a\n".repeat(1 << 20))]);
    refused(
        &bundle.with_limits(Limits { data_file_bytes: 1 << 20, ..Limits::default() }),
        "`u.csv` is larger than the limit of 1 MiB",
    );
}

#[test]
fn nesting_stops_at_sixty_four() {
    let nested = |depth| {
        full(
            &format!("variables: {{deep: {}{}}}", "[".repeat(depth), "]".repeat(depth)),
            "{request: {url: 'http://shop.test'}}",
        )
    };
    built(&file(&nested(62)));
    refused(&file(&nested(63)), "deeper than the limit of 64");
    refused(&file(&nested(100_000)), "deeper than the limit of 64");
    let through_aliases: String = (1..100).map(|level| format!("a{level}: &a{level} [*a{}]\n", level - 1)).collect();
    refused(&file(&format!("a0: &a0 []\n{through_aliases}")), "deeper than the limit of 64");
}

#[test]
fn aliases_cannot_multiply_a_file() {
    let levels: String =
        (1..12).map(|level| format!("a{level}: &a{level} [{}]\n", format!("*a{}, ", level - 1).repeat(10))).collect();
    refused(&file(&format!("a0: &a0 word\n{levels}")), "with its aliases written out");
}

#[test]
fn defaults_and_hooks_cannot_multiply_a_test() {
    let small = Limits { test_file_bytes: 1 << 14, ..Limits::default() };
    let long = "a".repeat(4000);
    let headers = full(&format!("options: {{headers: {{X-Long: {long}}}}}"), &"{request: {url: /}}, ".repeat(100));
    let hooks = format!("before_each: [{{set: {{a: {long}}}}}]\ntests: [{}]", "{steps: [{wait: 1s}]}, ".repeat(100));
    for text in [headers, hooks] {
        built(&file(&text));
        refused(&file(&text).with_limits(small), "with what its steps share written out");
    }
}

#[test]
fn the_list_of_errors_has_an_end() {
    let found = validate(&file(&full("", &"{request: {url: '/{{nobody}}'}}, ".repeat(600))));
    assert_eq!((found.len(), &*found[500].message), (501, "only the first 500 errors are listed"));
}

#[test]
fn a_flood_of_tiny_steps_is_refused_while_it_is_read() {
    let bundle = file(&full("", &"{},".repeat(1000))).with_limits(Limits { steps: 10, ..Limits::default() });
    refused(&bundle, "more items than the limit of 400 (a test may have at most 10 steps");
}

#[test]
fn the_deepest_groups_fit_a_thread_of_the_usual_size() {
    let nested = |step: &str| format!("{}{step}{}", "{steps: [".repeat(29), "]}".repeat(29));
    built(&file(&full("", &nested("{request: {url: /}}"))));
    built(&file(&format!("tests: [{{steps: [{}]}}]", nested("{http: {url: 'http://shop.test'}}"))));
}
