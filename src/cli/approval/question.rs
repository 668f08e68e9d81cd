//! The wording of the question. It says as much as fits the screen, and the rest on request.

use std::{
    collections::BTreeSet,
    io::{self, Write},
};

use dialoguer::console::measure_text_width;

use super::request::Request;
use crate::{
    base::wording,
    cli::console::{self, Screen},
    policy::{
        consent::{Consent, EntryAction},
        install::Unpinned,
    },
    redact::Redactor,
    rules::Investigation,
};

/// The lines that the question itself and the user's command take.
const OTHER_ROWS: usize = 2;

/// Returns the indices of the requests that the user grants, in order.
pub(super) fn ask(requests: &[&Request], targets: &[Investigation]) -> Vec<usize> {
    let mut redactor = Investigation::redactor_for_all(targets);
    for request in requests {
        redactor.learn_target(&request.target);
    }
    let question = Question {
        requests,
        redactor,
        screen: Screen::current(),
    };
    let details = question.details();
    let choices = if requests.len() == 1 {
        show(&details);
        "[y/N]"
    } else if question.fits(&details) {
        show(&details);
        "y = all, c = choose some [y/c/N]"
    } else {
        show(&question.summary());
        "y = all, c = choose some, d = show each command [y/c/d/N]"
    };
    loop {
        let answer = console::ask(&format!("Go ahead? {choices}"));
        match answer.to_lowercase().as_str() {
            "y" | "yes" => return (0..requests.len()).collect(),
            "c" | "choose" => return console::choose_some("Servers to check", &question.items()),
            "d" | "details" => show(&details),
            _ => return Vec::new(),
        }
    }
}

fn show(lines: &[String]) {
    _ = writeln!(io::stderr(), "{}", lines.join("\n"));
}

/// How much of a list is shown.
#[derive(Clone, Copy)]
enum Length {
    Full,
    Short,
}

struct Question<'a> {
    requests: &'a [&'a Request],
    redactor: Redactor,
    screen: Screen,
}

