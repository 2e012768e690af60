//! The `groundsense` program.

fn main() -> std::process::ExitCode {
    groundsense_cli::run(std::env::args_os()).into()
}
