//! The one place where the settings that nobody gave are made to suit those that somebody did. The
//! command line starts from the defaults, and the window from the run before an edit.

use super::Fit;
use crate::data::{Generator, Source};
use crate::named::Named;
use crate::op::{ElementType, Op};
use crate::spec::{Algorithm, Backend, Choice, Clock, Fault, RunSpec, Rung, Schedule, Setting};

/// A network much wider than this has no room for its values.
const READABLE_LANES: u64 = 64;
/// No power of two, so that chunks end inside segments and there are carries.
const SEGMENT_FOR_A_FAULT: u64 = 100;

/// `spec` is `before` with the `given` settings put in. Those stay, even if they will be refused.
pub fn fill_in(before: &RunSpec, mut spec: RunSpec, given: &[Setting]) -> RunSpec {
    let is_free = |setting| !given.contains(&setting);
    if is_free(Setting::Algorithm) {
        spec.algorithm = fitting_algorithm(&spec, given);
    }
    let mut wanted = Vec::new();
    if !spec.algorithm.runs_on(spec.backend) {
        wanted.push((Setting::Backend, Choice::named(Backend::Cpu)));
    }
    if (spec.algorithm, spec.backend) != (before.algorithm, before.backend) {
        // A chunk counts other things in another pattern, and a team has other limits.
        wanted.extend([(Setting::Chunk, Choice::Auto), (Setting::TeamSize, Choice::Auto)]);
    }
    if spec.algorithm.is_network() != before.algorithm.is_network() {
        let is_readable = |length: &u64| spec.algorithm.is_network() && *length <= READABLE_LANES;
        let length = Setting::Length.get(&spec).count().filter(is_readable);
        wanted.push((Setting::Length, length.map_or(Choice::Auto, Choice::Count)));
    }
    if given.contains(&Setting::Rung) && spec.rung != Rung::Tuned {
        wanted.push((Setting::Backend, Choice::named(Backend::Gpu)));
        // WGSL has atomics for integers alone.
        let is_free_to_choose = spec.element.is_none() && spec.kernel.is_none() && spec.uses(Setting::Length);
        let needs_integers = spec.rung == Rung::Atomic && is_free_to_choose;
        wanted.extend(needs_integers.then(|| (Setting::Element, Choice::named(ElementType::U32))));
    }
    if spec.schedule == Schedule::Rayon {
        wanted.push((Setting::Clock, Choice::named(Clock::Measured)));
    }
    if spec.fault == Some(Fault::LostCarry) && given.contains(&Setting::Fault) {
        wanted.push((Setting::Split, Setting::Split.automatic()));
    }
    // These would be refused, and the window no longer shows them.
    let hidden = [Setting::Op, Setting::Kernel, Setting::Tuple]
        .into_iter()
        .filter(|_| !spec.algorithm.takes_operator());
    let cuts = [Setting::Segments, Setting::KeyColumn, Setting::Axis];
    let has_new_cut = cuts.iter().any(|cut| !is_free(*cut) && cut.get(&spec) != Choice::Auto);
    let unused = cuts.into_iter().chain([Setting::Reverse, Setting::Initial]);
    let unused = unused.filter(|setting| !spec.uses(*setting) || (has_new_cut && cuts.contains(setting)));
    wanted.extend(hidden.chain(unused).map(|setting| (setting, setting.automatic())));
    let needs_heads = spec.fault == Some(Fault::CrossedHead) && given.contains(&Setting::Fault);
    if needs_heads && cuts.iter().all(|cut| cut.get(&spec) == cut.automatic()) {
        wanted.push((Setting::Segments, Choice::Count(SEGMENT_FOR_A_FAULT)));
    }
    wanted.extend(fitting_op(&spec, given).map(|op| (Setting::Op, Choice::named(op))));
    for (setting, choice) in wanted.into_iter().filter(|(setting, _)| is_free(*setting)) {
        setting.set(&mut spec, &choice);
    }
    spec.fault = spec.fault.filter(|fault| !is_free(Setting::Fault) || spec.has_place_for(*fault));

    let takes_letters = spec.op.takes_letters();
    if takes_letters != before.op.takes_letters() {
        if is_free(Setting::Data) {
            let kind = if takes_letters { Generator::Iota } else { Generator::default() };
            spec.data = Source::Generate { kind, length: None, seed: 1 };
        }
        if is_free(Setting::Element) {
            spec.element = (!takes_letters).then_some(ElementType::U32);
        }
        if is_free(Setting::Tuple) {
            spec.tuple = 1;
        }
    }
    spec
}

/// The algorithm that `given` asks for most strongly, and the first of those that tie.
fn best_fit(spec: &RunSpec, given: &[Setting]) -> Option<(Algorithm, Fit)> {
    let fits = Algorithm::ALL.iter().map(|algorithm| (*algorithm, algorithm.family().fit(spec, given)));
    fits.filter(|(_, fit)| *fit > Fit::None).rev().max_by_key(|(_, fit)| *fit)
}

/// `like` if it passes `test`, or else the first that does. A scan gives way only to a scan.
fn first_like(like: Algorithm, test: impl Fn(Algorithm) -> bool) -> Algorithm {
    let mut others = Algorithm::ALL.iter().copied().filter(|other| other.is_scan() || !like.is_scan());
    if test(like) { like } else { others.find(|other| test(*other)).unwrap_or(like) }
}

fn fitting_algorithm(spec: &RunSpec, given: &[Setting]) -> Algorithm {
    let held = spec.algorithm;
    if spec.op.needs_network() && !held.is_network() {
        return Algorithm::NETWORK;
    }
    let suits = given.iter().all(|setting| spec.uses(*setting))
        && spec.fault.is_none_or(|fault| spec.has_place_for(fault));
    match best_fit(spec, given) {
        Some((algorithm, _)) if !suits => algorithm,
        _ => first_like(held, |algorithm| algorithm.runs_on(spec.backend)),
    }
}

/// Another operator, where the present one could not run or could not show the fault.
fn fitting_op(spec: &RunSpec, given: &[Setting]) -> Option<Op> {
    if spec.op.needs_network() && !spec.algorithm.is_network() {
        return Some(Op::default());
    }
    let reorders = given.contains(&Setting::Fault) && spec.fault.is_some_and(|fault| fault.reorders());
    // Someone's own numbers may not suit another operator.
    let is_made_up = spec.uses(Setting::Length) && !given.contains(&Setting::Data);
    (reorders && is_made_up && spec.kernel.is_none() && spec.op.commutes()).then(Op::showing_order)
}

/// `spec` is from [`fill_in`]. Unless `given` settles its algorithm, that becomes one which runs on
/// `backend` and has a use for every setting that is `swept`.
pub fn fit_to_sweep(spec: RunSpec, given: &[Setting], swept: &[Setting], backend: Backend) -> RunSpec {
    let is_settled = given.contains(&Setting::Algorithm)
        || spec.algorithm.is_network()
        || best_fit(&spec, given).is_some_and(|(_, fit)| fit == Fit::Own);
    let can_sweep = |algorithm: Algorithm| {
        let runs =
            [Backend::Cpu, backend].map(|backend| RunSpec { algorithm, backend, ..RunSpec::default() });
        algorithm.runs_on(backend) && swept.iter().all(|setting| runs.iter().any(|run| run.uses(*setting)))
    };
    RunSpec {
        algorithm: if is_settled { spec.algorithm } else { first_like(spec.algorithm, can_sweep) },
        ..spec
    }
}
