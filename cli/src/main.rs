//! The `posse` command, with the built-in kinds.

fn main() -> std::process::ExitCode {
    posse::main(posse::Registries::default())
}
