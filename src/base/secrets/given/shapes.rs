//! The values that are known to be harmless as a whole: placeholders, numbers, paths, packages,
//! hosts and words.

use super::{ValueRole, references::BLANK, values, words};
use crate::base::WordSet;

/// Folders at the top of a file system. A path under one of them may have any name in it, as
/// temporary folders do.
static ROOTS: WordSet = WordSet::new(
    "app applications bin code data dev etc home lib library media mnt nix opt private proc \
     projects root run sbin snap srv sys system tmp users usr var volumes work workspace \
     workspaces",
);
static FILE_ENDINGS: WordSet = WordSet::new(
    "bat cfg cjs cmd conf crt csproj csv db dll duckdb env exe go html ini jar java js json jsonc \
     jsonl key lock log md mjs mts p12 parquet pem php ps1 py pyz rb sh sock sql sqlite sqlite3 \
     tgz toml ts tsx txt wasm whl xlsx xml yaml yml zip",
);
static TOP_DOMAINS: WordSet = WordSet::new(
    "app cloud com dev edu example gov info internal invalid lan local localhost net org svc tech \
     test",
);
static TAGS: WordSet =
    WordSet::new("alpha beta canary dev edge latest main master next nightly stable");
/// A README's way to say "put yours here".
static INVITATIONS: WordSet =
    WordSet::new("your here placeholder dummy replace insert paste xxx todo");
/// What people use for a password until they have a better one.
static STOCK_PASSWORDS: WordSet = WordSet::new("admin guest login master pass root test user");

pub(crate) fn is_harmless(text: &str, role: ValueRole) -> bool {
    if is_placeholder(text) {
        return true;
    }
    match role {
        ValueRole::Password => false,
        ValueRole::Credential => is_rooted_path(text) && is_plain_path(text),
        ValueRole::Doubtful => {
            is_port(text) || is_rooted_path(text) || is_key_file(text) || is_scoped_package(text)
        }
        ValueRole::Authentication => {
            is_harmless(text, ValueRole::Doubtful)
                || words::is_common(text) && !is_stock_password(text)
        }
        ValueRole::Unknown => is_harmless_anywhere(text),
        ValueRole::Setting | ValueRole::Prose => {
            is_harmless_anywhere(text) || is_made_up_name(text)
        }
        ValueRole::Revision => is_harmless(text, ValueRole::Setting) || is_digest(text),
        ValueRole::Package | ValueRole::Program => {
            is_harmless(text, ValueRole::Setting) || is_operand(text)
        }
    }
}

fn is_harmless_anywhere(text: &str) -> bool {
    let is_operator = text.len() <= 2 && !text.contains(char::is_alphanumeric);
    is_operator
        || is_number(text)
        || is_version(text)
        || words::is_common(text) && !is_stock_login(text)
        || is_rooted_path(text)
        || is_file(text)
        || is_host(text)
        || is_package(text)
        || is_variable_name(text)
        || is_class(text)
}

/// `user/password`, with a password that is a common word.
fn is_stock_login(text: &str) -> bool {
    text.split_once('/')
        .is_some_and(|(_, after)| is_stock_password(after))
}

/// What stands where a value would, when there is none.
fn is_placeholder(text: &str) -> bool {
    let is_blanked = text
        .chars()
        .all(|c| c == BLANK || c.is_whitespace() || "*xX.…•-_".contains(c));
    let is_plain = text
        .chars()
        .all(|c| c.is_ascii_alphabetic() || "-_. []".contains(c));
    let invites = text
        .split(|c: char| !c.is_alphabetic())
        .any(|word| INVITATIONS.has(word));
    is_blanked
        || values::is_stand_in_word(text)
        || is_plain && invites && words::is_made_of_words(text)
}

pub(crate) fn is_stock_password(text: &str) -> bool {
    STOCK_PASSWORDS.has(text) || values::is_default_password(text)
}

/// A port, a count, a size or a duration. A longer number may be a PIN or an account, unless it is
/// round.
fn is_number(text: &str) -> bool {
    const UNITS: [&str; 16] = [
        "", "%", "b", "k", "kb", "m", "mb", "g", "gb", "mi", "gi", "ms", "s", "h", "d", "px",
    ];
    let text = text.strip_prefix('-').unwrap_or(text);
    let digits_end = text
        .find(|c: char| !c.is_ascii_digit())
        .unwrap_or(text.len());
    let (digits, unit) = text.split_at(digits_end);
    let is_round = digits.ends_with("000") || digits.parse::<u64>().is_ok_and(u64::is_power_of_two);
    let is_resolution = digits.len() <= 4
        && unit
            .strip_prefix('x')
            .is_some_and(|height| is_digits(height, 4));
    let has_unit = UNITS.iter().any(|known| unit.eq_ignore_ascii_case(known));
    !digits.is_empty() && (digits.len() <= 5 || is_round) && (has_unit || is_resolution)
}

