//! The setting of Heckel et al.: as many patrols as guards, with nothing to hunt and no limit to the radio's range.
#![allow(dead_code, reason = "each harness uses its own part")]

use posse_lab::Lab;
use posse_scenario::{Overrides, Scenario};
use posse_world_core::Setup;

pub(crate) const DONOR: &str = "donor";
/// Guards ask only when idle and at random, and get the donor's highest layer.
pub(crate) const PAPERS_POLICIES: [&str; 3] =
    ["teaming.ask_when=['idle']", "teaming.ask_whom=random", "teaming.offer=highest"];
const SIDE: usize = 48;

#[derive(Clone, Copy)]
pub(crate) enum Duties {
    /// Every guard starts with every patrol.
    FullySpecified,
    /// Only the donor does, and they have this `transfer`.
    Transferred(&'static str),
}

impl Duties {
    pub(crate) fn setup(self, count: usize, assignments: &[&str]) -> Setup {
        let transfer = if let Self::Transferred(transfer) = self { transfer } else { "never" };
        let patrol = |number: usize| {
            let (x, y) = (number % 9 * 5 + 1, number / 9 * 5 + 1);
            let route = format!("[[{x}.5, {y}.5], [{}.5, {}.5]]", x + 3, y + 3);
            format!(
                ", {{ kind = 'patrol', name = 'route-{number}', transfer = '{transfer}', route = {route} }}"
            )
        };
        let patrols: String = (0..count).map(patrol).collect();
        let for_all = if let Self::FullySpecified = self { patrols.as_str() } else { "" };
        let map = format!("{}\n", ".".repeat(SIDE)).repeat(SIDE);
        let text = format!(
            "version = 2
            map.text = '''\n{map}'''
            belief.particles = 10
            squad.size = {count}
            targets = [{{ absent = true }}]
            roles.blank = {{ sensors = [], layers = [{{ kind = 'wander' }}{for_all}] }}
            guards = [{{ name = '{DONOR}', layers = [{{ kind = 'wander' }}{patrols}] }}]"
        );
        let overrides =
            assignments.iter().fold(Overrides::default(), |overrides, it| overrides.assign(it).unwrap());
        Scenario::from_toml(&text, "duties.toml".as_ref(), &overrides, &Default::default()).unwrap().setup
    }
}

/// With `move` patrols, which is the worst case: a guard who has just got one has none to give.
pub(crate) fn ticks_until_all_have_work(count: usize, seed: u64, assignments: &[&str]) -> u64 {
    let seed = format!("seed={seed}");
    let setup = Duties::Transferred("move").setup(count, &[assignments, &[&seed]].concat());
    let mut lab = Lab::new(setup, Default::default(), Default::default()).unwrap();
    let is_done = |_: &u64| {
        lab.step();
        lab.agents().all(|(_, agent)| agent.layers().count() > 1)
    };
    (1..100_000).find(is_done).expect("every guard gets work in the end")
}
