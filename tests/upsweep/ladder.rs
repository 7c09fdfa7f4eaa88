//! The rungs of the GPU's ladder, and the CPU's accumulators.

use fastrand::Rng;
use upsweep::{Accumulator, Backend, Clock, ElementType, Error, Fault, Op, RunSpec, Rung, Source, Status};

use crate::properties::{TYPES, makes_sense, ops};
use crate::support::{SCHEDULES, assert_says, has_gpu, run, spec, try_run};

const RUNGS: [Rung; 6] =
    [Rung::Atomic, Rung::Divergent, Rung::BankConflicts, Rung::Sequential, Rung::Coarsened, Rung::Shuffles];
const ACCUMULATORS: [Accumulator; 3] = [Accumulator::Atomic, Accumulator::Adjacent, Accumulator::Padded];

/// Runs `base` with a random operator, type and length. Returns whether it was not refused.
fn verifies(base: &RunSpec, rng: &mut Rng) -> bool {
    let (op, element) = (rng.choice(ops()).unwrap(), rng.choice(TYPES).unwrap());
    let length = rng.choice([0, 1, 2, 255, 257, 4099]).unwrap();
    let spec = spec!(op: op, element: Some(element), data: Source::random(length, rng.u64(..)); base);
    if !makes_sense(op, element) {
        return false;
    }
    match try_run(&spec) {
        Ok(report) => assert_ne!(report.verdict().status, Status::Wrong, "{report}\n{spec:?}"),
        Err(Error::Invalid(_) | Error::Unsupported(_)) => return false,
        Err(error) => panic!("{error}\n{spec:?}"),
    }
    true
}

fn each_way() -> Vec<RunSpec> {
    let on_cpu = ACCUMULATORS.map(|accumulator| spec!(accumulator: accumulator, threads: Some(3)));
    let on_gpu = RUNGS.map(|rung| spec!(rung: rung, backend: Backend::Gpu));
    on_cpu.into_iter().chain(on_gpu.into_iter().filter(|_| cfg!(feature = "gpu") && has_gpu())).collect()
}

#[test]
fn every_accumulator_verifies_with_any_operator_and_schedule() {
    let rng = &mut Rng::with_seed(1);
    for accumulator in ACCUMULATORS {
        let verified = (0..200).filter(|_| {
            let (schedule, chunk) = (rng.choice(SCHEDULES).unwrap(), rng.bool().then(|| rng.u64(1..300)));
            let clock = if rng.bool() { Clock::Simulated } else { Clock::Measured };
            let threads = Some(rng.u64(1..6));
            verifies(&spec!(accumulator: accumulator, schedule: schedule, chunk: chunk, clock: clock, threads: threads), rng)
        });
        assert!(verified.count() > 60, "{accumulator}");
    }
}

#[test]
fn every_rung_verifies_with_any_operator_team_and_stride() {
    let rng = &mut Rng::with_seed(2);
    for base in each_way().into_iter().filter(|spec| spec.backend == Backend::Gpu) {
        let verified = (0..40).filter(|_| {
            let (team_size, stride) = (Some(1 << rng.u8(1..9)), rng.choice([1, 2, 3, 32]).unwrap());
            verifies(&spec!(team_size: team_size, stride: stride, padding: rng.bool(), subgroups: rng.bool(); base), rng)
        });
        assert_eq!(verified.take(5).count(), 5, "{}", base.rung);
    }
}

#[test]
fn a_lost_or_repeated_block_is_found_on_every_rung() {
    for base in each_way() {
        for element in [ElementType::U32, ElementType::F32] {
            let sound = spec!(element: Some(element), data: Source::random(9000, 1), chunk: Some(512); base);
            run(&sound);
            for fault in [Fault::DropChunk, Fault::DoubleChunk] {
                let report = try_run(&spec!(fault: Some(fault); sound)).unwrap();
                assert_eq!(report.verdict().status, Status::Wrong, "{fault}: {report}");
            }
        }
    }
}

#[test]
fn what_a_rung_cannot_do_is_refused_with_the_reason() {
    for base in each_way() {
        let refusal = |spec: &RunSpec| try_run(spec).unwrap_err().to_string();
        assert_says(refusal(&spec!(op: Op::Histogram; base)), "whole array");
        if base.rung == Rung::Atomic || base.accumulator == Accumulator::Atomic {
            assert_says(
                refusal(&spec!(op: Op::MinLoc, element: Some(ElementType::F32), tuple: 2; base)),
                "bytes",
            );
        }
        if base.rung == Rung::Sequential {
            assert_says(refusal(&spec!(op: Op::Affine; base)), "does not commute");
        }
    }
}
