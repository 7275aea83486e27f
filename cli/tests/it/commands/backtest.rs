//! `loadline backtest`, on files as people save them.

use serde_json::Value;

use super::desk::Desk;

/// Two series, row by row in turn. `slow` gets a fifth worse at its ninth run.
fn rows(line: impl Fn(&str, f64) -> String) -> String {
    let runs = (0..11).flat_map(|run| [("slow", if run < 8 { 10.5 } else { 12.75 }), ("steady", 7.25)]);
    runs.map(|(series, value)| line(series, value)).collect()
}

fn failures(report: &Value) -> Vec<(&str, u64)> {
    let runs = report["runs"].as_array().unwrap();
    assert_eq!(runs.len(), 22);
    let failed = runs.iter().filter(|run| run["outcome"] == "failed");
    failed.map(|run| (run["series"].as_str().unwrap(), run["index"].as_u64().unwrap())).collect()
}

#[test]
fn a_spreadsheets_file_gives_the_same_outcomes_as_a_clean_one() {
    let desk = Desk::empty();
    desk.write("clean.csv", &format!("series,value\n{}", rows(|series, value| format!("{series},{value}\n"))));
    let saved = rows(|series, value| format!("{};{series}\r\n", value.to_string().replace('.', ",")));
    desk.write("saved.csv", &format!("\u{feff}Nightly results;\r\n;\r\nValue;Series\r\n{saved};\r\n"));

    let clean = desk.run("backtest clean.csv --confirm 1 --json").exits(0).json();
    assert_eq!(failures(&clean), [("slow", 8), ("slow", 9), ("slow", 10)]);
    assert_eq!(desk.run("backtest saved.csv --confirm 1 --json").exits(0).json(), clean);
    desk.run("backtest clean.csv").exits(0).prints("22 runs in 2 series: 9 passed, 3 failed, 10 had no baseline yet");
}

#[test]
fn a_value_that_cannot_be_read_for_certain_is_refused_with_its_row() {
    let desk = Desk::empty();
    let cases = [
        ("series,value\na,1\na,fast\n", "row 2 under the header: `fast` is not a number"),
        ("series,value\na,NaN\n", "`NaN` is not a number"),
        ("series,value\na,1\na,\n", "the value is empty"),
        ("series;value\na;1,500\n", "`1,500` is ambiguous"),
        ("series;value\na;1,5\na;1.500\n", "`1.500` is ambiguous"),
        ("name,time\na,1\n", "needs the columns `series` and `value`, and has: name, time"),
        ("series,value\n", "no rows"),
    ];
    for (text, message) in cases {
        desk.write("runs.csv", text);
        desk.run("backtest runs.csv").exits(2).remarks(message);
    }
    desk.run("backtest absent.csv").exits(2).remarks("cannot read absent.csv");
}
