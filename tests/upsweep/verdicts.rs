//! Floats on which a bound for the whole run says nothing, and answers that rounding or range ruins.

use serde_json::json;
use upsweep::{
    Algorithm, Backend, Cause, ElementType, Fault, Generator, Op, Report, RunSpec, Source, Status,
};

use crate::support::{assert_says, json, run, run_on, scans, spec, try_run};

fn typed(algorithm: Algorithm, op: Op, element: ElementType, values: &str) -> RunSpec {
    spec!(algorithm: algorithm, op: op, element: Some(element), data: Source::Values(values.into()), threads: Some(2))
}

fn long(op: Op, length: u64) -> RunSpec {
    spec!(op: op, element: Some(ElementType::F32), data: Source::random(length, 1), threads: Some(2))
}

fn judged(spec: &RunSpec) -> (Status, Option<Cause>) {
    let report = try_run(spec).unwrap();
    (report.verdict().status, report.verdict().cause)
}

#[track_caller]
fn assert_lost(report: &Report, headline: &str, cause: Cause) {
    assert_says(report.to_string(), &format!("Verdict  {headline}. "));
    assert_eq!((&json(report)["verdict"]["accurate"], report.verdict().cause), (&json!(false), Some(cause)));
}

#[test]
fn a_skipped_carry_in_a_long_product_is_found_at_its_block() {
    for (scan, op) in scans().iter().flat_map(|scan| [(scan, Op::Affine), (scan, Op::Product)]) {
        let base = spec!(op: op, element: Some(ElementType::F32), data: Source::random(1 << 18, 1); scan);
        // A workgroup's tile may round by more than this product's carry differs from 1.
        if (op, base.algorithm, base.backend) == (Op::Product, Algorithm::SinglePassScan, Backend::Gpu) {
            continue;
        }
        let sound = run(&base);
        assert_eq!(sound.verdict().status, Status::Rounding, "{sound}");
        let broken = try_run(&spec!(fault: Some(Fault::SkipCarry); base)).unwrap();
        let verdict = broken.verdict();
        assert_eq!((verdict.status, verdict.cause), (Status::Wrong, Some(Cause::LostWork)), "{broken}");
        // A block that starts again shows its first item alone, and the output before it is still sound.
        let block = verdict.first_wrong_index.unwrap() as usize;
        let factor =
            |report: &Report, index| report.output().unwrap().get(index).unwrap().numbers()[0].to_f64();
        let moved = |index| (factor(&broken, index) - factor(&sound, index)).abs() > 1e-4;
        assert!(!moved(block - 1) && moved(block), "{broken}");
    }
}

#[test]
fn a_wrong_order_is_found_however_little_it_moves_a_long_run() {
    for (fault, length) in [(Fault::SwapOperands, 1 << 22), (Fault::UnorderedJoin, 1 << 20)] {
        let spec = spec!(fault: Some(fault); long(Op::Affine, length));
        assert_eq!(judged(&spec), (Status::Wrong, Some(Cause::OperandOrder)), "{fault}");
    }
}

#[test]
fn a_race_is_found_among_factors_that_could_underflow() {
    let sound = typed(Algorithm::KoggeStone, Op::Product, ElementType::F32, "1e30,1e-30,1e30,1e-30,2,3,4,5");
    assert!((run(&sound).verdict().reference.numbers()[0].to_f64() - 120.0).abs() < 1e-4);
    assert_eq!(judged(&spec!(fault: Some(Fault::MissingBarrier); sound)), (Status::Wrong, Some(Cause::Race)));
}

#[test]
fn a_run_that_could_hide_a_fault_is_inconclusive_until_it_is_recorded() {
    let base = long(Op::Product, 1 << 18);
    let unrecorded = run(&spec!(trace: false; base));
    assert_eq!(json(&unrecorded)["verdict"]["status"], "inconclusive");
    assert_says(unrecorded.to_string(), "Record the run to decide");
    assert_eq!(judged(&base), (Status::Rounding, Some(Cause::Rounding)));
}

#[test]
fn factors_that_forget_keep_the_bound_narrow_without_a_trace() {
    let smoothing = [0.9f32, 0.1].repeat(1 << 18);
    for algorithm in [Algorithm::TwoPassScan, Algorithm::RangeReduce] {
        let report = run_on(&spec!(algorithm: algorithm, op: Op::Affine, trace: false), &smoothing);
        assert_eq!(
            (report.verdict().status, report.verdict().is_accurate()),
            (Status::Rounding, true),
            "{report}"
        );
    }
}

