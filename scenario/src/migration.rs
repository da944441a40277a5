//! Reading the resolved scenarios that earlier releases put in recordings and sweep folders.

/// The same scenario, as this release would have written it. `min_particles` could be above `particles`, and then
/// counted as equal to it.
pub fn upgrade_resolved(text: &str) -> String {
    let parsed = text.contains("min_particles").then(|| text.parse::<toml::Table>().ok()).flatten();
    let Some(stored) = parsed else { return text.to_owned() };
    let mut upgraded = stored.clone();
    upgraded.iter_mut().for_each(|(_, value)| cap_min_particles(value));
    if upgraded == stored { text.to_owned() } else { upgraded.to_string() }
}

fn cap_min_particles(value: &mut toml::Value) {
    match value {
        toml::Value::Array(items) => items.iter_mut().for_each(cap_min_particles),
        toml::Value::Table(table) => {
            let count = |key| table.get(key).and_then(toml::Value::as_integer);
            if let Some((least, most)) = count("min_particles").zip(count("particles")) {
                table.insert("min_particles".to_owned(), least.min(most).into());
            }
            table.iter_mut().for_each(|(_, value)| cap_min_particles(value));
        }
        _ => {}
    }
}
