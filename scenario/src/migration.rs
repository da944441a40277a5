//! Upgrades the resolved scenarios that earlier releases stored in recordings and sweep folders.

/// Rewrites a stored resolved scenario so that this release accepts it.
///
/// Earlier releases allowed `min_particles` above `particles` and treated the two as equal, so `min_particles` is
/// capped. Text that needs no change, or is not TOML, is returned as it is.
pub fn upgrade_resolved(text: &str) -> String {
    if !text.contains("min_particles") {
        return text.to_owned();
    }
    let Ok(stored) = text.parse::<toml::Table>() else { return text.to_owned() };
    let mut upgraded = stored.clone();
    for (_, value) in &mut upgraded {
        cap_min_particles(value);
    }
    if upgraded == stored { text.to_owned() } else { upgraded.to_string() }
}

fn cap_min_particles(value: &mut toml::Value) {
    match value {
        toml::Value::Array(items) => {
            for item in items {
                cap_min_particles(item);
            }
        }
        toml::Value::Table(table) => {
            let count = |key| table.get(key).and_then(toml::Value::as_integer);
            if let Some((least, most)) = count("min_particles").zip(count("particles")) {
                table.insert("min_particles".to_owned(), least.min(most).into());
            }
            for (_, value) in table {
                cap_min_particles(value);
            }
        }
        _ => {}
    }
}
