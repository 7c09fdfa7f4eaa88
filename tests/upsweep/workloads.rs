//! Workloads, users' own costs and matrices, and the simulated clock that prices them.

use upsweep::{Algorithm, Clock, CostUnit, ElementType, Generator, Op, RunSpec, Schedule, Source, Workload};

use crate::support::{SCHEDULES, assert_says, file, json, plan, reductions, run, scans, spec, try_run};

#[test]
fn a_workload_changes_no_result() {
    for base in reductions().into_iter().chain(scans()) {
        for workload in [Workload::Ramp, Workload::Spikes, Workload::Mandelbrot] {
            let data = Source::generate(Generator::Iota, 20_000);
            let report = run(&spec!(workload: workload, element: Some(ElementType::U32), data: data; base));
            assert_eq!(json(&report)["result"], 199_990_000, "{workload} {base:?}");
        }
    }
}

fn balance(spec: &RunSpec) -> f64 {
    run(&spec!(clock: Clock::Simulated; spec)).trace().unwrap().balance.unwrap()
}

#[test]
fn a_file_of_costs_sets_the_length_and_the_balance() {
    let (_folder, path) =
        file("costs.csv", format!("cost\n{}{}", "0.001\n".repeat(500), "0.003\n".repeat(500)));
    let base = spec!(costs: Some(path), threads: Some(2), chunk: Some(10));
    assert_eq!(
        (
            plan(&base)["length"].as_u64(),
            plan(&base)["rounds"].as_u64().map(|rounds| rounds.abs_diff(64_000) < 2)
        ),
        (Some(1000), Some(true))
    );
    assert!((balance(&base) - 2.0 / 3.0).abs() < 0.01);
    assert_says(
        try_run(&spec!(data: Source::random(999, 1); base)).unwrap_err().to_string(),
        "1,000 costs for 999 items",
    );
}

#[test]
fn costs_with_a_unit_are_simulated_at_their_own_scale() {
    let (_folder, path) = file("jobs.csv", "2\n".repeat(56) + &"60\n".repeat(8));
    let base = spec!(costs: Some(path), threads: Some(8), cost_unit: Some(CostUnit::Seconds));
    for (unit, in_us) in
        [(CostUnit::Microseconds, 1.0), (CostUnit::Milliseconds, 1e3), (CostUnit::Seconds, 1e6)]
    {
        // Static gives one thread all the long jobs, and the queue gives each thread one of them.
        for (schedule, expected) in [(Schedule::Static, 480.0), (Schedule::SharedQueue, 74.0)] {
            let report = run(&spec!(schedule: schedule, cost_unit: Some(unit); base));
            let overhead = json(&report)["time"]["median_us"].as_f64().unwrap() - expected * in_us;
            assert!((0.0..1.0).contains(&overhead), "{report}");
            assert_says(report.to_string(), "simulated at those times");
        }
    }
    assert_says(try_run(&spec!(schedule: Schedule::Rayon; base)).unwrap_err().to_string(), "try stealing");
    let on_gpu = upsweep::Engine::new().plan(&spec!(backend: upsweep::Backend::Gpu; base)).unwrap_err();
    assert!(!cfg!(feature = "gpu") || on_gpu.to_string().contains("leave out --cost-unit"), "{on_gpu}");
}

