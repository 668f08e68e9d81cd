//! One file of data for each client. To add a client, add a file and list it here.

mod claude_code;
mod claude_desktop;
mod cline;
mod codex;
mod copilot_cli;
mod cursor;
mod gemini_cli;
mod goose;
mod opencode;
mod vscode;
mod windsurf;
mod zed;

use std::time::Duration;

use super::{
    Approval, Base, Cost, Dialect, EntryKind, EnvFileStyle, ErrorWording, Field, FileName, Folder,
    FolderTrust, Inherits, Lapse, Launcher, ListParams, Place, PlaceRole, PlaceholderForm, Probes,
    Profile, ProtocolBehavior, Proxies, ProxyVariables, Quirk, Reach, Scope, Sources, Strictness,
    Symptom, Syntax, Tolerance, TrustLevel, TrustStore, Typed, Unset, Untyped, ValueType,
    VariableFiles, Variables, apis,
    behavior::Releases,
    filters::*,
    log::{ListLayout, LogFormat, LogLayout, LogMeaning, LogPlace, Markers, StatusList, TextMatch},
    packages::{Packages, PluginFormat, PluginIndex, PluginOptions, PluginValue, Plugins},
    place::Edition,
    tool_limits::{Basis, Consumer, LimitEffect, Naming, Odd, Overflow, Reaction},
    web::{HttpLibrary, OAuthFields, Web},
};
use crate::{
    base::Platform,
    mcp::{HttpTransport, Revision, Sdk, requests::Capabilities, result::Half},
    schema,
};

/// A file that two clients read is checked as the earlier one, unless `--client` names the other.
pub(crate) static PROFILES: &[&Profile] = &[
    &claude_desktop::PROFILE,
    &claude_code::PROFILE,
    &cursor::PROFILE,
    &copilot_cli::PROFILE,
    &vscode::PROFILE,
    &codex::PROFILE,
    &gemini_cli::PROFILE,
    &windsurf::PROFILE,
    &zed::PROFILE,
    &cline::PROFILE,
    &opencode::PROFILE,
    &goose::PROFILE,
];

/// Whose config a file is taken for when it fits several clients equally. This one assumes the
/// least about a launch, so it raises the fewest false alarms.
pub(crate) static USUAL: &Profile = &claude_code::PROFILE;

const SECONDS: Duration = Duration::from_secs(1);
const MILLISECONDS: Duration = Duration::from_millis(1);
