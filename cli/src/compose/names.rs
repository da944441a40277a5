//! Names that Compose accepts. A guard keeps its own name everywhere but in the name of its service.

use std::collections::BTreeSet;
use std::path::Path;

/// The template's own services, and the name that every guard answers to.
const RESERVED: [&str; 6] = ["world", "viewer", "secrets", "files", "recruit", "squad"];

/// A service for each guard. Services are host names too, so no two differ only in case.
pub(super) fn services(guards: &[&str]) -> Vec<String> {
    let mut taken: BTreeSet<String> = RESERVED.map(str::to_owned).into();
    let mut take = |name: &String| taken.insert(name.to_ascii_lowercase());
    // Those whose names need no change choose first.
    let kept: Vec<Option<String>> =
        guards.iter().map(|&guard| Some(service(guard)).filter(|name| name == guard && take(name))).collect();
    let rename = |(kept, guard): (Option<String>, &&str)| {
        kept.unwrap_or_else(|| {
            let stem = service(guard);
            let mut names =
                std::iter::once(stem.clone()).chain((2_u32..).map(|number| format!("{stem}-{number}")));
            names.find(&mut take).expect("only finitely many are taken")
        })
    };
    kept.into_iter().zip(guards).map(rename).collect()
}

/// The project of the scenario that has this name or path.
pub(super) fn project(scenario: &str) -> String {
    let stem = Path::new(scenario).file_stem().unwrap_or_default().to_string_lossy().to_ascii_lowercase();
    match slug(&stem, "_-") {
        name if name.is_empty() => "posse-squad".to_owned(),
        name => format!("posse-{name}"),
    }
}

fn service(guard: &str) -> String {
    match slug(guard, "._-") {
        name if name.is_empty() => "guard".to_owned(),
        // Compose takes such a key for an extension, and ignores it.
        name if name.starts_with("x-") => format!("guard-{name}"),
        name => name,
    }
}

/// The letters, digits and `punctuation` of `text`, with a hyphen for each stretch of anything else.
fn slug(text: &str, punctuation: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !punctuation.contains(c));
    let joined = words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("-");
    joined.trim_matches(|c: char| !c.is_ascii_alphanumeric()).to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_good_name_is_kept_and_every_other_gets_a_free_one() {
        let guards = ["old tom", "old-tom", "Ada", "ada", "viewer", "World", "-v", "x-ray", "衛兵", "門番"];
        let expected = [
            "old-tom-2",
            "old-tom",
            "Ada",
            "ada-2",
            "viewer-2",
            "World-2",
            "v",
            "guard-x-ray",
            "guard",
            "guard-2",
        ];
        assert_eq!(services(&guards), expected);
    }

    #[test]
    fn a_project_is_named_after_the_scenarios_file() {
        assert_eq!(
            ["heist", "../My Level.v2.toml", "地図.tmx"].map(project),
            ["posse-heist", "posse-my-level-v2", "posse-squad"]
        );
    }
}
