//! The table of cells and the verdict, as the terminal and the report both show them.

use std::fmt;

use crate::measure::{CAPTURE, Measure};
use crate::results::{Group, Results};
use crate::statistics::{Estimate, difference};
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
            let median = has_median.then(|| survival::median(&survival::curve(self.waits(cell, CAPTURE))));
            let median = median.map(|tick| tick.map_or("not reached".to_owned(), |tick| tick.to_string()));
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

    /// The rivals by the first metric, best first, each but that with its paired difference from the best.
    pub(crate) fn verdict(&self) -> Option<(String, Vec<String>)> {
        let (measure, key) = (*self.chosen().first()?, self.rival_key()?);
        let rate = |group: Group| Some((measure.estimate(&group.cells)?, group));
        let mut ranking: Vec<_> =
            self.split(&self.all_cells(), Some(key)).into_iter().filter_map(rate).collect();
        ranking.sort_by(|(a, _), (b, _)| measure.rank(a.value, b.value));
        let ((score, best), rest) = ranking.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let name = |group: &Group| {
            let remark = if group.value == "shared" { ", which cheats" } else { "" };
            printable(&format!("{}={}{remark}", self.manifest.varied[key].key, group.value))
        };
        let behind = |(score, group): &(Estimate, Group)| {
            let gap =
                Estimate::mean(&difference(&measure.sample(&group.cells), &measure.sample(&best.cells)));
            let finding =
                if gap.is_some_and(Estimate::excludes_zero) { "Behind" } else { "Too close to call" };
            format!(
                "{finding}: {}, at {score}{}",
                name(group),
                gap.map_or(String::new(), |gap| format!(", a paired difference of {gap}"))
            )
        };
        let direction = if measure.is_less_better { "Lower" } else { "Higher" };
        let scope = self
            .averaged_over(&[Some(key)])
            .map_or(String::new(), |scope| format!(", {}", printable(&scope)));
        let lines = [format!("Best: {}, at {score}", name(best))].into_iter().chain(rest.iter().map(behind));
        let lines = lines
            .zip(&ranking)
            .map(|(line, (_, group))| line + &self.at_its_best(measure, key, group).unwrap_or_default());
        Some((format!("{}{scope}. {direction} is better.", measure.label), lines.collect()))
    }

    /// An average over other keys can hide that a rival does well when it is tuned. Maps are not a setting.
    fn at_its_best(&self, measure: &Measure, key: usize, Group { cells, .. }: &Group) -> Option<String> {
        let means: Vec<_> =
            cells.iter().filter_map(|&cell| Some((measure.estimate(&[cell])?.value, cell))).collect();
        let &(value, cell) = means.iter().min_by(|(a, _), (b, _)| measure.rank(*a, *b))?;
        let is_tunable = self.manifest.maps.len() == 1 && means.iter().any(|&(other, _)| other != value);
        let settings = printable(&self.manifest.describe(cell, |other| other != key));
        is_tunable.then(|| format!(". Its best is {}, with {settings}", Estimate { value, interval: None }))
    }

    /// What a reader must know of the numbers.
    pub(crate) fn footnotes(&self) -> Vec<String> {
        let restriction = |measure: &&Measure| {
            let (name, end) = (measure.name, measure.horizon?);
            Some(format!("Some runs have no {name}, so its mean is restricted to the first {end} ticks."))
        };
        let general = format!("Means of {} seeds, with 95% intervals in brackets.", self.manifest.seeds);
        [general].into_iter().chain(self.chosen().iter().filter_map(restriction)).collect()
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
