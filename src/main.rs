//! The `upsweep` program.

fn main() -> std::process::ExitCode {
    upsweep::main()
}
