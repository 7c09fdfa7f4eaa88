//! Inputs of the kinds that have broken other libraries, on every algorithm and backend.

use serde_json::json;
use upsweep::op::{CountNonzero, Sum};
use upsweep::{
    Algorithm, Backend, ElementType, Engine, Fault, Generator, Op, Pool, RunSpec, Schedule, Source, Status,
};

use crate::support::{json, on_gpu, outputs, plan, reductions, run, run_on, scans, spec, try_run};

fn everything() -> impl Iterator<Item = RunSpec> {
    reductions().into_iter().chain(scans())
}

fn ones(length: u64) -> Source {
    Source::generate(Generator::Ones, length)
}

fn assert_counts_up(spec: &RunSpec, length: u64) {
    let report = run(&spec!(data: ones(length), element: Some(ElementType::U32); spec));
    let output = report.output().unwrap();
    assert_eq!(output.len() as u64, length);
    let miscounted = (0..length as u32).find(|i| output.get(*i as usize) != Some((i + 1).into()));
    assert_eq!(miscounted, None, "{spec:?}");
    assert_eq!(json(&report)["result"], length);
}

#[test]
fn identities_never_leak_into_a_result() {
    for base in everything() {
        assert_eq!(json(&run_on(&spec!(op: Op::Min; base), &[f32::INFINITY; 10]))["result"], "inf");
        assert_eq!(json(&run_on(&spec!(op: Op::Max; base), &[-3f32, -1.0, -2.0]))["result"], -1.0);
        assert_eq!(json(&run_on(&spec!(op: Op::Max; base), &[-3, -1, -2]))["result"], -1);
    }
}

#[test]
fn ties_go_to_the_lowest_index() {
    for base in everything() {
        let located = |op, values: &[f32]| json(&run_on(&spec!(op: op; base), values))["result"].clone();
        assert_eq!(located(Op::MaxLoc, &[1.0; 20]), json!({"value": 1.0, "index": 0}));
        assert_eq!(located(Op::MinLoc, &[5.0, 1.0, 7.0, 1.0]), json!({"value": 1.0, "index": 1}));
        assert_eq!(located(Op::MinLoc, &[f32::INFINITY; 3]), json!({"value": "inf", "index": 0}));
    }
}

#[test]
fn nan_propagates_and_negative_zero_is_lower() {
    for base in everything() {
        let result = |op, values: &[f32]| run_on(&spec!(op: op; base), values).result().to_string();
        assert_eq!(result(Op::Max, &[1.0, f32::NAN, 3.0]), "NaN");
        assert_eq!(result(Op::MaxLoc, &[1.0, f32::NAN, 3.0, -f32::NAN]), "NaN at 1");
        assert_eq!(result(Op::Min, &[0.0, -0.0, 0.0]), "-0");
        assert_eq!(result(Op::Max, &[-0.0, 0.0, -0.0]), "0");
    }
}

#[test]
fn an_empty_range_after_a_full_one_gives_the_identity() {
    let counting: Vec<u32> = (1..=1001).collect();
    for spec in everything() {
        assert_eq!(json(&run_on(&spec, &counting))["result"], 501_501);
        assert_eq!(json(&run_on::<u32>(&spec, &[]))["result"], 0);
    }
    let pool = Pool::new(3).unwrap();
    assert_eq!(pool.slice(&counting).reduce(&Sum::new()).unwrap(), 501_501);
    assert_eq!(pool.slice(&counting[..0]).reduce(&Sum::new()).unwrap(), 0);
}

#[test]
fn scans_are_right_at_tile_edges_and_on_ragged_levels() {
    for spec in scans() {
        for length in [0, 1, 26, 64, 65, 128, 255, 256, 257, 1000, 8192, 8193, 16_640] {
            assert_counts_up(&spec, length);
        }
    }
}

#[test]
fn a_max_scan_is_not_undone_by_subtraction() {
    let mut values = [0i32; 256];
    values[0] = 7;
    for base in scans() {
        assert_eq!(outputs(&run_on(&spec!(op: Op::Max; base), &values)), ["7"; 256]);
    }
}

#[test]
fn more_than_65_535_workgroups_of_work() {
    let length = 65_535 * 256 + 1;
    let base = spec!(data: ones(length), element: Some(ElementType::U32), chunk: Some(256));
    let mut specs = vec![base.clone(), spec!(algorithm: Algorithm::HierarchicalScan; base)];
    if !on_gpu(&[Algorithm::RangeReduce]).is_empty() {
        let base = spec!(backend: Backend::Gpu; base);
        specs.push(spec!(algorithm: Algorithm::HierarchicalScan, team_size: Some(32); base));
        specs.push(spec!(algorithm: Algorithm::SinglePassScan, team_size: Some(32); base));
        specs.push(spec!(team_size: Some(32); base));
    }
    for spec in specs {
        let report = json(&run(&spec));
        assert_eq!(report["result"], 16_776_961);
        if spec.backend == Backend::Gpu && spec.algorithm != Algorithm::RangeReduce {
            assert_eq!(report["plan"]["workgroups"], 65_536);
        }
    }
}

