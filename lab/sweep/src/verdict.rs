//! What won.

use crate::measure::{Measure, TRAFFIC};
use crate::results::{Group, Results};
use crate::statistics::{Estimate, FEWEST_DIFFERENCES, difference, is_clear_of_zero};
use crate::table::{printable, runs};

/// One value of the key that is compared.
struct Rival {
    group: Group,
    score: Estimate,
    cheats: bool,
}

impl Results {
    /// A heading, and a line for each rival by the first metric, best first. One who cheats cannot win.
    pub(crate) fn verdict(&self) -> Option<(String, Vec<String>)> {
        let (measure, key) = (self.deciding_measure()?, self.rival_key()?);
        let rate = |group: Group| {
            let cheats = group.cells.iter().all(|&cell| self.manifest.cells[cell].cheats);
            Some(Rival { score: measure.estimate(&group.cells)?, group, cheats })
        };
        let mut ranking: Vec<_> =
            self.split(&self.all_cells(), Some(key)).into_iter().filter_map(rate).collect();
        ranking.sort_by(|a, b| a.cheats.cmp(&b.cheats).then(measure.rank(a.score.value, b.score.value)));
        let (first, rest) = ranking.split_first().filter(|(_, rest)| !rest.is_empty())?;
        let gap = |rival: &Rival| {
            difference(&measure.sample(&rival.group.cells), &measure.sample(&first.group.cells))
        };
        let is_reference = |rival: &Rival| rival.cheats && !first.cheats;
        let is_won = rest.iter().all(|rival| is_reference(rival) || is_clear_of_zero(&gap(rival)));
        let is_idle = self.changes_nothing(key);
        let line = |(place, rival): (usize, &Rival)| {
            let standing = match place {
                _ if is_idle => "No difference",
                0 if is_won => "Best",
                _ if is_reference(rival) => "Cheating, for reference",
                1.. if is_clear_of_zero(&gap(rival)) => "Behind",
                _ if self.manifest.seeds < FEWEST_DIFFERENCES as u64 => "Too few seeds to call",
                _ => "Too close to call",
            };
            let paired = Estimate::mean(&gap(rival)).filter(|_| place > 0);
            printable(&format!(
                "{standing}: {}={}, at {} in {}{}{}",
                self.manifest.varied[key].key,
                rival.group.value,
                rival.score,
                runs(measure.run_count(&rival.group.cells)),
                paired.map_or(String::new(), |gap| format!(", a paired difference of {gap}")),
                self.at_its_best(measure, key, &rival.group).unwrap_or_default()
            ))
        };
        let direction = if measure.is_less_better { "Lower" } else { "Higher" };
        let scope = self
            .averaged_over(&[Some(key)])
            .map_or(String::new(), |scope| format!(", {}", printable(&scope)));
        Some((
            format!("{}{scope}. {direction} is better.", measure.label),
            ranking.iter().enumerate().map(line).collect(),
        ))
    }

    /// No other stands in for one that was asked for, and silence does not win by default for being cheap.
    fn deciding_measure(&self) -> Option<&Measure> {
        match self.manifest.metrics.first() {
            Some(name) => self.measure(name),
            None => self.chosen().into_iter().next().filter(|measure| measure.name != TRAFFIC),
        }
    }

    /// An average over other keys can hide that a rival does well when it is tuned. Maps are not a setting.
    fn at_its_best(&self, measure: &Measure, key: usize, Group { cells, .. }: &Group) -> Option<String> {
        let means: Vec<_> =
            cells.iter().filter_map(|&cell| Some((measure.estimate(&[cell])?.value, cell))).collect();
        let &(value, cell) = means.iter().min_by(|(a, _), (b, _)| measure.rank(*a, *b))?;
        let is_tunable = self.manifest.maps.len() == 1 && means.iter().any(|&(other, _)| other != value);
        let settings = self.manifest.describe(cell, |other| other != key);
        let (best, basis) = (Estimate { value, interval: None }, runs(measure.run_count(&[cell])));
        is_tunable.then(|| format!(". Its best is {best} in {basis}, with {settings}"))
    }
}
