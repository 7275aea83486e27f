//! Names and error texts stay text in every view.

use loadline_report::{TraceDetail, html, junit, markdown, terminal, trace};
use loadline_verdict::Run;

use crate::runs::{self, PLAIN, Texts};

const HOSTILE: &str = "<img src=x>\"'|\n# [a](b) `c` *d* @all http://e\u{1b}[2J\u{7}\u{9b}\r\u{202e}]]>&";

fn hostile_runs() -> [Run; 2] {
    let texts = Texts { test: HOSTILE, step: HOSTILE, error: HOSTILE };
    [runs::regressed(texts), runs::functional(texts)]
}

#[test]
fn no_view_carries_a_control_character() {
    for run in hostile_runs() {
        let steps = trace(&run.trace.clone().unwrap_or_default(), false, TraceDetail::Full);
        for view in [terminal(&run, false), markdown(&run), html(&run), junit(&run), steps] {
            assert_eq!(
                view.chars().find(|&letter| letter != '\n' && letter.is_control() || letter == '\u{202e}'),
                None
            );
        }
    }
}

#[test]
fn markup_adds_no_tag_to_html_or_xml() {
    for (hostile, plain) in hostile_runs().iter().zip([runs::regressed(PLAIN), runs::functional(PLAIN)]) {
        for view in [html, junit] {
            let text = view(hostile);
            assert!(text.contains("img src=x"));
            assert_eq!(text.matches('<').count(), view(&plain).matches('<').count());
            assert_eq!(text.matches('"').count(), view(&plain).matches('"').count());
        }
    }
}

#[test]
fn markdown_gains_no_line_cell_link_or_mention() {
    let [hostile, plain] = [&hostile_runs()[0], &runs::regressed(PLAIN)].map(markdown);
    let cells = |text: &str| text.lines().map(|line| line.replace("\\|", "").matches('|').count()).collect::<Vec<_>>();
    assert_eq!(cells(&hostile), cells(&plain));
    for live in ["<img", "[a]", " `c`", " *d*", "@all", "http://"] {
        assert!(!hostile.contains(live), "{live}");
    }
}
