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
        let Some(user_info) =
            user_info(&rest[..run_length(rest, |byte| byte > b' ' && !b"\"`".contains(&byte))])
        else {
            continue;
        };
        let (user, password) = user_info.split_once(':').unwrap_or((user_info, ""));
        // A token often stands in the user's place.
        if user.len() >= 16 && values::is_random(user) {
            found.push(Found {
                span: start..start + user.len(),
                kind: PrivateKind::Suspected,
            });
        }
        if !values::is_stand_in(password) {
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
    }
    memchr::memchr_iter(b'@', text.as_bytes()).for_each(|at| found.extend(bare_password(text, at)));
}

/// What comes before the host in `rest`, which follows `://`. People leave `@`, `/` and `#` in
/// passwords unescaped.
fn user_info(rest: &str) -> Option<&str> {
    let authority = rest.split(['/', '?', '#']).next()?;
    let has_password = authority.split_once(':').is_some_and(|(user, after)| {
        let port = run_length(after, |byte| byte.is_ascii_digit());
        let is_port = (1..=5).contains(&port)
            && !after[port..].starts_with(char::is_alphanumeric)
            && !after.contains('@');
        !user.is_empty()
            && !user.starts_with('[')
            && !after.is_empty()
            && !is_port
            && !after.starts_with(['$', '{', '<'])
    });
    let searched = if has_password { rest } else { authority };
    // After the host, `/@scope/package` is a path and `?to=a@b.org` a query.
    let ends_password = |&at: &usize| at < authority.len() || !searched[..at].ends_with('/');
    let query = searched
        .find('@')
        .and_then(|first| Some(first + searched[first..].find("/")?))
        .and_then(|path| Some(path + searched[path..].find('?')?));
    let searched = &searched[..query.unwrap_or(searched.len())];
    Some(&rest[..memchr::memrchr_iter(b'@', searched.as_bytes()).find(ends_password)?])
}

/// The password in `user:password@host:5432`, which has no scheme.
fn bare_password(text: &str, at: usize) -> Option<Found<'static>> {
    let (head, host) = (&text[..at], &text[at + 1..]);
    let name = run_length(host, |byte| is_alphanumeric_or(byte, b".-"));
    let has_port = host[name..].strip_prefix(':').is_some_and(|port| {
        let digits = run_length(port, |byte| byte.is_ascii_digit());
        (2..=5).contains(&digits)
            && !port[digits..].starts_with(|c: char| c.is_alphanumeric() || c == ':')
    });
    let start = at - run_length_back(head, |byte| byte > b' ' && !b":@/\"'`".contains(&byte));
    let user = text[..start].strip_suffix(':')?;
    let is_login = user.ends_with(char::is_alphanumeric)
        && (has_port
            || ["tcp(", "unix("]
                .iter()
                .any(|network| host.starts_with(network))
            || &host[..name] == "localhost");
    (is_login && !values::is_stand_in(&text[start..at])).then_some(Found {
        span: start..at,
        kind: PrivateKind::Suspected,
    })
}

pub(crate) fn scan_emails(text: &str, found: &mut Vec<Found>) {
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        let (head, tail) = (&text[..at], &text[at + 1..]);
        let local = &head[at
            - run_length_back(head, |byte| {
                is_alphanumeric_or(byte, b"._+-") || !byte.is_ascii()
            })..];
        let local = local.trim_start_matches(|c: char| !c.is_alphanumeric());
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
    let is_number = |label: &str| label.starts_with(|c: char| c.is_ascii_digit());
    let is_version = rest
        .split_once('.')
        .is_some_and(|(major, minor)| is_number(major.trim_start_matches('v')) && is_number(minor));
    top.len() >= 2
        && top.bytes().all(|byte| byte.is_ascii_alphabetic())
        && !is_any(top, NOT_DOMAINS)
        && !is_version
}

/// Whether `head` ends in the part of a URL that comes before the host.
fn is_in_authority(head: &str) -> bool {
    let user_info = run_length_back(head, |byte| byte > b' ' && !b"/?\"'@".contains(&byte));
    head[..head.len() - user_info].ends_with("://")
}
