//! Phrases that any runtime or shell may print.

use super::{Signature, Topic};
use crate::rules::launch::{
    command::{COMMAND_NOT_EXECUTABLE, COMMAND_NOT_FOUND, INTERPRETER_NOT_FOUND},
    crash::{CRASHED_AT_START, ENV_MISSING, PORT_IN_USE},
};

pub(crate) static PROGRAMS_AND_PORTS: &[Signature] = &[
    Signature {
        rule: &COMMAND_NOT_FOUND,
        topic: Topic::Program,
        patterns: &[
            "mcptriage tap: cannot start {}: No such file",
            "mcptriage tap: cannot start {}: program not found",
        ],
        message: "`{}`, which the tap is to start, was not found",
        fix: "Install `{}`, or give its absolute path after the tap's `--`",
    },
    Signature {
        rule: &COMMAND_NOT_EXECUTABLE,
        topic: Topic::Other,
        patterns: &["mcptriage tap: cannot start {}: Permission denied"],
        message: "`{}`, which the tap is to start, may not be executed",
        fix: "Give `{}` the execute permission, with `chmod`",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &["error: cannot record to {}: "],
        message: "the tap cannot record to `{}`, so it does not start the server",
        fix: "Create that file's folder, give the tap another `--record`, or take the tap out with \
              `mcptriage undo`",
    },
    Signature {
        rule: &PORT_IN_USE,
        topic: Topic::Busy,
        patterns: &[
            "EADDRINUSE*:::{}",
            "EADDRINUSE*already in use *:{}",
            "bind on address (*, {})",
            "listen tcp*:{}: bind:",
            "Bind for *:{} failed: port is already allocated",
            "Port {} was already in use",
            "Port {} is already in use",
            "port {} is already in use",
        ],
        message: "the server opens port {}, which is taken",
        fix: "Stop the program that has the port (`lsof -i :{}` names it), or give the server \
              another one",
    },
    Signature {
        rule: &PORT_IN_USE,
        topic: Topic::Busy,
        patterns: &[
            "EADDRINUSE",
            "ddress already in use",
            "AddrInUse",
            "Only one usage of each socket address",
        ],
        message: "the server opens a port that is taken",
        fix: "Stop the program that has the port, or give the server another one",
    },
    Signature {
        rule: &PORT_IN_USE,
        topic: Topic::Busy,
        patterns: &[
            "database is locked",
            "Could not set lock on file",
            "lock file*exists",
            "File exists*.lock",
            "EEXIST*.lock",
            "File exists*.pid",
            "ELOCKED",
            "ould not acquire*lock",
            "ailed to acquire*lock",
            "nable to acquire*lock",
            "lock is held",
            "nother instance",
            "is already running",
            "already accessed by another",
        ],
        message: "the server needs a lock that is taken",
        fix: "Stop the other copy of the server. If there is none, delete the lock file that it \
              left",
    },
    Signature {
        rule: &INTERPRETER_NOT_FOUND,
        topic: Topic::Other,
        patterns: &[
            "$'\\r': command not found",
            "\\r’: No such file",
            "\\r': No such file",
            "^M: bad interpreter",
            "set: Illegal option -",
        ],
        message: "the script has Windows line endings (CRLF)",
        fix: "Save the script with LF line endings",
    },
    Signature {
        rule: &INTERPRETER_NOT_FOUND,
        topic: Topic::Other,
        patterns: &["{}: bad interpreter"],
        message: "the script's interpreter `{}` does not exist",
        fix: "Correct the script's `#!` line, or make its virtual environment anew",
    },
    Signature {
        rule: &COMMAND_NOT_EXECUTABLE,
        topic: Topic::Other,
        patterns: &[
            ": import: *not found",
            ": const: *not found",
            ": var: *not found",
            "use strict: *not found",
            "Syntax error: \"(\" unexpected",
            "syntax error near unexpected token `('",
        ],
        message: "a shell was given a file that is not a shell script",
        fix: "Make `#!/usr/bin/env node`, or the like for its language, the file's first line. A \
              script for Bash needs `#!/bin/bash`",
    },
    Signature {
        rule: &COMMAND_NOT_EXECUTABLE,
        topic: Topic::Other,
        patterns: &[
            "xec format error",
            "cannot execute binary file",
            "Bad CPU type in executable",
            "spawn*ENOEXEC",
            "is not a valid Win32 application",
        ],
        message: "the program was built for another system or processor, or is a script with no \
                  `#!` line",
        fix: "Use the build for this machine, or give the script its `#!` line",
    },
    Signature {
        rule: &COMMAND_NOT_EXECUTABLE,
        topic: Topic::Other,
        patterns: &["spawn*EINVAL", "requires 'cmd /c' wrapper"],
        message: "on Windows the command is a `.cmd` file, which this client cannot start by \
                  itself",
        fix: "Make the command `cmd`, and put `/c` and the old command before its arguments",
    },
    Signature {
        rule: &COMMAND_NOT_EXECUTABLE,
        topic: Topic::Other,
        patterns: &[
            "spawn {} EACCES",
            "EACCES*posix_spawn '{}'",
            "exec: {}: Permission denied",
            "sh: *: {}: Permission denied",
        ],
        message: "`{}` may not be executed",
        fix: "Give `{}` the execute permission, with `chmod`",
    },
    Signature {
        rule: &COMMAND_NOT_FOUND,
        topic: Topic::Other,
        patterns: &["'C:\\Program' is not recognized"],
        message: "`cmd` cut the command at the space in `C:\\Program Files`",
        fix: "Take the spaces out of the arguments, by moving such values into variables, or use \
              `cmd /c` with the program's bare name",
    },
    Signature {
        rule: &COMMAND_NOT_FOUND,
        topic: Topic::Other,
        patterns: &[
            "pyenv: {}: command not found",
            "No version is set for command {}",
            "No version is set for shim: {}",
            "could not choose a version of {} to run",
        ],
        message: "the version manager has no version of `{}` chosen for the server's folder",
        fix: "Give the absolute path of the real `{}`, or choose a global version",
    },
    Signature {
        rule: &COMMAND_NOT_FOUND,
        topic: Topic::Program,
        patterns: &[
            "spawn {} ENOENT",
            "ENOENT*posix_spawn '{}'",
            "Executable not found in $PATH: \"{}\"",
            "command not found: {}",
            "{}: command not found",
            "exec: {}: not found",
            "sh: *: {}: not found",
            "env: {}: No such file",
            "'{}' is not recognized as",
            "Failed to spawn: {}",
            "exec: \"{}\": executable file not found",
        ],
        message: "the program `{}` was not found",
        fix: "Install `{}`, or give its absolute path. A client does not read your shell's \
              start-up files, so its PATH may be shorter",
    },
];

