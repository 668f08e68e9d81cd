//! One file of data for each client. To add a client, add a file and list it here.

mod antigravity;
mod claude_code;
mod claude_desktop;
mod cline;
mod codex;
mod continue_dev;
mod copilot_cli;
mod cursor;
mod gemini_cli;
mod goose;
mod junie;
mod kiro;
mod openclaw;
mod opencode;
mod other;
mod qwen_code;
mod roo_code;
mod vscode;
mod windsurf;
mod zed;

use std::time::Duration;

use super::{
    Approval, Base, Cost, Dialect, EntryKind, EnvFileStyle, ErrorWording, Field, FileName, Folder,
    FolderTrust, Inherits, Lapse, Launcher, Layout, ListParams, Place, PlaceRole, PlaceholderForm,
    Probes, Profile, ProtocolBehavior, Proxies, ProxyVariables, Quirk, Reach, Scope, Sources,
    Strictness, Symptom, Syntax, Tolerance, TrustLevel, TrustStore, Typed, Unset, Untyped,
    ValueType, VariableFiles, VariableFormat, Variables, apis,
    behavior::{OptIn, Releases},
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
    &antigravity::PROFILE,
    &openclaw::PROFILE,
    &kiro::PROFILE,
    &junie::PROFILE,
    &qwen_code::PROFILE,
    &roo_code::PROFILE,
    &continue_dev::PROFILE,
];

/// It stands for every other client. It is not among the profiles, since it says nothing of how
/// clients behave.
pub(crate) static OTHER: &Profile = &other::PROFILE;
pub(crate) use other::DIALECTS as OTHER_DIALECTS;

/// Whose config a file is taken for when it fits several clients equally. This one assumes the
/// least about a launch, so it raises the fewest false alarms.
pub(crate) static USUAL: &Profile = &claude_code::PROFILE;

const UNDOCUMENTED_LAUNCH: &str = "which variables, PATH and folder it gives a server";
const SECONDS: Duration = Duration::from_secs(1);
const MILLISECONDS: Duration = Duration::from_millis(1);
