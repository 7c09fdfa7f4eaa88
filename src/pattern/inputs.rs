//! What a [`RunSpec`] asks of its data and its machine, and the checks that need no partition.

use super::Demand;
use crate::Result;
use crate::data::{Costs, Prices, Wanted};
use crate::error::{refuse, within};
use crate::named::Named;
use crate::op::own::Program;
use crate::op::{ElementType, Op, Operation};
use crate::plan::Machine;
use crate::spec::{Algorithm, Backend, CostScale, RunSpec, Schedule, Setting};
use crate::text::duration;

const MAX_BINS: u64 = 4096;
const MAX_GPU_BINS: u64 = 64;
/// Kernels are written out for each of them.
const MOST_GPU_FIELDS: u64 = 64;

pub fn demand(spec: &RunSpec) -> Result<Demand> {
    spec.family().demand(spec)
}

/// Checks the settings that do not depend on the data, and says what they want of it.
pub fn wanted(spec: &RunSpec, machine: &Machine) -> Result<Wanted> {
    let RunSpec { algorithm, backend, op, .. } = *spec;
    let gpu = backend == Backend::Gpu;
    if !algorithm.runs_on(backend) {
        refuse!("{algorithm} runs only on the CPU");
    }
    if !algorithm.takes_operator() && (op != Op::default() || spec.kernel.is_some() || spec.tuple != 1) {
        refuse!("{algorithm} takes single numbers and no operator; leave out --op, --kernel and --tuple");
    }
    if spec.asks_for_segments() && !algorithm.takes_segments() {
        let able = Algorithm::ALL.iter().filter(|other| other.takes_segments()).map(Algorithm::to_string);
        let able = Vec::from_iter(able).join(", ");
        refuse!("{algorithm} takes no segments, initial value or --reverse; these do: {able}");
    }
    let own = spec.program()?;
    if let Some(own) = &own {
        check_own(spec, own)?;
    }
    if !Setting::Tuple.row().counts.contains(&spec.tuple) {
        refuse!("the tuple size is {}, but must be 1, 2 or 4", spec.tuple);
    }
    if !op.can_be_scanned() && (algorithm.is_scan() || algorithm.is_network()) {
        refuse!("{op} cannot be scanned or run in a network, since every value would be a whole array");
    }
    if op.has_bins() {
        let most = if gpu { MAX_GPU_BINS } else { MAX_BINS };
        within("the number of bins", spec.bins, 1..=most, "every worker keeps all of them")?;
    }
    if spec.in_place && spec.uses(Setting::InPlace) && !op.is_closed() {
        refuse!("{op} cannot be scanned in place, since its values are larger than its items");
    }
    if op.needs_network() && !algorithm.is_network() {
        refuse!("{op} runs only in a network or a tree, such as {}", Algorithm::NETWORK);
    }
    let real_times = spec.cost_scale() == CostScale::Real;
    if real_times && gpu {
        refuse!(
            "costs with a unit are simulated, and the simulated clock models CPU threads; \
             run on the CPU, or leave out --cost-unit"
        );
    }
    if spec.is_simulated() && spec.schedule == Schedule::Rayon && spec.uses(Setting::Schedule) {
        let remedy = if real_times {
            "costs with a unit always are, so try stealing, which is nearest to it"
        } else {
            "set the clock to measured"
        };
        refuse!("the rayon schedule cannot be simulated, since rayon makes its own choices; {remedy}");
    }
    if !spec.prices.is_none_or(Prices::are_in_range) {
        refuse!("the simulated clock's prices must be from 0 to 1,000,000 ns");
    }
    Setting::Repeat.check(spec.repeat.unwrap_or(1))?;
    let Demand { length, shaping, .. } = demand(spec)?;
    Ok(Wanted {
        element: spec
            .element
            .or(own.as_ref().map(|own| own.element))
            .or(op.takes_letters().then_some(ElementType::U32)),
        op,
        numbers_per_item: own.as_ref().map_or(spec.tuple as usize * op.arity(), |own| own.arity),
        arity: own.map_or(op.arity(), |own| own.arity),
        length,
        shaping,
        allows_64_bits: !gpu || (machine.device.int64 && machine.device.float64),
    })
}

fn check_own(spec: &RunSpec, own: &Program) -> Result<()> {
    if spec.op != Op::default() {
        refuse!("there are two operators, {} and your own; leave one out", spec.op);
    }
    if spec.in_place && spec.uses(Setting::InPlace) && own.layout.bytes() != own.arity * own.element.bytes() {
        refuse!("your operator cannot be scanned in place, since its values are not the size of its items");
    }
    if spec.backend == Backend::Gpu {
        let why = "on a GPU, every invocation holds several values";
        within("the count of numbers in Value", own.fields.len() as u64, 1..=MOST_GPU_FIELDS, why)?;
    }
    Ok(())
}

/// What a run says of the scale of its costs.
pub fn note_on_costs(spec: &RunSpec, costs: &Costs) -> Option<String> {
    match spec.cost_scale() {
        CostScale::Absent => None,
        CostScale::Relative => Some(
            "The costs have no unit, so only their proportions are kept. If they are times, give --cost-unit."
                .to_owned(),
        ),
        CostScale::Real => {
            let total = duration(costs.rounds(&(0..costs.length)) as f64);
            Some(format!("The costs are real times, {total} in all, so the run is simulated at those times."))
        }
    }
}

pub fn operation(
    spec: &RunSpec,
    given: ElementType,
    length: u64,
    machine: &Machine,
    notes: &mut Vec<String>,
) -> Result<Operation> {
    let (gpu, device) = (spec.backend == Backend::Gpu, &machine.device);
    if let Some(own) = spec.program()? {
        if given != own.element {
            notes.push(format!("Your `item` takes {}, so the {given} values were converted.", own.element));
        }
        if gpu {
            own.elements.iter().try_for_each(|element| device.require(*element))?;
        } else if !spec.is_simulated() {
            notes.push(
                "On the CPU your operator is interpreted, so compiled code would be much faster.".to_owned(),
            );
        }
        within("the length", length, 0..=u32::MAX.into(), "`item` takes an index of 32 bits")?;
        return Ok(Operation::own(own));
    }
    let mut element = given;
    if let Some(why) = spec.op.why_converted(given) {
        let narrow = gpu && !(device.int64 && device.float64);
        element = if narrow { ElementType::F32 } else { ElementType::F64 };
        notes.push(format!("The {} {why}, so the {given} values were converted to {element}.", spec.op));
    } else if spec.element.is_none() && !spec.op.takes_letters() {
        notes.push(format!("The type {element} was chosen to suit the data."));
    }
    let operation = spec.operation(element)?;
    if gpu {
        device.require(element)?;
    }
    check_countable(spec.op, length)?;
    Ok(operation)
}

/// Indices and counts are as wide as the element, and 32 bits on the GPU.
pub fn check_countable(op: Op, length: u64) -> Result<()> {
    if op.counts() {
        let why = "this operator counts items in 32 bits";
        within("the length", length, 0..=u64::from(u32::MAX) - 1, why)?;
    }
    Ok(())
}
