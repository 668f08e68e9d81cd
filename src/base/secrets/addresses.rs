//! What stands around an `@`: the password in a URL, or an e-mail address.

use super::{
    Found, PrivateKind,
    names::is_any,
    text::{is_alphanumeric_or, run_length, run_length_back},
    values,
};

/// What ends a file's or a unit's name, as in `icon@2x.png`.
const NOT_DOMAINS: &[&str] = &[
    "png", "jpg", "svg", "js", "mjs", "cjs", "ts", "json", "tgz", "gz", "lock", "patch", "service",
    "socket",
];

pub(crate) fn scan_passwords(text: &str, found: &mut Vec<Found>) {
    if !text.contains('@') {
        return;
    }
    let mut starts = memchr::memmem::find_iter(text.as_bytes(), "://")
        .map(|at| at + 3)
        .peekable();
    while let Some(start) = starts.next() {
        let rest = &text[start..starts.peek().map_or(text.len(), |next| next - 3)];
        let length = run_length(rest, |byte| byte > b' ' && !b"\"`".contains(&byte));
        if let Some(user_info) = user_info(&rest[..length]) {
            scan_user_info(user_info, start, found);
        }
    }
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        found.extend(bare_password(text, at));
    }
}

/// `start` is where `user_info` stands in the text that is searched.
fn scan_user_info(user_info: &str, start: usize, found: &mut Vec<Found>) {
    let (user, password) = user_info.split_once(':').unwrap_or((user_info, ""));
    // A token often stands in the user's place.
    if user.len() >= 16 && values::is_random(user) {
        found.push(Found {
            span: start..start + user.len(),
            kind: PrivateKind::Suspected,
        });
    }
    if values::is_stand_in(password) {
        return;
    }
    let is_real = values::is_unlike_a_word(password) && !password.contains("**");
    let kind = if is_real {
        PrivateKind::Recognised("a password in a URL")
    } else {
        PrivateKind::Suspected
    };
    found.push(Found {
        span: start + user.len() + 1..start + user_info.len(),
        kind,
    });
}

/// What comes before the host in `rest`, which follows `://`. People leave `@`, `/` and `#` in
/// passwords unescaped.
fn user_info(rest: &str) -> Option<&str> {
    let authority = rest.split(['/', '?', '#']).next()?;
    let searched = if has_password(authority) {
        rest
    } else {
        authority
    };
    // After the host, `/@scope/package` is a path and `?to=a@b.org` a query.
    let searched = &searched[..query_start(searched).unwrap_or(searched.len())];
    let end = memchr::memrchr_iter(b'@', searched.as_bytes())
        .find(|&at| at < authority.len() || !searched[..at].ends_with('/'))?;
    Some(&rest[..end])
}

/// Whether the first colon of `authority` is followed by a password, and not by a port.
fn has_password(authority: &str) -> bool {
    let Some((user, after)) = authority.split_once(':') else {
        return false;
    };
    let digits = run_length(after, |byte| byte.is_ascii_digit());
    let is_port = (1..=5).contains(&digits)
        && !after[digits..].starts_with(char::is_alphanumeric)
        && !after.contains('@');
    !user.is_empty()
        && !user.starts_with('[')
        && !after.is_empty()
        && !is_port
        && !after.starts_with(['$', '{', '<'])
}

/// The first `?` that follows both an `@` and a path.
fn query_start(text: &str) -> Option<usize> {
    let at = text.find('@')?;
    let path = at + text[at..].find('/')?;
    Some(path + text[path..].find('?')?)
}

/// The password in `user:password@host:5432`, which has no scheme.
fn bare_password(text: &str, at: usize) -> Option<Found<'static>> {
    let head = &text[..at];
    let start = at - run_length_back(head, |byte| byte > b' ' && !b":@/\"'`".contains(&byte));
    let user = text[..start].strip_suffix(':')?;
    let is_login = user.ends_with(char::is_alphanumeric) && starts_with_server(&text[at + 1..]);
    if !is_login || values::is_stand_in(&text[start..at]) {
        return None;
    }
    Some(Found {
        span: start..at,
        kind: PrivateKind::Suspected,
    })
}

/// `host:5432`, `tcp(host)`, `unix(path)` or `localhost`.
fn starts_with_server(text: &str) -> bool {
    let (name, after) = text.split_at(run_length(text, |byte| is_alphanumeric_or(byte, b".-")));
    after.strip_prefix(':').is_some_and(starts_with_port)
        || text.starts_with("tcp(")
        || text.starts_with("unix(")
        || name == "localhost"
}

fn starts_with_port(text: &str) -> bool {
    let digits = run_length(text, |byte| byte.is_ascii_digit());
    (2..=5).contains(&digits)
        && !text[digits..].starts_with(|c: char| c.is_alphanumeric() || c == ':')
}

pub(crate) fn scan_emails(text: &str, found: &mut Vec<Found>) {
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        let head = &text[..at];
        let tail = &text[at + 1..];
        let length = run_length_back(head, |byte| {
            is_alphanumeric_or(byte, b"._+-") || !byte.is_ascii()
        });
        let local = head[at - length..].trim_start_matches(|c: char| !c.is_alphanumeric());
        let domain = tail[..run_length(tail, |byte| is_alphanumeric_or(byte, b".-"))]
            .trim_end_matches(['.', '-']);
        let start = at - local.len();
        // Only a host is followed by a path or a port.
        let is_host = matches!(
            &tail.as_bytes()[domain.len()..],
            [b'/', ..] | [b':', b'0'..=b'9', ..]
        );
        if !local.is_empty()
            && local != "git"
            && is_domain(domain)
            && !is_host
            && !is_in_authority(&head[..start])
        {
            found.push(Found {
                span: start..at + 1 + domain.len(),
                kind: PrivateKind::Email,
            });
        }
    }
}

fn is_domain(name: &str) -> bool {
    let Some((rest, top)) = name.rsplit_once('.') else {
        return false;
    };
    let is_version = rest.split_once('.').is_some_and(|(major, minor)| {
        starts_with_digit(major.trim_start_matches('v')) && starts_with_digit(minor)
    });
    top.len() >= 2
        && top.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !is_any(top, NOT_DOMAINS)
        && !is_version
}

fn starts_with_digit(label: &str) -> bool {
    label.starts_with(|c: char| c.is_ascii_digit())
}

/// Whether `head` ends in the part of a URL that comes before the host.
fn is_in_authority(head: &str) -> bool {
    let user_info = run_length_back(head, |byte| byte > b' ' && !b"/?\"'@".contains(&byte));
    head[..head.len() - user_info].ends_with("://")
}
