//! A scan's total is its last output, and whatever says that its bits repeat does repeat.

use upsweep::op::{Affine, Number, Sum, Value};
use upsweep::{
    Algorithm, Backend, Clock, Dependence, ElementType, Join, Op, Pool, Recorder, Reducer, Report, RunSpec,
    Schedule, Source,
};

use crate::support::{SCANS, SCHEDULES, assert_says, json, on_gpu, outputs, plan, run, run_on, scans, spec};

const NETWORKS: [Algorithm; 5] = [
    Algorithm::KoggeStone,
    Algorithm::Sklansky,
    Algorithm::BrentKung,
    Algorithm::Blelloch,
    Algorithm::HanCarlson,
];
const REDUCTIONS: [Algorithm; 3] = [Algorithm::RangeReduce, Algorithm::MdrangeReduce, Algorithm::TeamReduce];

/// Of many sizes and both signs, so that nearly every grouping rounds otherwise.
fn rough(length: usize, seed: u64) -> Vec<f32> {
    let mut random = fastrand::Rng::with_seed(seed);
    (0..length).map(|_| (random.f32() - 0.4) * 10f32.powi(random.i32(-2..3))).collect()
}

fn floats(value: &Value) -> Vec<f32> {
    value.numbers().iter().map(|number: &Number| number.to_f64() as f32).collect()
}

/// Floats print with every digit that tells them apart.
fn bits(report: &Report) -> (String, Vec<String>) {
    (report.result().to_string(), report.output().map_or_else(Vec::new, |_| outputs(report)))
}

#[test]
fn a_scans_total_is_read_off_its_last_output() {
    let ordered = scans().into_iter().filter(|base| base.algorithm != Algorithm::HierarchicalScan);
    let ordered = ordered.map(|base| spec!(join: Join::Ordered; base));
    let long = scans().into_iter().chain(ordered).map(|base| (base, [1, 2, 33, 1000, 8193, 20_002]));
    let networks = NETWORKS.map(|algorithm| spec!(algorithm: algorithm)).into_iter();
    let networks = networks.chain(on_gpu(&NETWORKS[2..4]).into_iter().step_by(2));
    for (base, lengths) in long.chain(networks.map(|base| (base, [1, 2, 23, 24, 31, 32]))) {
        for (length, exclusive) in lengths.into_iter().flat_map(|length| [(length, false), (length, true)]) {
            let in_place = exclusive && base.algorithm == Algorithm::HierarchicalScan;
            let (items, spec) =
                (rough(length, length as u64), spec!(exclusive: exclusive, in_place: in_place; base));
            let report = run_on(&spec, &items);
            let last = floats(&report.output().unwrap().get(length - 1).unwrap())[0];
            let total = if exclusive { last + items[length - 1] } else { last };
            assert_eq!(floats(report.result()), [total], "{length} items, {spec:?}");
        }
    }
}

#[test]
fn the_total_follows_the_last_output_through_final_and_past_an_overflow() {
    for algorithm in SCANS.into_iter().chain(NETWORKS) {
        let base = spec!(algorithm: algorithm, threads: Some(2));
        let product = run_on(&spec!(op: Op::Product; base), &[0.0f32, 1.0, 1e30, 1e30]);
        assert_eq!(product.result().to_string(), outputs(&product)[3], "{algorithm}");

        let mean = run_on(&spec!(op: Op::Mean, tuple: 2; base), &rough(2 * 777, 5));
        let last = floats(&mean.output().unwrap().get(776).unwrap());
        assert_eq!(floats(mean.result()), [last[0] / 777.0, last[2] / 777.0], "{algorithm}");

        let maps = Vec::from_iter(rough(2 * 301, 6).into_iter().map(|number| 1.0 + number / 1e3));
        let affine = run_on(&spec!(op: Op::Affine, exclusive: true; base), &maps);
        let mut last: [f32; 2] = floats(&affine.output().unwrap().get(300).unwrap()).try_into().unwrap();
        Affine::new().join(&mut last, &[maps[600], maps[601]]);
        assert_eq!(floats(affine.result()), last, "{algorithm}");
    }
}

