//! The `mcptriage` command.

fn main() -> std::process::ExitCode {
    mcptriage::run_command_line()
}
