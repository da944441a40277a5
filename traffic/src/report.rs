//! The figures as tables for a person.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::figures::{Figures, Flow};
use crate::table::Table;
use crate::words::counted;

/// A larger squad's matrix would not fit a terminal, so its busiest links are listed instead.
const MAX_MATRIX_GUARDS: usize = 12;
const LISTED_LINKS: usize = 20;

/// For each sender and receiver, the messages that arrived and those that did not.
type Pairs<'a> = BTreeMap<(&'a str, &'a str), (u64, u64)>;

impl fmt::Display for Figures {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_totals(f)?;
        // A default log has no line for a belief that told its receiver nothing new.
        let arrivals = if self.every_message { "received" } else { "fused" };
        write!(f, "{}", flows("By kind", &self.by_kind, arrivals))?;
        write!(f, "{}", flows("By sender", &self.by_sender, arrivals))?;
        write!(f, "{}", flows("By receiver", &self.by_receiver, arrivals))?;
        write!(f, "{}", self.who_heard_whom())?;
        let mut reasons = Table::new(&["Beliefs by reason", "sent", "bytes"], &[0]);
        for (reason, sent) in &self.beliefs_by_reason {
            reasons.push(vec![reason.clone(), sent.sent.to_string(), sent.bytes.to_string()]);
        }
        let mut discards = Table::new(&["Not delivered, by reason", "messages"], &[0]);
        for (reason, count) in &self.discards_by_reason {
            discards.push(vec![reason.to_string(), count.to_string()]);
        }
        write!(f, "{reasons}{discards}")?;
        self.write_remarks(f)
    }
}

impl Figures {
    fn write_totals(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { first_tick, last_tick, lines, skipped_lines, .. } = self;
        writeln!(f, "ticks       {first_tick} to {last_tick}")?;
        if self.is_recording {
            writeln!(f, "read        {}", counted(*lines, "event"))?;
        } else {
            writeln!(
                f,
                "read        {}, and skipped {skipped_lines} that held no event of Posse's",
                counted(*lines, "line")
            )?;
        }
        if let Some((messages, bytes)) = self.belief_messages.zip(self.belief_bytes) {
            writeln!(f, "beliefs     {messages} sent ({bytes} bytes)")?;
        }
        let steps = |family: &str, steps: &[&str]| {
            let count = |step: &&str| format!("{} {step}", self.count(&format!("{family}.{step}")));
            steps.iter().map(count).collect::<Vec<_>>().join(", ")
        };
        if self.transfers.is_some() {
            let layer_steps = ["requested", "refused", "offered", "declined", "accepted", "reclaimed"];
            writeln!(f, "hand-overs  {}", steps("layer", &layer_steps))?;
        }
        if self.count("alarm.raised") > 0 {
            writeln!(f, "alarms      {}", steps("alarm", &["raised", "answered"]))?;
        }
        Ok(())
    }

    fn write_remarks(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut remarks = Vec::new();
        if !self.by_kind.is_empty() {
            remarks.push("A broadcast is sent once, and is received or lost once for each receiver. Delays are in ticks.".to_owned());
        }
        if !self.every_message && !self.by_kind.is_empty() {
            remarks.push("The tables have only beliefs. Those that arrived with nothing new are not counted as fused, so this gives no rate of loss.".to_owned());
        }
        if !self.every_message && !self.is_recording {
            remarks.push(
                "For every message of every kind, run with RUST_LOG=info,posse::radio=debug.".to_owned(),
            );
        }
        if self.earlier_run_lines > 0 {
            let lines = counted(self.earlier_run_lines, "line");
            remarks
                .push(format!("The log has more than one run. This is the last, which leaves out {lines}."));
        }
        if self.count("log.dropped") > 0 {
            remarks.push(
                "A process dropped part of its log (log.dropped), so these figures are too low.".to_owned(),
            );
        }
        remarks.iter().try_for_each(|remark| write!(f, "\n{remark}"))
    }

    fn who_heard_whom(&self) -> Table {
        let mut pairs = Pairs::new();
        for link in &self.links {
            let Flow { received: Some(count), lost, dropped, stale, .. } = link.flow else { continue };
            let (received, missed) = pairs.entry((&link.from, &link.to)).or_default();
            *received += count;
            if self.every_message {
                *missed += [lost, dropped, stale].into_iter().flatten().sum::<u64>();
            }
        }
        let title = if self.every_message { "Arrived" } else { "Fused" };
        if self.by_receiver.len() <= MAX_MATRIX_GUARDS {
            matrix(title, &pairs, self.every_message)
        } else {
            busiest(title, pairs, self.every_message)
        }
    }
}

fn flows(title: &str, flows: &BTreeMap<impl fmt::Display, Flow>, arrivals: &str) -> Table {
    let heading =
        [title, "sent", "bytes", arrivals, "lost", "dropped", "stale", "repeated", "delay", "longest"];
    let mut table = Table::new(&heading, &[0]);
    let shown = |figure: Option<u64>| figure.map_or("-".to_owned(), |figure| figure.to_string());
    for (name, flow) in flows {
        let mut cells = vec![name.to_string(), shown(flow.sent), shown(flow.bytes)];
        cells.extend([flow.received, flow.lost, flow.dropped, flow.stale, flow.repeated].map(shown));
        cells.push(flow.mean_delay.map_or("-".to_owned(), |delay| format!("{delay:.1}")));
        cells.push(shown(flow.max_delay));
        table.push(cells);
    }
    table
}

/// A row for each sender and a column for each receiver.
fn matrix(title: &str, pairs: &Pairs<'_>, has_totals: bool) -> Table {
    let senders: BTreeSet<&str> = pairs.keys().map(|&(from, _)| from).collect();
    let receivers: BTreeSet<&str> = pairs.keys().map(|&(_, to)| to).collect();
    let title = format!("{title}, from \\ to");
    let heading: Vec<&str> = [title.as_str()].into_iter().chain(receivers.iter().copied()).collect();
    let mut table = Table::new(&heading, &[0]);
    for from in senders {
        let mut cells = vec![from.to_owned()];
        for &to in &receivers {
            cells.push(pairs.get(&(from, to)).map_or("-".to_owned(), |&pair| share(pair, has_totals)));
        }
        table.push(cells);
    }
    table
}

/// `9/12` means that 9 of 12 messages arrived.
fn share((received, missed): (u64, u64), has_total: bool) -> String {
    if has_total { format!("{received}/{}", received + missed) } else { received.to_string() }
}

fn busiest(title: &str, pairs: Pairs<'_>, has_totals: bool) -> Table {
    let mut pairs: Vec<_> = pairs.into_iter().collect();
    pairs.sort_by_key(|&(_, (received, missed))| std::cmp::Reverse(received + missed));
    let mut table = Table::new(&["Busiest links, from", "to", &title.to_lowercase()], &[0, 1]);
    for ((from, to), pair) in pairs.into_iter().take(LISTED_LINKS) {
        table.push(vec![from.to_owned(), to.to_owned(), share(pair, has_totals)]);
    }
    table
}
