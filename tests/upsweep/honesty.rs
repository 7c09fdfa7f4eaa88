//! Green means checked: every fault in every algorithm, operator, type and backend, on easy data and on
//! hard. The seeds are fixed.
//!
//! A fault that moves an output by over 1% of the largest must make the run wrong if it has a trace, and
//! wrong or inconclusive if it has none. The exception is data that rounding or the type's range ruins in
//! some grouping. If the sound run's own answer is lost, a fault only trades it for another lost one. If a
//! chunk's items may overflow, an infinity there is inconclusive even with a trace.

use fastrand::Rng;
use serde::Deserialize;
use serde::de::value::U32Deserializer;
use upsweep::{
    Algorithm, Backend, ElementType, Engine, Error, Fault, Generator, Join, Op, Report, RunSpec, Source,
    Status,
};

use crate::properties::{TYPES, is_float, makes_sense, ops};
use crate::support::{SCHEDULES, has_gpu, json, spec};

/// serde lists an enum's variants by index, so a new one is tested without being named.
fn all<T: for<'de> Deserialize<'de>>() -> Vec<T> {
    (0..)
        .map_while(|index| T::deserialize(U32Deserializer::<serde::de::value::Error>::new(index)).ok())
        .collect()
}

const KINDS_OF_DATA: usize = 13;
/// Those whose floats reach across the type's range.
const WILD_KINDS: [usize; 5] = [6, 7, 8, 10, 11];

/// The first three kinds are generated.
fn data(kind: usize, spec: &RunSpec, length: u64, rng: &mut Rng) -> Source {
    let element = spec.element.unwrap();
    let (largest, digits) = if element == ElementType::F32 { (3e38, 37) } else { (1.7e308, 307) };
    let huge = 10f64.powi(digits * 4 / 5);
    let float = |rng: &mut Rng, position: u64| {
        let sign = if rng.bool() { 1.0 } else { -1.0 };
        let plain = 0.5 + 1.5 * rng.f64();
        let is_rare = rng.u64(..length.max(4)) < 3;
        match kind {
            3 => sign * plain,
            4 => 1.0 + 0.02 * (rng.f64() - 0.5),
            5 => 0.5 + 0.5 * rng.f64(),
            6 => sign * plain * 10f64.powi(rng.i32(-digits..digits)),
            7 if position < length / 2 => [huge, 1.0 / huge][position as usize % 2],
            8 if is_rare => sign * largest,
            9 if is_rare => rng.choice([0.0, -0.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]).unwrap(),
            10 if is_rare => sign * 1e-3 / largest,
            11 if is_rare => sign * huge,
            12 => (0.4 * (rng.f64() - 0.5)).exp(),
            _ => plain.sqrt(),
        }
        .to_string()
    };
    let integer = |rng: &mut Rng| {
        let bits = match (kind % 3, rng.u8(..8)) {
            (0, _) => rng.u64(..),
            (1, _) | (_, 4..) => rng.u64(..3),
            (_, extreme) => {
                [0, u64::MAX, 1 << 63 | 1 << 31, (u64::MAX >> 1) - (1 << 31)][usize::from(extreme)]
            }
        };
        match element {
            ElementType::U32 => (bits as u32).to_string(),
            ElementType::I32 => (bits as i32).to_string(),
            ElementType::I64 => (bits as i64).to_string(),
            _ => bits.to_string(),
        }
    };
    let numbers = length * spec.tuple * if spec.op == Op::Affine { 2 } else { 1 };
    match kind {
        0 => Source::random(length, rng.u64(..)),
        1 => Source::generate(Generator::Ones, length),
        2 => Source::generate(Generator::Iota, length),
        _ => {
            let number = |position| if is_float(element) { float(rng, position) } else { integer(rng) };
            Source::Values(Vec::from_iter((0..numbers).map(number)).join(" "))
        }
    }
}

/// The outputs of a scan, or else the result, as a column for each number of a value.
fn columns(report: &Report) -> Vec<Vec<f64>> {
    let values = match report.output() {
        Some(output) => (0..output.len()).map(|index| output.get(index).unwrap()).collect(),
        None => vec![report.result().clone()],
    };
    let column = |slot: usize| values.iter().map(|value| value.numbers()[slot].to_f64()).collect();
    (0..values.first().map_or(0, |value| value.numbers().len())).map(column).collect()
}