#[test]
fn threads_share_the_memory_and_a_queues_counter() {
    let time = |base: &RunSpec, threads, shared_item_ns, shared_claim_ns| {
        let mut prices = upsweep::Prices::default();
        (prices.shared_item_ns, prices.shared_claim_ns) = (shared_item_ns, shared_claim_ns);
        let spec = spec!(clock: Clock::Simulated, threads: Some(threads), prices: Some(prices); base);
        json(&run(&spec))["time"]["median_us"].as_f64().unwrap()
    };
    for algorithm in [Algorithm::RangeReduce, Algorithm::TeamReduce] {
        let base = spec!(algorithm: algorithm, data: Source::random(1 << 18, 1));
        // A quarter of a nanosecond for each of 2^18 items is 65.5 µs.
        assert_eq!(time(&base, 2, 0.25, 0.0), time(&base, 2, 0.0, 0.0));
        assert!(time(&base, 16, 0.0, 0.0) < 25.0 && (65.5..72.0).contains(&time(&base, 16, 0.25, 0.0)));
    }
    let dealt = spec!(chunk: Some(16), data: Source::random(16_000, 1));
    let queued = spec!(schedule: Schedule::SharedQueue; dealt);
    assert_eq!(time(&dealt, 20, 0.0, 25.0), time(&dealt, 20, 0.0, 0.0));
    assert_eq!(time(&queued, 2, 0.0, 25.0), time(&queued, 2, 0.0, 0.0));
    // The counter serves 1,000 claims in 25 µs, however many threads there are.
    assert!((25.0..26.0).contains(&time(&queued, 20, 0.0, 25.0)));
}

#[test]
fn a_matrix_is_summed_everywhere_and_a_team_shares_each_row() {
    let arrow: String = (1..=3000).map(|row| format!("{row} 1 0.5\n")).collect();
    let (_folder, path) =
        file("a.mtx", format!("%%MatrixMarket matrix coordinate real symmetric\n3000 3000 3000\n{arrow}"));
    let matrix = |base: &RunSpec| spec!(data: Source::matrix(&path), element: Some(ElementType::F32); base);
    for base in reductions().into_iter().chain(scans()) {
        assert_eq!(json(&run(&matrix(&base)))["result"], 2999.5, "{base:?}");
    }
    let first_row = |members| {
        let teams = spec!(algorithm: Algorithm::TeamReduce, threads: Some(members), team_size: Some(members), clock: Clock::Simulated);
        let mut prices = upsweep::Prices::default();
        (prices.claim_ns, prices.barrier_ns, prices.item_ns, prices.round_ns) = (0.0, 0.0, 0.0, 1.0);
        let report = run(&spec!(prices: Some(prices); matrix(&teams)));
        assert_eq!(json(&report)["plan"]["league"], 3000);
        report.median_time().as_nanos() - 2999
    };
    assert_eq!([1, 4].map(first_row), [3000, 750]);
}

#[test]
fn the_simulated_clock_repeats_exactly_for_every_algorithm_and_schedule() {
    let teams = |schedule| spec!(algorithm: Algorithm::TeamReduce, schedule: schedule, team_size: Some(3), league: Some(400));
    let ranges = |schedule| spec!(schedule: schedule);
    let others = [
        Algorithm::MdrangeReduce,
        Algorithm::TwoPassScan,
        Algorithm::HierarchicalScan,
        Algorithm::SinglePassScan,
    ];
    let specs = SCHEDULES[..5].iter().flat_map(|schedule| [teams(*schedule), ranges(*schedule)]);
    for base in specs.chain(others.map(|algorithm| spec!(algorithm: algorithm, chunk: Some(7)))) {
        for (threads, op) in [(3, Op::Sum), (64, Op::Affine), (1024, Op::Sum)] {
            let data = Source::random(10_000, 1);
            let spec = spec!(threads: Some(threads), op: op, data: data, workload: Workload::Spikes, clock: Clock::Simulated; base);
            assert_eq!(run(&spec).to_json(), run(&spec).to_json());
            assert_eq!(json(&run(&spec))["time"]["timer"], "simulated");
        }
    }
}

#[test]
fn simulated_teams_steal_and_give_the_bits_that_real_ones_do() {
    let base = spec!(algorithm: Algorithm::TeamReduce, threads: Some(5), team_size: Some(2), workload: Workload::Ramp);
    assert_eq!(run(&base).result(), run(&spec!(clock: Clock::Simulated; base)).result());
    let even = spec!(threads: Some(8), league: Some(256), data: Source::random(1 << 18, 1); base);
    assert!((balance(&even) - 4.0 / 7.0).abs() < 0.02);
    assert!(balance(&spec!(schedule: Schedule::Stealing; even)) > 0.95);
}
