//! Java, .NET, Go, Rust, Ruby and native programs.

use super::{Signature, Topic};
use crate::rules::launch::{
    command::INTERPRETER_NOT_FOUND,
    crash::{CRASHED_AT_START, DEPENDENCY_MISSING, ENTRYPOINT_MISSING, RUNTIME_TOO_OLD},
};

pub(crate) static SIGNATURES: &[Signature] = &[
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Runtime,
        patterns: &["more recent version of the Java Runtime (class file version {})"],
        message: "the server was compiled for a newer Java (class file version {})",
        fix: "Start it with a newer `java`, by its absolute path: class file version 61 needs Java \
              17, 65 needs 21, and 69 needs 25",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &[
            "Unable to access jarfile {}",
            "Invalid or corrupt jarfile {}",
        ],
        message: "Java cannot open `{}`",
        fix: "Build the project, and give the jar's absolute path",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &["no main manifest attribute, in {}"],
        message: "`{}` names no main class",
        fix: "Start the jar that includes the dependencies, or set `Main-Class` in the build",
    },
    Signature {
        rule: &DEPENDENCY_MISSING,
        topic: Topic::Other,
        patterns: &["NoClassDefFoundError: {}"],
        message: "the class `{}` is not on the class path",
        fix: "Start the jar that includes the dependencies, or add them with `-cp`",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &[
            "Could not find or load main class {}",
            "ClassNotFoundException: {}",
        ],
        message: "Java cannot find the class `{}`",
        fix: "Check the class's full name, and give `-cp` absolute paths",
    },
    Signature {
        rule: &INTERPRETER_NOT_FOUND,
        topic: Topic::Other,
        patterns: &[
            "Unable to locate a Java Runtime",
            "JAVA_HOME is not set",
            "JAVA_HOME is set to an invalid directory",
        ],
        message: "no Java runtime was found",
        fix: "Install a JDK, and set `JAVA_HOME` in the server's environment",
    },
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Other,
        patterns: &[
            "Framework: 'Microsoft.*', version '{}'",
            "does not support targeting .NET {}",
        ],
        message: "the server needs .NET {}, which is not installed",
        fix: "Install that version of .NET. If a newer one is installed, set \
              `DOTNET_ROLL_FORWARD=Major`",
    },
    Signature {
        rule: &INTERPRETER_NOT_FOUND,
        topic: Topic::Other,
        patterns: &["You must install .NET to run this application"],
        message: "the program cannot find .NET",
        fix: "Install .NET, or set `DOTNET_ROOT` to its folder in the server's environment",
    },
    Signature {
        rule: &DEPENDENCY_MISSING,
        topic: Topic::Other,
        patterns: &[
            "Could not load file or assembly '{},",
            "An assembly specified in the application dependencies manifest ({})",
        ],
        message: ".NET cannot load a dependency of the server (`{}`)",
        fix: "Run `dotnet publish`, and start the server from the folder that it fills",
    },
    Signature {
        rule: &ENTRYPOINT_MISSING,
        topic: Topic::Other,
        patterns: &[
            "but dotnet-{} does not exist",
            "The application to execute does not exist: {}",
            "The provided file path does not exist: {}",
            "stat {}: no such file or directory",
        ],
        message: "`{}` does not exist",
        fix: "Build the project, and give an absolute path",
    },
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Other,
        patterns: &["requires go >= {}", "requires rustc {}"],
        message: "the server needs version {} of its compiler",
        fix: "Update the toolchain, or start a binary that is already built",
    },
    Signature {
        rule: &DEPENDENCY_MISSING,
        topic: Topic::Other,
        patterns: &[
            "no required module provides package {}",
            "missing go.sum entry for module providing package {}",
        ],
        message: "the Go package `{}` is not among the module's requirements",
        fix: "Run `go mod tidy` in the server's folder",
    },
    Signature {
        rule: &CRASHED_AT_START,
        topic: Topic::Other,
        patterns: &[
            "error: could not compile",
            "The build failed. Fix the build errors",
            "# command-line-arguments",
            "error: compilation failed",
        ],
        message: "the server does not compile",
        fix: "Fix the build. Then start the built program, so that the client does not wait for a \
              compiler",
    },
    Signature {
        rule: &RUNTIME_TOO_OLD,
        topic: Topic::Other,
        patterns: &["version `{}' not found (required by"],
        message: "the program needs a newer system library ({})",
        fix: "Use a build for this system or a static (musl) one, or build it here",
    },
    Signature {
        rule: &DEPENDENCY_MISSING,
        topic: Topic::Other,
        patterns: &[
            "error while loading shared libraries: {}: ",
            "Library not loaded: {}",
            "{}: cannot open shared object file",
        ],
        message: "the shared library `{}` is missing",
        fix: "Install the system package that has `{}`",
    },
    Signature {
        rule: &DEPENDENCY_MISSING,
        topic: Topic::Other,
        patterns: &["cannot load such file -- {}"],
        message: "Ruby cannot load `{}`",
        fix: "Run `bundle install` in the server's folder",
    },
];