#[test]
fn the_librarys_scans_end_on_their_total_and_repeat_when_ordered() {
    let (items, sum) = (rough(40_003, 2), Sum::<f32>::new());
    for (algorithm, exclusive) in SCANS.into_iter().flat_map(|scan| [(scan, false), (scan, true)]) {
        let scanned = |threads: usize| {
            let pool = Pool::new(threads).unwrap();
            let (mut copied, mut in_place, mut by_reducer) = (items.clone(), items.clone(), items.clone());
            let launch = pool.slice(&items).scan_algorithm(algorithm).join(Join::Ordered);
            let launch = if exclusive { launch.exclusive() } else { launch };
            let over = |items| {
                let launch = pool.slice_mut(items).scan_algorithm(algorithm).join(Join::Ordered).chunk(100);
                if exclusive { launch.exclusive() } else { launch }
            };
            let totals = [
                launch.scan_into(&sum, &mut copied),
                over(&mut in_place).scan(&sum),
                over(&mut by_reducer).scan_with(&sum),
            ];
            let own = pool.range(0..items.len()).scan_algorithm(algorithm).join(Join::Ordered).chunk(100);
            let own = own.scan(&sum, |index, sum, _| *sum += items[index]).unwrap();
            let (outputs, rest) =
                ([copied, in_place, by_reducer], if exclusive { items[40_002] } else { 0.0 });
            assert_eq!(totals.map(Result::unwrap), outputs.each_ref().map(|output| output[40_002] + rest));
            (outputs, own)
        };
        let alone = scanned(1);
        assert!([2, 3, 8].into_iter().all(|threads| scanned(threads) == alone), "{algorithm}");
    }
}

#[test]
fn an_ordered_scan_that_stores_past_the_cache_does_not_care_where_its_output_lies() {
    let (pool, items) = (Pool::new(2).unwrap(), rough(1 << 10, 4).repeat(1 << 12));
    let scanned_at = |offset: usize| {
        let mut output = vec![0.0; offset + items.len()];
        pool.slice(&items).join(Join::Ordered).scan_into(&Sum::new(), &mut output[offset..]).unwrap();
        output.split_off(offset)
    };
    assert!(scanned_at(0) == scanned_at(5));
}

/// Settings of every kind that could change a grouping.
fn any_run(random: &mut fastrand::Rng) -> RunSpec {
    let others = [Algorithm::Sklansky, Algorithm::PairwiseReduce];
    let algorithm = *random.choice(Vec::from_iter(REDUCTIONS.iter().chain(&SCANS).chain(&others))).unwrap();
    let length = if others.contains(&algorithm) { random.u64(0..80) } else { random.u64(0..3000) };
    let (op, join) = (
        random.choice([Op::Sum, Op::Sum, Op::Product, Op::Mean, Op::Affine, Op::MaxLoc]).unwrap(),
        random.choice([Join::Auto, Join::Ordered]).unwrap(),
    );
    let in_place = op == Op::Sum && random.bool();
    spec!(
        algorithm: algorithm, op: op, join: join, data: Source::random(length, random.u64(..)),
        element: random.choice([ElementType::F32, ElementType::F64, ElementType::F32, ElementType::I32]),
        chunk: random.bool().then(|| random.u64(1..200)), exclusive: random.bool(), in_place: in_place,
        withhold: !in_place && random.bool(), trace: random.bool(), team_size: random.bool().then_some(2)
    )
}

fn placed_anyhow(base: &RunSpec, random: &mut fastrand::Rng) -> RunSpec {
    let schedule = random.choice(SCHEDULES).unwrap();
    let clock = if schedule != Schedule::Rayon && random.bool() { Clock::Simulated } else { Clock::Measured };
    spec!(schedule: schedule, clock: clock, threads: Some(random.u64(base.team_size.unwrap_or(1)..10)); base)
}

#[test]
fn whatever_says_that_it_repeats_does() {
    let (mut random, mut claims, mut moved_by_threads) = (fastrand::Rng::with_seed(13), Vec::new(), 0);
    for _ in 0..200 {
        let base = any_run(&mut random);
        let spec = placed_anyhow(&base, &mut random);
        let first = run(&spec);
        let claim = first.plan().depends_on().unwrap();
        assert!(base.join != Join::Ordered || claim == Dependence::Nothing, "{spec:?}");
        assert!(claim == Dependence::Timing || bits(&run(&spec)) == bits(&first), "{claim:?}: {spec:?}");
        for _ in 0..2 {
            let moved = placed_anyhow(&base, &mut random);
            let is_same = bits(&run(&moved)) == bits(&first);
            assert!(is_same || claim != Dependence::Nothing, "{spec:?}\n{moved:?}");
            moved_by_threads += usize::from(!is_same);
        }
        claims.push(claim);
    }
    assert!(
        [Dependence::Nothing, Dependence::Threads, Dependence::Timing].iter().all(|one| claims.contains(one))
    );
    assert!(moved_by_threads > 20, "the data hides a change of grouping");
}

