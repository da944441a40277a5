//! Events in plain words, each a phrase that follows the name of the event's guard.

use posse_common::traffic::Discard;

use crate::entry::Entry;

pub(crate) fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

pub(crate) fn describe(entry: &Entry) -> String {
    let Entry { peer, layer, reason, target, origin, .. } = entry;
    let because = if reason.is_empty() { String::new() } else { format!(" ({reason})") };
    let delay = entry.age.map_or(String::new(), |age| format!(" after {}", counted(age, "tick")));
    let size = entry.bytes.map_or(String::new(), |bytes| format!(", {}", counted(bytes, "byte")));
    let contents = contents(entry);
    match entry.event.as_str() {
        "belief.sent" if origin.is_empty() => format!("radios a belief{because}{size}"),
        "belief.sent" => format!("passes on {origin}'s evidence{because}{size}"),
        "belief.received" => format!("fuses {peer}'s message{delay}"),
        "message.sent" => format!("sends {contents} to {peer}{size}"),
        "message.received" => format!("receives {contents} from {peer}{delay}"),
        "message.lost" => format!("misses {contents} from {peer}: {}", explain(reason)),
        "message.dropped" if peer.is_empty() => format!("drops {contents}: {}", explain(reason)),
        "message.dropped" => {
            let direction = if entry.sender() == entry.guard { "for" } else { "from" };
            format!("drops {contents} {direction} {peer}: {}", explain(reason))
        }
        "layer.requested" => format!("asks {peer} for work{because}"),
        "layer.offered" => format!("offers {layer} to {peer}"),
        "layer.refused" => format!("has no work for {peer}{because}"),
        "layer.accepted" => format!("takes {layer} from {peer}"),
        "layer.declined" => format!("declines {layer} from {peer}{because}"),
        "layer.released" => format!("gives up {layer} to {peer}"),
        "layer.reclaimed" => format!("takes over {layer} from {peer}"),
        "layer.resumed" => format!("resumes {layer}"),
        "peer.silent" => format!("finds {peer} silent"),
        "peer.back" => format!("hears {peer} again"),
        "peer.quarantined" => format!("stops listening to {peer}"),
        "alarm.raised" => format!("raises the alarm{because}"),
        "alarm.answered" => format!("answers {peer}'s alarm"),
        "check_in.sent" => "checks in".to_owned(),
        "guard.joined" => "starts".to_owned(),
        "guard.down" => "dies".to_owned(),
        "guard.restored" => "loads its checkpoint".to_owned(),
        "guard.knocked_out" => "is knocked out".to_owned(),
        "guard.woke" => "wakes up".to_owned(),
        "target.detected" => format!("detects {target}"),
        "target.captured" => format!("catches {target}"),
        other => other.to_owned(),
    }
}

/// What the message of a `message.*` event holds.
pub(crate) fn contents(entry: &Entry) -> String {
    let Entry { kind, payload, layer, origin, .. } = entry;
    match (kind.as_str(), payload.as_str()) {
        ("belief", _) if !origin.is_empty() => format!("{origin}'s evidence"),
        ("belief", "evidence") => "evidence".to_owned(),
        ("belief", "sample") => "particles".to_owned(),
        ("belief", "digest") => "a digest".to_owned(),
        ("belief", "query") => "a query".to_owned(),
        ("belief", "answer") => "a reading".to_owned(),
        ("belief", "catch-up") => "a whole belief".to_owned(),
        ("belief", _) => "a belief".to_owned(),
        ("layer", "request") => "a request for work".to_owned(),
        ("layer", "refuse") => "a refusal".to_owned(),
        ("layer", "offer") => format!("an offer of {layer}"),
        ("layer", "accept") => format!("an acceptance of {layer}"),
        ("layer", "decline") => format!("a rejection of {layer}"),
        ("alarm", _) => "an alarm".to_owned(),
        ("holders", _) => "holder records".to_owned(),
        ("map", "news") => "map news".to_owned(),
        (_, "request") => format!("a {kind} request"),
        _ => format!("a {kind}"),
    }
}

/// The `reason` of a lost or dropped message.
pub(crate) fn explain(reason: &str) -> &str {
    match Discard::named(reason) {
        Some(Discard::Radio) => "the radio lost it",
        Some(Discard::Fault) => "a scheduled fault lost it",
        Some(Discard::OffAir) => "the receiver was off the air",
        Some(Discard::Stale) => "it was out of date",
        Some(Discard::Duplicate) => "it was a duplicate",
        Some(Discard::Full) => "a queue was full",
        Some(Discard::OutOfRange) => "no receiver was in range",
        Some(Discard::Unanswered) => "the receiver did not confirm it",
        Some(Discard::Invalid) => "it was invalid",
        Some(Discard::OtherRule) => "it was for another fusion rule",
        Some(Discard::Refused) => "the fusion rule refused it",
        _ => reason,
    }
}
