//! The command line of `posse traffic`.

use std::ops::RangeInclusive;
use std::path::PathBuf;

use clap::builder::{PathBufValueParser, PossibleValuesParser, TypedValueParser};
use posse_common::traffic::MessageKind;
use posse_traffic::{Analysis, Filter};

const ALL_KINDS: &str = "all";

#[derive(Debug, clap::Args)]
pub(crate) struct TrafficArgs {
    /// The logs of one run, as text or JSON, or a recording [default: standard input]
    #[arg(value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
    /// Keep reading a log as it grows, and print the figures again each second, until Ctrl-C
    #[arg(long, short)]
    pub(super) follow: bool,
    /// Follow one message with its relays, or one hand-over, such as guard-2/1/4
    #[arg(long, value_name = "ID",  conflicts_with_all = ["ticks", "kind", "guard"])]
    pub(super) id: Option<String>,
    /// Only these ticks, such as 100..160, 100.. or ..160; both ends are included
    #[arg(long, value_name = "FIRST..LAST", value_parser = tick_range)]
    pub(super) ticks: Option<RangeInclusive<u64>>,
    /// Print one JSON object
    #[arg(long)]
    pub(super) json: bool,
    /// Draw a sequence diagram of --ticks or --id, or else of the latest kill and its takeover; - is standard output
    #[arg(long, value_name = "FILE", value_parser = PathBufValueParser::new().try_map(svg_path), help_heading = "Diagram")]
    pub(super) svg: Option<PathBuf>,
    /// The kinds of message to draw, separated by commas [default: belief,layer,alarm]
    #[arg(long, value_name = "KIND", value_delimiter = ',', value_parser = kinds())]
    #[arg(requires = "svg", help_heading = "Diagram")]
    kind: Vec<String>,
    /// Draw only the messages from or to this guard
    #[arg(long, value_name = "NAME", requires = "svg", help_heading = "Diagram")]
    guard: Option<String>,
}

impl TrafficArgs {
    /// An empty analysis that can answer these flags.
    pub(super) fn analysis(&self) -> anyhow::Result<Analysis> {
        let analysis = Analysis::counting(self.ticks.clone());
        let needs_events = self.id.is_some() || self.svg.is_some();
        if needs_events { analysis.keeping_events().map_err(super::classify) } else { Ok(analysis) }
    }

    pub(super) fn filter(&self) -> Filter {
        let mut filter = if self.kind.is_empty() {
            Filter::default()
        } else if self.kind.iter().any(|name| name == ALL_KINDS) {
            Filter::everything()
        } else {
            Filter::of_kinds(self.kind.iter().filter_map(|name| MessageKind::named(name)).collect())
        };
        filter.guard.clone_from(&self.guard);
        filter
    }
}

fn kinds() -> PossibleValuesParser {
    PossibleValuesParser::new(MessageKind::ALL.map(MessageKind::name).into_iter().chain([ALL_KINDS]))
}

fn svg_path(path: PathBuf) -> Result<PathBuf, &'static str> {
    if ["png", "pdf", "jpg"]
        .iter()
        .any(|other| path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case(other)))
    {
        return Err("the diagram is SVG, and no other format");
    }
    Ok(if path.as_os_str() == "-" { "/dev/stdout".into() } else { path })
}

fn tick_range(text: &str) -> Result<RangeInclusive<u64>, &'static str> {
    let (first, last) = text.split_once("..").unwrap_or((text, text));
    let bound = |text: &str, open: u64| match text.trim() {
        "" => Ok(open),
        number => number.parse().map_err(|_| "expected a tick, or a range such as 100..160"),
    };
    let ticks = bound(first, 0)?..=bound(last, u64::MAX)?;
    if ticks.is_empty() { Err("the range ends before it begins") } else { Ok(ticks) }
}

#[cfg(test)]
mod tests {
    use super::tick_range;

    #[test]
    fn a_range_includes_both_ends_and_may_leave_either_open() {
        let read = ["3..9", "3..", "..9", "7"].map(|text| tick_range(text).unwrap());
        assert_eq!(read, [3..=9, 3..=u64::MAX, 0..=9, 7..=7]);
        assert!(["9..3", "3-9", "a..9", "-1..9"].into_iter().all(|text| tick_range(text).is_err()));
    }
}
