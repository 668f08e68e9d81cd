//! The kinds of trouble that servers, their runtimes and their drivers put in like words.

use crate::evidence::oauth::{REFUSAL_PHRASES, mentions};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Trouble {
    Unreachable,
    Credential,
    Missing,
    Forbidden,
}

/// How databases refuse a login. They often wrap that in "could not connect".
const LOGIN_REFUSALS: &[&str] = &[
    "access denied for user",
    "login failed",
    "no password supplied",
    "password must be a string",
    "wrongpass",
    "noauth",
    "unauthorized",
    "invalid token",
    "token expired",
    "token has expired",
    "token is invalid",
];

#[rustfmt::skip]
const UNREACHABLE: &[&str] = &[
    "econnrefused", "enotfound", "eai again", "etimedout", "ehostunreach", "enetunreach",
    "connection refused", "connectionrefusederror", "actively refused", "connect call failed",
    "getaddrinfo", "name resolution", "name or service not known", "no such host",
    "could not translate host name", "nodename nor servname", "no route to host", "unreachable",
    "fetch failed", "dial tcp", "connection timed out", "connect timeout", "connection timeout",
    "connection attempts failed", "connection failed", "connection error", "error connecting",
    "could not connect", "couldn t connect", "cannot connect", "can t connect",
    "failed to connect", "unable to connect", "cannot reach", "can t reach", "could not reach",
    "failed to establish a new connection", "server selection timed out",
    "serverselectiontimeouterror", "communications link failure",
    "network related", "connection terminated unexpectedly",
];

#[rustfmt::skip]
const FORBIDDEN: &[&str] = &[
    "eacces", "eperm", "permission denied", "operation not permitted", "access is denied",
    "erofs", "read only file system", "unauthorizedaccessexception", "accessdeniedexception",
];

#[rustfmt::skip]
const MISSING: &[&str] = &[
    "enoent", "enotdir", "no such file", "no such directory", "does not exist", "doesn t exist",
    "not a directory", "file not found", "directory not found", "folder not found",
    "path not found", "cannot access", "not accessible", "inaccessible", "cannot find the path",
    "cannot find the file", "unable to open database file", "unknown database",
    "could not find a part of the path", "could not find file", "nosuchfileexception",
    "filenotfoundexception", "eisdir", "isadirectoryerror", "fileexistserror",
];

impl Trouble {
    pub(crate) fn of(words: &str) -> Option<Self> {
        let kinds = [
            (REFUSAL_PHRASES, Self::Credential),
            (LOGIN_REFUSALS, Self::Credential),
            (FORBIDDEN, Self::Forbidden),
            (MISSING, Self::Missing),
            (UNREACHABLE, Self::Unreachable),
        ];
        match kinds.iter().find(|(phrases, _)| mentions(words, phrases)) {
            Some((_, trouble)) => Some(*trouble),
            // The address may stand between the two.
            None => (mentions(words, &["connection to"]) && mentions(words, &["refused"]))
                .then_some(Self::Unreachable),
        }
    }

    /// A clause whose subject is the server.
    pub(crate) fn describe(self) -> &'static str {
        match self {
            Self::Unreachable => "it cannot reach a database or another service that it needs",
            Self::Credential => "it has no credential that the service behind it accepts",
            Self::Missing => "it cannot find something that it needs",
            Self::Forbidden => "it may not use something that it needs",
        }
    }
}
