//! The `mcptriage` command.

fn main() -> std::process::ExitCode {
    mcptriage::cli::main()
}
