//! Runs of every operator on every shape of loop, on data that shows a wrong join.

use super::super::timed::{Body, Timed};
use super::super::{Language, Snippet};
use crate::named::Named;
use crate::op::code::Formula;
use crate::op::{Arithmetic, ElementType, Histogram, Number, Op, Types, with_element};
use crate::plan::Plan;
use crate::{Algorithm, Backend, Engine, Join, Order, RunSpec, Schedule};

pub const LENGTH: usize = 105;
pub const EDGES: [u32; 3] = [1, 3, 1 << 30];

pub struct Case {
    pub spec: RunSpec,
    pub plan: Plan,
    pub body: Body,
    pub items: Vec<Number>,
    /// A scan's outputs, and then the result.
    pub expected: Vec<Number>,
}

impl Case {
    pub fn timed(&self) -> Timed<'_> {
        Timed::new(self.spec.clone(), &self.plan, self.body)
    }

    /// The same loop with the operator as its body, whose definitions can fill in the blanks.
    pub fn built_in(&self) -> Timed<'_> {
        Timed::new(self.spec.clone(), &self.plan, Body::Operator)
    }

    pub fn code(&self, language: Language) -> Option<String> {
        let timed = self.timed();
        language.obstacles(&timed).is_empty().then(|| Snippet::of(language, "", &timed).to_string())
    }
}

/// How a caller reads the numbers that upsweep reports from `value`. Only a result is finished.
pub fn reported(value: &str, formulas: &[Formula]) -> Vec<String> {
    let finishes = value == "result" && formulas.iter().any(|formula| formula.finish.is_some());
    let kept = formulas.iter().filter(|formula| !finishes || formula.finish.is_some());
    kept.map(|it| if formulas.len() == 1 { value.to_owned() } else { format!("{value}.{}", it.name) })
        .collect()
}

/// Integers that wrap, and floats that no grouping rounds, with NaN and both zeros for those that compare.
fn items(spec: &RunSpec, length: usize, element: ElementType, random: &mut fastrand::Rng) -> Vec<Number> {
    let (op, hardness) = (spec.op, random.usize(..4));
    let number = |at: usize| match op {
        Op::All | Op::Any | Op::CountNonzero => {
            Number::F64(f64::from((random.u8(..40) == 0) == (op == Op::Any)) * 3.0)
        }
        Op::And => Number::U64(!(1 << random.u32(..8))),
        Op::Or => Number::U64(1 << random.u32(..8)),
        Op::Histogram if random.bool() => Number::U32(random.u32(..5)),
        Op::MinLoc | Op::MaxLoc if !element.is_float() => Number::I64(random.i64(-9..9)),
        _ if !element.is_float() => Number::U64(random.u64(..) | u64::from(op != Op::Xor)),
        Op::Product => Number::F64([1.0, -1.0, 2.0, 0.5][random.usize(..4)]),
        Op::Affine if at.is_multiple_of(2) => Number::F64([1.0, -1.0][random.usize(..2)]),
        Op::Sum | Op::Mean | Op::Affine => Number::I32(random.i32(-99..99)),
        _ => Number::F64(
            [0.0, -0.0, 2.5, -7.0, f64::INFINITY, f64::NAN][random.usize(..[2, 4, 5, 6][hardness])],
        ),
    };
    (0..length * spec.tuple as usize * op.arity()).map(number).map(|it| it.cast(element)).collect()
}

fn case(spec: RunSpec, length: usize, element: ElementType, random: &mut fastrand::Rng) -> Case {
    let (items, mut engine) = (items(&spec, length, element, random), Engine::new());
    let on_cpu = RunSpec { backend: Backend::Cpu, ..spec.clone() };
    with_element!(element, T => {
        let numbers = Vec::from_iter(items.iter().map(|item| T::cast(*item)));
        let report = engine.execute_on(&on_cpu, &numbers).unwrap();
        let outputs = report.output().into_iter().flat_map(|all| (0..all.len()).flat_map(|at| all.get(at)));
        let values = outputs.chain([report.result.clone()]);
        let mut expected = Vec::from_iter(values.flat_map(|value| value.numbers));
        if spec.op.has_bins() {
            let bins = Histogram::new(EDGES.map(|edge| T::cast(edge.into())));
            let count = |bin| numbers.iter().filter(|number| bins.bin(**number) == bin).count() as u64;
            expected = (0..bins.bins()).map(|bin| count(bin).into()).collect();
        }
        Case { spec, plan: report.plan, body: Body::Operator, items, expected }
    })
}

fn usual() -> RunSpec {
    RunSpec { threads: Some(3), chunk: Some(4), bins: 4, repeat: Some(1), trace: false, ..RunSpec::default() }
}

fn tiled() -> RunSpec {
    let (extents, tile, lower_bounds) = (vec![15, 7], vec![2, 7], vec![-4, 2]);
    RunSpec { algorithm: Algorithm::MdrangeReduce, extents, tile, lower_bounds, chunk: None, ..usual() }
}

fn scan() -> RunSpec {
    RunSpec { algorithm: Algorithm::TwoPassScan, ..usual() }
}

fn teams(league: u64) -> RunSpec {
    RunSpec { algorithm: Algorithm::TeamReduce, league: Some(league), chunk: Some(2), ..usual() }
}

