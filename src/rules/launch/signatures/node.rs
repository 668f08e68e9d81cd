//! Node.js, Deno and Bun.

use super::{Signature, Topic};
use crate::rules::launch::crash::{
    CRASHED_AT_START, DEPENDENCY_INCOMPATIBLE, DEPENDENCY_MISSING, ENTRYPOINT_MISSING,
    RUNTIME_TOO_OLD,
};

pub(crate) static SIGNATURES: &[Signature] = &[
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Runtime,
        patterns: &[
            "compiled against a different Node.js version",
            "Module did not self-register",
            "Could not locate the bindings file",
            ".node: invalid ELF header",
            ".node*incompatible architecture",
        ],
        message: "a native module was built for another Node.js or another machine",
        fix: "Run `npm rebuild` with the Node.js that starts the server, or start the server with \
              the one that installed it",
    },
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Runtime,
        patterns: &[
            "ReferenceError: fetch is not defined",
            "ReferenceError: File is not defined",
            "ReferenceError: Blob is not defined",
            "ReferenceError: crypto is not defined",
            "ReferenceError: *Stream is not defined",
            "ReferenceError: AbortController is not defined",
            "ReferenceError: structuredClone is not defined",
            "ReferenceError: Request is not defined",
            "ReferenceError: Response is not defined",
            "ReferenceError: Headers is not defined",
            "ReferenceError: WebSocket is not defined",
            "Unexpected token '&&='",
            "Unexpected token '||='",
            "Unexpected token '??='",
            "Unexpected token '?'",
            "Unexpected token 'with'",
            "No such built-in module: node:",
            "Cannot find module 'node:",
            "module 'node:* does not provide an export",
        ],
        message: "the server uses a feature that this Node.js does not have yet",
        fix: "Start it with a newer Node.js: put that first on the server's PATH, or give its \
              absolute path",
    },
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Runtime,
        patterns: &[
            "equires Node* {} or ",
            "Node* {} or * is required",
            "equires Node* >={}",
        ],
        message: "the server says that it needs Node.js {} or later",
        fix: "Start it with a newer Node.js: put that first on the server's PATH, or give its \
              absolute path",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Runtime,
        patterns: &[
            "Unknown file extension \".ts\"",
            "ERR_UNSUPPORTED_TYPESCRIPT_SYNTAX",
        ],
        message: "this Node.js cannot run the TypeScript file",
        fix: "Build the project and start the JavaScript that it gives, or start the file with \
              `tsx`",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Runtime,
        patterns: &["Cannot use import statement outside a module"],
        message: "Node.js read an ES module as CommonJS",
        fix: "Add `\"type\": \"module\"` to `package.json`, or give the file the extension `.mjs`",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Code,
        patterns: &["{} is not defined in ES module scope"],
        message: "the file is an ES module, where `{}` does not exist",
        fix: "Use `import` and `import.meta`, or give the file the extension `.cjs`",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Runtime,
        patterns: &["ERR_REQUIRE_ESM"],
        message: "the server loads an ES module with `require`, which this Node.js cannot do",
        fix: "Use Node.js 22.12 or later, or load the module with `import`",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Other,
        patterns: &[
            "is not defined by \"exports\" in *node_modules/{}/package.json",
            "is not defined by \"exports\" in *node_modules\\{}\\package.json",
            "The requested module '{}' does not provide an export",
            "Named export * The requested module '{}'",
        ],
        message: "the installed version of `{}` lacks something that the server imports",
        fix: "Install the versions in the server's lock file (`npm ci`), or pin `{}` to the \
              release that the server was written for",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &["Cannot find module '/*'$", "Cannot find module '*:\\*'$"],
        message: "the file that Node.js was told to run does not exist",
        fix: "Build the project, and give the file's absolute path",
    },
    Signature {
        rule: &DEPENDENCY_MISSING,
        topic: Topic::NodePackage,
        patterns: &[
            "Cannot find package {}",
            "Cannot find module '{}'",
            "Cannot find module \"{}\"",
        ],
        message: "the server cannot load `{}`",
        fix: "Run `npm install` in the server's folder, and build it if it has a build step",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &["Module not found \"{}\""],
        message: "the file `{}` does not exist",
        fix: "Give the file's absolute path",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &["run again with the {} flag"],
        message: "Deno has not been given the permission `{}`",
        fix: "Add `{}` after `deno run`",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Runtime,
        patterns: &["bad option: {}", "{} is not allowed in NODE_OPTIONS"],
        message: "this Node.js does not take the option `{}`",
        fix: "Use a newer Node.js. If the option is the server's, put it after the script",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &["Non-HTTPS URLs are only allowed for localhost"],
        message: "`mcp-remote` refuses a plain `http://` URL on another machine",
        fix: "Use the server's `https://` URL. On a network that you trust, add `--allow-http`",
    },
];
