//! Every option and method of the MCP Inspector 2.19, and what `inspect` does with each.
//!
//! `tests/real/inspector.sh` holds these lists to the Inspector's own help.

/// The options that do here what they do there.
pub(crate) const SUPPORTED: [&str; 39] = [
    "--method",
    "--config",
    "--server",
    "--server-url",
    "--transport",
    "-e",
    "--cwd",
    "--header",
    "--tool-name",
    "--tool-arg",
    "--tool-args-json",
    "--tool-metadata",
    "--metadata",
    "--uri",
    "--prompt-name",
    "--prompt-args",
    "--log-level",
    "--protocol-era",
    "--connect-timeout",
    "--advertise-apps",
    "--app-info",
    "--strict",
    "--format",
    "--output",
    "--output-format",
    "--quiet",
    "-q",
    "--client-id",
    "--stored-auth-only",
    "--load",
    "--load-concurrency",
    "--load-requests",
    "--load-duration",
    "--load-rate",
    "--load-max-error-rate",
    "--load-max-p50",
    "--load-max-p95",
    "--load-max-p99",
    "--load-min-throughput",
];

/// The options that print something about the program itself, and send no request.
pub(crate) const ABOUT: [&str; 4] = ["-h", "--help", "-V", "--version"];

/// The launcher's other modes. They are options only at the start of the command line.
pub(crate) const OTHER_MODES: [&str; 2] = ["--web", "--tui"];

/// The options and methods that are refused, with what to use instead.
const REFUSED: [(&[&str], &str); 18] = [
    (&["--catalog"], "give the same file to --config"),
    (
        &[
            "--rename",
            "servers/list",
            "servers/show",
            "servers/add",
            "servers/edit",
            "servers/remove",
        ],
        "read or edit the file itself, or use the Inspector for its catalog",
    ),
    (
        &[
            "--verify",
            "--require-digests",
            "--skill-catalog-max-skills",
            "--skill-catalog-max-bytes",
            "skills/list",
            "skills/get",
            "resources/directory/read",
        ],
        "use the Inspector for skills",
    ),
    (
        &["--event-name", "--event-arg", "events/list", "events/poll"],
        "use the Inspector for events",
    ),
    (
        &["--cursor"],
        "lists are read to their last page without it; use the Inspector for events and skills",
    ),
    (
        &["--load-scenario", "--load-args-file", "--load-args-random"],
        "write the calls as the steps of a file for `mcptriage test --repeat N --parallel N`",
    ),
    (
        &[
            "--load-steps",
            "--load-ramp",
            "--load-step-by",
            "--load-step-duration",
            "--load-stop-on-breach",
        ],
        "run --load once for each level, with --load-concurrency or --load-rate",
    ),
    (
        &["--load-interval", "--load-warmup", "--load-progress"],
        "a terminal shows the progress, and `mcptriage check --repeat N --format html` plots \
         the times from the first call on",
    ),
    (
        &["--load-baseline", "--load-max-regression"],
        "set limits with --load-max-p95 and --load-min-throughput",
    ),
    (
        &[
            "--load-connections",
            "--load-churn",
            "--load-churn-calls",
            "--load-workers",
        ],
        "all calls here share one session; run several copies for more",
    ),
    (
        &[
            "--load-open-loop",
            "--load-subscribe",
            "--load-subscribe-wait",
            "--load-subscribers",
        ],
        "use the Inspector for such load tests",
    ),
    (
        &["--client-secret"],
        "use --login --client-id ID --client-secret-env VAR",
    ),
    (
        &["--client-config"],
        "use --login, with --client-id and --client-secret-env",
    ),
    (&["--client-metadata-url"], "use --login --client-id URL"),
    (&["--callback-url"], "use --login --redirect-uri URL"),
    (
        &[
            "--use-stored-auth",
            "--wait-for-auth",
            "--list-stored-auth",
            "--print-handoff",
            "--relogin",
            "--no-revoke",
        ],
        "no token is stored here, so use --bearer-env VAR, or --login for a new one",
    ),
    (
        &["--dpop", "--oauth-debug"],
        "use the Inspector for it, or `mcptriage check --login URL` to diagnose a login",
    ),
    (&["--completion"], "use `mcptriage completions SHELL`"),
];

/// The message that refuses this option or method, if it is one of the Inspector's that `inspect`
/// lacks.
pub(crate) fn refusal(name: &str) -> Option<String> {
    let (_, advice) = REFUSED.iter().find(|(names, _)| names.contains(&name))?;
    Some(format!(
        "inspect does not support the Inspector's {name}: {advice}"
    ))
}

pub(crate) fn options() -> impl Iterator<Item = &'static str> {
    let refused = REFUSED.iter().flat_map(|(names, _)| names.iter().copied());
    SUPPORTED
        .into_iter()
        .chain(ABOUT)
        .chain(refused.filter(|name| name.starts_with('-')))
}

/// Whether `word` is a further value of an option that takes several, as in `--tool-arg a=1 b=2`.
pub(crate) fn is_further_value(option: &str, word: &str) -> bool {
    let is_on_a_drive =
        matches!(word.as_bytes(), [letter, b':', b'\\' | b'/', ..] if letter.is_ascii_alphabetic());
    match option {
        "--tool-arg" | "--prompt-args" | "--metadata" | "--tool-metadata" => word.contains('='),
        "--header" => word.contains(':') && !is_on_a_drive,
        _ => false,
    }
}