/// `8080`, or Docker's `127.0.0.1:8080:80`.
fn is_port(text: &str) -> bool {
    text.split(':')
        .all(|part| part.parse::<u16>().is_ok() || part.parse::<std::net::Ipv4Addr>().is_ok())
}

/// `1.2.3`, `v2`, `^1.0.0-beta.2`, or a date.
fn is_version(text: &str) -> bool {
    let text = text.trim_start_matches(['v', '^', '~', '<', '>', '=']);
    let (release, label) =
        text.split_at(text.find(|c: char| c.is_alphabetic()).unwrap_or(text.len()));
    let numbers = release.trim_end_matches(['-', '.']).split(['.', '-']);
    let is_date = numbers.clone().map(str::len).eq([4, 2, 2]);
    (is_date || release.contains('.'))
        && numbers.clone().count() <= 3
        && numbers.clone().all(|number| is_digits(number, 8))
        && label.split(['.', '-', '+']).all(is_version_label)
}

/// `beta`, `rc1`, `2`.
fn is_version_label(part: &str) -> bool {
    let word = part.trim_end_matches(|c: char| c.is_ascii_digit());
    part.len() <= 10 && (word.len() <= 2 || words::is_common_word(word))
}

fn is_digest(text: &str) -> bool {
    let digits = text.strip_prefix("sha256:").unwrap_or(text);
    matches!(digits.len(), 7..=12 | 40 | 64) && digits.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// A path whose start shows that it is one.
pub(crate) fn is_rooted_path(text: &str) -> bool {
    let rest = if values::starts_with_drive(text) {
        &text[2..]
    } else {
        text
    };
    if rest.contains(|c: char| c.is_control() && c != BLANK || ":=?;&|,\"".contains(c)) {
        return false;
    }
    let mut pieces = rest.split(' ');
    let mut components = pieces.next().unwrap_or_default().split(['/', '\\']);
    let (Some(first), Some(second)) = (components.next(), components.next()) else {
        return false;
    };
    let is_anchored =
        rest.len() < text.len() || matches!(first, "." | ".." | "~") || first.ends_with(BLANK);
    let is_under_root = first.is_empty() && (ROOTS.has(second) || rest.starts_with('\\'));
    (is_anchored || is_under_root || first.is_empty() && is_plain_path(rest))
        && pieces.all(continues_folder_name)
}

/// What follows a space in a path may be an argument, so it must read as the rest of a name.
fn continues_folder_name(piece: &str) -> bool {
    let name = piece.split(['/', '\\']).next().unwrap_or_default();
    (name == "-" || !name.starts_with('-')) && !piece.contains('@') && words::is_made_of_words(name)
}

/// A path that could not be taken for a key with slashes in it, or for a password.
fn is_plain_path(text: &str) -> bool {
    let has_root = text
        .split(['/', '\\'])
        .nth(1)
        .is_some_and(|second| ROOTS.has(second));
    has_only(text, "/\\:~._-@ ()*")
        && (has_root || is_file(text) || text.split(['/', '\\']).all(words::is_made_of_words))
}

/// A path with the ending of a file.
fn is_file(text: &str) -> bool {
    let Some((stem, ending)) = text.rsplit_once('.') else {
        return false;
    };
    let name = stem.rsplit(['/', '\\']).next().unwrap_or_default();
    FILE_ENDINGS.has(ending)
        && has_only(stem, "/\\._-@*")
        && !stem
            .split(['/', '\\'])
            .any(|component| component.rfind('@') > Some(0))
        && !name
            .split(['.', '-', '_'])
            .any(|token| is_like_password(token) || values::is_random(token))
}

/// Whether `text` has digits, capitals and small letters, as sites demand of a password.
pub(crate) fn is_like_password(text: &str) -> bool {
    text.contains(char::is_numeric)
        && text.contains(char::is_lowercase)
        && text.contains(char::is_uppercase)
}

fn is_key_file(text: &str) -> bool {
    is_file(text) && words::is_made_of_words(text)
}

/// A program, a script or a package, where nothing else can stand. A login in front of a host is
/// none of them.
fn is_operand(text: &str) -> bool {
    let (name, version) = text.rsplit_once('@').unwrap_or((text, ""));
    let is_login = name.contains('/') && is_host(version.split('/').next().unwrap_or_default());
    let is_assignment = text.contains('=')
        && !["==", ">=", "<=", "~="]
            .iter()
            .any(|sign| text.contains(sign));
    let is_key = name
        .rsplit(['/', '\\'])
        .next()
        .is_some_and(values::is_random);
    is_package_name(text)
        || has_only(text, "/\\._-+@[],=<>~^") && !(is_login || is_assignment || is_key)
}

/// An IP address, or a name that ends in a top-level domain, with or without a port.
pub(crate) fn is_host(text: &str) -> bool {
    let name = match text.rsplit_once(':') {
        Some((name, port)) if is_digits(port, 5) => name,
        _ => text,
    };
    if name == "localhost" || is_ip_address(name) || is_ip_address(text) {
        return true;
    }
    let Some((rest, top)) = name.rsplit_once('.') else {
        return false;
    };
    let is_country = top.len() == 2 && top.bytes().all(|byte| byte.is_ascii_lowercase());
    (is_country || TOP_DOMAINS.has(top))
        && is_lower_case_or(name, b"-.*")
        && !rest.split('.').any(is_key_in_host)
}

fn is_ip_address(text: &str) -> bool {
    text.trim_matches(['[', ']'])
        .parse::<std::net::IpAddr>()
        .is_ok()
}

/// Hosts are full of generated ids, and are no secret to the network. Only a long one is taken for
/// a key.
pub(crate) fn is_key_in_host(label: &str) -> bool {
    values::is_uuid(label)
        || label
            .split('-')
            .any(|part| part.len() >= 16 && values::is_random(part))
}

/// A package or an image that shows what it is: by a scope, a registry, a version, or `mcp` in its
/// name.
fn is_package(text: &str) -> bool {
    let Some((name, version)) = package_parts(text) else {
        return false;
    };
    let is_about_mcp = name
        .split(|c: char| !c.is_alphabetic())
        .any(|word| word.starts_with("mcp"));
    let is_surely_versioned =
        is_version(version) || TAGS.has(version) || version.starts_with("sha256:");
    is_scoped_package(text) || has_registry(name) || is_about_mcp || is_surely_versioned
}

/// `ghcr.io/owner/image`.
fn has_registry(name: &str) -> bool {
    name.split_once('/')
        .is_some_and(|(first, _)| is_host(first))
}

/// `@scope/name`, or one in a registry that it names: `npm:name`.
fn is_scoped_package(text: &str) -> bool {
    let has_scope = text.starts_with('@') && text.contains('/');
    (has_scope || text.starts_with("npm:") || text.starts_with("jsr:")) && is_package_name(text)
}

pub(crate) fn is_package_name(text: &str) -> bool {
    package_parts(text).is_some()
}

/// The name and the version of `name@1.2`, `name[extra]==1.2` or `owner/image:tag`.
fn package_parts(text: &str) -> Option<(&str, &str)> {
    let text = text
        .strip_prefix("npm:")
        .or_else(|| text.strip_prefix("jsr:"))
        .unwrap_or(text);
    let end = text
        .char_indices()
        .skip(1)
        .find(|(_, c)| "@:=<>~".contains(*c))
        .map_or(text.len(), |(at, _)| at);
    let (name, version) = text.split_at(end);
    let is_pair = version.starts_with('=') && !version.starts_with("==");
    let version = version.trim_start_matches(['@', ':', '=', '<', '>', '~', '^']);
    let is_name = name.contains(char::is_alphabetic)
        && is_lower_case_or(name, b"@/._-[],")
        && !values::is_random(name);
    if !is_name || is_pair || is_stock_password(version) {
        return None;
    }
    let is_release = version.is_empty()
        || has_registry(name) && is_image_tag(version)
        || is_digest(version)
        || version.split([',', '/']).all(is_release_tag);
    if !is_release {
        return None;
    }
    Some((name, version))
}

fn is_image_tag(text: &str) -> bool {
    !values::is_random(text)
        && text
            .chars()
            .all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
}

fn is_release_tag(text: &str) -> bool {
    is_digits(text, 3) || is_version(text) || TAGS.has(text) || words::is_common(text)
}

/// `com.example.notes.Server`, as `java` takes it.
fn is_class(text: &str) -> bool {
    let has_top_domain = text
        .split_once('.')
        .is_some_and(|(top, _)| matches!(top, "com" | "org" | "io" | "net"));
    has_top_domain
        && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '.')
        && !values::is_random(text)
}

/// `GITHUB_TOKEN`, as `docker run -e` takes it.
fn is_variable_name(text: &str) -> bool {
    values::is_variable_name(text) && text.contains('_') && words::has_common_word(text)
}

/// A name, a relative path or a pattern. Other punctuation is a sign of a structure, or of a
/// password.
fn is_made_up_name(text: &str) -> bool {
    has_only(text, "-_./\\ *+()") && !text.contains(" -") && words::is_made_of_words(text)
}

/// Whether `text` has only letters, digits, blanked references and `punctuation`.
fn has_only(text: &str, punctuation: &str) -> bool {
    text.chars()
        .all(|c| c.is_alphanumeric() || c == BLANK || punctuation.contains(c))
}

/// Whether `text` has only small ASCII letters, digits and `punctuation`.
fn is_lower_case_or(text: &str, punctuation: &[u8]) -> bool {
    text.bytes().all(|byte| {
        byte.is_ascii_lowercase() || byte.is_ascii_digit() || punctuation.contains(&byte)
    })
}

fn is_digits(text: &str, most: usize) -> bool {
    (1..=most).contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_digit())
}
