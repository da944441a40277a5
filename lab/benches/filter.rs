//! `cargo bench --package posse-lab`: the filter's step, and a guard's whole tick.

mod work;

use criterion::{BenchmarkId, Criterion, Throughput};
use posse_common::Kernels;
use posse_lab::Lab;
use posse_scenario::{Overrides, Scenario};
use work::{RangeFilter, Tape, scattered};

fn main() {
    let mut criterion = Criterion::default().configure_from_args();
    for kernels in [Kernels::current(), Kernels::Portable] {
        Kernels::restrict_to_portable(kernels == Kernels::Portable);
        filters(&mut criterion, kernels);
        guard_tick(&mut criterion, kernels);
        if kernels == Kernels::Portable {
            break;
        }
    }
    criterion.final_summary();
}

fn filters(criterion: &mut Criterion, kernels: Kernels) {
    let mut group = criterion.benchmark_group(format!("{kernels:?}"));
    for count in [1000, 10_000, 100_000] {
        group.throughput(Throughput::Elements(count as u64));
        group.bench_function(BenchmarkId::new("range", count), |bencher| {
            let mut filter = RangeFilter::new(count, 1);
            bencher.iter(|| filter.step(39.0))
        });
        for (name, map) in [("jungle", scattered(256, 16.0, 25.0)), ("open", scattered(1024, 0.1, 0.0))] {
            let overrides = Overrides::default().set("map.text", map).set("belief.particles", count);
            let setup = Scenario::load("bench", &overrides).unwrap().setup;
            let mut lab = Lab::new(setup, Default::default(), Default::default()).unwrap();
            group.bench_function(BenchmarkId::new(name, count), |bencher| bencher.iter(|| lab.step()));
        }
    }
}

fn guard_tick(criterion: &mut Criterion, kernels: Kernels) {
    let tapes = Tape::record(&Scenario::load("search", &Overrides::default()).unwrap().setup, 500);
    let play = |tape: &Tape| {
        let mut agent = tape.agent();
        (0..tape.ticks.len()).for_each(|index| drop(tape.play(&mut agent, index)));
    };
    let mut group = criterion.benchmark_group(format!("{kernels:?}"));
    group
        .throughput(Throughput::Elements(500))
        .bench_function("search", |bencher| bencher.iter(|| play(&tapes[0])));
}