#[test]
fn the_ordered_joins_automatic_chunk_does_not_follow_the_threads() {
    for algorithm in REDUCTIONS.into_iter().chain(SCANS) {
        let base = spec!(
            algorithm: algorithm, element: Some(ElementType::F64), data: Source::random(100_003, 1),
            join: Join::Ordered, trace: false
        );
        let on = |threads, schedule| bits(&run(&spec!(threads: Some(threads), schedule: schedule; base)));
        let alone = on(1, Schedule::Static);
        assert!(on(2, Schedule::Static) == alone && on(7, Schedule::Stealing) == alone, "{algorithm}");
    }
}

#[test]
fn an_ordered_look_back_on_the_gpu_does_not_care_which_tiles_it_sees() {
    for (base, op) in on_gpu(&[Algorithm::SinglePassScan]).into_iter().zip([Op::Affine, Op::Sum]) {
        let base = spec!(
            op: op, element: Some(ElementType::F32), data: Source::random(20_001, 3), team_size: Some(32),
            chunk: Some(128), join: Join::Ordered; base
        );
        let (seen, withheld) = (run(&base), run(&spec!(withhold: true; base)));
        assert_eq!(seen.plan().depends_on(), Some(Dependence::Device));
        assert!(bits(&seen) == bits(&withheld) && bits(&seen) == bits(&run(&base)), "{base:?}");
        assert_eq!(plan(&spec!(join: Join::Auto; base))["depends_on"], "timing");
    }
}

#[test]
fn a_run_says_what_repeats_where_rounding_makes_that_matter() {
    let floats = spec!(threads: Some(2), element: Some(ElementType::F32), data: Source::random(1000, 1));
    let scan = spec!(algorithm: Algorithm::SinglePassScan, chunk: Some(100); floats);
    let said = [
        (floats.clone(), "threads", "result can vary with the thread count"),
        (spec!(schedule: Schedule::Stealing; floats), "timing", "result can vary from run to run"),
        (spec!(schedule: Schedule::Stealing, join: Join::Ordered; floats), "nothing", "the same bits on any"),
        (scan.clone(), "timing", "outputs can vary from run to run"),
        (scan.clone(), "timing", "fall, even where every item is positive"),
        (
            spec!(algorithm: Algorithm::Sklansky, join: Join::Ordered, chunk: None; scan),
            "nothing",
            "same bits",
        ),
    ];
    for (spec, name, words) in said {
        let report = run(&spec);
        assert_eq!([&json(&report)["plan"]["depends_on"], &plan(&spec)["depends_on"]], [name; 2]);
        assert_says(report.to_string(), words);
        assert!(!report.to_string().contains("Not used"), "{report}");
    }
    for op in [Op::Min, Op::MinMax, Op::MaxLoc, Op::Any, Op::CountNonzero, Op::Histogram] {
        let report = run(&spec!(op: op, schedule: Schedule::Stealing; floats));
        assert_eq!(report.plan().depends_on(), Some(Dependence::Nothing));
        assert!(!report.to_string().contains("The rounded"), "{report}");
    }
    for base in on_gpu(&[Algorithm::RangeReduce, Algorithm::HierarchicalScan]) {
        assert_eq!(
            plan(&spec!(backend: Backend::Gpu, element: floats.element; base))["depends_on"],
            "device"
        );
    }

    let (pool, mut recorder) = (Pool::new(2).unwrap(), Recorder::new("A sum"));
    pool.slice(&rough(100, 1)).schedule(Schedule::Guided).record(&mut recorder).reduce(&Sum::new()).unwrap();
    let stored = recorder.recording().unwrap().launch(0).unwrap();
    assert_eq!(stored.plan().depends_on(), Some(Dependence::Timing));
}