/// Shapes that are not multiplied by every schedule. They take turns with the operators.
fn other_shapes(op: Op) -> Vec<RunSpec> {
    let (first, ordered) = (Order::FirstFastest, Join::Ordered);
    let cube = RunSpec { extents: vec![5, 3, 7], tile: vec![2, 2, 3], lower_bounds: Vec::new(), ..tiled() };
    let mut shapes = vec![tiled(), teams(9), teams(50), RunSpec { join: ordered, ..usual() }];
    if op.commutes() {
        shapes.extend([RunSpec { tile_order: first, point_order: first, ..cube.clone() }, cube]);
    }
    if op.can_be_scanned() {
        shapes.extend([RunSpec { tuple: 2, ..usual() }, RunSpec { tuple: 4, join: ordered, ..scan() }]);
        shapes.push(RunSpec { exclusive: true, in_place: op.is_closed(), ..scan() });
    }
    shapes
}

/// Every operator on each of `schedules`, in a scan, and in `shapes` of the other shapes.
pub fn of_operators(schedules: &[Schedule], shapes: usize) -> Vec<Case> {
    let (mut random, mut cases, mut turn) = (fastrand::Rng::with_seed(13), Vec::new(), 0);
    for &op in Op::ALL.iter().filter(|op| !op.needs_network()) {
        let takes = |element: &&ElementType| match op.definition().types {
            Types::Integers { .. } => !element.is_float(),
            Types::Floats { .. } => element.is_float(),
            Types::All | Types::Letters => true,
        };
        let mut specs = Vec::from_iter(schedules.iter().map(|&schedule| RunSpec { schedule, ..usual() }));
        specs.extend(op.can_be_scanned().then(|| RunSpec { exclusive: random.bool(), ..scan() }));
        let others = other_shapes(op);
        for _ in 0..shapes.min(others.len()) {
            turn += 1;
            specs.push(RunSpec {
                schedule: *random.choice(schedules).unwrap(),
                ..others[turn % others.len()].clone()
            });
        }
        let elements = ElementType::ALL.iter().filter(takes).cycle().skip(random.usize(..6));
        cases.extend(
            specs
                .into_iter()
                .zip(elements)
                .map(|(spec, it)| case(RunSpec { op, ..spec }, LENGTH, *it, &mut random)),
        );
    }
    let lone = RunSpec { threads: Some(1), chunk: Some(1), op: Op::Affine, ..usual() };
    for (spec, length) in
        [(usual(), 0), (scan(), 0), (lone, 0), (RunSpec { chunk: Some(u64::MAX), ..usual() }, 5)]
    {
        cases.push(case(spec, length, ElementType::I32, &mut random));
    }
    cases
}

/// Reductions with the plans of a GPU, whose results are those of the CPU.
pub fn on_gpu() -> Vec<Case> {
    let mut random = fastrand::Rng::with_seed(14);
    let shapes = [(Op::Sum, teams(9)), (Op::MaxLoc, usual()), (Op::Histogram, usual())];
    Vec::from_iter(shapes.map(|(op, spec)| {
        let case = case(RunSpec { op, backend: Backend::Gpu, ..spec }, LENGTH, ElementType::F32, &mut random);
        Case { plan: Plan { workgroups: Some(4), team_size: Some(2), ..case.plan }, ..case }
    }))
}

/// Users' own bodies, in which a row is one item.
pub fn of_own_code(schedules: &[Schedule]) -> Vec<Case> {
    let (mut random, mut cases) = (fastrand::Rng::with_seed(15), Vec::new());
    let bodies = [
        (Op::Sum, Body::Own { commutes: true }),
        (Op::Affine, Body::Own { commutes: false }),
        (Op::Sum, Body::Effects),
    ];
    let mut schedules = schedules.iter().cycle();
    for (op, body) in bodies {
        for shape in [usual(), usual(), tiled(), teams(LENGTH as u64), scan()] {
            let spec = RunSpec { op, schedule: *schedules.next().unwrap(), ..shape };
            if body != Body::Effects || !spec.algorithm.is_scan() {
                cases.push(Case { body, ..case(spec, LENGTH, ElementType::U32, &mut random) });
            }
        }
        schedules.next();
    }
    cases
}

/// Loops whose every item must go to the worker that the plan gave it. They expect those workers.
pub fn of_partitions() -> Vec<Case> {
    let sizes = [(105, 3, 4), (96, 4, 8), (100, 3, 1), (7, 4, 1), (100, 4, 64), (64, 5, 3)];
    let policies =
        sizes.map(|size| (Schedule::Static, size)).into_iter().chain([(Schedule::Cyclic, sizes[0])]);
    Vec::from_iter(policies.map(|(schedule, (length, threads, chunk))| {
        let spec = RunSpec { schedule, threads: Some(threads), chunk: Some(chunk), ..usual() };
        let case = case(spec, length, ElementType::U32, &mut fastrand::Rng::with_seed(1));
        let owned = case.plan.partitions.iter().flatten();
        let expected = owned.flat_map(|it| (it.begin..it.end).map(|_| it.worker.into())).collect();
        Case { body: Body::Effects, expected, ..case }
    }))
}
