//! The built-in GPU runs: operators, limits, endings and what they record.

use upsweep::{
    Algorithm, Backend, ElementType, Ending, Error, Generator, Op, Source, Status, Timer, Workload,
};

use crate::properties::{TYPES, makes_sense, ops};
use crate::support::{has_gpu, json, on_gpu, plan, run, run_on, spec, try_run};

const ALGORITHMS: [Algorithm; 4] =
    [Algorithm::RangeReduce, Algorithm::TeamReduce, Algorithm::HierarchicalScan, Algorithm::SinglePassScan];

#[test]
fn every_operator_reduces_every_type() {
    for (op, element) in ops().into_iter().flat_map(|op| TYPES.map(|element| (op, element))) {
        if makes_sense(op, element) && has_gpu() {
            let spec = spec!(backend: Backend::Gpu, op: op, element: Some(element), data: Source::random(3001, 9), team_size: Some(16));
            assert_eq!(
                run(&spec).verdict().reference.numbers().len(),
                run(&spec!(backend: Backend::Cpu; spec)).result().numbers().len()
            );
        }
    }
}

#[test]
fn the_main_runs_verify_just_past_2_to_the_24() {
    let base = spec!(data: Source::random((1 << 24) + 3, 1), element: Some(ElementType::F32));
    let mut specs = vec![
        spec!(schedule: upsweep::Schedule::Stealing; base),
        spec!(algorithm: Algorithm::TwoPassScan; base),
    ];
    if has_gpu() {
        specs.extend(
            [Algorithm::RangeReduce, Algorithm::HierarchicalScan]
                .map(|algorithm| spec!(algorithm: algorithm, backend: Backend::Gpu; base)),
        );
    }
    for spec in specs {
        let report = json(&run(&spec));
        assert!(
            report["verdict"]["bound"].as_f64().unwrap() < 0.001 * report["result"].as_f64().unwrap(),
            "{report}"
        );
    }
}

#[test]
fn data_larger_than_a_binding_goes_through_in_pieces() {
    // An item is 64 bytes, so a portable binding holds 2^21 of them.
    let data = Source::random((1 << 21) + 777, 4);
    for base in on_gpu(&ALGORITHMS).into_iter().filter(|spec| spec.subgroups) {
        let report = run(
            &spec!(op: Op::Affine, element: Some(ElementType::U64), tuple: 4, data: data.clone(), portable: true, team_size: Some(32), league: Some(3); base),
        );
        assert!(
            report.plan().notes().iter().any(|note| note.contains("pieces") || note.contains("dispatches")),
            "{report}"
        );
    }
}

#[test]
fn long_loops_are_split_before_an_adapter_cuts_them_short() {
    for base in on_gpu(&[Algorithm::TeamReduce]) {
        let base = spec!(team_size: Some(2), element: Some(ElementType::U32), data: Source::generate(Generator::Ones, 600_000); base);
        assert_eq!(json(&run(&spec!(league: Some(1); base)))["result"], 600_000);
        assert_eq!(
            json(&run(&spec!(league: Some(100_000), workgroup_cap: Some(1); base)))["result"],
            600_000
        );
        run(
            &spec!(league: Some(3), workload: Workload::Ramp, op: Op::Affine, data: Source::random(20_000, 1); base),
        );
    }
}

#[test]
fn teams_are_rounded_and_workgroups_capped() {
    let base = spec!(algorithm: Algorithm::TeamReduce, backend: Backend::Gpu, league: Some(1000), workgroup_cap: Some(264));
    let planned = plan(&spec!(team_size: Some(100); base));
    assert_eq!([&planned["team_size"], &planned["workgroups"]], [64, 250]);
    assert!(planned["notes"].to_string().contains("100 became 64"));
    assert_eq!(plan(&spec!(team_size: Some(1); base))["team_size"], 2);
}

#[test]
fn what_the_device_cannot_do_is_refused_and_the_next_run_works() {
    for base in on_gpu(&[Algorithm::TeamReduce]).into_iter().filter(|spec| spec.portable) {
        let limit = |spec| match try_run(&spec) {
            Err(Error::Limit { what, most, .. }) => (what, most),
            other => panic!("{other:?}"),
        };
        assert_eq!(limit(spec!(team_size: Some(128), vector_length: 4; base)), ("the team size", 64));
        assert_eq!(
            limit(spec!(team_size: Some(256), op: Op::Histogram, bins: 64, scratch: Some(1); base)),
            ("the space for a team's values", 16_384)
        );
        assert_eq!(
            limit(spec!(team_size: Some(256), op: Op::Histogram, bins: 12, scratch: Some(0); base)).0,
            "level-0 scratch"
        );
        assert!(matches!(
            try_run(&spec!(adapter: Some("no such thing".into()); base)),
            Err(Error::Invalid(_))
        ));
        assert_eq!(run(&spec!(adapter: Some("0".into()); base)).plan().length(), 65_536);
    }
}

