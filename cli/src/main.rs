//! The `posse` command, with the built-in kinds.

/// With the system's allocator, a large squad takes longer.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> std::process::ExitCode {
    posse::main(posse::Registries::default())
}
