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
            let played = self.runs_of(cell).filter(|run| run.error.is_none()).count();
            let estimates =
                chosen.iter().map(|measure| match (measure.estimate(&[cell]), measure.run_count(&[cell])) {
                    (None, _) => "-".to_owned(),
                    (Some(estimate), count) if count == played => estimate.to_string(),
                    (Some(estimate), count) => format!("{estimate} from {}", runs(count)),
                });
            let median = has_median.then(|| match self.waits(cell, CAPTURE) {
                waits if waits.is_empty() => "-".to_owned(),
                waits => survival::median(&survival::curve(waits))
                    .map_or("not reached".to_owned(), |tick| tick.to_string()),
            });
            self.manifest
                .values(cell)
                .map(printable)
                .chain(estimates)
                .chain(median)
                .chain([played.to_string()])
                .collect()
        };
        let header = keys
            .chain(chosen.iter().map(|measure| heading(measure)))
            .chain(has_median.then(|| "median capture_tick".to_owned()))
            .chain(["runs".to_owned()]);
        Table {
            header: header.map(|name| printable(&name)).collect(),
            rows: self.all_cells().into_iter().map(row).collect(),
        }
    }

    /// What a reader must know of the numbers.
    pub(crate) fn footnotes(&self) -> Vec<String> {
        let restriction = |measure: &&Measure| {
            let (name, end) = (measure.name, measure.horizon?);
            let waits: Vec<_> =
                self.all_cells().into_iter().flat_map(|cell| self.waits(cell, name)).collect();
            let censored = waits.iter().filter(|wait| wait.is_censored).count();
            Some(format!(
                "{name} is censored in {censored} of {}, so its mean is restricted to the first {end} ticks.",
                runs(waits.len())
            ))
        };
        let general = match (self.manifest.seeds, self.failures().count()) {
            (1, 0) => "One seed gives no intervals.".to_owned(),
            (seeds, 0) => format!("Means of {seeds} seeds, with 95% intervals in brackets."),
            (_, failed) => {
                format!("Means without the {} that failed, with 95% intervals in brackets.", runs(failed))
            }
        };
        let lacking = self.manifest.metrics.iter().filter(|name| self.measure(name).is_none());
        let lacking = lacking.map(|name| format!("No run has a value for {}.", printable(name)));
        let idle = self.manifest.varied.iter().enumerate().filter(|&(key, _)| self.changes_nothing(key));
        let idle = idle.map(|(_, varied)| {
            format!("{} changed nothing: each of its values played the same runs.", printable(&varied.key))
        });
        [general]
            .into_iter()
            .chain(lacking)
            .chain(idle)
            .chain(self.chosen().iter().filter_map(restriction))
            .collect()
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

/// As in `1 run` and `20 runs`.
pub(crate) fn runs(count: usize) -> String {
    format!("{count} run{}", if count == 1 { "" } else { "s" })
}
