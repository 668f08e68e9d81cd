//! A process that starts and dies. It gets one error: the most specific that its output and its
//! setup allow.

use super::{
    advice, busy,
    command::{self, DEBUGGING},
    difference, entry,
    failure::{FailureMoment, LaunchFailure},
    gates, namesake, slips, unrecognised,
};
use crate::{
    evidence::Exit,
    rules::{Finding, Findings, Rank, View},
};

rules! {
    /// The runtime started, but the file, class or script that it was told to run does not exist.
    /// Often the project has not been built yet.
    ///
    /// Build it, and give the file's absolute path.
    ENTRYPOINT_MISSING = "entrypoint-missing", Launch, "The server's file does not exist",
        DEBUGGING,
        owner: User, rank: Symptom;

    /// The server loads a package or a library that is not installed where it looks. With Python,
    /// the package is often installed, but in a virtual environment that the client does not
    /// activate.
    ///
    /// Install the dependencies, or start the server with that environment's Python, by absolute
    /// path.
    DEPENDENCY_MISSING = "dependency-missing", Launch, "A dependency is not installed", DEBUGGING,
        owner: Server, rank: Symptom;

    /// A dependency is installed, but in a version or a build that the server cannot use. The
    /// commonest case is a Python server that asks for `mcp` with no upper bound, and now gets
    /// version 2.
    ///
    /// Pin the dependency, as in `uvx --with "mcp<2" PACKAGE`. Rebuild a native module for the
    /// runtime in use.
    DEPENDENCY_INCOMPATIBLE = "dependency-incompatible", Launch,
        "A dependency has the wrong version",
        "https://py.sdk.modelcontextprotocol.io/v2/migration/",
        owner: Server, rank: Symptom;

    /// The server needs a newer Node.js, Python, Java or .NET than it gets. A client can find an
    /// older one than your terminal does, because its `PATH` is in another order.
    ///
    /// Give the absolute path of a newer runtime, or put its folder first on the server's `PATH`.
    RUNTIME_TOO_OLD = "runtime-too-old", Launch, "The runtime is too old", DEBUGGING,
        owner: User, rank: Symptom;

    /// The server ends because an environment variable that it needs is not set.
    ///
    /// Set it in the entry's `env`. For a container, add `-e NAME` as well.
    ENV_MISSING = "env-missing", Launch, "A required variable is not set", DEBUGGING,
        owner: User, rank: Symptom;

    /// The server works with your shell's environment and fails with the client's. Many clients
    /// pass on only a handful of variables, and have a `PATH` of their own.
    ///
    /// The check finds the variables that matter by starting the server with fewer and fewer of
    /// them. It leaves out those that hold secrets, unless you pass `--share-env`. Name the
    /// variable in the entry.
    ENV_NOT_INHERITED = "env-not-inherited", Launch,
        "The client withholds a variable that the server needs",
        DEBUGGING,
        owner: User, rank: Symptom;

    /// The command or the server uses a relative path, and the client starts it in another folder
    /// than you do: often `/` or your home folder.
    ///
    /// Use absolute paths, or set the working directory if the client has a field for it.
    WRONG_CWD = "wrong-cwd", Launch, "The server starts in the wrong folder", DEBUGGING,
        owner: User, rank: Symptom;

    /// The registry has no package, version or image of that name, or the package has no program to
    /// run.
    ///
    /// Compare the name with the server's README, and check that it is meant for this runner.
    PACKAGE_NOT_FOUND = "package-not-found", Launch, "The package cannot be run as named",
        "https://docs.npmjs.com/cli/commands/npx",
        owner: User, rank: Symptom;

    /// An interrupted install left part of a package in the runner's cache, or the cache cannot be
    /// written. The runner does not notice, so every start fails in the same way.
    ///
    /// Delete that folder of the cache.
    PACKAGE_CACHE_CORRUPT = "package-cache-corrupt", Launch,
        "The package runner's cache is damaged",
        "https://docs.npmjs.com/cli/commands/npm-cache",
        owner: User, rank: Symptom;

    /// The package runner could not fetch the server: it has no connection, does not trust the
    /// registry's certificate, or was refused.
    ///
    /// Give the server's environment the proxy, the CA file or the login that your terminal has.
    DOWNLOAD_FAILED = "download-failed", Launch, "The package could not be downloaded", DEBUGGING,
        owner: User, rank: Symptom;

    /// The server opens a port or takes a lock as it starts, and something else has it. Each client
    /// and each window starts a copy of its own, so a stdio server with a fixed port works only
    /// once at a time.
    ///
    /// Stop the other program, or let the server choose a free port.
    PORT_IN_USE = "port-in-use", Launch, "A port or a lock is taken", DEBUGGING,
        owner: User, rank: Symptom;

    /// The server cannot run twice at once, and a copy of it is running, most likely your client's.
    /// That is no fault, but no second copy can be checked beside it.
    ///
    /// Quit the client, or switch the server off in it, and check again.
    ALREADY_RUNNING = "already-running", Launch, "Another copy of the server is running", DEBUGGING,
        owner: User, rank: Symptom;

    /// The process ended with no output and no signal. With status 0, its code usually never
    /// started the server: the file only defines it, or an "am I the main module?" test failed
    /// because the file was reached through a symbolic link.
    ///
    /// Start the real entry point, by its real path.
    SILENT_EXIT = "silent-exit", Launch, "The server exits without a word",
        spec!("basic/transports/stdio"),
        owner: Server, rank: CatchAll;

    /// The process ended before it answered, for a reason of its own. The evidence has the lines of
    /// its output that say why, without the stack frames.
    ///
    /// If they name an argument or a variable that the server was given, the finding points at it.
    CRASHED_AT_START = "crashed-at-start", Launch, "The server crashes as it starts", DEBUGGING,
        owner: Server, rank: CatchAll;
}

pub(crate) fn check(view: &View, found: &mut Findings) {
    if let Some(finding) = command::noted_by_tap(view) {
        found.push(finding);
        return;
    }
    let Some(failure) = LaunchFailure::of(view) else {
        found.extend(busy::waits_for_lock(view));
        return;
    };
    if let Some(stop) = gates::not_cached(view, &failure) {
        found.push(stop.ranked(Rank::Symptom));
        return;
    }
    if let Some(finding) = command::refused(view, &failure) {
        found.push(finding);
        return;
    }
    let mut finding = explain(view, &failure).evidence_lines(failure.ending());
    let wants_remedy = |finding: &Finding| {
        let has_one = finding.fix.as_ref().is_some_and(|fix| fix.change.is_some());
        !has_one && failure.moment == FailureMoment::Start
    };
    if wants_remedy(&finding) {
        finding = slips::with_fix(view, &failure, finding);
    }
    if wants_remedy(&finding) {
        finding = difference::explain(view, &failure, finding, found);
    }
    found.push(namesake::with_its_command(finding, view));
}

fn explain(view: &View, failure: &LaunchFailure) -> Finding {
    if let Some(finding) = entry::missing(view, failure) {
        return finding;
    }
    match (&failure.recognised, failure.exit()) {
        (Some(recognised), _) => {
            unrecognised::locate(view, failure, advice::sharpen(view, failure, recognised))
        }
        (None, Some(Exit::Signal(_))) => {
            advice::suspect_runtime(view, failure, unrecognised::crash(view, failure))
        }
        (None, exit) if failure.output.all().next().is_none() => entry::silent_exit(view, exit),
        (None, _) => unrecognised::crash(view, failure)
            .evidence_lines(advice::unmet_requirement(view, failure)),
    }
}
