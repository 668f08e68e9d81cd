//! Tests of how runners are found, read and kept offline.

use proptest::{prelude::*, test_runner::RngSeed};

use super::*;
use crate::target::{WordEdit, command::tests::launch};

/// The names of the unpinned packages, and `?` for an option that is not understood.
fn held(line: &str) -> String {
    let mut names = Vec::new();
    for download in Download::all(&launch(line))
        .iter()
        .filter(|download| download.is_sure_to_run())
    {
        names.extend(download.unpinned().map(|package| package.name.clone()));
        names.extend(download.unknown_option.iter().map(|_| "?".to_owned()));
    }
    names.join(" ")
}

/// Each line of `table` is a command, `=>`, and what is held back.
fn assert_held(table: &str) {
    let rows = table.lines().filter_map(|row| row.split_once("=>"));
    let wrong: Vec<_> = rows
        .filter(|(line, names)| held(line) != names.trim())
        .map(|(line, names)| (line, names, held(line)))
        .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_runner_has_its_own_options() {
    assert_held(
        "npx -y -f notes --port 1 => notes
        npx -yf --no-audit --regis http://localhost -loglevel warn notes => notes
        npx -p notes@^1.2.3 --package=b@1 run-it => notes b
        npx -y --min-release-age 7 notes@1.2.3 -p 80 =>
        npx --no-audit a@1.0.0 -p notes => notes
        npm --prefix app exec --yes true -p -- notes => notes
        npm x a@1.0.0 --port 1 --package notes => notes
        npm run serve =>
        npm init -y =>
        npx --@acme:registry=http://localhost --//localhost/:_authToken=a @acme/notes@1.2.3 =>
        pnpm install --frozen-lockfile --next-year =>
        bun install --backend copyfile =>
        bun add -d a@1.0.0 notes => notes
        uv add --group dev notes => notes
        pnpm --silent --package=notes dlx -c serve => notes
        pnpm dlx --allow-build esbuild --config.a=b notes@1.0.0 =>
        yarn dlx -qp notes serve => notes
        bun --bun x -y notes => notes
        deno -A npm:@acme/notes => npm:@acme/notes
        deno -q serve -RN=a --lock --config deno.json --unstable-kv jsr:@acme/notes => jsr:@acme/notes
        deno x -y notes => notes
        deno run --env-file --new server.ts =>
        uvx -qp3.12 -b ./pins.txt --constraint ./pins.txt notes => notes
        uvx --torch-backend cpu notes==1.0 --with other =>
        uvx -w notes python server.py => notes
        uv --directory app run --no-group dev -wa,b --with 'c[x,y]>=1,<2,d' server.py --with e => a b c d
        uv run --package notes server.py =>
        uv run https://example.com/server.py => https://example.com/server.py
        pipx run --no-c --python=3 --sp notes serve => notes
        go run -tags a --race example.com/notes@latest => example.com/notes
        go run ./cmd/server =>
        dotnet tool exec --source ./feed Notes --yes --port 1 => Notes
        dotnet dnx Notes --version 1.2.3 --yes =>
        dnx Notes --yes -- --version 1.2.3 => Notes
        jbang --quiet -Da=b notes@acme => notes@acme
        jbang run --deps com.acme:notes:RELEASE Server.java => com.acme:notes
        mise exec node@20 python@3.12.1 -- node server.js => node
        pixi exec -c main -s notes serve => notes
        nix run github:acme/notes -- --stdio => github:acme/notes
        docker -H unix:///a run -i -e A -v a:b localhost:5000/notes => localhost:5000/notes
        podman container run -ie A notes:latest => notes
        docker exec -i notes serve =>",
    );
}

#[test]
fn an_unknown_option_holds_the_download_and_its_value_is_no_package() {
    assert_held(
        "uvx --new ./pins.txt notes => ?
        npx -y --next-year helper@1.0.0 notes => ?
        npx -y --next-year value notes@1.0.0 => ?
        npx --next-year=1 notes => notes ?
        npx --next-year -y notes => notes ?
        npx --next-year notes => notes ?
        uvx -qZ value notes => ?
        uv --new tool run notes==1.0 => ?
        uv run --with notes --new value server.py => notes ?
        deno run --new ./value npm:notes => ?
        docker run -i --new notes serve:1 => ?",
    );
}

#[test]
fn a_spec_that_can_change_is_unpinned() {
    assert_held(
        "npx notes@1234567 => notes
        npx notes@~1.2.3 => notes
        npx alias@npm:notes@1 => alias@npm:notes
        npx acme/notes => acme/notes
        npx git@example.com:acme/notes.git => git@example.com:acme/notes.git
        npx github:acme/notes#semver:^1.2.3 => github:acme/notes#semver:^1.2.3
        npx https://deadbeef@abcdef1/notes.tgz => https://deadbeef@abcdef1/notes.tgz
        sh -c 'npx notes@$VERSION' => notes@$VERSION
        uvx notes[all]>=1 => notes
        uvx notes==1.* => notes
        uvx --with a[x]==1,b notes@latest => notes b
        uvx --from git+https://example.com/notes@main notes => git+https://example.com/notes@main
        go run example.com/notes@v1.2 => example.com/notes
        dnx Notes@1.* => Notes
        jbang com.acme:notes:1.0-SNAPSHOT => com.acme:notes",
    );
}

#[test]
fn exact_versions_and_local_files_are_not() {
    for line in [
        "npx -y @acme/notes@1.2.3-beta.1",
        "npx alias@npm:@acme/notes@1.2.3",
        "npx ./notes",
        "npx notes-1.0.0.tgz",
        "npx notes@file:../notes",
        r"npx 'C:\notes'",
        "npx github:acme/notes#0123abcd",
        "uvx notes@1.2",
        "uvx --from 'notes[all] >=1, ==1.2; python_version>\"3\"' serve",
        "uvx --from 'notes @ git+https://example.com/notes@0123abcd#subdirectory=a' serve",
        "uvx --from dist/notes-1-py3-none-any.whl serve",
        "deno run jsr:@acme/notes@1.2.3/cli",
        "deno run https://example.com/notes@v1.2.3/main.ts",
        "go run example.com/notes@v1.2.3",
        "jbang com.acme:notes:1.0:runner@fatjar",
        "docker run -i notes:1.2",
        "docker run -i notes@sha256:0123",
    ] {
        assert_eq!(held(line), "", "{line}");
    }
}

#[test]
fn a_runner_is_found_wherever_it_is_started() {
    for line in [
        r"'C:\Program Files\nodejs\NPX.CMD' -y notes",
        r#"cmd /s /c '""C:\Program Files\nodejs\npx.cmd" -y notes"'"#,
        "cmd.exe /d /c cd app && call npx notes",
        "cmd /c 'wsl -d Debian bash -lc \"npx notes\"'",
        "powershell -NoProfile '& npx.ps1 notes'",
        "pwsh -enc bgBwAHgAIABuAG8AdABlAHMA",
        "bash -o pipefail -c 'if true; then A=1 exec npx 2>/dev/null notes; fi'",
        "sh -c 'npx a@1.0.0 && bunx notes'",
        "sh -c 'pip install -q notes > log && python -m notes'",
        "env -S 'npx notes'",
        "sudo -u app timeout 30 npx notes",
        "conda run -n base uvx notes",
        "mise x -c 'npx notes'",
        "op run --env-file .env -- bunx notes",
        "timeout -k 2 60 nice -n 5 flock lock bunx notes",
        "sh -c '$(which bunx) notes'",
        "sh -c 'exec \"${NPX:-/usr/bin/npx}\" notes'",
        "sh -c 'echo `npx notes`'",
        "uv pip install notes",
        "sh -c 'A=1 bunx notes'",
        "sh -c 'exec \"$@\"' name bunx notes",
        r"cmd /c 'C:\Program Files\nodejs\npx.cmd' -y notes",
        "uvx mcp-proxy==1.0 --port 1 -- bunx notes",
        "docker exec -i -u app box npx notes",
        "node /usr/lib/npm/bin/npx-cli.js notes",
        "python3 -m pipx run notes",
        "npx pnpm@10.0.0 dlx notes",
        "npx supergateway@1.0.0 --stdio 'npx -y notes'",
        "ssh host 'npx -y notes'",
        "docker run -i node:22 npx -y notes",
    ] {
        assert_eq!(held(line), "notes", "{line}");
    }
}

#[test]
fn a_runner_that_is_only_named_is_not_taken_to_run() {
    assert_held(
        "node npx =>
        shell-server --allow bunx node =>
        python3 server.py git bunx node =>
        python3 server.py run -- sh -c 'bunx node' && dnx cat =>
        env -i notes bunx node =>
        sh server.sh -c 'bunx node' =>
        npx @acme/docker@1.0.0 pull notes =>
        docker run -i notes:1 git bunx node =>
        sh -c 'A=\"run bunx notes\" B=(bunx uvx); for t in node bunx uvx; do :; done' =>
        notes --prompt 'use npx to run it' =>
        notes 'then run npx with care' =>
        sh -c 'command -v npx node && echo try npx notes' =>
        docker run --name npx -e 'A=run npx notes' notes:1 =>",
    );
}

/// The launch of `line`, edited so that its runners stay offline.
fn restrained(line: &str) -> Result<Launch, Leak> {
    let launch = launch(line);
    let mut edits = Vec::new();
    for download in Download::all(&launch) {
        if download.needs_consent() {
            edits.extend(download.restraint()?.edits);
        }
    }
    Ok(WordEdit::apply(edits, &launch))
}

#[test]
fn each_runner_is_kept_offline_or_says_why_not() {
    for (line, expected) in [
        (
            "npx --no-offl -y notes --no-offline",
            Ok("npx -y notes --no-offline"),
        ),
        ("npm exec notes --offline false", Ok("npm exec notes")),
        (
            "uvx --refresh-package a --no-offline notes",
            Ok("uvx notes"),
        ),
        (
            "env UV_OFFLINE=1 uvx notes",
            Ok("env UV_OFFLINE=1 uvx notes"),
        ),
        ("env -i uvx notes", Ok("env -i uvx --offline notes")),
        ("sudo uvx --offline notes", Ok("sudo uvx --offline notes")),
        (
            "sh -c 'unset UV_OFFLINE; uvx a; ~/bunx b'",
            Ok("sh -c 'unset UV_OFFLINE; uvx --offline a; ~/bunx --no-install b'"),
        ),
        (
            "docker run --pull always -i notes",
            Ok("docker run --pull=never -i notes"),
        ),
        (
            "shell-server --allow bunx node",
            Ok("shell-server --allow bunx node"),
        ),
        (
            "uvx --new a --no-offline notes",
            Err(Leak::Overridden("--offline")),
        ),
        (
            "env GOPROXY=direct go run a.test/notes@latest",
            Err(Leak::VariablesOutOfReach),
        ),
        (
            "sh -c 'sh -c \"bunx notes\"'",
            Err(Leak::OptionOutOfReach("--no-install")),
        ),
        (
            "npx acme/notes",
            Err(Leak::Uncovered("acme/notes".to_owned())),
        ),
        ("dnx Notes", Err(Leak::NoOfflineMode)),
        (
            &format!("sh -c '{}'", "npx a@1.0.0;".repeat(200)),
            Err(Leak::TooManyRunners),
        ),
    ] {
        assert_eq!(restrained(line), expected.map(launch), "{line}");
    }
}

#[test]
fn deeply_nested_substitutions_are_read_to_an_end() {
    let nested = (0..25).fold("a".to_owned(), |inner, _| format!("\"a $(f {inner})\""));
    assert_eq!(held(&format!("sh -c 'f {nested}; npx notes'")), "notes");
}

#[test]
fn the_specs_are_those_of_every_runner() {
    let line =
        "sh -c 'uvx --index secret --with a notes==1 --key secret; docker run -e secret notes:1'";
    let downloads = Download::all(&launch(line))
        .into_iter()
        .filter(Download::is_sure_to_run);
    let specs: Vec<String> = downloads
        .flat_map(|download| download.packages)
        .map(|package| package.spec)
        .collect();
    assert_eq!(specs, ["notes==1", "a", "notes:1"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

    #[test]
    fn no_command_causes_a_panic(
        words in prop::collection::vec(
            "(npx|npm|x|uvx|deno|jbang|mise|bunx|sh|cmd|-c|--|-|--no-offline|--with|npm:|jsr:|<<|\
             [-é@:/=,$()`\n\\\\\\[ '\"&>a1]){1,4}",
            0..8,
        ),
        program in "npx|uvx|deno|jbang|sh|docker",
    ) {
        let launch = Launch { program, args: words, ..Launch::default() };
        let edits = Download::all(&launch)
            .into_iter()
            .filter_map(|download| download.restraint().ok())
            .flat_map(|restraint| restraint.edits)
            .collect();
        let edited = WordEdit::apply(edits, &launch);
        prop_assert_eq!(edited.program, launch.program);
    }
}
