//! The connected areas of a graph in which only some nodes, the *changeable* ones, ever gain or lose an edge.
//!
//! The other nodes form regions, which are labelled once. After a change, a union-find over the changeable nodes and the
//! regions that they touch gives the areas, in a time that does not depend on the size of the graph.

use std::collections::BTreeSet;
use std::sync::{Arc, OnceLock};

#[derive(Clone, Debug, Default)]
pub(super) struct Areas {
    changeable: Arc<BTreeSet<usize>>,
    /// The least node of each node's region. A changeable node is a region of its own. Clones share this.
    regions: Arc<OnceLock<Vec<u32>>>,
    /// Each region that is or touches a changeable node, in order, with the least node of its area.
    merged: OnceLock<Vec<(u32, u32)>>,
    /// The label of the area with the most cells.
    pub(super) largest: OnceLock<u32>,
}

impl Areas {
    /// Must be called before any edge of `node` changes. A node that is added to the graph must be changeable.
    pub(super) fn make_changeable(&mut self, node: usize, is_added: bool) {
        if !self.changeable.contains(&node) {
            Arc::make_mut(&mut self.changeable).insert(node);
            if !is_added {
                self.regions = Arc::default();
            }
        }
        self.merged.take();
        self.largest.take();
    }

    /// The least node that is connected to `node`, in a graph of `count` nodes.
    pub(super) fn label<'a>(
        &self,
        node: usize,
        count: usize,
        neighbours: impl Fn(usize) -> &'a [usize],
    ) -> u32 {
        let regions = self.regions.get_or_init(|| self.label_regions(count, &neighbours));
        let region_of = |node: usize| regions.get(node).copied().unwrap_or(node as u32);
        let merged = self.merged.get_or_init(|| self.merge(region_of, &neighbours));
        let region = region_of(node);
        merged.binary_search_by_key(&region, |&(region, _)| region).map_or(region, |index| merged[index].1)
    }

    fn label_regions<'a>(&self, count: usize, neighbours: impl Fn(usize) -> &'a [usize]) -> Vec<u32> {
        const UNLABELLED: u32 = u32::MAX;
        let mut regions = vec![UNLABELLED; count];
        for &node in self.changeable.iter() {
            regions[node] = node as u32;
        }
        let mut open = Vec::new();
        for first in 0..count {
            open.push(first);
            while let Some(node) = open.pop() {
                if regions[node] == UNLABELLED {
                    regions[node] = first as u32;
                    open.extend(neighbours(node));
                }
            }
        }
        regions
    }

    fn merge<'a>(
        &self,
        region_of: impl Fn(usize) -> u32,
        neighbours: impl Fn(usize) -> &'a [usize],
    ) -> Vec<(u32, u32)> {
        let mut edges = Vec::new();
        for &node in self.changeable.iter() {
            edges.extend(neighbours(node).iter().map(|&other| [node as u32, region_of(other)]));
        }
        let mut regions = edges.concat();
        regions.sort_unstable();
        regions.dedup();
        let mut parents: Vec<usize> = (0..regions.len()).collect();
        for edge in edges {
            let [one, other] =
                edge.map(|region| find(&mut parents, regions.partition_point(|&less| less < region)));
            parents[one.max(other)] = one.min(other);
        }
        (0..regions.len()).map(|index| (regions[index], regions[find(&mut parents, index)])).collect()
    }
}

/// The root of `index`, with path halving.
fn find(parents: &mut [usize], mut index: usize) -> usize {
    while parents[index] != index {
        parents[index] = parents[parents[index]];
        index = parents[index];
    }
    index
}