#[test]
fn indices_pass_32_bits() {
    let length = (1 << 32) + 1;
    let planned = plan(&spec!(data: ones(length), threads: Some(2)));
    assert_eq!((&planned["length"], &planned["partitions"][1]["end"]), (&json!(length), &json!(length)));
    let pool = Pool::new(2).unwrap();
    assert_eq!(
        pool.range(0..length as usize).reduce(&Sum::new(), |_, count: &mut u64| *count += 1).unwrap(),
        length
    );
}

#[test]
fn a_float_accumulator_does_not_stall() {
    let base = spec!(data: ones(20_000_000), element: Some(ElementType::F32), threads: Some(2));
    let on_cpu = [Algorithm::RangeReduce, Algorithm::TeamReduce].into_iter().chain(crate::support::SCANS);
    let first_gpu =
        on_gpu(&[Algorithm::RangeReduce]).into_iter().take(1).map(|_| spec!(backend: Backend::Gpu; base));
    for spec in on_cpu.map(|algorithm| spec!(algorithm: algorithm; base)).chain(first_gpu) {
        assert_eq!(json(&run(&spec))["result"], 20_000_000.0, "{spec:?}");
    }
}

#[test]
fn a_serial_float_loop_is_shown_to_be_16_percent_off() {
    let serial = spec!(data: ones(20_000_000), element: Some(ElementType::F32), threads: Some(1), chunk: Some(1), trace: false);
    let report = run(&serial);
    assert_eq!(json(&report)["result"], 16_777_216.0);
    let explanation = &report.verdict().explanation;
    assert!(explanation.contains("16% off") && explanation.contains("inconclusive"), "{explanation}");
}

#[test]
fn grouping_is_rounding_and_not_wrong() {
    for spec in everything() {
        let report = json(&run_on(&spec, &[1e8f32, 1.0, -1e8, 1.0]));
        assert_eq!(report["verdict"]["reference"], 2.0);
        assert!([0.0, 1.0, 2.0].contains(&report["result"].as_f64().unwrap()));
        assert!(report["result"] == 2.0 || report["verdict"]["status"] == "rounding");
    }
}

#[test]
fn the_bound_allows_for_a_short_last_chunk() {
    for base in everything() {
        for lead in [0, 32, 64] {
            let values = [vec![0f32; lead], vec![16_777_216.0], vec![1.0; 30]].concat();
            let report = run_on(
                &spec!(threads: Some(2), team_size: None, chunk: Some(32), league: Some(2); base),
                &values,
            );
            assert_eq!(json(&report)["verdict"]["reference"], 16_777_246.0);
        }
    }
}

#[test]
fn operands_are_never_swapped() {
    for base in scans() {
        let affine = spec!(op: Op::Affine; base);
        assert_eq!(outputs(&run_on(&affine, &[2u32, 1, 3, 1, 5, 1])), ["(2, 1)", "(6, 4)", "(30, 21)"]);
        let tile = plan(&spec!(algorithm: Algorithm::SinglePassScan; affine))["chunk"].as_u64().unwrap();
        assert_eq!(
            run(&spec!(data: Source::random(3 * tile + 1, 5); affine)).verdict().status,
            Status::Exact
        );
    }
    for base in reductions() {
        assert_eq!(
            json(&run_on(&spec!(op: Op::Affine; base), &[2u32, 1, 3, 1, 5, 1]))["result"],
            json!([30, 21])
        );
        run(&spec!(op: Op::Affine, data: Source::random(50_000, 5); base));
    }
}

#[test]
fn tiles_that_withhold_their_state_are_computed_again() {
    for base in scans().into_iter().filter(|spec| spec.algorithm == Algorithm::SinglePassScan) {
        assert_counts_up(&spec!(withhold: true; base), 1 << 20);
        run(&spec!(withhold: true, op: Op::Affine, data: Source::random(100_000, 2); base));
    }
}

#[test]
fn the_planner_does_not_overflow() {
    let huge = spec!(algorithm: Algorithm::TeamReduce, league: Some((1 << 31) - 1), threads: Some(8));
    assert_eq!(plan(&huge)["chunk"], 4_194_304);
    for algorithm in crate::support::SCANS.into_iter().chain([
        Algorithm::RangeReduce,
        Algorithm::TeamReduce,
        Algorithm::MdrangeReduce,
    ]) {
        for (schedule, chunk) in
            [(Schedule::Static, None), (Schedule::Guided, Some(1)), (Schedule::Stealing, Some(u64::MAX))]
        {
            let spec = spec!(algorithm: algorithm, data: ones(u64::MAX), threads: Some(3), schedule: schedule, chunk: chunk);
            assert_eq!(plan(&spec)["length"], u64::MAX);
            assert!(matches!(Engine::new().execute(&spec), Err(upsweep::Error::OutOfMemory(_))));
        }
    }
}

