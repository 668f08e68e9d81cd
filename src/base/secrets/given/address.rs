//! URLs, and the addresses of databases that start with a login: `app:password@tcp(host)/db`,
//! `scott/password@host`.

use super::{Judge, ValueRole, references::BLANK, shapes, words};
use crate::base::WordSet;

/// What comes before the login in a JDBC address that has no `://`.
static DRIVERS: WordSet = WordSet::new("jdbc oracle thin oci");

pub(crate) fn is_url(text: &str) -> bool {
    let Some((scheme, _)) = text.split_once("://") else {
        return false;
    };
    scheme
        .chars()
        .all(|c| c.is_ascii_alphanumeric() || c == BLANK || "+:.-".contains(c))
        && words::is_made_of_words(scheme)
}

/// What stands around the `@` of an address.
#[derive(Clone, Copy)]
pub(crate) struct UserInfo<'t> {
    user: &'t str,
    password: Option<&'t str>,
    place: &'t str,
}

impl<'t> UserInfo<'t> {
    /// For an address without a scheme.
    pub(crate) fn read(text: &'t str) -> Option<Self> {
        let (mut login, place) = text.rsplit_once('@')?;
        while let Some((driver, rest)) = login.split_once(':')
            && DRIVERS.has(driver)
        {
            login = rest;
        }
        let host = place.split([':', '/']).next().unwrap_or_default();
        match login.split_once([':', '/']) {
            Some((user, password)) if words::is_name(user) => Some(Self {
                user,
                password: Some(password),
                place,
            }),
            None if login.is_empty() || shapes::is_host(host) => Some(Self {
                user: login,
                password: None,
                place,
            }),
            _ => None,
        }
    }

    /// For what follows `://`. People leave `@`, `/`, `#` and spaces in passwords unescaped.
    fn in_url(rest: &'t str) -> Option<Self> {
        let authority = rest.split(['/', '?', '#', ';']).next().unwrap_or_default();
        let at = match authority.rfind('@') {
            Some(at) if shapes::is_host(&authority[at + 1..]) => at,
            None if is_list_of_hosts(authority) => return None,
            // `/@scope/package` is a path.
            _ => rest
                .rmatch_indices('@')
                .map(|(at, _)| at)
                .find(|at| !rest[..*at].ends_with('/'))
                .or(rest.rfind('@'))?,
        };
        let login = &rest[..at];
        let (user, password) = match login.split_once(':') {
            Some((user, password)) => (user, Some(password)),
            None => (login, None),
        };
        Some(Self {
            user,
            password,
            place: &rest[at + 1..],
        })
    }
}

impl Judge<'_> {
    pub(super) fn url(&mut self, text: &str) {
        let rest = text.split_once("://").map_or(text, |(_, rest)| rest);
        match UserInfo::in_url(rest) {
            Some(login) => self.login(login),
            None => self.place(rest),
        }
    }

    pub(super) fn login(&mut self, login: UserInfo) {
        let password = login.password.unwrap_or_default();
        // A token often stands in the user's place, and then there is no password to speak of.
        let user_role = if password.is_empty() {
            ValueRole::Unknown
        } else {
            ValueRole::Setting
        };
        self.value(login.user, user_role);
        self.value(password, ValueRole::Password);
        self.place(login.place.strip_prefix("//").unwrap_or(login.place));
    }

    /// A host, a path, and parameters.
    pub(super) fn place(&mut self, text: &str) {
        let (address, parameters) = text.split_at(text.find(['?', ';', '#']).unwrap_or(text.len()));
        let (hosts, path) = address.split_at(address.find('/').unwrap_or(address.len()));
        for host in hosts.split([',', '(', ')']) {
            self.host(host);
        }
        // `sqlite:////var/a.db` and `file:///C:/a` have one slash more than their paths.
        let is_file = hosts.is_empty()
            && (shapes::is_rooted_path(path) || path.get(1..).is_some_and(shapes::is_rooted_path));
        if !is_file {
            self.path(path);
        }
        self.parameters(parameters);
    }

    fn host(&mut self, text: &str) {
        if shapes::is_host(text) {
            return;
        }
        let (name, port) = text.split_once(':').unwrap_or((text, ""));
        for label in name.split(['.', '\\']) {
            let is_label = label
                .chars()
                .all(|c| c.is_alphanumeric() || c == BLANK || "-_".contains(c));
            if !is_label || shapes::is_key_in_host(label) {
                self.value(label, ValueRole::Unknown);
            }
        }
        self.value(port, ValueRole::Unknown);
    }

    fn path(&mut self, path: &str) {
        let mut role = ValueRole::Setting;
        for segment in path.split('/') {
            match segment.split_once('@') {
                // `repo.git@v1.2`, or a commit.
                Some((name, revision))
                    if name.ends_with(".git") || shapes::is_package_name(segment) =>
                {
                    self.value(name, role);
                    self.value(revision, ValueRole::Revision);
                }
                Some(("", scope)) => self.value(scope, role),
                _ => {
                    for word in segment.split("%20") {
                        self.value(word, role);
                    }
                }
            }
            role = if ValueRole::of(segment, ValueRole::Unknown).is_credential() {
                ValueRole::Unknown
            } else {
                ValueRole::Setting
            };
        }
    }

    fn parameters(&mut self, text: &str) {
        let Some(rest) = text.get(1..) else { return };
        let separators: &[char] = if text.starts_with(';') {
            &[';']
        } else {
            &['&', '#', ';']
        };
        let Some(fields) = super::lists::fields_between(rest, separators) else {
            return self.value(rest, ValueRole::Unknown);
        };
        for field in fields {
            self.field(field, ValueRole::Unknown);
        }
    }
}

/// Whether no part of `authority` can be the start of a password.
fn is_list_of_hosts(authority: &str) -> bool {
    authority.split(',').all(has_port_or_no_colon)
}

/// The colons inside the brackets of an IPv6 address do not count.
fn has_port_or_no_colon(host: &str) -> bool {
    let after_brackets = host.rsplit(']').next().unwrap_or_default();
    let Some((_, port)) = after_brackets.split_once(':') else {
        return true;
    };
    !port.is_empty() && port.chars().all(|c| c.is_ascii_digit() || c == BLANK)
}
