//! The folders whose paths say who the user is and what they work on.

use std::path::Path;

use memchr::memmem::Finder;

use crate::base::secrets::{Found, PrivateKind};

#[derive(Clone, Debug, Default)]
pub(crate) struct Folders(Vec<(Finder<'static>, PrivateKind<'static>)>);

impl Folders {
    pub(crate) fn add(&mut self, folder: &Path, kind: PrivateKind<'static>) {
        let path = folder.to_string_lossy();
        let path = path.trim_end_matches(['/', '\\']);
        // The root of a file system or a drive tells nothing, and starts every path.
        if !path.contains(['/', '\\']) {
            return;
        }
        // Programs on Windows also write paths with slashes, and the drive in lower case.
        let small_drive = path
            .split_once(":\\")
            .map(|(drive, rest)| format!("{}:\\{rest}", drive.to_lowercase()));
        for spelling in small_drive
            .into_iter()
            .chain([path.to_owned()])
            .flat_map(|path| [path.replace('\\', "/"), path])
        {
            if self
                .0
                .iter()
                .all(|(known, _)| known.needle() != spelling.as_bytes())
            {
                self.0.push((Finder::new(&spelling).into_owned(), kind));
            }
        }
    }

    pub(crate) fn scan(&self, text: &str, found: &mut Vec<Found>) {
        for (finder, kind) in &self.0 {
            let spans = finder
                .find_iter(text.as_bytes())
                .map(|start| start..start + finder.needle().len());
            let whole = spans.filter(|span| {
                starts_path(&text[..span.start]) && ends_component(&text[span.end..])
            });
            found.extend(whole.map(|span| Found { span, kind: *kind }));
        }
    }
}

/// `/root` is not the home folder in `/var/root` or in `<home>/root`, but it is in `-I/root`.
fn starts_path(before: &str) -> bool {
    let is_option = matches!(before.as_bytes(), [.., b' ', b'-', _] | [b'-', _]);
    is_option
        || !(before.ends_with(is_in_name)
            || ["<home>", "<project>", ".", "#"]
                .iter()
                .any(|end| before.ends_with(end)))
}

fn ends_component(after: &str) -> bool {
    !after
        .strip_prefix('.')
        .unwrap_or(after)
        .starts_with(is_in_name)
}

fn is_in_name(character: char) -> bool {
    character.is_alphanumeric() || character == '_' || character == '-'
}
