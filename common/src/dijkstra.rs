//! Dijkstra's shortest-path algorithm, with a binary heap and lazy deletion.
//!
//! The caller owns the loop: it settles a node and then relaxes that node's edges. So a search can stop and resume at
//! any node, and needs no description of the graph.
//!
//! Ties break by cost, then by node, then by predecessor. Costs must not be negative or NaN, because they are compared
//! by their bits, which sort as non-negative floats do.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;
use std::hash::{BuildHasherDefault, Hash};

use crate::geometry::Cell;
use crate::hashing::FibonacciHasher;

/// A resumable search from one or more sources.
#[derive(Debug)]
pub struct Dijkstra<L: Labels> {
    labels: L,
    frontier: BinaryHeap<Reverse<<L::Node as Node>::Key>>,
}

impl<L: Labels> Dijkstra<L> {
    /// Starts a search in which each of `sources` has cost 0 and is its own predecessor. `labels` must be unused.
    pub fn new(labels: L, sources: &[L::Node]) -> Self {
        let mut search = Self { labels, frontier: BinaryHeap::with_capacity(sources.len()) };
        for &source in sources {
            search.relax(source, source, 0.0);
        }
        search
    }

    /// Settles the cheapest node of the frontier and returns it with its cost, or `None` if the frontier is empty.
    #[inline]
    pub fn settle_next(&mut self) -> Option<(L::Node, f32)> {
        while let Some(Reverse(key)) = self.frontier.pop() {
            let (cost_bits, node) = L::Node::from_key(key);
            if self.labels.settle(node) {
                return Some((node, f32::from_bits(cost_bits)));
            }
        }
        None
    }

    /// Offers a path that reaches `to` by way of `from`. `cost` is that of the whole path.
    #[inline]
    pub fn relax(&mut self, from: L::Node, to: L::Node, cost: f32) {
        let cost_bits = cost.to_bits();
        if self.labels.improve(to, cost_bits, from) {
            self.frontier.push(Reverse(to.key(cost_bits)));
        }
    }

    /// What the search has found so far.
    pub fn labels(&self) -> &L {
        &self.labels
    }
}

/// A vertex of the graph.
pub trait Node: Copy + Ord + Hash {
    /// A heap entry, which sorts by cost and then by node.
    type Key: Ord + std::fmt::Debug;

    /// The heap entry for this node at the given cost.
    fn key(self, cost_bits: u32) -> Self::Key;

    /// The bits of the cost, and the node.
    fn from_key(key: Self::Key) -> (u32, Self);
}

/// An index below 2^32. Packing the key into one word makes each comparison in the heap one instruction.
impl Node for usize {
    type Key = u64;

    #[inline]
    fn key(self, cost_bits: u32) -> u64 {
        u64::from(cost_bits) << 32 | self as u64
    }

    #[inline]
    fn from_key(key: u64) -> (u32, Self) {
        ((key >> 32) as u32, key as u32 as usize)
    }
}

impl Node for Cell {
    type Key = (u32, Cell);

    fn key(self, cost_bits: u32) -> Self::Key {
        (cost_bits, self)
    }

    fn from_key(key: Self::Key) -> (u32, Self) {
        key
    }
}

/// Where a search stores the best known cost of each node, and whether that cost is final.
pub trait Labels {
    /// The type of the graph's vertices.
    type Node: Node;

    /// Records a path to `node`. Returns true if `node` is unsettled and the path is its cheapest so far.
    fn improve(&mut self, node: Self::Node, cost_bits: u32, predecessor: Self::Node) -> bool;

    /// Marks the cost of `node` as final. Returns false if it already was.
    fn settle(&mut self, node: Self::Node) -> bool;
}

/// Labels for the nodes `0..count`, at four bytes each. They keep neither predecessors nor final costs.
#[derive(Debug)]
pub(crate) struct DenseLabels(Vec<u32>);

impl DenseLabels {
    /// Any other label is the bits of the cost plus 1, so one comparison rejects settled nodes and costlier
    /// paths alike.
    const SETTLED: u32 = 0;
    const UNREACHED: u32 = u32::MAX;

    pub(crate) fn new(count: usize) -> Self {
        Self(vec![Self::UNREACHED; count])
    }
}

impl Labels for DenseLabels {
    type Node = usize;

    #[inline]
    fn improve(&mut self, node: usize, cost_bits: u32, _predecessor: usize) -> bool {
        let label = cost_bits + 1;
        let is_cheaper = label < self.0[node];
        if is_cheaper {
            self.0[node] = label;
        }
        is_cheaper
    }

    #[inline]
    fn settle(&mut self, node: usize) -> bool {
        std::mem::replace(&mut self.0[node], Self::SETTLED) != Self::SETTLED
    }
}