fn is_moved(sound: &[Vec<f64>], broken: &Report, spec: &RunSpec) -> bool {
    let smallest_normal =
        if spec.element == Some(ElementType::F32) { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    sound.iter().zip(columns(broken)).enumerate().any(|(slot, (sound, broken))| {
        let largest = sound
            .iter()
            .filter(|value| value.is_finite())
            .fold(0.0, |largest, value| value.abs().max(largest));
        // A map's factor that has died away is measured against 1.
        let is_factor = spec.op == Op::Affine && is_float(spec.element.unwrap()) && slot % 2 == 0;
        let largest = if is_factor && largest < smallest_normal { 1.0 } else { largest };
        let moved = |(a, b): (&f64, f64)| a.is_finite() != b.is_finite() || (a - b).abs() > 0.01 * largest;
        sound.iter().zip(broken).any(moved)
    })
}

/// The causes that the evidence of a fault may be given.
fn is_fair(fault: Fault, cause: upsweep::Cause) -> bool {
    use upsweep::Cause::*;
    match fault {
        Fault::DropChunk | Fault::SkipCarry | Fault::LostCarry => cause == LostWork,
        Fault::DoubleChunk | Fault::MissingSingle | Fault::CrossedHead => cause == RepeatedWork,
        Fault::InclusivePlaces | Fault::UnstableScatter => false,
        Fault::WrongIdentity => cause == WrongIdentity,
        Fault::SwapOperands | Fault::UnorderedJoin => cause == OperandOrder,
        Fault::MissingBarrier => cause == Race,
        _ => panic!("say what {fault} may be called"),
    }
}

#[derive(Default)]
struct Trials {
    engine: Engine,
    failures: Vec<String>,
    moved: usize,
    excepted: usize,
}

impl Trials {
    fn fail(&mut self, why: &str, kind: usize, spec: &RunSpec, report: &Report) {
        let RunSpec { algorithm, backend, op, element, fault, trace, .. } = spec;
        let verdict = report.verdict();
        let length = report.plan().length();
        self.failures.push(format!(
            "{why}: {algorithm} {backend} {op} {element:?} {fault:?} trace={trace} kind={kind} n={length}: {:?} {}",
            verdict.status, verdict.explanation
        ));
    }

    /// Absent if the settings do not go together.
    fn attempt(&mut self, spec: &RunSpec) -> Option<Report> {
        match self.engine.execute(spec) {
            Err(Error::Invalid(_) | Error::Limit { .. }) => None,
            outcome => Some(outcome.unwrap_or_else(|error| panic!("{error}\n{spec:?}"))),
        }
    }

    /// Runs `base` sound and then with each fault, with a trace and without.
    fn try_faults(&mut self, base: &RunSpec, kind: usize) {
        // Each is a kernel to compile, and whether an exact answer is right does not depend on a trace.
        for trace in
            [true, false].into_iter().take(if base.backend == Backend::Gpu && !rounds(base) { 1 } else { 2 })
        {
            let base = &spec!(trace: trace; base);
            let Some(sound) = self.attempt(base) else { return };
            match sound.verdict().status {
                Status::Wrong => return self.fail("a sound run is wrong", kind, base, &sound),
                Status::Inconclusive if trace && kind < 3 => {
                    self.fail("generated data is in doubt", kind, base, &sound)
                }
                _ => {}
            }
            let answer = columns(&sound);
            for fault in &all::<Fault>() {
                let spec = &spec!(fault: Some(*fault); base);
                let Some(broken) = self.attempt(spec) else { continue };
                let verdict = broken.verdict();
                if verdict.status == Status::Wrong
                    && verdict.cause.is_some_and(|cause| !is_fair(*fault, cause))
                {
                    self.fail("the cause is misnamed", kind, spec, &broken);
                }
                if !is_moved(&answer, &broken, spec) {
                    continue;
                }
                self.moved += 1;
                match verdict.status {
                    Status::Wrong => {}
                    Status::Inconclusive if !trace => {}
                    Status::Inconclusive if WILD_KINDS.contains(&kind) => self.excepted += 1,
                    _ if !sound.verdict().is_accurate() => self.excepted += 1,
                    // Where the operator commutes, that is a sound run under another schedule.
                    _ if matches!(fault, Fault::UnorderedJoin | Fault::SwapOperands)
                        && base.op != Op::Affine
                        && !verdict.is_accurate() => {}
                    _ => self.fail("a fault passed", kind, spec, &broken),
                }
            }
        }
    }

    #[track_caller]
    fn finish(self, least_moved: usize) {
        eprintln!(
            "{} faults moved an output, {} of them in data that is ruined anyway",
            self.moved, self.excepted
        );
        assert!(self.failures.is_empty(), "{} failures\n{}", self.failures.len(), self.failures.join("\n"));
        assert!(
            self.moved >= least_moved && self.excepted * 20 < self.moved,
            "{} and {}",
            self.moved,
            self.excepted
        );
    }
}

/// Every algorithm, operator and type that go together.
fn combinations(backend: Backend) -> Vec<RunSpec> {
    let mut specs = Vec::new();
    for algorithm in all::<Algorithm>() {
        // That network is wrong by design for an operator that does not commute.
        for op in ops().into_iter().filter(|op| (algorithm, *op) != (Algorithm::StridedReduce, Op::Affine)) {
            let elements = TYPES.into_iter().filter(|element| makes_sense(op, *element));
            specs.extend(elements.map(
                |element| spec!(algorithm: algorithm, backend: backend, op: op, element: Some(element)),
            ));
        }
    }
    specs
}

fn rounds(spec: &RunSpec) -> bool {
    is_float(spec.element.unwrap()) && matches!(spec.op, Op::Sum | Op::Mean | Op::Product | Op::Affine)
}

/// `base` under a random policy, for up to `longest` items, and how many it is to have.
fn varied(base: &RunSpec, longest: u64, rng: &mut Rng) -> (RunSpec, u64) {
    let probe = Engine::new()
        .execute(&spec!(backend: Backend::Cpu, threads: Some(1), data: Source::random(2, 1); base));
    let is_network = probe.is_ok_and(|report| json(&report)["plan"].get("steps").is_some());
    let longest = if is_network { longest.min(64) } else { longest };
    let length = [8, rng.u64(2..=longest.min(100)), rng.u64(longest / 2..=longest)][rng.usize(..3)];
    let base = match base.backend {
        Backend::Gpu => {
            spec!(team_size: Some(32), per_thread: 32, final_entries: 4, workgroup_cap: Some(8); base)
        }
        _ => spec!(
            threads: Some(rng.u64(2..5)), team_size: Some(2), schedule: SCHEDULES[rng.usize(..5)],
            chunk: rng.bool().then(|| rng.u64(1..=length.div_ceil(3))), exclusive: rng.u8(..4) == 0,
            join: if rng.u8(..4) == 0 { Join::Ordered } else { Join::Auto },
            per_thread: rng.choice([2, 32, 256]).unwrap(), final_entries: 4,
            tuple: if base.op != Op::Histogram && rng.u8(..6) == 0 { 2 } else { 1 },
            clock: if rng.u8(..4) == 0 { upsweep::Clock::Measured } else { upsweep::Clock::Simulated }; base
        ),
    };
    (base, length)
}

/// Tries each of `specs` on every kind of data if it rounds, and otherwise on `kinds` of them.
fn try_all(specs: impl IntoIterator<Item = RunSpec>, seed: u64, kinds: usize, longest: u64) -> Trials {
    let (mut trials, mut rng) = (Trials::default(), Rng::with_seed(seed));
    for base in specs {
        let (kinds, longest) =
            if rounds(&base) { (KINDS_OF_DATA, longest) } else { (kinds, longest.min(3000)) };
        let (mut spec, mut length) = varied(&base, longest, &mut rng);
        for kind in (rng.usize(..KINDS_OF_DATA)..).take(kinds).map(|kind| kind % KINDS_OF_DATA) {
            trials.try_faults(&spec!(data: data(kind, &spec, length, &mut rng); spec), kind);
            // On the GPU, a fault in another place is another kernel.
            if base.backend == Backend::Cpu {
                (spec, length) = varied(&base, longest, &mut rng);
            }
        }
    }
    trials
}

#[test]
fn no_fault_passes_on_the_cpu() {
    try_all(combinations(Backend::Cpu), 1, 1, 600).finish(4000);
}

/// Compiling takes most of the time, so this takes each algorithm with a few operators and types.
#[test]
fn no_fault_passes_on_the_gpu() {
    let is_picked = |(number, spec): &(usize, RunSpec)| {
        number % 97 == 0 || (spec.op, spec.element) == (Op::Affine, Some(ElementType::F32))
    };
    let specs = combinations(Backend::Gpu).into_iter().enumerate().filter(is_picked);
    if has_gpu() {
        try_all(specs.map(|(_, spec)| spec), 2, 2, 3000).finish(200);
    }
}

#[test]
#[ignore = "slow"]
fn no_fault_passes_in_longer_runs_on_the_cpu() {
    try_all(combinations(Backend::Cpu), 3, 3, 8000).finish(6000);
    let in_f32 =
        |spec: &RunSpec| rounds(spec) && spec.element == Some(ElementType::F32) && spec.op != Op::Mean;
    try_all(combinations(Backend::Cpu).into_iter().filter(in_f32), 4, 0, 300_000).finish(500);
}

#[test]
#[ignore = "compiles thousands of kernels"]
fn no_fault_passes_in_any_kernel() {
    if has_gpu() {
        for specs in combinations(Backend::Gpu).chunk_by(|a, b| a.algorithm == b.algorithm) {
            let runs_there = Engine::new().plan(&specs[0]).is_ok();
            if runs_there {
                try_all(specs.to_vec(), 5, 3, 20_000).finish(30);
            }
        }
    }
}
