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
        if let Some((drive, rest)) = path.split_once(":\\") {
            self.add_with_either_slash(&format!("{}:\\{rest}", drive.to_lowercase()), kind);
        }
        self.add_with_either_slash(path, kind);
    }

    fn add_with_either_slash(&mut self, path: &str, kind: PrivateKind<'static>) {
        for spelling in [path.replace('\\', "/").as_str(), path] {
            let is_known = self
                .0
                .iter()
                .any(|(known, _)| known.needle() == spelling.as_bytes());
            if !is_known {
                self.0.push((Finder::new(spelling).into_owned(), kind));
            }
        }
    }

    pub(crate) fn scan(&self, text: &str, found: &mut Vec<Found>) {
        for (finder, kind) in &self.0 {
            for start in finder.find_iter(text.as_bytes()) {
                let end = start + finder.needle().len();
                if starts_path(&text[..start]) && ends_component(&text[end..]) {
                    found.push(Found {
                        span: start..end,
                        kind: *kind,
                    });
                }
            }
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
