//! Corrupts the results and traces of real runs. The verifier must notice each.

use super::{Evidence, Status, Verdict, verify};
use crate::cpu::{BuiltIn, Job, Workers};
use crate::data::{Array, Costs};
use crate::op::{ElementType, Op, Operation, Reducer, Value};
use crate::plan::{Policy, Space};
use crate::trace::{Kept, Lane, Live, Span};
use crate::{Algorithm, Clock, Control, Engine, Pool, Report, RunSpec, Schedule, Workload};

const LENGTH: u32 = 4096;

fn counting() -> Vec<u32> {
    (0..LENGTH).collect()
}

fn honest(algorithm: Algorithm) -> Report {
    let spec = RunSpec {
        algorithm,
        threads: Some(4),
        schedule: Schedule::Stealing,
        chunk: Some(64),
        workload: Workload::Ramp,
        clock: Clock::Simulated,
        ..RunSpec::default()
    };
    let report = Engine::new().execute_on(&spec, &counting()).unwrap();
    assert_eq!(judged(&report).status, Status::Exact);
    report
}

fn judged(report: &Report) -> Verdict {
    let evidence = Evidence {
        segments: None,
        kept: None,
        operation: &Operation::new(Op::Sum, ElementType::U32, 1, 1).unwrap(),
        input: &Array::from_slice(&counting()).unwrap(),
        depth: 0,
        checks: &super::PlainChecks(None),
        on_gpu: false,
        results: std::slice::from_ref(&report.result),
        output: report.output.as_ref().map(|output| (output, false)),
        trace: report.trace.as_ref(),
    };
    verify(&evidence, &Control::new()).unwrap()
}

/// The verdict on a reduction whose worker 0 has had its spans edited.
fn with_spans(edit: impl FnOnce(&mut Vec<Span>)) -> Verdict {
    let mut report = honest(Algorithm::RangeReduce);
    let mut trace = report.trace.take().unwrap();
    let lane = &mut trace.passes[0].lanes[0];
    let mut spans: Vec<_> = (0..lane.len()).map(|position| lane.span(position)).collect();
    edit(&mut spans);
    *lane = Lane::new(lane.role, lane.owned.clone());
    spans.iter().for_each(|span| lane.push(span));
    judged(&Report { trace: Some(trace.finished()), ..report })
}

#[track_caller]
fn assert_wrong(verdict: Verdict, index: Option<u64>, words: &str) {
    assert_eq!(
        (verdict.status, verdict.first_wrong_index),
        (Status::Wrong, index),
        "{}",
        verdict.explanation
    );
    assert!(verdict.explanation.contains(words), "{}", verdict.explanation);
}

#[test]
fn a_wrong_result_is_caught() {
    let report = Report { result: 8_386_561u32.into(), ..honest(Algorithm::RangeReduce) };
    assert_wrong(judged(&report), None, "has 8386561, where the reference has 8386560");
}

#[test]
fn a_wrong_output_is_located() {
    let mut report = honest(Algorithm::TwoPassScan);
    report.output.as_mut().unwrap().bytes_mut()[4 * 1234] ^= 1;
    assert_wrong(judged(&report), Some(1234), "Output 1,234");
}

#[test]
fn lost_and_repeated_chunks_are_caught_though_the_result_is_right() {
    assert_wrong(with_spans(|spans| drop(spans.remove(3))), Some(192), "chunk 3 (items 192..256) never ran");
    assert_wrong(with_spans(|spans| spans.insert(3, spans[3].clone())), Some(192), "more than once");
}

#[test]
fn wrong_partials_and_accumulators_are_caught() {
    assert_wrong(
        with_spans(|spans| spans[2].partial = 1u32.into()),
        Some(128),
        "the partial of chunk 2 on W0",
    );
    assert_wrong(
        with_spans(|spans| spans[2].running = 1u32.into()),
        Some(128),
        "the accumulator after chunk 2",
    );
}

#[test]
fn impossible_steals_are_caught() {
    assert_wrong(with_spans(|spans| spans[1].stolen_from = Some(2)), Some(64), "stole from W2");
    let disowned = with_spans(|spans| spans.iter_mut().for_each(|span| span.stolen_from = None));
    assert_eq!(disowned.status, Status::Wrong);
    assert!(disowned.explanation.contains("without stealing"), "{}", disowned.explanation);
}

