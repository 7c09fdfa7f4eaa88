//! Each fault, on each algorithm that it applies to: the verifier must say where and why.

use upsweep::{
    Algorithm, Backend, Cause, Clock, ElementType, Fault, Generator, Join, Op, RunSpec, Schedule, Source,
    Status, Verdict,
};

use crate::support::{SCANS, SCHEDULES, assert_says, json, on_gpu, outputs, plan, run, spec, try_run};

const LENGTH: u64 = 49_152;

fn sized(base: &RunSpec) -> RunSpec {
    let chunk = match base.algorithm {
        Algorithm::RangeReduce | Algorithm::TwoPassScan | Algorithm::SinglePassScan => Some(4096),
        _ => None,
    };
    spec!(chunk: chunk, element: Some(ElementType::U32), data: Source::random(LENGTH, 3); base)
}

fn on_both_clocks(specs: impl IntoIterator<Item = RunSpec>) -> Vec<RunSpec> {
    let both = |base: RunSpec| [Clock::Measured, Clock::Simulated].map(|clock| spec!(clock: clock; base));
    let specs = specs.into_iter().flat_map(both);
    specs.filter(|spec| spec.clock == Clock::Measured || spec.schedule != Schedule::Rayon).collect()
}

/// Twelve rows of 4,096.
fn teams() -> Vec<RunSpec> {
    let on_cpu = on_both_clocks([
        spec!(algorithm: Algorithm::TeamReduce, threads: Some(4), team_size: Some(2), chunk: Some(1)),
    ]);
    let specs = on_cpu.into_iter().chain(on_gpu(&[Algorithm::TeamReduce]));
    specs.map(|base| spec!(league: Some(12), chunk: base.chunk; sized(&base))).collect()
}

/// Each has twelve chunks of 4,096.
fn reductions() -> Vec<RunSpec> {
    let ranges = SCHEDULES.map(|schedule| spec!(schedule: schedule, threads: Some(3)));
    let others = [
        spec!(threads: Some(3), join: Join::Ordered),
        spec!(algorithm: Algorithm::MdrangeReduce, threads: Some(3), extents: vec![24, 2048]),
    ];
    let specs =
        on_both_clocks(ranges.into_iter().chain(others)).into_iter().chain(on_gpu(&[Algorithm::RangeReduce]));
    specs.map(|base| sized(&base)).chain(teams()).collect()
}

fn scans() -> Vec<RunSpec> {
    let on_cpu = on_both_clocks(SCANS.map(|algorithm| spec!(algorithm: algorithm, threads: Some(3))));
    on_cpu.into_iter().chain(on_gpu(&SCANS[1..])).map(|base| sized(&base)).collect()
}

#[track_caller]
fn caught(fault: Fault, base: &RunSpec, cause: Cause) -> Verdict {
    let spec = spec!(fault: Some(fault); base);
    let verdict = try_run(&spec).unwrap_or_else(|error| panic!("{error}\n{spec:?}")).verdict().clone();
    assert_eq!(
        (verdict.status, verdict.cause),
        (Status::Wrong, Some(cause)),
        "{}\n{spec:?}",
        verdict.explanation
    );
    verdict
}

/// The first output that differs from a sound run's.
fn first_difference(fault: Fault, base: &RunSpec) -> Option<u64> {
    let (sound, broken) = (outputs(&run(base)), outputs(&try_run(&spec!(fault: Some(fault); base)).unwrap()));
    sound.iter().zip(&broken).position(|(sound, broken)| sound != broken).map(|index| index as u64)
}

#[test]
fn a_dropped_or_doubled_chunk_is_found_in_every_reduction() {
    for base in reductions() {
        let total = |spec: &RunSpec| json(&try_run(spec).unwrap())["result"].as_i64().unwrap();
        let [less, more] =
            [Fault::DropChunk, Fault::DoubleChunk].map(|fault| total(&spec!(fault: Some(fault); base)));
        assert!(less < total(&base) && less + more == 2 * total(&base), "{base:?}");
        for (fault, cause) in [(Fault::DropChunk, Cause::LostWork), (Fault::DoubleChunk, Cause::RepeatedWork)]
        {
            let verdict = caught(fault, &base, cause);
            assert_eq!(verdict.first_wrong_index, Some(4 * 4096), "{base:?}");
            let names_it =
                ["chunk 4", "row 4", "tile 4", "workgroup 4"].map(|name| verdict.explanation.contains(name));
            assert!(names_it.contains(&true), "{}", verdict.explanation);
        }
    }
}

