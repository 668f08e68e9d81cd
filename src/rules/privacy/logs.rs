//! What a server gives away in its logs and its errors.

use crate::{
    base::wording,
    policy::{
        Mode,
        secret_in_logs::{self, Exposed, Outlet, PrintedLine, PrintedSecret},
    },
    rules::{Finding, Findings, View},
};

rules! {
    /// The server printed a credential: on stderr, as stray output, in a log message or in an
    /// error.
    ///
    /// Clients save a server's stderr to log files that people attach to bug reports, and they hand
    /// error texts to the model. The report masks the credential, but those copies do not. No tool
    /// is called until this is settled.
    ///
    /// Remove the line that prints it, or turn off the server's debug logging, and replace the
    /// credential if a log has been shared. `--keep-going` goes on with the check and makes this a
    /// warning.
    SECRET_IN_LOGS = "secret-in-logs", Auth, "The server's logs or errors contain a secret",
        spec!("server/utilities/logging"),
        owner: User, rank: Aside;

    /// The server printed an e-mail address in its logs or in an error.
    ///
    /// The report masks it, but the client's own log files keep it. Log an opaque id instead, and
    /// read those files before you share them.
    PERSONAL_DATA_IN_LOGS = "personal-data-in-logs", Transport,
        "The server's logs or errors contain personal data",
        spec!("server/utilities/logging"),
        owner: Server;
}

const LINES_SHOWN: usize = 3;

pub(crate) fn check(view: &View, found: &mut Findings) {
    // A trial is judged by whether its one change worked, and the check around it reports this
    // already.
    if view.options.mode == Mode::Trial {
        return;
    }
    let exposed = secret_in_logs::exposed(view);
    found.extend(secrets(view, &exposed));
    found.extend(exposed.email.as_ref().map(email));
}

fn secrets(view: &View, exposed: &Exposed) -> Option<Finding> {
    if exposed.secrets.is_empty() {
        return None;
    }
    let names = exposed.secrets.keys().map(|secret| match secret {
        PrintedSecret::Given(name) if name.contains(' ') => format!("the credential in {name}"),
        PrintedSecret::Given(name) => format!("the credential in `{name}`"),
        PrintedSecret::Recognised(what) => (*what).to_owned(),
    });
    let message = format!("the server prints {}", wording::list(names));
    let finding = if secret_in_logs::is_enforced(view) {
        SECRET_IN_LOGS.stop(message).lifted_by(["--keep-going"])
    } else {
        SECRET_IN_LOGS.warning(message)
    };
    let mut lines: Vec<_> = exposed
        .secrets
        .values()
        .take(LINES_SHOWN)
        .map(quote)
        .collect();
    lines.dedup();
    let fix = "Stop the server from printing it (a debug log level is the usual cause), and \
               replace it if a log was shared";
    Some(finding.evidence_lines(lines).fix(fix))
}

fn email(line: &PrintedLine) -> Finding {
    PERSONAL_DATA_IN_LOGS
        .warning("the server prints an e-mail address, which clients keep in their logs")
        .evidence(quote(line))
        .fix("Have the server log an id instead, and read its logs before you share them")
}

fn quote(line: &PrintedLine) -> String {
    let place = match line.outlet {
        Outlet::Stderr => "stderr",
        Outlet::StrayOutput => "stray output",
        Outlet::HttpBody => "HTTP body",
        Outlet::LogMessage => "log message",
        Outlet::ToolError => "tool error",
        Outlet::Error => "error",
    };
    format!("{place}: {}", line.text)
}
