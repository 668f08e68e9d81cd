//! The formats of strings, as the TypeScript SDKs test them.

use jiff::civil::{DateTime, Time};
use serde_json::Value;

/// Whether JavaScript's `atob` decodes it: padding is optional, and white space is skipped.
pub(super) fn is_base64(value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    let body = text.trim_end_matches(|c: char| c == '=' || c.is_ascii_whitespace());
    let padding = text.bytes().skip(body.len()).filter(|b| *b == b'=').count();
    let mut digits = 0_usize;
    for byte in body.bytes() {
        if byte.is_ascii_alphanumeric() | (byte == b'+') | (byte == b'/') {
            digits += 1;
        } else if !byte.is_ascii_whitespace() {
            return false;
        }
    }
    matches!((digits % 4, padding), (0 | 2 | 3, 0) | (2, 2) | (3, 1))
}

/// RFC 3339, in capitals and with no leap second. A list may hold thousands, so this is no regex.
pub(super) fn is_timestamp(value: &Value) -> bool {
    let text = value.as_str().unwrap_or_default();
    let (local, rest) = text.split_at_checked(19).unwrap_or_default();
    let zone = match rest.strip_prefix('.') {
        Some(fraction) if fraction.starts_with(is_digit) => fraction.trim_start_matches(is_digit),
        _ => rest,
    };
    let is_offset = |offset: &str| fits(offset, "00:00") && offset.parse::<Time>().is_ok();
    fits(local, "0000-00-00T00:00:00")
        && !local.ends_with("60")
        && local.parse::<DateTime>().is_ok()
        && (zone == "Z" || zone.strip_prefix(['+', '-']).is_some_and(is_offset))
}

/// Whether `text` is `template` with any digit for each `0`.
fn fits(text: &str, template: &str) -> bool {
    let zeroed = text.chars().map(|c| if is_digit(c) { '0' } else { c });
    zeroed.eq(template.chars())
}

fn is_digit(c: char) -> bool {
    c.is_ascii_digit()
}

pub(super) fn is_url(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|url| url::Url::parse(url).is_ok())
}
