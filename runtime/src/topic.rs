//! The `tracing` targets of Posse's events, by which `RUST_LOG` selects them. `docs/logs.md` lists the events of each.

/// Beliefs that were sent, and trust in their sources.
pub const BELIEF: &str = "posse::belief";
/// Beliefs that were received. They are most of a log, so they can be turned off alone.
pub const BELIEF_RECEIVED: &str = "posse::belief::received";
/// Hand-overs and takeovers of layers.
pub const LAYERS: &str = "posse::layers";
/// What guards conclude about one another.
pub const PEERS: &str = "posse::peers";
/// Alarms, alert levels and barks.
pub const ALERTS: &str = "posse::alerts";
/// Single messages of every kind.
pub const RADIO: &str = "posse::radio";
/// What happens in the world.
pub const WORLD: &str = "posse::world";
/// Processes, their connections and their files.
pub const PROCESS: &str = "posse::process";

const ALL: [&str; 8] = [BELIEF, BELIEF_RECEIVED, LAYERS, PEERS, ALERTS, RADIO, WORLD, PROCESS];

/// The topics of message traffic that the log leaves out, separated by commas, if there are any. Without them a reader
/// could not know whether a topic has no lines because nothing happened.
pub fn omitted() -> Option<String> {
    // A target must be a constant.
    macro_rules! are_on {
        ($($topic:ident),*) => { [$(($topic, tracing::event_enabled!(target: $topic, tracing::Level::INFO))),*] };
    }
    let topics = are_on!(BELIEF, BELIEF_RECEIVED, LAYERS, RADIO);
    let omitted: Vec<&str> = topics.into_iter().filter(|(_, is_on)| !is_on).map(|(topic, _)| topic).collect();
    (!omitted.is_empty()).then(|| omitted.join(","))
}

/// A warning about the first target in the `RUST_LOG` value `directives` that looks like Posse's and selects no topic.
pub(crate) fn check(directives: &str) -> Option<String> {
    let mut targets = directives.split(',').filter_map(|directive| directive.split(['=', '[']).next());
    let is_meant_as_topic =
        |target: &str| target.contains("posse") || ALL.contains(&format!("posse::{target}").as_str());
    let wrong = targets
        .find(|target| is_meant_as_topic(target) && !ALL.iter().any(|topic| topic.starts_with(target)))?;
    Some(format!(
        "warning: RUST_LOG names {wrong:?}, which is not a topic; the topics are {}",
        ALL.join(", ")
    ))
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_misspelt_topic_is_pointed_out() {
        for wrong in
            ["layers", "info,posse::beliefs=info", "info;posse::radio=debug", "posse_agent_node=debug"]
        {
            assert!(super::check(wrong).is_some(), "{wrong}");
        }
        for right in ["", "warn", "posse=debug,h2=trace", "info,posse::belief::received=off", "posse::layer"]
        {
            assert_eq!(super::check(right), None);
        }
    }
}
