use std::collections::HashSet;

use loadline_expr::{Escape, Syntax, Template, Value};

use crate::fixture::{ORDER, Vu};

#[test]
fn built_in_values_of_both_syntaxes() {
    let mut vu = Vu::with(&[]);
    vu.vars.set_iteration(9);
    assert_eq!(vu.render("{{__VU}} {{ __ITER }} {{$timestamp}} {{$randInt 4 4}}", Escape::Text), "3 9 1700000000 4");
    assert_eq!(
        vu.render("${__vu} ${__iteration} ${__shard}/${__shards} ${__timestamp} ${__unixMilli}", Escape::Text),
        "3 9 1/2 2023-11-14T22:13:20Z 1700000000123"
    );
    vu.render("${__random}", Escape::Text).parse::<u64>().unwrap();
    assert_eq!(vu.render("{{$randString 12}}", Escape::Text).len(), 12);
    for source in ["{{$uuid}}", "${__uuid}"] {
        assert_eq!(vu.render(source, Escape::Text).parse::<uuid::Uuid>().unwrap().get_version_num(), 4);
    }
}

#[test]
fn a_random_integer_reaches_both_ends() {
    let mut vu = Vu::with(&[]);
    let drawn: HashSet<_> = (0..200).map(|_| vu.render("{{$randInt -1 1}}", Escape::Text)).collect();
    assert_eq!(drawn, ["-1", "0", "1"].map(String::from).into());
}

#[test]
fn faults_are_named_with_their_place() {
    for (source, message, offset) in [
        ("ab {{name", "template error: unterminated {{ at offset 3", 3),
        ("{{$random}}", "template error: unknown function `$random`", 2),
        ("{{$randInt 10 1}}", "template error: in `$randInt`, max 1 is below min 10", 2),
        ("{{$randInt 1}}", "template error: `$randInt` takes two whole numbers", 2),
        ("x{{nmae}}", "unknown variable `nmae`", 1),
        ("{{}}", "template error: expected a variable's name, found `}}`", 2),
        ("{{name | numbr}}", "template error: unknown filter `numbr`", 9),
    ] {
        let error = Vu::with(&[("name", "")]).template(source, Escape::Text).unwrap_err();
        assert_eq!((error.message.as_str(), error.offset), (message, Some(offset)));
    }
    let error = Vu::with(&[]).template("{{fake.emial}}", Escape::Text).unwrap_err();
    assert_eq!(error.help.unwrap(), "did you mean `email`?");
}

#[test]
fn the_other_syntax_and_quoted_braces_are_text() {
    let mut vu = Vu::with(&[("a", "1")]);
    assert_eq!(vu.render("{{a}} $${a}", Escape::Text), "{{a}} $1");
    let template = Template::compile("${a} {{'{{'}}a}}", Syntax::Braces, Escape::Text, &mut vu.names).unwrap();
    assert_eq!(template.render_string(&mut vu.vars).unwrap(), "${a} {{a}}");
}

#[test]
fn a_dotted_name_is_a_column_before_it_is_a_path() {
    let mut vu = Vu::with(&[("users.email", "a@b"), ("users.first name", "Ada")]).and_json("order", ORDER);
    vu.names.slot("unset");
    let source =
        "{{users.email}} {{users['first name']}} {{order.items[1].sku}} {{order.items.length}} <{{order.x}}{{unset}}>";
    assert_eq!(vu.render(source, Escape::Text), "a@b Ada B-2 2 <>");
}

#[test]
fn filters_apply_in_order() {
    let mut vu = Vu::with(&[("a", " abc "), ("none", "")]);
    let source = "{{a | trim | upper}} {{a|trim|base64}} {{none | default 'x y' | urlencode}} {{a | trim | sha256}}";
    let sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
    assert_eq!(vu.render(source, Escape::Text), format!("ABC YWJj x%20y {sha256}"));
}

#[test]
fn a_lone_hole_keeps_its_type_and_a_json_template_gives_json() {
    let mut vu = Vu::with(&[("code", "007")]).and_json("order", ORDER);
    let mut value = |source, escape| vu.template(source, escape).unwrap().render_value(&mut vu.vars).unwrap();
    assert_eq!(value("{{order.total}}", Escape::Text), Value::json("12.50").unwrap());
    assert_eq!(value("{{order.total}} ", Escape::Text), Value::text("12.50 "));
    assert_eq!(value(r#"["{{code}}", 1]"#, Escape::Json).items().unwrap(), [Value::text("007"), Value::from(1)]);
}

#[test]
fn random_data_repeats_with_the_seed_and_differs_between_vus() {
    let source = "{{fake.name}} {{fake.email}} {{fake.internet.ipv4}} {{fake.sentence}} {{$uuid}} {{fake.int 1 9999}}";
    let draw = |seed, vu| Vu::seeded(seed, vu, &[]).render(source, Escape::Text);
    assert_eq!(draw(5, 1), draw(5, 1));
    assert_eq!(HashSet::from([draw(5, 1), draw(5, 2), draw(6, 1), draw(4, 2)]).len(), 4);
}

#[test]
fn every_kind_of_fake_data_varies_and_fits_into_json() {
    let mut vu = Vu::with(&[]);
    let kinds = vu.template("{{fake.nothingLikeIt}}", Escape::Text).unwrap_err().help.unwrap();
    for kind in kinds.strip_prefix("use one of: ").unwrap().split(", ") {
        let drawn: HashSet<_> = (0..20).map(|_| vu.render(&format!("[{{{{fake.{kind}}}}}]"), Escape::Json)).collect();
        assert!(drawn.len() > 1, "{kind}");
        assert!(drawn.iter().all(|json| Value::json(json).is_ok() && json != r#"[""]"#), "{drawn:?}");
    }
}

#[test]
fn fake_addresses_are_distinct_and_reach_nobody() {
    let mut vu = Vu::with(&[]);
    let emails: HashSet<_> = (0..5000).map(|_| vu.render("{{fake.email}}", Escape::Text)).collect();
    assert_eq!(emails.len(), 5000);
    assert!(emails.iter().all(|email| email.ends_with("@example.com")));
}