#[test]
fn a_scan_tells_of_a_total_that_is_off_beside_larger_outputs() {
    let report = run(&typed(Algorithm::Sklansky, Op::Sum, ElementType::F32, "1e8,1,-1e8,5"));
    assert!(report.verdict().is_accurate());
    assert_says(report.to_string(), "Verdict  Rounding lost the total.");
    assert_says(report.to_string(), "The total should be 6");
}

#[test]
fn a_small_error_is_not_put_down_to_rounding_without_a_trace() {
    let swapped = spec!(fault: Some(Fault::SwapOperands), trace: false; long(Op::Affine, 1 << 20));
    assert_eq!(judged(&swapped), (Status::Inconclusive, None));
}

#[test]
fn an_answer_that_rounding_lost_is_headed_so() {
    let mut numbers = vec![1f32; 1 << 20];
    numbers[0] = 16_777_216.0;
    let base = spec!(chunk: Some(1), threads: Some(1));
    for (trace, status) in [(true, Status::Rounding), (false, Status::Inconclusive)] {
        let report = run_on(&spec!(trace: trace; base), &numbers);
        assert_lost(&report, "Rounding lost the answer", Cause::Rounding);
        assert_eq!(report.verdict().status, status);
    }
}

#[test]
#[ignore = "slow"]
fn the_longest_runs_get_their_verdicts() {
    let skipped =
        spec!(algorithm: Algorithm::TwoPassScan, fault: Some(Fault::SkipCarry); long(Op::Affine, 1 << 24));
    assert_eq!(judged(&skipped), (Status::Wrong, Some(Cause::LostWork)));
    let ones = Source::generate(Generator::Ones, 1 << 25);
    let halved = run(&spec!(data: ones, chunk: Some(1), threads: Some(1), trace: false; long(Op::Sum, 0)));
    assert_eq!(halved.result().to_string(), "16777216");
    assert_lost(&halved, "Rounding lost the answer", Cause::Rounding);
}

#[test]
fn the_reference_does_not_overflow_or_underflow_with_the_run() {
    for (op, values, reference, headline, cause) in [
        (Op::Sum, "1e308,1e308,-1e308,-1e308", 0.0, "The run overflowed", Cause::Overflow),
        (Op::Mean, "1e308,1e308", 1e308, "The run overflowed", Cause::Overflow),
        (Op::Product, "1e200,1e200,1e-200,1e-200", 1.0, "The run overflowed", Cause::Overflow),
        (Op::Product, "1e-200,1e-200,1e200,1e200", 1.0, "The run underflowed", Cause::Underflow),
        (Op::Product, "1e-200,1e-200", 0.0, "The run underflowed", Cause::Underflow),
        (Op::Sum, "1e60,1e30,1,-1e30,-1e60", 1.0, "Rounding lost the answer", Cause::Rounding),
    ] {
        let report = run(&typed(Algorithm::SerialReduce, op, ElementType::F64, values));
        assert_lost(&report, headline, cause);
        let found = report.verdict().reference.numbers()[0].to_f64();
        assert!((found - reference).abs() <= 1e-15 * reference, "{report}");
    }
    let too_large = run(&typed(Algorithm::RangeReduce, Op::Product, ElementType::F64, "1e200,1e200"));
    assert_says(too_large.to_string(), "The true value is too large for f64");
}

#[test]
fn items_that_are_not_finite_give_an_exact_answer() {
    for (op, values) in
        [(Op::Sum, "1,inf,2"), (Op::Sum, "inf,-inf"), (Op::Product, "0,inf"), (Op::Product, "2,NaN")]
    {
        let report = run(&typed(Algorithm::RangeReduce, op, ElementType::F32, values));
        assert_eq!(
            (report.verdict().status, report.verdict().is_accurate()),
            (Status::Exact, true),
            "{report}"
        );
    }
}

#[test]
fn a_cause_is_named_only_where_nothing_else_fits() {
    let unrecorded = spec!(
        algorithm: Algorithm::TwoPassScan, op: Op::Affine, data: Source::random(8, 1), trace: false,
        fault: Some(Fault::WrongIdentity)
    );
    assert_eq!(judged(&unrecorded), (Status::Wrong, None));
    // A chunk that is lost and one that cancels itself leave the same bits.
    let doubled = spec!(op: Op::Xor, fault: Some(Fault::DoubleChunk), trace: true, data: Source::random(999, 1); unrecorded);
    assert_eq!(judged(&doubled), (Status::Wrong, None));
}
