//! Package runners and container engines.

use super::{Signature, Topic};
use crate::rules::launch::{
    command::COMMAND_NOT_EXECUTABLE,
    crash::{
        CRASHED_AT_START, DEPENDENCY_INCOMPATIBLE, DOWNLOAD_FAILED, ENTRYPOINT_MISSING,
        PACKAGE_CACHE_CORRUPT, PACKAGE_NOT_FOUND, PORT_IN_USE, RUNTIME_TOO_OLD, WRONG_CWD,
    },
    docker::{DOCKER_STDIN, DOCKER_UNAVAILABLE},
};

pub(crate) static SIGNATURES: &[Signature] = &[
    Signature {
        rule: &PACKAGE_CACHE_CORRUPT,
        topic: Topic::Other,
        patterns: &[
            "Cannot find */_npx/{}/node_modules",
            "Cannot find *\\_npx\\{}\\node_modules",
            "ENOTEMPTY*/_npx/{}/node_modules",
            "ENOTEMPTY*\\_npx\\{}\\node_modules",
            "ENOENT*/_npx/{}/package.json",
        ],
        message: "the copy of the package in npx's cache is incomplete",
        fix: "Delete the folder `_npx/{}` in npm's cache (`npm config get cache`), and npx \
              installs it again. If the fault comes back, the release is broken: pin an earlier \
              version",
    },
    Signature {
        rule: &PACKAGE_CACHE_CORRUPT,
        topic: Topic::Other,
        patterns: &[
            "Your cache folder contains root-owned files",
            "Failed to initialize cache at",
        ],
        message: "the package runner cannot write to its cache",
        fix: "Make your user the owner of the cache folder, or name another one in \
              `npm_config_cache` or `UV_CACHE_DIR`",
    },
    Signature {
        rule: &DOWNLOAD_FAILED,
        topic: Topic::Unavailable,
        patterns: &[
            "code ENOTCACHED",
            "ERR_PNPM_NO_OFFLINE",
            "in package mirror",
            "Network access disabled by the environment",
            "Remote Git fetches are not allowed",
            "offline mode is enabled",
            "jbang is in offline mode",
            "in offline mode and the artifact",
            "because the network was disabled",
            "Network connectivity is disabled",
            "was not found in the cache",
            "--no-install was passed",
            "--cached-only is specified",
            "disabled by GOPROXY=off",
            "has been blocked because of your configuration",
            "No such image",
            "image not known",
        ],
        message: "the package runner is offline, and its cache lacks the package",
        fix: "Run the command once with the network on, or take the offline option out of it",
    },
    Signature {
        rule: &DOWNLOAD_FAILED,
        topic: Topic::Unavailable,
        patterns: &["npx canceled due to missing packages"],
        message: "npx is not allowed to install the package",
        fix: "Put `-y` before the package's name",
    },
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Runtime,
        patterns: &[
            "does not satisfy Python{}",
            "Because * Python {} and you require",
            "requires a different Python: * not in {}",
            "incompatible with the project's Python requirement: {}",
            "No interpreter found for Python {}",
        ],
        message: "the package needs Python {}, which it did not get",
        fix: "Install that Python, and with uv choose it by `--python VERSION`",
    },
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Runtime,
        patterns: &[
            "error code EBADENGINE",
            "ERR_PNPM_UNSUPPORTED_ENGINE",
            "is known not to run on Node.js",
            "ERROR: You must supply a command",
        ],
        message: "the Node.js that comes first on the server's PATH is too old for npm or for the \
                  package",
        fix: "Put a current Node.js first on the server's PATH, or remove the old one",
    },
    Signature {
        rule: &PACKAGE_NOT_FOUND,
        topic: Topic::Unavailable,
        patterns: &[
            "404*'{}' is not in",
            "404*resource '{}' could not be found",
            "{} is not in the npm registry",
            "Because {} was not found in the package registry",
            "error: GET *.org/{} - 404",
            "npm package '{}' does not exist",
        ],
        message: "the registry has no package called `{}`",
        fix: "Correct the name, and check that it is for this runner: `npx` is for npm, `uvx` for \
              PyPI. A private package needs its registry and a login",
    },
    Signature {
        rule: &PACKAGE_NOT_FOUND,
        topic: Topic::Unavailable,
        patterns: &[
            "No matching version found for {}",
            "there is no version of {}",
            "No matching distribution found for {}",
            "No version matching * for specifier {}",
            "manifest for {} not found",
        ],
        message: "the registry has no version that matches `{}`",
        fix: "Name a version that has been published",
    },
    Signature {
        rule: &PACKAGE_NOT_FOUND,
        topic: Topic::Other,
        patterns: &["The executable*use `{}` instead", "Use `{}` instead."],
        message: "the package's program has a different name from the package",
        fix: "Run it as `{}`",
    },
    Signature {
        rule: &PACKAGE_NOT_FOUND,
        topic: Topic::Other,
        patterns: &[
            "could not determine executable to run",
            "ERR_PNPM_DLX_NO_BIN",
            "ERR_PNPM_DLX_MULTIPLE_BINS",
            "does not provide any executables",
            "is not provided by package",
            "executable script not found in package",
        ],
        message: "the package has no program that the runner can choose",
        fix: "Check that this package is the server and not a library. If it has several programs, \
              name one: `npx -p PACKAGE PROGRAM`, or `uvx --from PACKAGE PROGRAM`",
    },
    Signature {
        rule: &PACKAGE_NOT_FOUND,
        topic: Topic::Unavailable,
        patterns: &["pull access denied for {}"],
        message: "the image `{}` does not exist, or needs a login",
        fix: "Correct the image's name, build it, or run `docker login`",
    },
    Signature {
        rule: &DOWNLOAD_FAILED,
        topic: Topic::Other,
        patterns: &[
            "npm * code E401",
            "npm * code E403",
            "npm * code ENEEDAUTH",
            "ERR_PNPM_FETCH_401",
            "ERR_PNPM_FETCH_403",
            "lack of valid authentication credentials",
            "Error response from daemon*unauthorized",
            "Error response from daemon*denied",
        ],
        message: "the registry refused the download",
        fix: "Log in to the registry again, and make sure that the server's environment has the \
              variables that the login needs",
    },
    Signature {
        rule: &DOWNLOAD_FAILED,
        topic: Topic::Other,
        patterns: &[
            "npm * code *_CERT",
            "npm * code UNABLE_TO_VERIFY",
            "invalid peer certificate",
        ],
        message: "the package runner does not trust the registry's certificate",
        fix: "Name your network's CA file in `NODE_EXTRA_CA_CERTS` for npm, or in `SSL_CERT_FILE` \
              for uv",
    },
    Signature {
        rule: &DOWNLOAD_FAILED,
        topic: Topic::Unavailable,
        patterns: &[
            "npm * code ENOTFOUND",
            "npm * code EAI_AGAIN",
            "npm * code ETIMEDOUT",
            "npm * code ECONN",
            "npm * code ENETUNREACH",
            "npm * network ",
            "npm * FetchError",
            "ERR_PNPM_META_FETCH_FAIL",
            "Failed to fetch: *http",
            "Request failed after * retries",
        ],
        message: "the package runner cannot reach its registry",
        fix: "Check the connection. Behind a proxy, set `HTTPS_PROXY` in the server's environment",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Unavailable,
        patterns: &["No solution found when resolving", "npm * code ERESOLVE"],
        message: "the package's requirements cannot all be met",
        fix: "Loosen or remove the version that conflicts, or pin an earlier release of the server",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Runtime,
        patterns: &[
            "Failed to build `{}`",
            "Failed to build {}",
            "Failed building wheel for {}",
        ],
        message: "`{}` has no ready-made build for this Python, and compiling it failed",
        fix: "Choose a Python that the package supports, with `--python VERSION`, or install a \
              compiler",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Runtime,
        patterns: &["gyp ERR! "],
        message: "a native Node.js module has no ready-made build for this Node.js, and compiling \
                  it failed",
        fix: "Use a long-term release of Node.js, or install a C++ compiler and Python",
    },
    Signature {
        rule: &WRONG_CWD,
        topic: Topic::Other,
        patterns: &[
            "Could not read package.json",
            "ERR_PNPM_NO_IMPORTER_MANIFEST_FOUND",
            "No `pyproject.toml` found",
            "could not find a pyproject.toml",
            "could not find `Cargo.toml`",
            "go.mod file not found",
            "Couldn't find a project to run",
        ],
        message: "the command looks for its project in the working directory, and there is none",
        fix: "Name the project's folder in the command: `npm --prefix`, `uv --directory`, `cargo \
              run --manifest-path`, `go -C` or `dotnet run --project`",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &["Missing script: {}"],
        message: "`package.json` has no script called `{}`",
        fix: "Name one of its scripts, or start the server's file with `node`",
    },
    Signature {
        rule: &DOCKER_STDIN,
        topic: Topic::Other,
        patterns: &[
            "the input device is not a TTY",
            "cannot attach stdin to a TTY-enabled container",
        ],
        message: "`-t` asks Docker for a terminal, and a client gives it a pipe",
        fix: "Use `-i` without `-t`",
    },
    Signature {
        rule: &DOCKER_UNAVAILABLE,
        topic: Topic::Other,
        patterns: &[
            "permission denied while trying to connect to the Docker",
            "permission denied while trying to connect to the docker",
        ],
        message: "this user may not use Docker's socket",
        fix: "Add the user to the `docker` group and log in again, or use rootless Docker",
    },
    Signature {
        rule: &DOCKER_UNAVAILABLE,
        topic: Topic::Other,
        patterns: &[
            "Cannot connect to the Docker daemon",
            "failed to connect to the docker API",
            "error during connect:",
            "Cannot connect to Podman",
        ],
        message: "the container engine is not running",
        fix: "Start Docker, and wait until `docker info` succeeds",
    },
    Signature {
        rule: &PORT_IN_USE,
        topic: Topic::Busy,
        patterns: &["The container name \"/{}\" is already in use"],
        message: "a container called `{}` exists already",
        fix: "Take `--name` out of the command and add `--rm`, so that each start gets a container \
              of its own",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &["invalid reference format"],
        message: "Docker took another argument for the image's name",
        fix: "Give each option and each value as an argument of its own, and put the image after \
              them",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &[
            "bind source path does not exist: {}",
            "The path {} is not shared from the host",
        ],
        message: "Docker cannot mount `{}`",
        fix: "Give an absolute path that exists, and that Docker Desktop shares",
    },
    Signature {
        rule: &COMMAND_NOT_EXECUTABLE,
        topic: Topic::Other,
        patterns: &["no matching manifest for {}"],
        message: "the image was not built for {}",
        fix: "Add `--platform linux/amd64` to run it under emulation, or build it on this machine",
    },
];
