//! The whole `posse` command, with four kinds of its own. `docs/extending.md` walks through them.

mod geiger;
mod minimum;
mod momentum;
mod thompson;

fn main() -> std::process::ExitCode {
    let mut registries = posse::Registries::default();
    geiger::register(&mut registries);
    momentum::register(&mut registries);
    thompson::register(&mut registries);
    minimum::register(&mut registries);
    posse::main(registries)
}
