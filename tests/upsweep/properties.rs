//! Random runs, each of which must verify: its result, its array and its trace. The seed is fixed.

use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde::Deserialize;
use serde::de::value::U32Deserializer;
use upsweep::{
    Algorithm, Backend, Clock, ElementType, Ending, Join, Op, Order, RunSpec, Schedule, Source, Status,
    Workload,
};

use crate::support::{SCANS, SCHEDULES, has_gpu, run, spec};

/// Every operator on numbers. serde lists them by index, so a new one is tested without being named.
pub fn ops() -> Vec<Op> {
    let at = |index| Op::deserialize(U32Deserializer::<serde::de::value::Error>::new(index)).ok();
    (0..).map_while(at).filter(|op| *op != Op::Concat).collect()
}

pub const TYPES: [ElementType; 6] = [
    ElementType::U32,
    ElementType::I32,
    ElementType::U64,
    ElementType::I64,
    ElementType::F32,
    ElementType::F64,
];

pub fn is_float(element: ElementType) -> bool {
    matches!(element, ElementType::F32 | ElementType::F64)
}

pub fn makes_sense(op: Op, element: ElementType) -> bool {
    !(matches!(op, Op::And | Op::Or | Op::Xor) && is_float(element))
}

fn for_all(cases: u32, specs: impl Strategy<Value = RunSpec>) {
    let config = Config {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 16,
        ..Config::default()
    };
    let outcome = TestRunner::new(config).run(&specs, |spec| {
        let status = run(&spec).verdict().status;
        prop_assert!(status == Status::Exact || is_float(spec.element.unwrap()) || spec.op == Op::Mean);
        Ok(())
    });
    outcome.unwrap();
}

/// An operator and its data. `affine` comes up often, since it alone shows a wrong order.
fn data(longest: u64) -> impl Strategy<Value = RunSpec> {
    let length = prop_oneof![
        0..70u64,
        0..longest,
        (0..14u32, 0..3u64).prop_map(|(log2, near)| (1 << log2) + near - 1)
    ];
    let op = prop_oneof![3 => select(ops()), 1 => Just(Op::Affine)];
    (op, select(&TYPES[..]), select(&[1u64, 1, 2, 4][..]), length, 0..100u64, prop::bool::weighted(0.15))
        .prop_filter("bits of floats", |(op, element, ..)| makes_sense(*op, *element))
        .prop_map(|(op, element, tuple, length, seed, ramp)| {
            spec!(
                op: op, element: Some(element), tuple: if op == Op::Histogram { 1 } else { tuple },
                data: Source::random(length, seed), bins: seed % 9 + 1,
                workload: if ramp { Workload::Ramp } else { Workload::Uniform }
            )
        })
}

fn policy(data: impl Strategy<Value = RunSpec>) -> impl Strategy<Value = RunSpec> {
    let chunk = prop::option::of(prop_oneof![1..5u64, 1..3000u64]);
    (data, 1..9u64, chunk, select(&SCHEDULES[..]), select(&[Join::Auto, Join::Ordered][..])).prop_map(
        |(base, threads, chunk, schedule, join)| spec!(threads: Some(threads), chunk: chunk, schedule: schedule, join: join; base),
    )
}

fn scan_of(
    base: RunSpec,
    exclusive: bool,
    in_place: bool,
    constants: Option<(u64, u64, u64, u64)>,
) -> RunSpec {
    let op = if base.op == Op::Histogram { Op::Sum } else { base.op };
    let closed = !matches!(op, Op::MinMax | Op::MinLoc | Op::MaxLoc | Op::Mean);
    let (large, small, boundary, last) = constants.unwrap_or((256, 32, 4096, 64));
    spec!(
        op: op, exclusive: exclusive, in_place: in_place && closed,
        per_thread: large, per_thread_small: small, small_level: boundary, final_entries: last; base
    )
}

fn constants() -> impl Strategy<Value = Option<(u64, u64, u64, u64)>> {
    prop::option::of((2..80u64, 2..40u64, 1..200u64, 1..70u64))
}