/// These turn up in harmless lines too, so they count only among a process's last words.
pub(crate) static VAGUE: &[Signature] = &[
    Signature {
        rule: &ENV_MISSING,
        topic: Topic::Other,
        patterns: &["NotPresent", "environment variable not found"],
        message: "the server needs an environment variable that is not set, and does not say which",
        fix: "Look up the server's variables in its README, and set them in its environment",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &["Read-only file system", "EROFS"],
        message: "the server tries to write where nothing can be written",
        fix: "Give it an absolute path for its files. A client may start it in `/`",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &[
            "EACCES",
            "EPERM",
            "ermission denied",
            "Operation not permitted",
            "Access is denied",
        ],
        message: "the server is not permitted to use a file or a port",
        fix: "Give it an absolute path that this user may use. On macOS, the client also needs \
              access to Documents, Desktop and Downloads",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &[
            "ENOENT*'{}'",
            "No such file or directory: '{}'",
            "open {}: no such file",
            ": {}: No such file or directory",
            "cannot open {}: No such file",
        ],
        message: "the server needs `{}`, which does not exist",
        fix: "Create it, or correct the path. Make it absolute, since a client chooses the working \
              directory",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &["ENOSPC", "o space left on device"],
        message: "the disk is full",
        fix: "Free some space",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &["heap out of memory", "OutOfMemoryError", "MemoryError"],
        message: "the server ran out of memory",
        fix: "Raise its memory limit, or give it less to load at start",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &[
            "CERTIFICATE_VERIFY_FAILED",
            "certificate in certificate chain",
            "unable to get local issuer certificate",
            "certificate signed by unknown authority",
        ],
        message: "the server does not trust the certificate of a service that it contacts",
        fix: "Name the CA's file in `NODE_EXTRA_CA_CERTS` for Node.js, or in `SSL_CERT_FILE` for \
              others",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Service,
        patterns: &[
            "ECONNREFUSED",
            "onnection refused",
            "ENOTFOUND",
            "EAI_AGAIN",
            "Name or service not known",
            "failure in name resolution",
            "no such host",
        ],
        message: "the server cannot reach a service that it needs at start",
        fix: "Start that service, or correct its address in the server's settings",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &[
            "unrecognized arguments: {}",
            "nknown option {}",
            "nknown option: {}",
            "nknown flag: {}",
            "No such option: {}",
            "Unrecognized option: {}",
            "unexpected argument {}",
            "flag provided but not defined: {}",
        ],
        message: "the program does not take the argument `{}`",
        fix: "Compare the arguments with its `--help`. Each option and each value is an argument \
              of its own",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &[
            "arguments are required",
            "Missing argument",
            "Missing option",
            "required option",
            "required arguments were not provided",
            "Usage: ",
            "Usage of ",
            "usage: ",
        ],
        message: "the program wants other arguments",
        fix: "Compare the arguments with its `--help`, and add those that are required",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Runtime,
        patterns: &[
            "SyntaxError: ",
            "ReferenceError: ",
            "TypeError: * is not a function",
        ],
        message: "the server's code failed as it was loaded",
        fix: "Fix the code at that place. If it runs elsewhere, compare the versions of the \
              runtime",
    },
];
