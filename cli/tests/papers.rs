//! The table of the papers' claims names only tests that exist.

use std::path::Path;

#[test]
fn every_claim_names_a_real_test() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let quoted = include_str!("../../docs/papers.md").split('`');
    let tests: Vec<_> = quoted.filter_map(|text| text.split_once(".rs::")).collect();
    assert!(tests.len() > 30);
    for (file, test) in tests {
        let source = std::fs::read_to_string(root.join(format!("{file}.rs"))).expect(file);
        assert!(source.contains(&format!("fn {test}(")), "{file}.rs has no {test}");
    }
}
