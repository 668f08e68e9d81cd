//! Python.

use super::{Signature, Topic};
use crate::rules::launch::{
    command::{COMMAND_NOT_FOUND, INTERPRETER_NOT_FOUND},
    crash::{
        CRASHED_AT_START, DEPENDENCY_INCOMPATIBLE, DEPENDENCY_MISSING, ENTRYPOINT_MISSING,
        RUNTIME_TOO_OLD,
    },
};

pub(crate) static SIGNATURES: &[Signature] = &[
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Code,
        patterns: &[
            "; '{}' is not a package",
            "partially initialized module '{}'",
        ],
        message: "the import of `{}` finds the wrong file, or goes round in a circle",
        fix: "Rename the file or folder of your own that is called `{}`, or break the circular \
              import",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &[
            "No module named 'encodings'",
            "Could not find platform independent libraries",
        ],
        message: "Python cannot find its own standard library",
        fix: "Take `PYTHONHOME` out of the server's environment, or make the virtual environment \
              anew",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::PythonSdk,
        patterns: &[
            "No module named 'mcp.server.fastmcp",
            "cannot import name 'FastMCP' from 'mcp",
            "cannot import name 'McpError' from 'mcp",
            "'Server' object has no attribute 'list_",
            "'Server' object has no attribute 'call_tool",
            "'Server' object has no attribute 'read_resource",
            "'Server' object has no attribute 'get_prompt",
        ],
        message: "the server was written for version 1 of the Python SDK `mcp`, and version 2 \
                  removed what it uses",
        fix: "Pin `mcp<2`: add `--with \"mcp<2\"` after `uvx`, or run `pip install \"mcp<2\"` in \
              the server's environment",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Other,
        patterns: &[
            "No module named 'mcp.server.mcpserver",
            "cannot import name 'MCPServer' from 'mcp",
        ],
        message: "the server was written for version 2 of the Python SDK `mcp`, and an older one \
                  is installed",
        fix: "Install `mcp>=2` in the server's environment",
    },
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Runtime,
        patterns: &[
            "No module named 'tomllib'",
            "No module named 'zoneinfo'",
            "cannot import name * from 'typing'",
            "cannot import name 'StrEnum' from 'enum'",
            "cannot import name 'UTC' from 'datetime'",
            "unsupported operand type(s) for |: 'type'",
            "'type' object is not subscriptable",
            "module 'asyncio' has no attribute",
            "future feature annotations is not defined",
        ],
        message: "the server uses a feature that this Python does not have yet",
        fix: "Start it with a newer Python, by its absolute path",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Runtime,
        patterns: &[
            "No module named '{}._pydantic_core'",
            "ImportError: *incompatible architecture*need '{}'",
            "DLL load failed while importing {}",
        ],
        message: "a compiled module does not fit this Python ({})",
        fix: "Make the virtual environment anew, with the Python that starts the server",
    },
    Signature {
        rule: &DEPENDENCY_INCOMPATIBLE,
        topic: Topic::Other,
        patterns: &["cannot import name * from '{}'"],
        message: "the installed version of `{}` lacks something that the server imports",
        fix: "Install the versions in the server's lock file, or pin `{}` to the release that the \
              server was written for",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &["No module named {}.__main__"],
        message: "the package `{}` cannot be run with `-m`, as it has no `__main__.py`",
        fix: "Name the module that starts the server, or use the package's own command",
    },
    Signature {
        rule: &DEPENDENCY_MISSING,
        topic: Topic::PythonModule,
        patterns: &["No module named '{}'", "No module named {}"],
        message: "Python cannot import `{}`",
        fix: "Install it for the Python that starts the server, or start the server with its \
              virtual environment's Python, by absolute path",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &["can't open file '{}'"],
        message: "the script `{}` does not exist",
        fix: "Give the script's absolute path",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &["attempted relative import with no known parent package"],
        message: "a module of a package was started as a script",
        fix: "Start it as a module: `python -m PACKAGE.MODULE`",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Code,
        patterns: &[
            "Already running asyncio in this thread",
            "asyncio.run() cannot be called from a running event loop",
        ],
        message: "the server's blocking `run()` was called from inside an event loop",
        fix: "Call `run()` from ordinary code, or await its asynchronous form",
    },
    Signature {
        rule: &COMMAND_NOT_FOUND,
        topic: Topic::Other,
        patterns: &["Python was not found; run without arguments"],
        message: "`python` is only the Microsoft Store's placeholder",
        fix: "Give the absolute path of a real `python.exe`, or use `py`",
    },
    Signature {
        rule: &INTERPRETER_NOT_FOUND,
        topic: Topic::Other,
        patterns: &["No Python at {}", "did not find executable at {}"],
        message: "the virtual environment was made with a Python that is gone",
        fix: "Make the virtual environment anew, and install the server in it again",
    },
];