/// A shortest-path tree: labels with costs and predecessors, stored only for the nodes that the search has reached.
#[derive(Debug)]
pub struct PathTree<N>(NodeMap<N>);

#[allow(clippy::disallowed_types, reason = "it has no random state, and is never iterated")]
type NodeMap<N> = std::collections::HashMap<N, TreeLabel<N>, BuildHasherDefault<FibonacciHasher>>;

#[derive(Debug)]
struct TreeLabel<N> {
    cost_bits: u32,
    predecessor: N,
    is_settled: bool,
}

impl<N> Default for PathTree<N> {
    fn default() -> Self {
        Self(NodeMap::default())
    }
}

impl<N: Node> PathTree<N> {
    /// The cost of the cheapest path to `node`, if `node` is settled.
    pub fn cost(&self, node: N) -> Option<f32> {
        self.settled(node).map(|label| f32::from_bits(label.cost_bits))
    }

    /// The node before `node` on its cheapest path, if `node` is settled.
    pub fn predecessor(&self, node: N) -> Option<N> {
        self.settled(node).map(|label| label.predecessor)
    }

    fn settled(&self, node: N) -> Option<&TreeLabel<N>> {
        self.0.get(&node).filter(|label| label.is_settled)
    }
}

impl<N: Node> Labels for PathTree<N> {
    type Node = N;

    fn improve(&mut self, node: N, cost_bits: u32, predecessor: N) -> bool {
        let offered = TreeLabel { cost_bits, predecessor, is_settled: false };
        let known = match self.0.entry(node) {
            Entry::Occupied(entry) => entry.into_mut(),
            Entry::Vacant(entry) => {
                entry.insert(offered);
                return true;
            }
        };
        if known.is_settled || (cost_bits, predecessor) >= (known.cost_bits, known.predecessor) {
            return false;
        }
        let is_cheaper = cost_bits < known.cost_bits;
        *known = offered;
        is_cheaper
    }

    fn settle(&mut self, node: N) -> bool {
        let label = self.0.get_mut(&node).expect("every node of the frontier has a label");
        !std::mem::replace(&mut label.is_settled, true)
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    const NODES: usize = 12;

    /// From, to and cost.
    type Edge = (usize, usize, f32);

    /// Each reachable node with its cost and predecessor, in order of settling. It scans every edge for each node.
    fn reference(edges: &[Edge], sources: &[usize]) -> Vec<(usize, f32, usize)> {
        let mut settled: Vec<(usize, f32, usize)> = Vec::new();
        loop {
            let mut offers: Vec<_> = sources.iter().map(|&source| (source, 0.0_f32, source)).collect();
            for &(node, cost, _) in &settled {
                let outgoing = edges.iter().filter(|&&(from, ..)| from == node);
                offers.extend(outgoing.map(|&(from, to, length)| (to, cost + length, from)));
            }
            offers.retain(|offer| settled.iter().all(|done| done.0 != offer.0));
            match offers.into_iter().min_by(|a, b| a.1.total_cmp(&b.1).then((a.0, a.2).cmp(&(b.0, b.2)))) {
                Some(cheapest) => settled.push(cheapest),
                None => return settled,
            }
        }
    }

    fn settle_all<L: Labels<Node = usize>>(search: &mut Dijkstra<L>, edges: &[Edge]) -> Vec<(usize, f32)> {
        let mut order = Vec::new();
        while let Some((node, cost)) = search.settle_next() {
            order.push((node, cost));
            for &(from, to, length) in edges.iter().filter(|&&(from, ..)| from == node) {
                search.relax(from, to, cost + length);
            }
        }
        order
    }

    /// Few distinct costs, 0 among them, make ties common.
    fn edge() -> impl Strategy<Value = Edge> {
        (0..NODES, 0..NODES, prop::sample::select(vec![0.0, 0.1, 1.0, 2.0, f32::INFINITY]))
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..ProptestConfig::default() })]

        #[test]
        fn order_costs_and_predecessors_match_a_naive_search(
            edges in prop::collection::vec(edge(), 0..60),
            sources in prop::collection::vec(0..NODES, 0..4),
        ) {
            let expected = reference(&edges, &sources);
            let order: Vec<_> = expected.iter().map(|&(node, cost, _)| (node, cost)).collect();

            let mut dense = Dijkstra::new(DenseLabels::new(NODES), &sources);
            prop_assert_eq!(&settle_all(&mut dense, &edges), &order);

            let mut sparse = Dijkstra::new(PathTree::default(), &sources);
            prop_assert_eq!(&settle_all(&mut sparse, &edges), &order);
            for (node, cost, predecessor) in expected {
                prop_assert_eq!(sparse.labels().cost(node), Some(cost));
                prop_assert_eq!(sparse.labels().predecessor(node), Some(predecessor));
            }
        }
    }
}
