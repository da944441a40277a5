//! The table of cells, as the terminal and the report both show it.

use std::fmt;

use crate::measure::{CAPTURE, Measure};
use crate::results::Results;
use crate::survival;

/// A header, and a row for each cell.
pub(crate) struct Table {
    pub(crate) header: Vec<String>,
    pub(crate) rows: Vec<Vec<String>>,
}

impl Results {
    pub(crate) fn table(&self, heading: fn(&Measure) -> String) -> Table {
        let (chosen, keys) = (self.chosen(), self.manifest.varied.iter().map(|varied| varied.key.clone()));
        let has_median = chosen.iter().any(|measure| measure.name == CAPTURE);
        let row = |cell: usize| {
            let estimates = chosen
                .iter()
                .map(|measure| measure.estimate(&[cell]).map_or("-".to_owned(), |it| it.to_string()));
            let median = has_median.then(|| match self.waits(cell, CAPTURE) {
                waits if waits.is_empty() => "-".to_owned(),
                waits => survival::median(&survival::curve(waits))
                    .map_or("not reached".to_owned(), |tick| tick.to_string()),
            });
            self.manifest.values(cell).map(printable).chain(estimates).chain(median).collect()
        };
        let header = keys
            .chain(chosen.iter().map(|measure| heading(measure)))
            .chain(has_median.then(|| "median capture_tick".to_owned()));
        Table {
            header: header.map(|name| printable(&name)).collect(),
            rows: self.all_cells().into_iter().map(row).collect(),
        }
    }

    /// What a reader must know of the numbers.
    pub(crate) fn footnotes(&self) -> Vec<String> {
        let restriction = |measure: &&Measure| {
            let (name, end) = (measure.name, measure.horizon?);
            Some(format!("Some runs have no {name}, so its mean is restricted to the first {end} ticks."))
        };
        let general = match self.manifest.seeds {
            1 => "One seed gives no intervals.".to_owned(),
            seeds => format!("Means of {seeds} seeds, with 95% intervals in brackets."),
        };
        let lacking = self.manifest.metrics.iter().filter(|name| self.measure(name).is_none());
        let lacking = lacking.map(|name| format!("No run has a value for {}.", printable(name)));
        [general].into_iter().chain(lacking).chain(self.chosen().iter().filter_map(restriction)).collect()
    }
}

impl fmt::Display for Results {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Table { header, rows } = self.table(|measure| measure.name.to_owned());
        let lines = || [&header].into_iter().chain(&rows);
        let width = |column: usize| lines().map(|line| line[column].chars().count()).max().unwrap_or(0);
        let widths: Vec<usize> = (0..header.len()).map(width).collect();
        for line in lines() {
            let padded: Vec<_> =
                line.iter().zip(&widths).map(|(entry, width)| format!("{entry:width$}")).collect();
            writeln!(f, "{}", padded.join("  ").trim_end())?;
        }
        write!(f, "\n{}", self.footnotes().join("\n"))?;
        self.verdict().map_or(Ok(()), |(heading, lines)| write!(f, "\n\n{heading}\n  {}", lines.join("\n  ")))
    }
}

/// A control character could command a terminal, and XML forbids most.
pub(crate) fn printable(text: &str) -> String {
    text.replace(char::is_control, "\u{fffd}")
}
