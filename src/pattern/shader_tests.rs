//! What can be checked with no adapter.

use super::{Planned, Runner};
use crate::Control;
use crate::data::{Costs, Gaps, Source, Wanted, Workload};
use crate::gpu::{Extras, Shader};
use crate::named::Named;
use crate::op::{ElementType, Op};
use crate::plan::{DeviceLimits, Machine};
use crate::spec::{Algorithm, Backend, Ending, Fault, RunSpec};

const ALGORITHMS: [Algorithm; 3] =
    [Algorithm::TeamReduce, Algorithm::HierarchicalScan, Algorithm::SinglePassScan];

/// The shaders of a run, or none if its settings make no sense together.
pub fn shaders(spec: &RunSpec, element: ElementType, cluster: u64) -> Vec<Shader> {
    let machine = Machine {
        cores: 1,
        device: DeviceLimits { int64: true, float64: true, ..DeviceLimits::PORTABLE }
            .with_subgroups(cluster..=cluster),
    };
    let length = if spec.algorithm.is_network() { 100 } else { 10_000 };
    let planned = super::wanted(spec, &machine).and_then(|wanted| {
        let (wanted, control) = (Wanted { element: Some(element), ..wanted }, &Control::new());
        let opened = Source::random(length, 1).open(&wanted, false, control)?;
        let (.., structure) = opened.shaped(&wanted, |opened| Ok((opened, Gaps::default())), control)?;
        super::plan(spec, element, (Costs::of(spec.workload, length, None), &structure), &machine)
    });
    let Ok(Planned { work, operation, costs, injection }) = planned else { return Vec::new() };
    let Runner::Gpu(engine) = work.runner else { panic!("{spec:?} was planned for the CPU") };
    let extras = Extras::logging(spec.trace, !spec.portable)
        .paying(&costs, &machine.device)
        .suffering(injection, &operation);
    engine.shaders(&engine.reducer(&operation).unwrap(), &extras)
}

/// Validates the shaders of `base` for every operator, type, tuple and kernel. Returns their count.
fn validate_every_operator(base: &RunSpec, cluster: u64) -> usize {
    let mut count = 0;
    for (&op, &element) in
        Op::ALL.iter().flat_map(|op| ElementType::ALL.iter().map(move |element| (op, element)))
    {
        for (tuple, algorithm) in
            [1, 2, 4].into_iter().flat_map(|tuple| ALGORITHMS.map(|algorithm| (tuple, algorithm)))
        {
            let spec = RunSpec { op, tuple, algorithm, backend: Backend::Gpu, ..base.clone() };
            count += validate(&spec, element, cluster);
        }
    }
    count
}

fn validate(spec: &RunSpec, element: ElementType, cluster: u64) -> usize {
    let shaders = shaders(spec, element, cluster);
    shaders.iter().for_each(|shader| {
        drop(shader.check().unwrap_or_else(|error| panic!("{error}\n{element} {spec:?}")))
    });
    shaders.len()
}

/// The settings that change a kernel's text, one for each bit.
pub fn switched(bits: u32) -> RunSpec {
    let on = |bit: u32| bits >> bit & 1 == 1;
    RunSpec {
        backend: Backend::Gpu,
        trace: on(0),
        workload: if on(1) { Workload::Ramp } else { Workload::Uniform },
        exclusive: on(2),
        ending: if on(2) { Ending::SecondDispatch } else { Ending::LastWorkgroup },
        in_place: on(3),
        withhold: on(4),
        portable: on(5),
        scratch: on(3).then_some(on(5).into()),
        ..RunSpec::default()
    }
}

#[test]
fn every_operator_type_and_tuple_validates_in_every_kernel() {
    // Histogram and concat aside, each operator takes 6 types, but 3 take no floats.
    let pairs = (Op::ALL.len() - 2) * 6 - 3 * 2;
    // Those in 3 tuples, with 4 shaders each; and 6 histograms.
    assert_eq!(validate_every_operator(&RunSpec::default(), 32), pairs * 3 * 4 + 6);
}

#[test]
fn every_operator_validates_in_a_network() {
    let spec =
        |op| RunSpec { op, algorithm: Algorithm::Blelloch, backend: Backend::Gpu, ..RunSpec::default() };
    let count: usize = Op::ALL.iter().map(|op| validate(&spec(*op), ElementType::U32, 32)).sum();
    assert_eq!(count, Op::ALL.len() - 1, "all but histogram");
}

#[test]
fn every_combination_of_switches_validates() {
    for (bits, cluster) in (0..64).flat_map(|bits| [1, 8, 32].map(|cluster| (bits, cluster))) {
        let count = |algorithm| validate(&RunSpec { algorithm, ..switched(bits) }, ElementType::F32, cluster);
        assert!(ALGORITHMS.map(count).iter().sum::<usize>() >= 3);
    }
}

#[test]
#[ignore = "slow"]
fn every_operator_validates_with_every_file_that_can_be_swapped() {
    for (bits, cluster) in [(0b00_0000, 1), (0b01_0111, 1), (0b10_1010, 8)] {
        assert!(validate_every_operator(&switched(bits), cluster) > 400);
    }
}

#[test]
fn a_kernel_holds_no_log_unless_it_records() {
    for (algorithm, trace) in
        ALGORITHMS.into_iter().flat_map(|algorithm| [(algorithm, false), (algorithm, true)])
    {
        let shaders = shaders(
            &RunSpec { algorithm, trace, backend: Backend::Gpu, ..RunSpec::default() },
            ElementType::U32,
            32,
        );
        assert_eq!(shaders[0].text().contains("journal"), trace);
    }
}

/// A run of each algorithm, and of each kind of segments, on which all of its faults can show.
pub fn runs_with_faults() -> impl Iterator<Item = RunSpec> {
    let on_gpu = Algorithm::ALL.iter().copied().filter(|algorithm| algorithm.runs_on(Backend::Gpu));
    on_gpu.flat_map(|algorithm| {
        let op = if algorithm.takes_operator() { Op::Affine } else { Op::default() };
        let flat = RunSpec { algorithm, backend: Backend::Gpu, op, ..RunSpec::default() };
        let in_segments = algorithm.takes_segments().then(|| RunSpec { segments: Some(7), ..flat.clone() });
        [flat].into_iter().chain(in_segments)
    })
}

#[test]
fn every_fault_of_every_algorithm_reaches_a_hook_or_the_plan() {
    for sound in runs_with_faults() {
        let algorithm = sound.algorithm;
        let hooks = |spec: &RunSpec| {
            assert!(validate(spec, ElementType::U32, 32) > 0, "{spec:?}");
            let text = shaders(spec, ElementType::U32, 32)[0].text().to_owned();
            Vec::from_iter(text.lines().filter(|line| line.starts_with("fn hook_")).map(str::to_owned))
        };
        for &fault in sound.family().about().faults {
            let is_planned = matches!(fault, Fault::UnorderedJoin | Fault::InclusivePlaces)
                || (fault == Fault::MissingBarrier && algorithm.is_network());
            let broken = RunSpec { fault: Some(fault), ..sound.clone() };
            assert_eq!(hooks(&broken) == hooks(&sound), is_planned, "{fault} in {algorithm}");
        }
    }
}
