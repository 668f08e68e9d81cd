//! What the name of a variable, option, header or field says about how far its value can be
//! trusted.

use super::names::{self, Hint};
use crate::base::WordSet;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum ValueRole {
    /// Chosen by a person, so it can look like anything, a path or a port too.
    Password,
    /// A key or a token, or the path of a file that holds one.
    Credential,
    /// A credential in one program and a setting in another: `-p`, `--key`.
    Doubtful,
    /// `--auth`, which takes a credential or the name of a method.
    Authentication,
    /// Nothing is known of it. Of plain words, only those in the vocabulary are harmless.
    Unknown,
    /// Its name says that it is a setting, so any name that a person would make up is harmless.
    Setting,
    /// Words are expected, as in a tool's arguments. It is read as a setting, and so is every part
    /// of it.
    Prose,
    /// A setting that may be a commit or a digest.
    Revision,
    /// What a runner or a runtime is told to start.
    Package,
    /// The first word of a command.
    Program,
}

/// Words that end the name of a credential, beyond those that give one away in any text.
static PASSWORDS: WordSet =
    WordSet::new("pass pwd pw psk sshpass passcode pin otp totp mnemonic phrase");
static CREDENTIALS: WordSet = WordSet::new("salt pepper seed hmac nonce licence license cookies");
static REVISIONS: WordSet = WordSet::new("commit rev revision sha ref digest checksum");
/// Words that end the name of a setting.
static SETTINGS: WordSet = WordSet::new(
    "accept account address agent alias allow allowed allowlist app approve authenticator baud bin \
     board branch browser bucket capabilities caps catalog categories chain channel charset class \
     client cluster cmd collection command comment config configuration container context count \
     cwd database dataset db dbname deployment description device dialect dir directories \
     directory distro domain driver encoding encrypt engine entrypoint env environment exclude \
     executable extra feature file filename filter folder format from group home host hostname id \
     image include index instance interval jar keyspace label lang language level limit locale \
     location log mechanism method mode model module mount name namespace net network org \
     organization origin owner package path pattern permissions platform policy port prefix \
     profile project protocol provider python realm region repo repository role root runtime \
     schema scheme scope server service site size slug source space spec stage strategy subdomain \
     table tag target team tenant theme timeout timezone title tool toolset topic transport type \
     tz uid unit user username variant vars vault version volume warehouse with workdir workflow \
     workspace zone",
);

impl ValueRole {
    /// The role of a value under `name`, or `otherwise` if the name says nothing.
    pub(crate) fn of(name: &str, otherwise: Self) -> Self {
        let last = names::last_word(name);
        match (name, names::hint(name)) {
            ("-p" | "-P" | "-k" | "-w", _) => Self::Doubtful,
            ("-e" | "-m" | "-u" | "-U" | "-h" | "-d" | "-v", _) => Self::Setting,
            (_, Hint::Password) => Self::Password,
            (_, Hint::Secret | Hint::Session) => Self::Credential,
            _ if names::is_switch(name) => otherwise,
            _ if PASSWORDS.has(last) => Self::Password,
            _ if CREDENTIALS.has(last) => Self::Credential,
            _ if names::is_any(last, &["auth", "authentication"]) => Self::Authentication,
            (_, Hint::Maybe) => Self::Doubtful,
            _ if REVISIONS.has(last) => Self::Revision,
            // `JIRA_PROJECT_KEY`, `TOKEN_MODEL`.
            _ if SETTINGS.has_in_any_number(last) || last.eq_ignore_ascii_case("key") => {
                Self::Setting
            }
            (_, Hint::Related) => Self::Unknown,
            _ => otherwise,
        }
    }

    pub(crate) fn is_credential(self) -> bool {
        matches!(
            self,
            Self::Password | Self::Credential | Self::Doubtful | Self::Authentication
        )
    }

    /// Whether any made-up name is harmless here.
    pub(crate) fn trusts_words(self) -> bool {
        matches!(
            self,
            Self::Setting | Self::Prose | Self::Revision | Self::Package | Self::Program
        )
    }

    /// The role of what is nested in a value. A name vouches for a plain value, and not for a
    /// structure.
    pub(super) fn of_parts(self) -> Self {
        if self == Self::Prose {
            self
        } else {
            Self::Unknown
        }
    }
}
