//! One file of data for each client. To add a client, add a file and list it here.

mod claude_code;
mod claude_desktop;
mod cline;
mod codex;
mod cursor;
mod gemini_cli;
mod goose;
mod opencode;
mod vscode;
mod windsurf;
mod zed;

use std::time::Duration;

use super::{
    Base, Dialect, Field, Folder, Form, Inherits, Kind, Launcher, Manners, Place, Profile, Role, Syntax, Tolerance,
    Unset, Untyped, Variables,
};
use crate::{base::Platform, mcp::Revision, target::HttpTransport};

/// A file that two clients read is checked as the earlier one, unless `--client` names the other.
pub static PROFILES: &[&Profile] = &[
    &claude_desktop::PROFILE,
    &claude_code::PROFILE,
    &cursor::PROFILE,
    &vscode::PROFILE,
    &codex::PROFILE,
    &gemini_cli::PROFILE,
    &windsurf::PROFILE,
    &zed::PROFILE,
    &cline::PROFILE,
    &opencode::PROFILE,
    &goose::PROFILE,
];

const SECONDS: Duration = Duration::from_secs(1);
const MILLISECONDS: Duration = Duration::from_millis(1);
