//! Text that is safe to show.

/// On one line, with control characters spelled out, so that it cannot steer a terminal or reorder what is around it.
pub fn printable(text: &str) -> String {
    let mut shown = String::with_capacity(text.len());
    for letter in text.chars() {
        match letter {
            '\n' | '\r' | '\t' | '\u{2028}' | '\u{2029}' => shown.push(' '),
            '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}' | '\u{fffe}' | '\u{ffff}' => {
                shown.extend(letter.escape_unicode())
            }
            _ if letter.is_control() => shown.extend(letter.escape_unicode()),
            _ => shown.push(letter),
        }
    }
    shown
}

pub(crate) fn shortened(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// `1,234,567`.
pub(crate) fn grouped(count: u64) -> String {
    match count {
        0..1000 => count.to_string(),
        _ => format!("{},{:03}", grouped(count / 1000), count % 1000),
    }
}

/// Milliseconds as `4.2 s`, `3m 20s` or `2h 5m`.
pub(crate) fn elapsed(millis: f64) -> String {
    let seconds = (millis / 1000.0).round() as u64;
    let two = |large: u64, unit, small: u64, sub| {
        if small == 0 { format!("{large}{unit}") } else { format!("{large}{unit} {small}{sub}") }
    };
    match seconds {
        0..60 => loadline_verdict::Unit::Milliseconds.format(millis),
        60..3600 => two(seconds / 60, "m", seconds % 60, "s"),
        _ => two(seconds / 3600, "h", seconds % 3600 / 60, "m"),
    }
}

pub(crate) fn bytes(count: f64) -> String {
    let (scale, unit) =
        [(1e9, "GB"), (1e6, "MB"), (1e3, "kB")].into_iter().find(|(scale, _)| count >= *scale).unwrap_or((1.0, "B"));
    format!("{} {unit}", loadline_verdict::Unit::Number.format(count / scale))
}
