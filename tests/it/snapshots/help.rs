//! `--help`, and what a wrong command line is told.

use super::assert_snapshot;
use crate::support::Sandbox;

#[test]
fn the_program() {
    assert_snapshot("help", &Sandbox::new().at_default_width(), "--help");
}

#[test]
fn every_subcommand() {
    let sandbox = Sandbox::new().at_default_width();
    let help = sandbox.run(&["--help"]).stdout;
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names: Vec<_> = listed
        .map_while(|line| line.split_whitespace().next())
        .collect();
    assert!(names.contains(&"check"), "{help}");
    for name in names.into_iter().filter(|name| *name != "help") {
        assert_snapshot(&format!("help-{name}"), &sandbox, &format!("{name} --help"));
    }
}

#[test]
fn a_misspelt_option() {
    assert_snapshot(
        "usage-error",
        &Sandbox::new().at_default_width(),
        "check --quik -- notes",
    );
}
