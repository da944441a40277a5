//! Puts users' text into a Compose file, so that neither YAML nor Compose reads anything into it.

/// The words that some version of YAML takes for a value other than text.
const KEYWORDS: [&str; 9] = ["true", "false", "null", "yes", "no", "on", "off", "y", "n"];

/// Keeps a line that begins with one of the `markers` only if that marker is on, and then without the marker.
pub(super) fn select(template: &str, markers: &[(&str, bool)]) -> String {
    let selected = template.lines().filter_map(|line| {
        let marked = markers.iter().find_map(|&(marker, is_on)| Some((line.strip_prefix(marker)?, is_on)));
        marked.map_or(Some(line), |(rest, is_on)| is_on.then(|| rest.strip_prefix(' ').unwrap_or(rest)))
    });
    selected.flat_map(|line| [line, "\n"]).collect()
}

/// Replaces each `{key}` of `template` in one pass, so that a value is never searched for keys.
pub(super) fn fill(template: &str, fields: &[(&str, String)]) -> String {
    let mut pieces = template.split('{');
    let mut filled = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let field = piece
            .split_once('}')
            .and_then(|(key, rest)| Some((fields.iter().find(|(name, _)| *name == key)?, rest)));
        match field {
            Some(((_, value), rest)) => filled.extend([value, rest]),
            None => filled.extend(["{", piece]),
        }
    }
    filled
}

/// Keeps Compose from reading variables in `text`.
pub(super) fn uninterpolated(text: &str) -> String {
    text.replace('$', "$$")
}

/// `text` as a key, a value or an item of a list in brackets.
pub(super) fn scalar(text: &str) -> String {
    let is_plain = text.starts_with(|c: char| c.is_ascii_alphabetic())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "._-".contains(c))
        && !KEYWORDS.iter().any(|word| text.eq_ignore_ascii_case(word));
    if is_plain { text.to_owned() } else { format!("\"{}\"", escaped(text)) }
}

/// One string of `lines` joined by spaces, written on several lines. No line may begin or end with a space.
pub(super) fn folded(lines: &[String], indent: usize) -> String {
    let lines: Vec<String> = lines.iter().map(|line| escaped(line)).collect();
    format!("\"{}\"", lines.join(&format!("\n{:indent$}", "")))
}

fn escaped(text: &str) -> String {
    let escape = |character: char| match character {
        '"' | '\\' => format!("\\{character}"),
        ' '..='~' => character.to_string(),
        _ if character.is_alphanumeric() => character.to_string(),
        _ => format!("\\U{:08X}", u32::from(character)),
    };
    text.chars().map(escape).collect()
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use yaml_serde::Value;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn any_text_is_read_back_as_itself(text in "(?s).{0,12}|[ -~]{0,6}|(?i)null|true|1e3|0x1f|\\.inf") {
            let written = scalar(&text);
            let read: BTreeMap<String, Vec<Value>> = yaml_serde::from_str(&format!("{written}: [{written}]")).unwrap();
            prop_assert_eq!(read, BTreeMap::from([(text.clone(), vec![Value::String(text)])]));
        }
    }

    #[test]
    fn a_value_that_looks_like_a_key_is_left_alone() {
        let fields = [("a", "{b}".to_owned()), ("b", "2".to_owned())];
        assert_eq!(fill("{a} ${HOME} {b}", &fields), "{b} ${HOME} 2");
    }
}
