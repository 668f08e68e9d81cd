//! The formats of strings, as the TypeScript SDKs test them.

use std::sync::LazyLock;

use regex_lite::Regex;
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

/// RFC 3339, in capitals and with no leap second.
pub(super) fn is_timestamp(value: &Value) -> bool {
    const PATTERN: &str =
        r"^\d{4}-\d\d-\d\dT([01]\d|2[0-3]):[0-5]\d:[0-5]\d(\.\d+)?(Z|[+-]([01]\d|2[0-3]):[0-5]\d)$";
    static TIMESTAMP: LazyLock<Option<Regex>> = LazyLock::new(|| Regex::new(PATTERN).ok());
    let text = value.as_str().unwrap_or_default();
    let (date, _) = text.split_once('T').unwrap_or_default();
    TIMESTAMP.iter().any(|timestamp| timestamp.is_match(text))
        && date.parse::<jiff::civil::Date>().is_ok()
}

pub(super) fn is_url(value: &Value) -> bool {
    value
        .as_str()
        .is_some_and(|url| url::Url::parse(url).is_ok())
}
