//! The `explain` command.

use std::process::ExitCode;

use super::{CommandError, output_args::print};
use crate::{
    base::{Layer, wording},
    rules::{self, Rule},
};

/// Say what a finding's code means, or list all the codes
#[derive(clap::Args)]
pub(crate) struct Args {
    /// A code, such as stdout-noise
    code: Option<String>,
    /// Print every code's explanation as one Markdown page
    #[arg(long, conflicts_with = "code")]
    markdown: bool,
}

pub(crate) fn run(args: Args) -> Result<ExitCode, CommandError> {
    let text = match args.code {
        Some(code) => explanation(rules::find(&code).ok_or_else(|| unknown(&code))?),
        None if args.markdown => page(),
        None => sorted()
            .map(|rule| format!("{:10} {:34} {}\n", rule.layer.name(), rule.code, rule.title))
            .collect(),
    };
    print(std::io::stdout(), &text)?;
    Ok(ExitCode::SUCCESS)
}

pub(crate) fn unknown(code: &str) -> CommandError {
    match wording::closest(code, rules::all().map(|rule| rule.code)) {
        Some(meant) => format!("there is no code `{code}`; did you mean `{meant}`?"),
        None => format!("there is no code `{code}`; `mcptriage explain` lists them all"),
    }
}

fn explanation(rule: &Rule) -> String {
    format!(
        "{} ({} layer): {}\n\n{}\n\nSource: {}\n",
        rule.code,
        rule.layer.name(),
        rule.title,
        rule.explanation(),
        rule.source
    )
}

fn page() -> String {
    let mut page =
        "# Finding codes\n\nGenerated from the rules by `mcptriage explain --markdown`.\n"
            .to_owned();
    for layer in Layer::ALL {
        page += &format!("\n## The {} layer\n", layer.name());
        for rule in sorted().filter(|rule| rule.layer == layer) {
            page += &format!(
                "\n### {}\n\n**{}.** {} [Source]({})\n",
                rule.code,
                rule.title,
                rule.explanation(),
                rule.source
            );
        }
    }
    page
}

fn sorted() -> impl Iterator<Item = &'static Rule> {
    let mut all: Vec<_> = rules::all().collect();
    all.sort_by_key(|rule| (rule.layer, rule.code));
    all.into_iter()
}
