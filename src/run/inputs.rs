//! A run's data and costs, and keeping them from one run to the next.

use std::path::PathBuf;
use std::sync::Arc;

use crate::data::{Array, Costs, Opened, Source, Wanted, Workload, read_costs};
use crate::error::refuse;
use crate::op::{ElementType, Op};
use crate::pattern::{self, Planned};
use crate::plan::Machine;
use crate::spec::{Backend, RunSpec, Setting};
use crate::text::counted;
use crate::{Control, Result, host};

/// Beyond this, the inputs that were used longest ago are let go.
const KEPT_BYTES: usize = 2 << 30;

/// All that decides a run's data and costs.
#[derive(Debug, PartialEq)]
struct InputKey {
    data: Source,
    wanted: (Option<ElementType>, Op, usize, u64, bool),
    workload: Workload,
    costs: Option<PathBuf>,
    row: Option<u64>,
}

#[derive(Clone, Debug)]
struct Described {
    element: ElementType,
    costs: Costs,
    notes: Vec<String>,
}

/// Inputs that a series of runs has loaded, the latest last.
#[derive(Debug, Default)]
pub struct InputCache(Vec<(InputKey, Described, Arc<Array>)>);

/// A plan whose data has been opened, and perhaps not yet loaded.
pub struct Inputs {
    pub planned: Planned,
    key: InputKey,
    described: Described,
    data: Data,
}

enum Data {
    Opened(Opened),
    Kept(Arc<Array>),
}

/// For an operator that takes letters, typed values are read as such.
pub fn open_data(spec: &RunSpec, wanted: &Wanted, control: &Control) -> Result<Opened> {
    let (Source::Values(text), true) = (&spec.data, spec.op.takes_letters()) else {
        return spec.data.open(wanted, control);
    };
    let letters = || text.chars().filter(|letter| !letter.is_whitespace() && *letter != ',');
    if let Some(letter) = letters().find(|letter| !letter.is_ascii_graphic()) {
        refuse!(
            "{} joins ASCII letters, digits and signs, and \"{}\" is none",
            spec.op,
            letter.escape_debug()
        );
    }
    Opened::ready(Array::from_slice(&Vec::from_iter(letters().map(u32::from)))?, wanted)
}

impl Inputs {
    pub fn open(
        spec: &RunSpec,
        machine: &Machine,
        (cache, control): (Option<&InputCache>, &Control),
        open: impl FnOnce(&Wanted) -> Result<Opened>,
    ) -> Result<Self> {
        let wanted = pattern::wanted(spec, machine)?;
        let key = InputKey {
            data: spec.data.clone(),
            wanted: (
                wanted.element,
                wanted.op,
                wanted.numbers_per_item,
                wanted.length,
                wanted.allows_64_bits,
            ),
            workload: if spec.uses(Setting::Workload) { spec.workload } else { Workload::Uniform },
            costs: spec.costs.clone().filter(|_| spec.uses(Setting::Costs)),
            row: pattern::demand(spec)?.row,
        };
        let (described, data) = match cache.and_then(|cache| cache.0.iter().find(|(own, ..)| *own == key)) {
            Some((_, described, array)) => (described.clone(), Data::Kept(Arc::clone(array))),
            None => {
                let (described, opened) = key.open(wanted, control, open)?;
                (described, Data::Opened(opened))
            }
        };
        let costs = if !spec.uses(Setting::Costs) {
            Costs::uniform(described.costs.length)
        } else {
            described.costs.clone()
        };
        let mut planned = pattern::plan(spec, described.element, costs, machine)?;
        let notes = &mut planned.work.summary.notes;
        planned.work.summary.from_data = notes.len()..notes.len() + described.notes.len();
        notes.extend_from_slice(&described.notes);
        Ok(Self { planned, key, described, data })
    }

    pub fn load(
        self,
        spec: &RunSpec,
        machine: &Machine,
        (cache, control): (Option<&mut InputCache>, &Control),
    ) -> Result<(Planned, Arc<Array>)> {
        let Self { mut planned, key, described, data } = self;
        let operation = &mut planned.operation;
        let output_bytes = if spec.algorithm.is_scan() { operation.layout().bytes() } else { 0 };
        // A software adapter keeps its own copies in the host's memory.
        let copies = if spec.backend == Backend::Gpu && machine.device.software { 2 } else { 1 };
        let item_bytes = (operation.item_bytes() + output_bytes) as u64 * copies;
        let input = match data {
            Data::Kept(array) => array,
            Data::Opened(opened) => {
                host::reserve("the data", opened.length.saturating_mul(item_bytes))?;
                Arc::new(opened.load(control)?.converted(operation.element)?)
            }
        };
        if spec.op.has_bins() {
            operation.edges = input.bin_edges(spec.bins as usize);
            let edges = crate::op::Value::list(operation.edges.iter().copied());
            if (1..16).contains(&operation.edges.len()) {
                planned.work.summary.notes.push(format!("The bins are split at {}.", edges.rounded(4)));
            }
        }
        if let Some(InputCache(kept)) = cache {
            kept.retain(|(own, ..)| *own != key);
            kept.push((key, described, Arc::clone(&input)));
            while kept.len() > 1
                && kept.iter().map(|(.., array)| array.bytes().len()).sum::<usize>() > KEPT_BYTES
            {
                kept.remove(0);
            }
        }
        Ok((planned, input))
    }
}

impl InputKey {
    fn open(
        &self,
        wanted: Wanted,
        control: &Control,
        open: impl FnOnce(&Wanted) -> Result<Opened>,
    ) -> Result<(Described, Opened)> {
        let weights = self.costs.as_deref().map(|path| read_costs(path, control)).transpose()?;
        let length = weights.as_ref().map_or(wanted.length, |weights| weights.len() as u64);
        let mut opened = open(&Wanted { length, ..wanted })?;
        let costs = match (weights, opened.row_lengths.take()) {
            (Some(_), _) if length != opened.length => {
                let (costs, items) = (counted(length, "cost"), counted(opened.length, "item"));
                refuse!("there are {costs} for {items}; give one for each, or leave the length automatic");
            }
            (Some(weights), _) => Costs::in_proportion(&weights),
            (None, Some(row_lengths)) => Costs::of_rounds(&row_lengths),
            (None, None) => Costs::of(self.workload, opened.length, self.row),
        };
        Ok((Described { element: opened.element, costs, notes: std::mem::take(&mut opened.notes) }, opened))
    }
}