#[test]
fn a_histogram_finds_every_bin_however_its_edges_lie() {
    let (mut rng, base) = (fastrand::Rng::with_seed(9), on_gpu(&[Algorithm::RangeReduce]).pop());
    let mut spread = |start: f64, width: f64, whole: bool| {
        let values = (0..3000)
            .map(|at| start + width * if at % 2 == 0 { rng.f64() } else { f64::from(at % 125) / 124.0 });
        Vec::from_iter(values.map(|value| if whole { format!("{value:.0}") } else { format!("{value:e}") }))
            .join(",")
    };
    let cases = [
        (ElementType::U32, spread(0.0, 9.0, true)),
        (ElementType::I32, spread(-2e9, 4e9, true)),
        (ElementType::I64, spread(-50.0, 99.0, true)),
        (ElementType::U64, spread(1e18, 1e19, true)),
        (ElementType::F32, spread(-1.0, 2.0, false) + ",NaN,inf,-inf,0,-0"),
        (ElementType::F32, spread(1e6, 1.0, false)),
        (ElementType::F32, spread(-3e38, 6e38, false)),
        (ElementType::F64, spread(-1e-310, 2e-310, false) + ",NaN,-0"),
        (ElementType::F64, spread(7.0, 0.0, false)),
    ];
    for (base, (element, values)) in base.iter().flat_map(|base| cases.iter().map(move |case| (base, case))) {
        for (bins, team_size) in [(2, 2), (62, 256)] {
            let (data, element) = (Source::Values(values.clone()), Some(*element));
            let spec = spec!(op: Op::Histogram, bins: bins, team_size: Some(team_size), data: data, element: element; base);
            assert_eq!(json(&run(&spec))["verdict"]["status"], "exact", "{element:?} in {bins}");
        }
    }
}

#[test]
fn a_team_is_no_wider_than_its_many_short_rows() {
    for base in on_gpu(&[Algorithm::TeamReduce]) {
        let team = |league| {
            json(&run(&spec!(data: Source::random(1 << 17, 1), league: Some(league); base)))["plan"]["team_size"].clone()
        };
        assert_eq!([1 << 13, 1 << 11, 1 << 5].map(team), [32, 64, 256]);
    }
}

#[test]
fn both_endings_and_the_rescue_are_recorded() {
    for base in on_gpu(&[Algorithm::RangeReduce]) {
        let base = spec!(data: Source::random(10_000, 1), chunk: Some(1000), op: Op::Affine; base);
        let passes = |spec| {
            let report = json(&run(&spec));
            assert_eq!(report["trace"]["chunks"], 10);
            (
                report["trace"]["passes"].as_array().unwrap().len(),
                report["trace"]["notes"].to_string().contains("second dispatch"),
            )
        };
        assert_eq!(passes(base.clone()), (1, false));
        assert_eq!(passes(spec!(ending: Ending::SecondDispatch; base)), (2, false));
        assert_eq!(passes(spec!(withhold: true; base)), (2, true));
    }
}

#[test]
fn a_float_sum_of_non_finite_values_is_called_undefined() {
    for spec in on_gpu(&[Algorithm::RangeReduce]) {
        let report = run_on(&spec, &[1.0, f32::INFINITY]);
        assert!(report.verdict().explanation.contains("outside what WGSL defines"), "{report}");
    }
}

#[test]
fn software_times_are_never_called_a_devices() {
    for gpu in crate::support::device::gpus().iter().take(1) {
        let report = run(&spec!(backend: Backend::Gpu));
        assert_eq!(report.timer() == Timer::Device, !gpu.is_software());
        assert_eq!(report.to_string().contains("not a GPU's times"), gpu.is_software());
    }
}

#[test]
#[ignore = "slow"]
fn a_thousand_repeats_are_all_exact() {
    for gpu in crate::support::device::gpus().iter().take(1) {
        let length = if gpu.is_software() { 1 << 15 } else { 1 << 22 };
        for (algorithm, op) in [ALGORITHMS[0], ALGORITHMS[3]]
            .into_iter()
            .flat_map(|algorithm| [(algorithm, Op::Sum), (algorithm, Op::Affine)])
        {
            // Each total comes through the whole chain of posted values, and each is verified.
            let spec = spec!(algorithm: algorithm, backend: Backend::Gpu, op: op, element: Some(ElementType::U32), data: Source::random(length, 1), repeat: Some(1000));
            let report = run(&spec);
            assert_eq!(
                (report.verdict().status, json(&report)["time"]["repeats"].as_u64()),
                (Status::Exact, Some(1000))
            );
        }
    }
}
