//! The scan networks and reduction trees, against what they recorded.

use serde_json::json;
use upsweep::{Algorithm, Backend, Cause, ElementType, Generator, Op, Report, RunSpec, Source};

use crate::support::{assert_says, json, on_gpu, outputs, plan, run, spec, try_run};

const SCANS: [Algorithm; 5] = [
    Algorithm::KoggeStone,
    Algorithm::Sklansky,
    Algorithm::BrentKung,
    Algorithm::Blelloch,
    Algorithm::HanCarlson,
];
const TREES: [Algorithm; 3] = [Algorithm::SerialReduce, Algorithm::PairwiseReduce, Algorithm::StridedReduce];

fn everywhere(algorithms: &[Algorithm]) -> Vec<RunSpec> {
    let on_cpu = algorithms.iter().map(|algorithm| spec!(algorithm: *algorithm, threads: Some(3)));
    on_cpu.chain(on_gpu(algorithms).into_iter().filter(|spec| spec.portable)).collect()
}

pub fn all() -> Vec<RunSpec> {
    everywhere(&[&SCANS[..], &TREES].concat())
}

fn states(report: &Report) -> Vec<Vec<u64>> {
    serde_json::from_value(json(report)["trace"]["states"].clone()).unwrap()
}

#[test]
fn operations_and_steps_follow_their_formulas() {
    for (base, k) in all().iter().flat_map(|base| [1, 4, 6].map(|k| (base, k))) {
        let n: u64 = 1 << k;
        let (operations, steps) = match base.algorithm {
            Algorithm::KoggeStone => (n * k - n + 1, k),
            Algorithm::Sklansky => (n * k / 2, k),
            Algorithm::BrentKung => (2 * n - 2 - k, 2 * k - 1),
            Algorithm::Blelloch => (2 * (n - 1), 2 * k),
            Algorithm::HanCarlson => (n * k / 2, k + u64::from(k > 1)),
            Algorithm::SerialReduce => (n - 1, n - 1),
            _ => (n - 1, k),
        };
        let spec = spec!(element: Some(ElementType::U32), data: Source::generate(Generator::Ones, n); base);
        assert_eq!((&plan(&spec)["operations"], &plan(&spec)["steps"]), (&json!(operations), &json!(steps)));
        // Joining ones always makes a lane grow, except on Blelloch's way down.
        let states = states(&run(&spec));
        let grown =
            |pair: &[Vec<u64>]| pair[0].iter().zip(&pair[1]).filter(|(old, new)| new > old).count() as u64;
        assert_eq!(states.len() as u64, steps + 1);
        if base.algorithm != Algorithm::Blelloch {
            assert_eq!(states.windows(2).map(grown).sum::<u64>(), operations, "{spec:?}");
        }
    }
}

#[test]
fn the_worked_examples_pass_through_their_states() {
    let of = |base: &RunSpec, values: &str| {
        let data = Source::Values(values.into());
        run(
            &spec!(element: Some(ElementType::U32), exclusive: base.algorithm == Algorithm::Blelloch, data: data; base),
        )
    };
    for base in everywhere(&[Algorithm::Blelloch]) {
        let report = of(&base, "3 1 7 0 4 1 6 3");
        assert_eq!(states(&report)[3], [3, 4, 7, 11, 4, 5, 6, 25]);
        assert_eq!(states(&report)[6], [0, 3, 4, 11, 11, 15, 16, 22]);
        assert_eq!(
            (outputs(&report).join(" "), report.result().to_string()),
            ("0 3 4 11 11 15 16 22".into(), "25".into())
        );
    }
    for base in everywhere(&[Algorithm::KoggeStone]) {
        let expected =
            [[4, 10, 13, 8, 3, 10, 13, 7], [4, 10, 17, 18, 16, 18, 16, 17], [4, 10, 17, 18, 20, 28, 33, 35]];
        assert_eq!(states(&of(&base, "4 6 7 1 2 8 5 2"))[1..], expected);
    }
}

#[test]
fn every_length_keeps_its_letters_in_order() {
    const LETTERS: &str = "abcdefghijklmnopqrstuvwxyz";
    for base in everywhere(&[&SCANS[..], &TREES[..2]].concat()) {
        let lengths: Vec<usize> =
            if base.backend == Backend::Cpu { (0..=26).collect() } else { vec![0, 1, 11, 26] };
        for (length, exclusive) in lengths.into_iter().flat_map(|length| [(length, false), (length, true)]) {
            let report = run(
                &spec!(op: Op::Concat, exclusive: exclusive, data: Source::Values(LETTERS[..length].into()); base),
            );
            assert_eq!(json(&report)["result"], LETTERS[..length]);
            if SCANS.contains(&base.algorithm) {
                let prefix = |index: usize| LETTERS[..index + usize::from(!exclusive)].to_owned();
                let texts = outputs(&report).into_iter().map(|text| text.replace('∅', ""));
                assert!(texts.eq((0..length).map(prefix)), "{report}");
            }
        }
    }
}

#[test]
fn a_strided_tree_reorders_its_items() {
    for base in everywhere(&[Algorithm::StridedReduce]) {
        let report = try_run(&spec!(op: Op::Concat, data: Source::Values("abcdefgh".into()); base)).unwrap();
        assert_eq!(
            (report.result().to_string().as_str(), report.verdict().cause),
            ("aecgbfdh", Some(Cause::OperandOrder))
        );
        assert_says(
            report.verdict().explanation.clone(),
            "In step 2, lane 0 has aecg, where the reference has aceg",
        );
    }
}

#[test]
fn other_operators_and_the_longest_network_verify_and_a_longer_one_is_refused() {
    for base in all() {
        run(&spec!(op: Op::MaxLoc, tuple: 2, data: Source::random(37, 1); base));
        run(&spec!(op: Op::Mean, data: Source::random(37, 1); base));
        let longest = if base.backend == Backend::Cpu { 4096 } else { 2048 };
        let ones = |length| spec!(element: Some(ElementType::U32), data: Source::generate(Generator::Ones, length); base);
        assert_eq!(json(&run(&ones(longest)))["result"], longest);
        assert_says(try_run(&ones(4097)).unwrap_err().to_string(), "from 0 to 4,096");
    }
}

#[test]
fn a_network_survives_a_recording() {
    let (_folder, path) = crate::support::file("a.upsweep", "");
    let report = run(&spec!(algorithm: Algorithm::BrentKung, op: Op::Concat));
    report.save(&path).unwrap();
    assert_eq!(Report::open(&path).unwrap().to_json(), report.to_json());
}
