//! One piece of output for each signature, with the code and a part of the message that it must
//! give.

use super::*;

/// A line is `code | part of the message | output`, where `⏎` is a line break.
const SAMPLES: &str = r#"
package-cache-corrupt | incomplete | Error [ERR_MODULE_NOT_FOUND]: Cannot find package 'zod' imported from /h/.npm/_npx/9e6a/node_modules/a/b.js
package-cache-corrupt | incomplete | Error: Cannot find module 'ajv'⏎Require stack:⏎- /h/.npm/_npx/9e6a/node_modules/a/b.js
package-cache-corrupt | incomplete | npm error ENOTEMPTY: directory not empty, rename 'C:\c\_npx\9e6a\node_modules\a' -> 'b'
package-cache-corrupt | cannot write | npm error Your cache folder contains root-owned files, due to a bug in
download-failed | offline | npm error code ENOTCACHED
download-failed | not allowed | npm error npx canceled due to missing packages and no YES option: ["notes@1.0.0"]
download-failed | refused | npm error code E401
download-failed | certificate | npm error code SELF_SIGNED_CERT_IN_CHAIN
download-failed | cannot reach | npm ERR! code ECONNREFUSED
runtime-too-old | Python >=3.10 | cause: Because the current Python version (3.8.18) does not satisfy Python>=3.10 and notes==1 depends on it
runtime-too-old | Python >=3.99 | cause: Because notes==1 requires Python >=3.99 and you require notes==1, we can conclude that
runtime-too-old | too old for npm | ERROR: npm v10.2.4 is known not to run on Node.js v12.22.9.
package-not-found | called `@acme/notes@1.0.0` | npm error 404  The requested resource '@acme/notes@1.0.0' could not be found or you do not have permission to access it.
package-not-found | called `notes` | error: No solution found when resolving tool dependencies⏎  cause: Because notes was not found in the package registry and you require notes
package-not-found | matches `notes@0.0.99` | npm error notarget No matching version found for notes@0.0.99.
package-not-found | different name | An executable named `notes` is not provided by package `notes`.⏎Use `uvx --from notes serve` instead.
package-not-found | no program | npm error could not determine executable to run
package-not-found | image `notes` | docker: Error response from daemon: pull access denied for notes, repository does not exist
dependency-incompatible | cannot all be met | × No solution found when resolving tool dependencies:
dependency-incompatible | `lxml==4.0` has no | × Failed to build `lxml==4.0`
dependency-incompatible | compiling it failed | npm error gyp ERR! stack Error: not found: make
wrong-cwd | working directory | npm error enoent Could not read package.json: Error: ENOENT: no such file or directory, open '/package.json'
entrypoint-missing | called `start` | npm error Missing script: "start"
docker-stdin | terminal | the input device is not a TTY
docker-unavailable | may not | docker: permission denied while trying to connect to the Docker daemon socket at unix:///run/d.sock
docker-unavailable | not running | docker: Cannot connect to the Docker daemon at unix:///run/d.sock. Is the docker daemon running?
port-in-use | called `notes` | docker: Error response from daemon: Conflict. The container name "/notes" is already in use by container "a1".
crashed-at-start | image's name | docker: invalid reference format: repository name (library/Xy) must be lowercase
crashed-at-start | mount `/data` | docker: Error response from daemon: invalid mount config for type "bind": bind source path does not exist: /data.
command-not-executable | linux/arm64/v8 | docker: no matching manifest for linux/arm64/v8 in the manifest list entries.
crashed-at-start | import of `mcp` | ModuleNotFoundError: No module named 'mcp.server'; 'mcp' is not a package
dependency-incompatible | version 1 | AttributeError: 'Server' object has no attribute 'list_resources'
dependency-incompatible | written for version 2 | ModuleNotFoundError: No module named 'mcp.server.mcpserver'
runtime-too-old | this Python | ImportError: cannot import name 'Self' from 'typing' (/usr/lib/python3.9/typing.py)
dependency-incompatible | compiled module | ModuleNotFoundError: No module named 'pydantic_core._pydantic_core'
dependency-incompatible | version of `httpx` | ImportError: cannot import name 'Old' from 'httpx' (/v/httpx/__init__.py)
entrypoint-missing | package `notes` | /usr/bin/python3: No module named notes.__main__; 'notes' is a package and cannot be directly executed
dependency-missing | import `notes` | /usr/bin/python3: No module named notes
dependency-missing | import `a.b` |   + Exception Group Traceback (most recent call last):⏎    | ModuleNotFoundError: No module named 'a.b'⏎    +-----
entrypoint-missing | `/app/a.py` | python: can't open file '/app/a.py': [Errno 2] No such file or directory
crashed-at-start | as a script | ImportError: attempted relative import with no known parent package
crashed-at-start | event loop | RuntimeError: Already running asyncio in this thread
crashed-at-start | standard library | Fatal Python error: init_fs_encoding: failed to get the Python codec of the filesystem encoding⏎ModuleNotFoundError: No module named 'encodings'
command-not-found | Microsoft Store | Python was not found; run without arguments to install from the Microsoft Store
interpreter-not-found | is gone | No Python at '"C:\Python311\python.exe'
dependency-incompatible | native module | Error: The module '/a/b.node'⏎was compiled against a different Node.js version using⏎NODE_MODULE_VERSION 137.⏎    at x (node:a:1:1)
runtime-too-old | this Node.js | ReferenceError: TransformStream is not defined
runtime-too-old | this Node.js | SyntaxError: Unexpected token '&&='
runtime-too-old | Node.js 20 or later | You are running Node.js 18.20.5.⏎Playwright requires Node.js 20 or higher.
crashed-at-start | TypeScript | TypeError [ERR_UNKNOWN_FILE_EXTENSION]: Unknown file extension ".ts" for /a/b.ts
crashed-at-start | CommonJS | SyntaxError: Cannot use import statement outside a module
crashed-at-start | `require` does not | ReferenceError: require is not defined in ES module scope, you can use import instead
dependency-incompatible | with `require` | Error [ERR_REQUIRE_ESM]: require() of ES Module /a/b.js from /a/c.js not supported.
dependency-incompatible | version of `zod` | Error [ERR_PACKAGE_PATH_NOT_EXPORTED]: Package subpath './v4' is not defined by "exports" in /a/node_modules/zod/package.json imported from /a/b.js
entrypoint-missing | told to run | Error: Cannot find module '/app/dist/main.js'
entrypoint-missing | told to run | Error: Cannot find module 'C:\app\main.js'
dependency-missing | load `/app/part.js` | Error: Cannot find module '/app/part.js' imported from /app/main.js
dependency-missing | load `@acme/kit` | Error: Cannot find module '@acme/kit'
entrypoint-missing | `a.ts` | error: Module not found "a.ts"
crashed-at-start | `--allow-env` | error: Uncaught (in promise) NotCapable: Requires env access to "HOME", run again with the --allow-env flag
crashed-at-start | option `--stdio` | node: bad option: --stdio
crashed-at-start | `mcp-remote` | Error: Non-HTTPS URLs are only allowed for localhost or when --allow-http flag is provided
runtime-too-old | version 65.0 | Error: LinkageError occurred while loading main class A⏎	java.lang.UnsupportedClassVersionError: A has been compiled by a more recent version of the Java Runtime (class file version 65.0), this
entrypoint-missing | `a.jar` | Error: Unable to access jarfile a.jar
entrypoint-missing | no main class | no main manifest attribute, in a.jar
dependency-missing | `io/acme/Kit` | Exception in thread "main" java.lang.NoClassDefFoundError: io/acme/Kit⏎	at A.main(A.java:1)⏎Caused by: java.lang.ClassNotFoundException: io.acme.Kit
entrypoint-missing | class `Nope` | Error: Could not find or load main class Nope⏎Caused by: java.lang.ClassNotFoundException: Nope
interpreter-not-found | no Java | The operation couldn’t be completed. Unable to locate a Java Runtime.
runtime-too-old | .NET 12.0.0 | You must install or update .NET to run this application.⏎Framework: 'Microsoft.NETCore.App', version '12.0.0' (x64)
interpreter-not-found | find .NET | You must install .NET to run this application.
dependency-missing | `Kit` | Unhandled exception. System.IO.FileNotFoundException: Could not load file or assembly 'Kit, Version=1.0.0.0'.
entrypoint-missing | `a.go` | stat a.go: no such file or directory
runtime-too-old | version 1.99 | go: go.mod requires go >= 1.99 (running go 1.26.3; GOTOOLCHAIN=local)
dependency-missing | `example.com/y` | n.go:2:8: no required module provides package example.com/y; to add it:
crashed-at-start | does not compile | error: could not compile `notes` (bin "notes") due to 1 previous error
runtime-too-old | GLIBC_2.38 | ./notes: /lib/libc.so.6: version `GLIBC_2.38' not found (required by ./notes)
dependency-missing | `libssl.so.1.1` | ./notes: error while loading shared libraries: libssl.so.1.1: cannot open shared object file: No such file or directory
port-in-use | port 3000, | Error: listen EADDRINUSE: address already in use :::3000
port-in-use | port 3000, | Error: listen EADDRINUSE: address already in use 127.0.0.1:3000
dependency-missing | load `mcp` | server.rb:1:in `require': cannot load such file -- mcp (LoadError)
port-in-use | port 8080, | 2027/01/02 listen tcp 127.0.0.1:8080: bind: address already in use
port-in-use | a port that | Error: Os { code: 98, kind: AddrInUse, message: "Address already in use" }
port-in-use | a lock | sqlite3.OperationalError: database is locked
interpreter-not-found | CRLF | start.sh: line 2: $'\r': command not found
interpreter-not-found | `/old/python` | bash: /v/bin/notes: /old/python: bad interpreter: No such file or directory
command-not-executable | not a shell script | /h/.bin/notes: line 1: var: command not found
command-not-executable | another system | exec /notes: exec format error
command-not-executable | `.cmd` | Error: spawn EINVAL
command-not-executable | `./notes` may not | sh: 1: ./notes: Permission denied
command-not-found | at the space | 'C:\Program' is not recognized as an internal or external command,
command-not-found | version manager | pyenv: uvx: command not found
command-not-found | `npx` was | Error: spawn npx ENOENT
command-not-found | `npx` was | zsh:1: command not found: npx
command-not-found | `node` was | ./start.sh: 3: exec: node: not found
command-not-found | `node` was | /bin/sh: 1: node: not found
command-not-found | `node` was | /usr/bin/env: ‘node’: No such file or directory
command-not-found | `uvx` was | 'uvx' is not recognized as an internal or external command,
env-missing | does not say which | Error: NotPresent
env-missing | `NOTES_KEY` | Error: NOTES_KEY environment variable is required
env-missing | `NOTES_KEY` | thread 'main' panicked at src/main.rs:3:5:⏎NOTES_KEY must be set: NotPresent
env-missing | `TOKEN` | start.sh: line 2: TOKEN: unbound variable
env-missing | `A_URL`, `A_KEY` | Missing required environment variables:⏎  - A_URL⏎  - A_KEY
env-missing | `A_KEY` | ZodError: [⏎  {⏎    "code": "invalid_type",⏎    "path": [⏎      "A_KEY"⏎    ]⏎  }⏎]⏎    at parse (/a.js:1:1)
env-missing | `API_KEY` | pydantic_core.ValidationError: 1 validation error for Settings⏎api_key⏎  Field required [type=missing]
crashed-at-start | nothing can be written | OSError: [Errno 30] Read-only file system: 'logs'
crashed-at-start | not permitted | Error: EACCES: permission denied, mkdir '/.cache'
crashed-at-start | `/.checkpoints` | Error: ENOENT: no such file or directory, mkdir '/.checkpoints'
command-not-found | `notes-mcp` | Executable not found in $PATH: "notes-mcp"
command-not-found | `/srv/notes` | ENOENT: no such file or directory, posix_spawn '/srv/notes'
command-not-executable | `/srv/notes` | EACCES: permission denied, posix_spawn '/srv/notes'
crashed-at-start | disk | OSError: [Errno 28] No space left on device
crashed-at-start | memory | FATAL ERROR: Reached heap limit Allocation failed - JavaScript heap out of memory
crashed-at-start | certificate | Error: self-signed certificate in certificate chain
crashed-at-start | cannot reach | Error: connect ECONNREFUSED 127.0.0.1:5432
crashed-at-start | argument `--sdtio` | usage: notes [-h]⏎notes: error: unrecognized arguments: --sdtio
crashed-at-start | argument `-bad` | flag provided but not defined: -bad⏎Usage of notes:⏎  -key string⏎    	NOTES_KEY is required
crashed-at-start | other arguments | notes: error: the following arguments are required: --db
crashed-at-start | as it was loaded | SyntaxError: invalid syntax
command-not-found | `notes`, which the tap | mcptriage tap: cannot start notes: No such file or directory (os error 2)
command-not-executable | `./notes`, which the tap | mcptriage tap: cannot start ./notes: Permission denied (os error 13)
crashed-at-start | cannot record to `/a/b.jsonl` | error: cannot record to /a/b.jsonl: No such file or directory (os error 2)
"#;

