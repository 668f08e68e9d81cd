//! Does the process start, with that user, PATH, environment and folder?

use super::Group;

pub static GROUPS: &[Group] = groups![];

/// The lines of a server's stderr that say what went wrong, each as a line of evidence.
pub fn telling_lines(run: &crate::evidence::Run) -> Vec<String> {
    run.stderr.text().lines().last().map(|line| format!("stderr: {line}")).into_iter().collect()
}