#[test]
fn wrong_joins_and_levels_are_caught() {
    let mut report = honest(Algorithm::RangeReduce);
    report.trace.as_mut().unwrap().joins[0].value = 5u32.into();
    assert_wrong(judged(&report), Some(0), "The join of W0");

    let mut report = honest(Algorithm::HierarchicalScan);
    let level = &mut report.trace.as_mut().unwrap().levels[1];
    level.totals =
        Kept::new(level.entries, |entry| if entry == 3 { 0u32.into() } else { level.totals.get(entry) });
    assert_wrong(judged(&report), Some(768), "the total at entry 3");
}

#[test]
fn a_float_result_is_wrong_beyond_its_bound() {
    let status = |result: f32| {
        let evidence = Evidence {
            segments: None,
            kept: None,
            operation: &Operation::new(Op::Sum, ElementType::F32, 1, 1).unwrap(),
            input: &Array::from_slice(&[1e8f32, 1.0, -1e8, 1.0]).unwrap(),
            depth: 100,
            checks: &super::PlainChecks(None),
            on_gpu: false,
            results: &[Value::from(result)],
            output: None,
            trace: None,
        };
        verify(&evidence, &Control::new()).unwrap().status
    };
    // Three additions of magnitude 2e8 allow an error of 35.8.
    let expected = [
        Status::Exact,
        Status::Inconclusive,
        Status::Inconclusive,
        Status::Wrong,
        Status::Wrong,
        Status::Wrong,
    ];
    assert_eq!([2.0, 0.0, 37.0, 38.0, f32::NAN, f32::INFINITY].map(status), expected);
}

#[test]
fn factors_that_cancel_do_not_widen_the_bound() {
    let maps: Vec<f32> = [2.0, 1.0, 0.5, 1.0].repeat(200);
    let status = |results: &[Value]| {
        let (operation, input) = (
            &Operation::new(Op::Affine, ElementType::F32, 1, 1).unwrap(),
            &Array::from_slice(&maps).unwrap(),
        );
        let evidence = Evidence {
            segments: None,
            kept: None,
            operation,
            input,
            depth: 0,
            checks: &super::PlainChecks(None),
            on_gpu: false,
            results,
            output: None,
            trace: None,
        };
        verify(&evidence, &Control::new()).unwrap().status
    };
    let offsets = [300.0, 400.0, f32::INFINITY].map(|offset| status(&[Value::list([1.0, offset])]));
    assert_eq!(offsets, [Status::Exact, Status::Wrong, Status::Wrong]);
    assert_eq!(status(&[Value::default()]), Status::Wrong);
}

#[test]
fn merged_spans_still_prove_coverage() {
    let (pool, control, input) = (Pool::new(3).unwrap(), Control::new(), counting());
    let reducer = BuiltIn::of::<crate::op::Sum<u32>>();
    let workers = Workers { pool: Some(&pool), control: &control };
    let job =
        Job { workers, reducer: &reducer, input: bytemuck::cast_slice(&input), costs: &Costs::default() };
    for schedule in [Schedule::Stealing, Schedule::Cyclic] {
        let plan =
            Policy { schedule, ..Policy::chunked(Some(1)) }.plan(LENGTH.into(), 3, true, true).unwrap();
        let mut live = Live::measured(LENGTH.into()).with_budget(4000);
        let result = reducer.describe(&job.reduce(&plan, &Space::items(LENGTH.into()), &mut live).unwrap());
        let trace = live.into_trace().finished();
        assert!(
            trace.chunks() == 4096
                && trace.passes[0].span_count() < 120
                && trace.notes[0].contains("41 chunks")
        );

        let mut report = Report { result, trace: Some(trace), ..honest(Algorithm::RangeReduce) };
        assert_eq!(judged(&report).status, Status::Exact);
        report.trace.as_mut().unwrap().passes[0].lanes[1].tally(&Span { units: 7..8, ..Span::default() });
        assert_wrong(judged(&report), None, "lost or repeated");
    }
}
