//! What a [`RunSpec`] asks of its data and its machine, and the checks that need no partition.

use super::tiling::near_square;
use super::{DeviceLimits, Tiling};
use crate::data::{Prices, Wanted};
use crate::error::{refuse, within};
use crate::op::{ElementType, Op, Operation};
use crate::spec::{Algorithm, Backend, Clock, RunSpec, Schedule};
use crate::{Error, Result};

pub const MAX_THREADS: u64 = 1024;
const MAX_BINS: u64 = 4096;
const MAX_GPU_BINS: u64 = 64;
const MAX_REPEAT: u64 = 1_000_000;
const DEFAULT_LENGTH: u64 = 65_536;
/// Items in a row when only the league is given.
const ROW_FOR_LEAGUE: u64 = 64;
const NETWORK_LENGTH: u64 = 16;
const DEAREST_PRICE_NS: f64 = 1e6;

pub struct Machine {
    pub cores: usize,
    pub device: DeviceLimits,
}

pub fn check_threads(threads: u64) -> Result<usize> {
    Ok(within("the thread count", threads, 1..=MAX_THREADS, "the most that a pool has")? as usize)
}

/// Checks the settings that do not depend on the data, and says what they want of it.
pub fn wanted(spec: &RunSpec, machine: &Machine) -> Result<Wanted> {
    let RunSpec { algorithm, backend, op, .. } = *spec;
    let gpu = backend == Backend::Gpu;
    if !algorithm.runs_on(backend) {
        refuse!("{algorithm} runs only on the CPU");
    }
    if ![1, 2, 4].contains(&spec.tuple) {
        refuse!("the tuple size is {}, but must be 1, 2 or 4", spec.tuple);
    }
    if op == Op::Histogram && (algorithm.is_scan() || algorithm.is_network()) {
        refuse!("histogram cannot be scanned or run in a network, since every value would be a whole array");
    }
    if op == Op::Histogram {
        let most = if gpu { MAX_GPU_BINS } else { MAX_BINS };
        within("the number of bins", spec.bins, 1..=most, "every worker keeps all of them")?;
    }
    if spec.in_place && spec.uses("in_place") && !op.is_closed() {
        refuse!("{op} cannot be scanned in place, since its values are larger than its items");
    }
    if spec.in_place && spec.withhold && algorithm == Algorithm::SinglePassScan {
        refuse!("tiles cannot withhold their state in place, since the fallback rereads the input");
    }
    if op == Op::Concat && !algorithm.is_network() {
        refuse!("concat joins letters in a network or a tree, such as kogge-stone or pairwise-reduce");
    }
    if spec.clock == Clock::Simulated && spec.schedule == Schedule::Rayon && spec.uses("schedule") {
        refuse!(
            "the rayon schedule cannot be simulated, since rayon makes its own choices; set the clock to measured"
        );
    }
    let Prices { item_ns, round_ns, claim_ns, barrier_ns, launch_ns } = spec.prices.unwrap_or_default();
    if ![item_ns, round_ns, claim_ns, barrier_ns, launch_ns]
        .iter()
        .all(|price| (0.0..=DEAREST_PRICE_NS).contains(price))
    {
        refuse!("the simulated clock's prices must be from 0 to 1,000,000 ns");
    }
    within("the repeat count", spec.repeat.unwrap_or(1), 1..=MAX_REPEAT, "timed runs")?;
    let length = match (algorithm, spec.league) {
        (Algorithm::MdrangeReduce, _) if !spec.extents.is_empty() => tiling(spec, 0)?.points(),
        (Algorithm::TeamReduce, Some(league)) => {
            ROW_FOR_LEAGUE
                * within(
                    "the league",
                    league,
                    0..=u64::MAX / ROW_FOR_LEAGUE,
                    "its items are counted in 64 bits",
                )?
        }
        _ if algorithm.is_network() => NETWORK_LENGTH,
        _ => DEFAULT_LENGTH,
    };
    Ok(Wanted {
        element: spec.element.or((op == Op::Concat).then_some(ElementType::U32)),
        op,
        numbers_per_item: spec.tuple as usize * op.arity(),
        length,
        allows_64_bits: !gpu || (machine.device.int64 && machine.device.float64),
    })
}

pub fn operation(
    spec: &RunSpec,
    given: ElementType,
    length: u64,
    machine: &Machine,
    notes: &mut Vec<String>,
) -> Result<Operation> {
    let (gpu, device) = (spec.backend == Backend::Gpu, &machine.device);
    let mut element = given;
    if spec.op == Op::Mean && !given.is_float() {
        let narrow = gpu && !(device.int64 && device.float64);
        element = if narrow { ElementType::F32 } else { ElementType::F64 };
        notes.push(format!("The mean divides, so the {given} values were converted to {element}."));
    } else if spec.element.is_none() && spec.op != Op::Concat {
        notes.push(format!("The type {element} was chosen to suit the data."));
    }
    let operation = Operation::new(spec.op, element, spec.tuple as usize, spec.bins as usize)?;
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

impl DeviceLimits {
    /// The kernels move every value as words, so `f64` needs 64-bit integers too.
    pub fn require(&self, element: ElementType) -> Result<()> {
        let missing = match element {
            ElementType::F64 if !self.float64 => "SHADER_F64",
            _ if element.bytes() == 8 && !self.int64 => "SHADER_INT64",
            _ => return Ok(()),
        };
        Err(Error::Unsupported(format!("{element} needs the GPU feature {missing}, which this device lacks")))
    }
}

pub fn tiling(spec: &RunSpec, length: u64) -> Result<Tiling> {
    Tiling {
        lower: spec.lower_bounds.clone(),
        extents: if spec.extents.is_empty() { near_square(length) } else { spec.extents.clone() },
        tile: spec.tile.clone(),
        tile_order: spec.tile_order,
        point_order: spec.point_order,
    }
    .completed()
}