#[test]
fn an_overflow_is_not_called_correct() {
    let report = run_on(&spec!(threads: Some(1)), &[3e38f32, 3e38, -3e38]).to_string();
    assert!(report.contains("The run overflowed") && !report.contains("Correct"), "{report}");
}

#[test]
fn wrapping_is_mentioned() {
    let wrapped = run_on(&spec!(threads: Some(2)), &[u32::MAX, 2]);
    assert_eq!((json(&wrapped)["result"].as_u64(), wrapped.verdict().status), (Some(1), Status::Exact));
    assert!(wrapped.verdict().explanation.contains("wrapped"));
    assert!(!run_on(&spec!(threads: Some(2)), &[u32::MAX - 2, 2]).verdict().explanation.contains("wrapped"));
}

#[test]
fn every_operator_gives_its_known_answer() {
    let answers = [
        (Op::Sum, json!(20)),
        (Op::Product, json!(252)),
        (Op::Min, json!(1)),
        (Op::Max, json!(7)),
        (Op::MinMax, json!({"min": 1, "max": 7})),
        (Op::MinLoc, json!({"value": 1, "index": 1})),
        (Op::MaxLoc, json!({"value": 7, "index": 2})),
        (Op::And, json!(0)),
        (Op::Or, json!(7)),
        (Op::Xor, json!(0)),
        (Op::All, json!(1)),
        (Op::Any, json!(1)),
        (Op::Mean, json!(20.0 / 6.0)),
        (Op::Histogram, json!([3, 1, 1, 1])),
        (Op::Affine, json!([21, 15])),
        (Op::CountNonzero, json!(6)),
    ];
    for (op, answer) in answers {
        assert_eq!(json(&run_on(&spec!(op: op, bins: 4), &[3i64, 1, 7, 6, 1, 2]))["result"], answer, "{op}");
    }
    let pairs =
        run_on(&spec!(algorithm: Algorithm::TwoPassScan, tuple: 2, exclusive: true), &[1, 10, 2, 20, 3, 30]);
    assert_eq!(
        (outputs(&pairs).join(" "), &json(&pairs)["result"]),
        ("[0; 0] [1; 10] [3; 30]".to_owned(), &json!([6, 60]))
    );
}

#[test]
fn count_nonzero_counts_nan_and_subnormals_but_not_negative_zero() {
    let floats = [f32::NAN, -0.0, 1e-45, 0.0, f32::NEG_INFINITY, 2.5, 0.0, 0.0];
    for base in everything().chain(crate::networks::all()) {
        let spec = spec!(op: Op::CountNonzero; base);
        let reports = [
            run_on(&spec, &floats),
            run_on(&spec, &[i32::MIN, 0, 1, 0, -1, 7, 0, 0]),
            run_on(&spec!(in_place: base.algorithm != Algorithm::SinglePassScan; spec), &floats),
        ];
        for report in reports {
            assert_eq!((&json(&report)["result"], report.verdict().status), (&json!(4), Status::Exact));
            if report.output().is_some() {
                assert_eq!(outputs(&report).join(" "), "1 1 2 2 3 4 4 4", "{spec:?}");
            }
        }
        assert_eq!(json(&run_on(&spec!(tuple: 2; spec), &floats))["result"], json!([3, 1]));
    }
    let (pool, mut items) = (Pool::new(2).unwrap(), [1u64 << 63, 0, 9, 9]);
    assert_eq!(pool.slice(&floats.map(f64::from)).reduce(&CountNonzero::new()).unwrap(), 4u64);
    pool.slice_mut(&mut items).scan(&CountNonzero::new()).unwrap();
    assert_eq!(items, [1, 1, 2, 3]);
}

#[test]
fn count_nonzero_is_exact_beyond_the_integers_of_f32() {
    let halves = vec![0.5f32; (1 << 24) + 1];
    let on_gpu = on_gpu(&[Algorithm::RangeReduce]).into_iter().take(1);
    for base in on_gpu.chain([spec!(threads: Some(2))]) {
        let report = run_on(&spec!(op: Op::CountNonzero, trace: false; base), &halves);
        assert_eq!(report.result().to_string(), "16777217");
        assert_eq!(json(&report)["result"], json!(16_777_217));
    }
}

#[test]
fn count_nonzero_shows_faults_on_its_random_data() {
    let on_scans = scans().into_iter().map(|base| (Fault::SkipCarry, base));
    let anywhere = [Fault::DropChunk, Fault::DoubleChunk, Fault::WrongIdentity];
    for (fault, base) in
        everything().flat_map(|base| anywhere.map(|fault| (fault, base.clone()))).chain(on_scans)
    {
        let spec = spec!(op: Op::CountNonzero, fault: Some(fault), data: Source::random(50_000, 3); base);
        assert_eq!(try_run(&spec).unwrap().verdict().status, Status::Wrong, "{spec:?}");
    }
}