fn samples() -> impl Iterator<Item = (&'static str, &'static str, String)> {
    SAMPLES.trim().lines().map(|line| {
        let [code, message, output] = line
            .splitn(3, " | ")
            .collect::<Vec<_>>()
            .try_into()
            .unwrap();
        (code, message, output.replace('⏎', "\n"))
    })
}

#[test]
fn each_sample_gives_its_cause() {
    let mut wrong = Vec::new();
    for (code, message, output) in samples() {
        match recognise(&output).map(|recognised| recognised.finding()) {
            Some(finding) if finding.rule.code == code && finding.message.contains(message) => {}
            other => wrong.push((other.map(|finding| finding.message), output)),
        }
    }
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn each_signature_has_a_sample() {
    let hit: Vec<_> = samples()
        .filter_map(|(_, _, output)| recognise(&output))
        .collect();
    for signature in SPECIFIC
        .into_iter()
        .flatten()
        .chain(general::PROGRAMS_AND_PORTS)
        .chain(general::VAGUE)
    {
        assert!(
            hit.iter()
                .any(|recognised| std::ptr::eq(recognised.signature, signature)),
            "no sample for: {}",
            signature.message
        );
    }
}

#[test]
fn harmless_and_outdated_lines_are_not_causes() {
    for output in [
        "",
        "Notes server running on stdio",
        "WARNING: NOTES_KEY is not set",
        "NOTES_LEVEL not set, using the default",
        r#"{"level":"warn","msg":"No module named 'uvloop'"}"#,
        "No module named 'uvloop', going on without\nTraceback (most recent call last):\n  File \
         \"a\", line 1\nValueError: 7",
        "Traceback (most recent call last):\n  File \"a\", line 1\n    check('NOTES_KEY is \
         required')\nValueError: 7",
        "/a/b.js:1\nif (!key) die('NOTES_KEY is required'); throw 7\n                \
         ^\nRangeError: 7",
        "NameError: name 'MAX_SIZE' is not defined",
        "Error: the file README_FIRST.md is missing its title",
        "Error: user: alice: not found",
        "KeyError: 'name'",
    ] {
        assert_eq!(
            recognise(output).map(|recognised| recognised.finding().message),
            None,
            "{output}"
        );
    }
}