#[test]
fn a_dropped_chunk_of_16_is_caught_where_the_error_bound_would_miss_it() {
    let base = spec!(element: Some(ElementType::F32), data: Source::random(1 << 24, 1), chunk: Some(16), threads: Some(2));
    let verdict = caught(Fault::DropChunk, &base, Cause::LostWork);
    assert_eq!(verdict.first_wrong_index, Some((1 << 20) / 3 * 16));
    assert!(verdict.error.unwrap() < verdict.bound.unwrap());
    let unrecorded = try_run(&spec!(fault: Some(Fault::DropChunk), trace: false; base)).unwrap();
    assert_eq!(unrecorded.verdict().status, Status::Inconclusive);
}

#[test]
fn a_spoiled_block_or_a_skipped_carry_is_found_in_every_scan() {
    for (base, exclusive) in scans().iter().flat_map(|base| [(base, false), (base, true)]) {
        let base = spec!(exclusive: exclusive, data: Source::generate(Generator::Ones, LENGTH); base);
        for (fault, cause) in [
            (Fault::DropChunk, Cause::LostWork),
            (Fault::DoubleChunk, Cause::RepeatedWork),
            (Fault::SkipCarry, Cause::LostWork),
        ] {
            let verdict = caught(fault, &base, cause);
            assert_eq!(verdict.first_wrong_index, first_difference(fault, &base), "{fault} {base:?}");
            if fault == Fault::SkipCarry {
                assert_eq!(verdict.first_wrong_index, Some(LENGTH / 3), "{base:?}");
                assert_says(verdict.explanation, "carry");
            } else {
                let is_pyramid = base.algorithm == Algorithm::HierarchicalScan;
                let places = if is_pyramid { ["entry 64", "block 64"] } else { ["chunk 4", "tile 4"] };
                assert!(
                    places.iter().any(|place| verdict.explanation.contains(place)),
                    "{}",
                    verdict.explanation
                );
            }
        }
    }
}

#[test]
fn a_wrong_identity_is_found_everywhere_and_changes_the_answer() {
    let blelloch = [spec!(algorithm: Algorithm::Blelloch)].into_iter().chain(on_gpu(&[Algorithm::Blelloch]));
    for base in reductions().into_iter().chain(scans()).chain(blelloch) {
        let base = spec!(op: Op::Max, exclusive: true; base);
        assert_eq!(caught(Fault::WrongIdentity, &base, Cause::WrongIdentity).first_wrong_index, Some(0));
        let broken = try_run(&spec!(fault: Some(Fault::WrongIdentity); base)).unwrap();
        let answer = broken.output().map_or(broken.result().clone(), |output| output.get(1).unwrap());
        // An ordered tree never starts from the identity.
        if base.join != Join::Ordered {
            assert!(["4294967295", "inf"].contains(&answer.to_string().as_str()), "{answer} {base:?}");
        }
    }
}

#[test]
fn swapped_operands_are_told_from_lost_work_and_harm_only_what_does_not_commute() {
    for base in reductions().into_iter().chain(scans()) {
        let affine = spec!(op: Op::Affine; base);
        let verdict = caught(Fault::SwapOperands, &affine, Cause::OperandOrder);
        let first = if SCANS.contains(&base.algorithm) {
            first_difference(Fault::SwapOperands, &affine)
        } else {
            Some(0)
        };
        assert_eq!(verdict.first_wrong_index, first, "{base:?}");
        assert_says(
            run(&spec!(fault: Some(Fault::SwapOperands); base)).plan().notes().join(" "),
            "did no harm: sum commutes",
        );
    }
}

#[test]
fn an_unordered_join_is_found_at_the_first_chunk_that_comes_late() {
    let stealing = spec!(op: Op::Affine, threads: Some(4), schedule: Schedule::Stealing, workload: upsweep::Workload::Ramp, clock: Clock::Simulated);
    assert_says(caught(Fault::UnorderedJoin, &stealing, Cause::OperandOrder).explanation, "W0 joined");
    for base in reductions() {
        let verdict = caught(Fault::UnorderedJoin, &spec!(op: Op::Affine; base), Cause::OperandOrder);
        let on_cpu = base.backend == Backend::Cpu;
        assert_eq!(verdict.first_wrong_index, Some(if on_cpu { 4096 } else { 0 }), "{base:?}");
        assert_says(verdict.explanation, if on_cpu { "ahead of" } else { "workgroup 0" });
    }
}

