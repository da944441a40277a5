//! No two modules of the libraries that hold the logic import each other, directly or through others.
//! The rule holds between files, and between the folders that hold them.

use std::collections::{BTreeMap, BTreeSet};
use std::path::Path;

const CRATES: [&str; 8] = [
    "common",
    "scene",
    "scenario/config",
    "bindings/squad",
    "agent-node/core",
    "world-server/core",
    "lab",
    "lab/sweep",
];

/// The segments of a path from the crate's root.
type ItemPath = Vec<String>;
/// The code of each module, without its comments and unit tests.
type Modules = BTreeMap<ItemPath, String>;

fn read_modules(folder: &Path, parent: &[String], modules: &mut Modules) {
    for entry in folder.read_dir().unwrap() {
        let file = entry.unwrap().path();
        let name = file.file_stem().unwrap().to_str().unwrap().to_owned();
        let module =
            if name == "mod" || name == "lib" { parent.to_vec() } else { [parent, &[name]].concat() };
        if file.is_dir() {
            read_modules(&file, &module, modules);
        } else {
            let text = std::fs::read_to_string(&file).unwrap();
            let lines = text.split("#[cfg(test)]\nmod").next().unwrap().lines();
            modules.insert(
                module,
                lines.map(|line| line.split("//").next().unwrap().to_owned() + "\n").collect(),
            );
        }
    }
}

/// Every path such as `a::b` in `code`, with `a::{b, c}` expanded.
fn paths_in(code: &str) -> Vec<ItemPath> {
    let spaced = code.replace("::", " ⁞ ");
    let is_word = |letter: char| letter.is_alphanumeric() || letter == '_';
    let pieces = spaced.split_inclusive(|letter| !is_word(letter));
    let tokens = pieces
        .flat_map(|piece| <[&str; 2]>::from(piece.split_at(piece.trim_end_matches(|c| !is_word(c)).len())));
    let (mut paths, mut groups) = (Vec::new(), Vec::<ItemPath>::new());
    let (mut path, mut is_joined) = (ItemPath::new(), false);
    for token in tokens.filter(|token| !token.trim().is_empty()) {
        if token == "{" && is_joined {
            groups.push(path.clone());
        } else if token.starts_with(is_word) && is_joined {
            path.push(token.to_owned());
        } else if token != "⁞" {
            paths.push(std::mem::take(&mut path));
            if token == "}" {
                groups.pop();
            } else if token.starts_with(is_word) {
                path = groups.last().cloned().unwrap_or_default();
                path.push(token.to_owned());
            }
        }
        is_joined = token == "⁞";
    }
    paths.retain(|path| path.len() > 1);
    paths
}

/// The module that defines what `path` means in the module `from`, if that is in the same crate.
fn resolve(modules: &Modules, from: &ItemPath, path: &[String]) -> Option<ItemPath> {
    let mut module = from.clone();
    for (index, segment) in path.iter().enumerate() {
        let child = [&module[..], std::slice::from_ref(segment)].concat();
        match segment.as_str() {
            "crate" => module.clear(),
            "super" => drop(module.pop()),
            "self" => {}
            _ if modules.contains_key(&child) => module = child,
            _ if index == 0 => return None,
            _ => {
                let imports =
                    paths_in(&statements(&modules[&module], |statement| statement.contains("use ")));
                let import = imports.iter().find(|import| import.last() == Some(segment));
                return import.map_or(Some(module.clone()), |import| resolve(modules, &module, import));
            }
        }
    }
    Some(module)
}

fn statements(code: &str, is_wanted: impl Fn(&str) -> bool) -> String {
    code.split_inclusive(';').filter(|statement| is_wanted(statement)).collect()
}

/// Each import that is part of a circle, between siblings in the tree of modules.
fn circles(modules: &Modules) -> BTreeSet<(String, String)> {
    let mut edges = BTreeSet::new();
    for (from, code) in modules {
        let is_export =
            |statement: &str| ["pub use ", ") use "].iter().any(|words| statement.contains(words));
        for path in paths_in(&statements(code, |statement| !is_export(statement))) {
            let Some(to) = resolve(modules, from, &path).filter(|to| to != from) else { continue };
            let depth = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
            let sibling = |module: &ItemPath| match module.get(..=depth) {
                Some(ancestor) => ancestor.join("/"),
                None => format!("{}/mod", module.join("/")),
            };
            edges.insert((sibling(from), sibling(&to)));
        }
    }
    loop {
        let before = edges.clone();
        edges.retain(|(from, to)| {
            before.iter().any(|edge| edge.1 == *from) && before.iter().any(|edge| edge.0 == *to)
        });
        if edges == before {
            return edges;
        }
    }
}

#[test]
fn no_imports_go_in_a_circle() {
    let mut found = Vec::new();
    for name in CRATES {
        let mut modules = Modules::new();
        read_modules(
            &Path::new(env!("CARGO_MANIFEST_DIR")).join("..").join(name).join("src"),
            &[],
            &mut modules,
        );
        found.extend(circles(&modules).into_iter().map(|(from, to)| format!("{name}: {from} imports {to}")));
    }
    assert!(found.is_empty(), "\n{}", found.join("\n"));
}

#[test]
fn a_circle_through_a_folder_and_an_export_is_found() {
    let module = |path: &str| path.split_terminator('/').map(str::to_owned).collect::<ItemPath>();
    let mut modules: Modules = [
        ("", "pub use self::a::Thing;"),
        ("a", "use crate::{b::inner::Other, c};"),
        ("b", ""),
        ("b/inner", ""),
        ("b/outer", "fn f() { crate::Thing::new(); }"),
        ("c", "use std::fmt;"),
    ]
    .map(|(path, code)| (module(path), code.to_owned()))
    .into();
    assert_eq!(circles(&modules), [("a".into(), "b".into()), ("b".into(), "a".into())].into());
    modules.remove(&module("b/outer"));
    assert_eq!(circles(&modules), BTreeSet::new());
}
