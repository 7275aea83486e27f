//! Data files as people save them.

use loadline_plan::{Bundle, Table, rows_as_json};
use proptest::prelude::*;

use crate::written::*;

const CLEAN: &str = "code,first_name\n007,Zoë\n12,\"Lee, Ann\"\n";

fn reading(name: &str, bytes: &[u8]) -> Bundle {
    let test = full(&format!("data: {{users: {name}}}"), "{request: {url: '/{{users.code}}/{{users.first_name}}'}}");
    Bundle::new([("test.yaml", test.as_bytes()), (name, bytes)]).unwrap()
}

fn cells(name: &str, bytes: &[u8]) -> Vec<String> {
    let source = built(&reading(name, bytes)).program.data.remove(0);
    let cells = (0..source.table.len()).flat_map(|row| source.columns.iter().map(move |(column, _)| (row, *column)));
    cells.map(|(row, column)| source.table.value(row, column).as_str().to_owned()).collect()
}

fn utf16(text: &str) -> Vec<u8> {
    "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes).collect()
}

#[test]
fn a_table_is_the_same_however_it_was_saved() {
    let texts = [
        CLEAN,
        "\u{feff}code;first_name\r\n007;Zoë\r\n12;Lee, Ann\r\n",
        "code\tfirst_name\n007\tZoë\n12\tLee, Ann",
        "sep=;\ncode;first_name\n007;Zoë\n12;Lee, Ann\n",
        "Users, March;\n;\n\nCODE;First Name\n007;Zoë\n;\n12;Lee, Ann\n;\n\n",
        "First-Name,note,Code,,\nZoë,\"two\nlines\",007,,\n\"Lee, Ann\",,12,,\n",
        "code,first_name\r007,Zoë\rcode,first_name\r12,\"Lee, Ann\"\r",
    ];
    let clean = built(&reading("users.csv", CLEAN.as_bytes())).outline.identity;
    for bytes in texts.map(|text| text.as_bytes().to_vec()).into_iter().chain([utf16(texts[2])]) {
        assert_eq!(cells("users.csv", &bytes), ["007", "Zoë", "12", "Lee, Ann"], "{}", String::from_utf8_lossy(&bytes));
        assert_eq!(built(&reading("users.csv", &bytes)).outline.identity, clean);
    }
}

#[test]
fn spaces_are_trimmed_only_where_the_header_has_them_too() {
    assert_eq!(cells("a.csv", b"code, first_name\n1, Ann\n2, \"Bo\"\n"), ["1", "Ann", "2", "Bo"]);
    assert_eq!(cells("a.csv", b"code,first_name\n1, Ann\n"), ["1", " Ann"]);
}

#[test]
fn a_title_is_skipped_above_one_column_and_where_no_column_is_named() {
    assert_eq!(Table::read("a.csv", b"Our codes\nCode\n1\n2\n", &["code"]).unwrap().len(), 2);
    let bundle = files(&[("a.csv", "Staff list;\nid;name\n1;Ann\n2;Bo\n")]);
    assert_eq!(rows_as_json(&bundle, "a.csv").unwrap(), r#"[{"id":"1","name":"Ann"},{"id":"2","name":"Bo"}]"#);
}

#[test]
fn json_rows_keep_their_types_and_digits() {
    let rows = [r#"{"code": 9007199254740993123, "First Name": "Zo\u00eb"}"#, r#"{"code": [1, 2]}"#];
    for text in [
        format!("[{}]", rows.join(",")),
        rows.join("\r\n"),
        format!("\u{feff}{{\"count\": 2, \"users\": [{}]}}", rows.join(",")),
    ] {
        assert_eq!(cells("users.json", text.as_bytes()), ["9007199254740993123", "Zoë", "[1, 2]", ""]);
    }
}

#[test]
fn a_file_that_could_be_misread_is_refused_with_its_cause() {
    let cases: [(&str, &[u8], &str); 10] = [
        (
            "a.csv",
            b"code,first_name\n1,Ann\n\n2,Lee, Bo\n3,Cy\n",
            "a.csv:4: the header has 2 columns, and this row has 3",
        ),
        ("a.csv", b"code,first_name\n1,Ann\n2,Bo\nTotal: 2\n", "a.csv:4: the header has 2 columns, and this row has 1"),
        ("a.csv", b"code,first_name\n1,\"Ann\n2,Bo\n", "a.csv:2: a quote opens a cell and is never closed"),
        ("a.csv", b"code,first_name\n1,Zo\xeb\n", "a.csv:2: the file is not UTF-8 text"),
        ("a.csv", b"code,Code,first_name\n1,2,Ann\n", "two columns are named `Code`"),
        ("a.csv", b"code,frist_name\n1,Ann\n", "no column `first_name` (did you mean `frist_name`?)"),
        ("a.csv", b"code,first_name\n", "the file has no rows"),
        ("a.csv", b"code,first_name,paid\n1,Ann,2\nTotal,,2\n", "a.csv:3: the last row looks like a row of totals"),
        ("a.xlsx", b"PK\x03\x04", "save the sheet as CSV"),
        ("a.json", b"[{\"code\": 1},\n{]", "a.json:2: not valid JSON"),
    ];
    for (name, bytes, words) in cases {
        refused(&reading(name, bytes), words);
    }
}

#[test]
fn only_a_scenario_that_reads_the_data_takes_rows() {
    let test = full("data: {users: {file: u.csv, order: unique}}", "{request: {url: /}}")
        + "- steps: [{script: 'log(vars.get(\"users.code\"))'}]";
    let program = built(&files(&[("test.yaml", &test), ("u.csv", CLEAN)])).program;
    assert_eq!([&program.scenarios[0].data[..], &program.scenarios[1].data[..]], [&[][..], &[0]]);
}

#[test]
fn a_million_rows_are_read() {
    let text: String =
        std::iter::once("code,first_name\n".to_owned()).chain((0..1_000_000).map(|row| format!("{row},n\n"))).collect();
    let table = Table::read("users.csv", text.as_bytes(), &["code"]).unwrap();
    assert_eq!((table.len(), table.value(999_999, 0).as_str()), (1_000_000, "999999"));
}

proptest! {
    #![proptest_config(crate::properties::seeded(200))]

    #[test]
    fn any_cell_that_is_quoted_comes_back(
        rows in prop::collection::vec(["[a0][a-z0 ,;|\t\"\né]{0,6}", "[a-z0 ,;|\t\"\né]{0,6}"], 1..6),
        delimiter in prop::sample::select(vec![",", ";", "\t", "|"]),
    ) {
        let line = |row: &[String; 2]| row.each_ref().map(|cell| format!("\"{}\"", cell.replace('"', "\"\""))).join(delimiter) + "\r\n";
        let text = format!("code{delimiter}first_name\r\n{}", rows.iter().map(line).collect::<String>());
        prop_assert_eq!(cells("a.csv", text.as_bytes()), rows.concat());
    }

    #[test]
    fn no_data_file_causes_a_panic(text in "[ab1é,;\t\"\r\n\\[\\]{}: ]{0,40}", is_json: bool) {
        if let Ok(rows) = rows_as_json(&files(&[("a.json", &text), ("a.csv", &text)]), if is_json { "a.json" } else { "a.csv" }) {
            prop_assert!(serde_json::from_str::<Vec<serde_json::Value>>(&rows).is_ok_and(|rows| !rows.is_empty()));
        }
    }
}