#[test]
fn a_team_without_its_barrier_or_its_single_is_found_in_its_first_row() {
    for base in teams() {
        let ones = spec!(data: Source::generate(Generator::Ones, LENGTH); base);
        let members = plan(&ones)["team_size"].as_u64().unwrap();
        for (fault, cause, total, word) in [
            (Fault::MissingBarrier, Cause::Race, LENGTH / members, "barrier"),
            (Fault::MissingSingle, Cause::RepeatedWork, LENGTH * members, "single"),
        ] {
            let verdict = caught(fault, &base, cause);
            assert_eq!(verdict.first_wrong_index, Some(0));
            assert_says(verdict.explanation, word);
            assert_eq!(json(&try_run(&spec!(fault: Some(fault); ones)).unwrap())["result"], total);
        }
    }
}

#[test]
fn a_network_is_caught_at_the_step_and_lane_of_its_fault() {
    for base in [spec!(algorithm: Algorithm::KoggeStone)].into_iter().chain(on_gpu(&[Algorithm::KoggeStone]))
    {
        let ones = spec!(data: Source::generate(Generator::Ones, 8); base);
        let verdict = caught(Fault::MissingBarrier, &ones, Cause::Race);
        assert_eq!(verdict.first_wrong_index, Some(2));
        assert_says(verdict.explanation, "In step 1, lane 2 read lane 1");
        assert_eq!(
            run(&spec!(op: Op::Max, fault: Some(Fault::MissingBarrier); ones)).verdict().status,
            Status::Exact
        );
    }
    for base in crate::networks::all() {
        let letters = spec!(op: Op::Concat, data: Source::Values("abcd".into()); base);
        let verdict = caught(Fault::SwapOperands, &letters, Cause::OperandOrder);
        let swapped =
            if base.algorithm == Algorithm::StridedReduce { "has ca, where" } else { "has ba, where" };
        assert!(
            verdict.explanation.starts_with("In step 1") && verdict.explanation.contains(swapped),
            "{}",
            verdict.explanation
        );
    }
}

#[test]
fn maps_whose_factors_are_all_1_do_not_make_every_fault_look_like_a_wrong_order() {
    let ones = |algorithm| spec!(algorithm: algorithm, op: Op::Affine, data: Source::generate(Generator::Ones, 4096));
    caught(Fault::DoubleChunk, &ones(Algorithm::TwoPassScan), Cause::RepeatedWork);
    caught(Fault::MissingBarrier, &ones(Algorithm::TeamReduce), Cause::Race);
}

#[test]
fn a_fault_shows_in_a_few_typed_values() {
    let typed = |algorithm, op| spec!(algorithm: algorithm, op: op, threads: Some(2), data: Source::Values("2 1 3 1 5 1 7 1".into()));
    caught(Fault::MissingBarrier, &typed(Algorithm::TeamReduce, Op::Sum), Cause::Race);
    caught(
        Fault::UnorderedJoin,
        &spec!(schedule: Schedule::Stealing; typed(Algorithm::RangeReduce, Op::Affine)),
        Cause::OperandOrder,
    );
    for algorithm in SCANS {
        assert_eq!(
            caught(Fault::SwapOperands, &typed(algorithm, Op::Affine), Cause::OperandOrder).first_wrong_index,
            Some(1)
        );
    }
}

#[test]
fn rounding_and_overflow_are_named_and_are_not_faults() {
    let judged = |values: &str, element| {
        let verdict =
            run(&spec!(data: Source::Values(values.into()), element: Some(element), threads: Some(1)))
                .verdict()
                .clone();
        (verdict.status, verdict.cause)
    };
    assert_eq!(judged("1e8 1 -1e8 1", ElementType::F32), (Status::Rounding, Some(Cause::Rounding)));
    assert_eq!(judged("4294967295 2", ElementType::U32), (Status::Exact, Some(Cause::Overflow)));
    assert_eq!(judged("3e38 3e38 -3e38", ElementType::F32), (Status::Rounding, Some(Cause::Overflow)));
    assert_eq!(judged("1 2", ElementType::U32), (Status::Exact, None));
}

#[test]
fn a_fault_with_no_place_is_refused() {
    let refusal = |spec: RunSpec| try_run(&spec).unwrap_err().to_string();
    assert_says(refusal(spec!(fault: Some(Fault::SkipCarry))), "needs two-pass-scan");
    assert_says(
        refusal(spec!(fault: Some(Fault::DropChunk), data: Source::Values(String::new()))),
        "too short",
    );
    let alone =
        spec!(algorithm: Algorithm::TeamReduce, team_size: Some(1), fault: Some(Fault::MissingSingle));
    assert_says(refusal(alone), "at least 2");
}