#[test]
fn range_reductions_verify() {
    let clocked = |(base, simulated): (RunSpec, bool)| spec!(clock: if simulated && base.schedule != Schedule::Rayon { Clock::Simulated } else { Clock::Measured }; base);
    for_all(600, (policy(data(10_000)), prop::bool::weighted(0.3)).prop_map(clocked));
}

#[test]
fn tiled_reductions_verify() {
    let order = || select(&[Order::LastFastest, Order::FirstFastest][..]);
    let tiled = |(base, sides, between, within): (RunSpec, Vec<(u64, u64)>, Order, Order)| {
        let (extents, tile): (Vec<_>, Vec<_>) = sides.into_iter().unzip();
        let base = spec!(algorithm: Algorithm::MdrangeReduce, data: Source::random(extents.iter().product(), 3), extents: extents; base);
        match base.op {
            Op::Affine => spec!(tile: [vec![tile[0]], vec![9; tile.len() - 1]].concat(); base),
            _ => spec!(tile: tile, tile_order: between, point_order: within; base),
        }
    };
    for_all(
        200,
        (policy(data(1)), prop::collection::vec((0..6u64, 1..5u64), 2..=6), order(), order()).prop_map(tiled),
    );
}

#[test]
fn team_reductions_verify() {
    let teamed = |(base, size, league, scratch): (RunSpec, u64, Option<u64>, Option<u64>)| {
        let size = size.min(base.threads.unwrap());
        spec!(algorithm: Algorithm::TeamReduce, team_size: Some(size), league: league, scratch: scratch; base)
    };
    for_all(
        250,
        (policy(data(5000)), 1..5u64, prop::option::of(1..60u64), prop::option::of(0..2u64)).prop_map(teamed),
    );
}

#[test]
fn cpu_scans_verify() {
    let scan = |(base, algorithm, exclusive, in_place, constants)| spec!(algorithm: algorithm; scan_of(base, exclusive, in_place, constants));
    for_all(
        600,
        (policy(data(10_000)), select(&SCANS[..]), any::<bool>(), any::<bool>(), constants()).prop_map(scan),
    );
}

fn on_either_gpu(longest: u64) -> impl Strategy<Value = RunSpec> {
    (data(longest), any::<bool>(), any::<bool>()).prop_map(|(base, subgroups, portable)| spec!(backend: Backend::Gpu, subgroups: subgroups, portable: portable; base))
}

#[test]
fn gpu_reductions_verify() {
    let shape = (
        1..60u64,
        1..4u64,
        prop::option::of(1..300u64),
        prop::option::of(1..20u64),
        prop::option::weighted(0.3, 0..2u64),
    );
    let shaped = |(base, (size, lanes, league, cap, scratch), teams, second): (RunSpec, _, bool, bool)| {
        spec!(
            algorithm: if teams { Algorithm::TeamReduce } else { Algorithm::RangeReduce },
            ending: if second { Ending::SecondDispatch } else { Ending::LastWorkgroup },
            team_size: Some(size), vector_length: lanes, league: league, chunk: league, workgroup_cap: cap, scratch: scratch; base
        )
    };
    if has_gpu() {
        for_all(
            60,
            (on_either_gpu(30_000), shape, any::<bool>(), prop::bool::weighted(0.3)).prop_map(shaped),
        );
    }
}

#[test]
fn gpu_scans_verify() {
    let scan = |(base, single, flags, constants, size, tile): (RunSpec, bool, [bool; 2], _, _, _)| {
        spec!(
            algorithm: if single { Algorithm::SinglePassScan } else { Algorithm::HierarchicalScan },
            team_size: size, chunk: Some(tile), withhold: single && flags[1];
            scan_of(base, flags[0], flags[1] && !single, constants)
        )
    };
    if has_gpu() {
        for_all(
            40,
            (
                on_either_gpu(30_000),
                any::<bool>(),
                any::<[bool; 2]>(),
                constants(),
                prop::option::of(1..200u64),
                1..600u64,
            )
                .prop_map(scan),
        );
    }
}
