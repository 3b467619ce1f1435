//! The `flowexpr` command.

fn main() -> std::process::ExitCode {
    flowexpr_cli::run(std::env::args_os()).into()
}