impl Question<'_> {
    /// Every server with all that it needs.
    fn details(&self) -> Vec<String> {
        let mut lines = vec!["To check, mcptriage would:".to_owned()];
        for (client, requests) in self.by_client() {
            lines.extend(client.map(|client| format!("  {}", self.clean(client))));
            lines.extend(
                requests
                    .into_iter()
                    .flat_map(|request| self.detail(request)),
            );
        }
        lines
    }

    /// Never shortened: the end of a command is as much a part of what is approved as its start.
    fn detail(&self, request: &Request) -> Vec<String> {
        let text = self.clean(&format!("{}: {}", request.id.name, describe(request)));
        self.screen.wrapped(&text, "    ", "      ")
    }

    fn items(&self) -> Vec<String> {
        let item = |request: &&Request| {
            let client = request.client.as_deref().unwrap_or_default();
            let name = &request.id.name;
            self.clean(&format!("{name} ({client}): {}", describe(request)))
        };
        self.requests.iter().map(item).collect()
    }

    /// The servers by client, and what they need in all. What matters least is shortened first.
    fn summary(&self) -> Vec<String> {
        use Length::{Full, Short};

        let mut lines = Vec::new();
        for (names, needs, project) in [
            (Full, Full, Full),
            (Full, Short, Full),
            (Full, Short, Short),
            (Short, Short, Short),
        ] {
            lines = [
                self.names(names),
                self.need_lines(needs),
                self.project_lines(project),
            ]
            .concat();
            if self.fits(&lines) {
                break;
            }
        }
        lines
    }

    fn names(&self, length: Length) -> Vec<String> {
        let servers = wording::count(self.requests.len(), "server");
        let mut lines = vec![format!(
            "To check {servers}, mcptriage would start or contact"
        )];
        for (client, requests) in self.by_client() {
            let label = client.map(|client| format!("{client}: "));
            let lead = format!("  {}", self.clean(&label.unwrap_or_default()));
            let names = self.listed(requests.iter().map(|it| &it.id.name), length);
            lines.extend(self.screen.wrapped(&names, &lead, "    "));
        }
        lines
    }

    fn need_lines(&self, length: Length) -> Vec<String> {
        let lines = self.needs().flat_map(|(label, items)| {
            let text = format!("{label} {}", self.listed(items.iter(), length));
            self.screen.wrapped(&text, "", "  ")
        });
        lines.collect()
    }

    fn project_lines(&self, length: Length) -> Vec<String> {
        const LEAD: &str = "and do what this project's own files say";

        let own = self.requests.iter().filter(|it| is_from_project(it));
        match length {
            _ if own.clone().next().is_none() => Vec::new(),
            Length::Full => {
                let details = own.flat_map(|request| self.detail(request));
                [LEAD.to_owned()].into_iter().chain(details).collect()
            }
            Length::Short => {
                let names = self.listed(own.map(|it| &it.id.name), length);
                self.screen
                    .wrapped(&format!("{LEAD} for {names}"), "", "  ")
            }
        }
    }

    /// The credentials, hosts and downloads of all the servers, each kind under its label.
    fn needs(&self) -> impl Iterator<Item = (&'static str, BTreeSet<String>)> {
        let mut all_credentials = BTreeSet::new();
        let mut hosts = BTreeSet::new();
        let mut downloads = BTreeSet::new();
        for consent in self.requests.iter().flat_map(|request| &request.consents) {
            match consent {
                Consent::Entry { credentials, .. } => all_credentials.extend(credentials.clone()),
                Consent::Host(host) => drop(hosts.insert(host.clone())),
                Consent::Install(unpinned) => downloads.extend(unpinned.iter().map(name_download)),
            }
        }
        let kinds = [
            ("with the credentials", all_credentials),
            ("and send requests to", hosts),
            ("and download the latest version of", downloads),
        ];
        kinds.into_iter().filter(|(_, items)| !items.is_empty())
    }

    fn listed<'t>(&self, items: impl Iterator<Item = &'t String>, length: Length) -> String {
        let items = items.map(|item| self.clean(item));
        match length {
            Length::Full => items.collect::<Vec<_>>().join(", "),
            Length::Short => wording::list(items),
        }
    }

    fn by_client(&self) -> Vec<(Option<&str>, Vec<&Request>)> {
        let mut groups: Vec<(Option<&str>, Vec<&Request>)> = Vec::new();
        for request in self.requests {
            let client = request.client.as_deref();
            match groups.iter_mut().find(|(known, _)| *known == client) {
                Some((_, requests)) => requests.push(request),
                None => groups.push((client, vec![request])),
            }
        }
        groups
    }

    fn fits(&self, lines: &[String]) -> bool {
        let Screen { rows, columns } = self.screen;
        let heights = lines
            .iter()
            .map(|line| measure_text_width(line).div_ceil(columns.max(1)));
        heights.sum::<usize>() + OTHER_ROWS <= rows
    }

    fn clean(&self, text: &str) -> String {
        self.redactor.clean(text).replace('\n', "\\n")
    }
}

fn is_from_project(request: &Request) -> bool {
    let mut consents = request.consents.iter();
    consents.any(|it| {
        matches!(
            it,
            Consent::Entry {
                project_file: Some(_),
                ..
            }
        )
    })
}

fn describe(request: &Request) -> String {
    let needs: Vec<String> = request.consents.iter().map(describe_consent).collect();
    match (request.awaits_fix, needs.join("; ")) {
        (true, needs) if needs.is_empty() => "once it is fixed, start or contact it".to_owned(),
        (true, needs) => format!("once it is fixed, {needs}"),
        (false, needs) => needs,
    }
}

fn describe_consent(consent: &Consent) -> String {
    match consent {
        Consent::Entry {
            action,
            credentials,
            project_file,
        } => {
            let mut text = match action {
                EntryAction::Run(command) => format!("run {command}"),
                EntryAction::Contact(url) => format!("contact {url}"),
            };
            if !credentials.is_empty() {
                text += &format!(", with {}", credentials.join(", "));
            }
            if let Some(file) = project_file {
                text += &format!(" (from this project's own {})", file.display());
            }
            text
        }
        Consent::Install(unpinned) => {
            let packages: Vec<String> = unpinned.iter().map(name_download).collect();
            format!("download the latest version of {}", packages.join(", "))
        }
        Consent::Host(host) => format!("send requests to {host}"),
    }
}

fn name_download(unpinned: &Unpinned) -> String {
    match unpinned {
        Unpinned::Package(spec) => spec.clone(),
        Unpinned::UnreadBy(runner) => format!("what {runner} is told to run"),
    }
}
