//! Phrases that many rules need.

use std::time::Duration;

/// Whether `character` has no width: a mark of direction, or a space that only allows a line break.
pub(crate) fn is_invisible(character: char) -> bool {
    matches!(
        character,
        '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{202a}'..='\u{202e}' | '\u{2060}'
            | '\u{2066}'..='\u{2069}' | '\u{feff}'
    )
}

/// `1 tool`, `2 tools`.
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// `a, b and c`, or `a, b, c, d, e and 7 more`.
pub(crate) fn list<T: AsRef<str>>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let mut shown: Vec<String> = items
        .by_ref()
        .take(5)
        .map(|item| item.as_ref().to_owned())
        .collect();
    let last = match items.count() {
        0 => shown.pop().unwrap_or_default(),
        more => format!("{more} more"),
    };
    if shown.is_empty() {
        last
    } else {
        format!("{} and {last}", shown.join(", "))
    }
}

/// `12 ms`, `2.5 s`.
pub(crate) fn duration(time: Duration) -> String {
    if time.as_secs() == 0 {
        format!("{} ms", time.as_millis())
    } else {
        format!("{:.1} s", time.as_secs_f64())
    }
}

/// `0.25 ms`, `12.3 ms`, `480 ms`, `2.5 s`.
pub(crate) fn latency(time: Duration) -> String {
    match time.as_secs_f64() * 1000.0 {
        milliseconds @ ..10.0 => format!("{milliseconds:.2} ms"),
        milliseconds @ ..100.0 => format!("{milliseconds:.1} ms"),
        _ => duration(time),
    }
}

/// `1,250,000`.
pub(crate) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// `2.5 a second`, `12,000 a second`.
pub(crate) fn rate(per_second: f64) -> String {
    match per_second {
        ..1.0 => format!("{per_second:.2} a second"),
        ..100.0 => format!("{per_second:.1} a second"),
        _ => format!("{} a second", grouped(per_second.round() as u64)),
    }
}

/// `512 bytes`, `48 KB`, `1.5 MB`, `230 MB`.
pub(crate) fn size(bytes: u64) -> String {
    match bytes as f64 / 1024.0 {
        ..1.0 => count(bytes as usize, "byte"),
        kilobytes @ ..1000.0 => format!("{kilobytes:.0} KB"),
        kilobytes @ ..10_000.0 => format!("{:.1} MB", kilobytes / 1024.0),
        kilobytes => format!("{:.0} MB", kilobytes / 1024.0),
    }
}

/// The candidate that `typed` was most likely meant to be, ignoring case and separators.
pub(crate) fn closest<'a>(
    typed: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let typed = fold(typed);
    // The distance takes quadratic time, and a server chooses its names.
    if typed.len() > 256 {
        return None;
    }
    let allowed = (typed.len() / 3).clamp(1, 4);
    let mut best = None;
    let mut best_distance = allowed + 1;
    for candidate in candidates {
        let name = fold(candidate);
        // The distance is at least the difference in length, which spares most comparisons.
        if name.len().abs_diff(typed.len()) > allowed {
            continue;
        }
        let distance = strsim::osa_distance(&typed, &name);
        if distance < best_distance {
            best = Some(candidate);
            best_distance = distance;
        }
    }
    best
}

/// The letters and digits of `name`, in lower case.
pub(crate) fn fold(name: &str) -> String {
    let kept: String = name.chars().filter(|c| c.is_alphanumeric()).collect();
    kept.to_lowercase()
}
