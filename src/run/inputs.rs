//! A run's data and costs, and keeping them from one run to the next.

use std::sync::Arc;

use super::missing;
use crate::data::{Array, CostFile, Costs, Gaps, Opened, Source, Structure, Wanted, Workload};
use crate::error::refuse;
use crate::op::ElementType;
use crate::pattern::{self, Planned};
use crate::plan::Machine;
use crate::spec::{Backend, RunSpec, Setting};
use crate::text::{counted, grouped};
use crate::{Control, Result, host};

/// Beyond this, the inputs that were used longest ago are let go.
const KEPT_BYTES: usize = 2 << 30;
/// A running sum, in a list that doubles as it grows and is then copied.
const BYTES_PER_COST: u64 = 24;

/// All that decides a run's data and costs.
#[derive(Debug, PartialEq)]
struct InputKey {
    data: Source,
    wanted: Wanted,
    workload: Workload,
    skip_missing: bool,
    costs: Option<CostFile>,
    row: Option<u64>,
}

#[derive(Clone, Debug)]
struct Described {
    element: ElementType,
    costs: Costs,
    missing_rows: Arc<Gaps>,
    structure: Structure,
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

pub struct Loaded {
    pub planned: Planned,
    pub input: Arc<Array>,
    /// Those that `input` leaves out.
    pub missing_rows: Arc<Gaps>,
}

enum Data {
    Opened(Box<Opened>),
    Kept(Arc<Array>),
}

/// For an operator that takes letters, typed values are read as such.
pub fn open_data(spec: &RunSpec, wanted: &Wanted, control: &Control) -> Result<Opened> {
    let (Source::Values(text), true) = (&spec.data, spec.op.takes_letters()) else {
        return spec.data.open(wanted, spec.skip_missing, control);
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
            wanted: wanted.clone(),
            workload: if spec.uses(Setting::Workload) { spec.workload } else { Workload::Uniform },
            skip_missing: spec.skip_missing,
            costs: spec.costs.as_ref().filter(|_| spec.uses(Setting::Costs)).map(|path| CostFile {
                path: path.clone(),
                column: spec.cost_column.clone(),
                unit: spec.cost_unit,
                skip_missing: spec.skip_missing,
                holds_the_data: spec.data.path().is_some_and(|data| host::is_same_file(data, path)),
            }),
            row: pattern::demand(spec)?.row,
        };
        let (described, data) = match cache.and_then(|cache| cache.0.iter().find(|(own, ..)| *own == key)) {
            Some((_, described, array)) => (described.clone(), Data::Kept(Arc::clone(array))),
            None => {
                let (described, opened) = key.open(wanted, control, open)?;
                (described, Data::Opened(opened.into()))
            }
        };
        let costs = if !spec.uses(Setting::Costs) {
            Costs::uniform(described.costs.length)
        } else {
            described.costs.clone()
        };
        let mut planned = pattern::plan(spec, described.element, (costs, &described.structure), machine)?;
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
    ) -> Result<Loaded> {
        let Self { mut planned, key, described, data } = self;
        let written =
            planned.room(spec).map_or(0, |(layout, count)| count.saturating_mul(layout.bytes() as u64));
        let operation = &mut planned.operation;
        // A software adapter keeps its own copies in the host's memory.
        let copies = if spec.backend == Backend::Gpu && machine.device.software { 2 } else { 1 };
        let input = match data {
            Data::Kept(array) => array,
            Data::Opened(opened) => {
                let read = opened.length.saturating_mul(operation.item_bytes() as u64);
                host::reserve("the data", read.saturating_add(written).saturating_mul(copies))?;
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
        let missing_rows = Arc::clone(&described.missing_rows);
        if let Some(InputCache(kept)) = cache {
            kept.retain(|(own, ..)| *own != key);
            kept.push((key, described, Arc::clone(&input)));
            while kept.len() > 1
                && kept.iter().map(|(.., array)| array.bytes().len()).sum::<usize>() > KEPT_BYTES
            {
                kept.remove(0);
            }
        }
        Ok(Loaded { planned, input, missing_rows })
    }
}

impl InputKey {
    fn open(
        &self,
        wanted: Wanted,
        control: &Control,
        open: impl FnOnce(&Wanted) -> Result<Opened>,
    ) -> Result<(Described, Opened)> {
        let mut listed = self.costs.as_ref().map(|file| file.read(control)).transpose()?;
        if let (Some(listed), Source::Generate { length: None, .. }) = (&mut listed, &self.data) {
            // The costs are all that there is of these items.
            let missing = listed.costs.extract_if(.., |cost| cost.is_nan()).count() as u64;
            listed
                .notes
                .extend((missing > 0).then(|| format!("Left out {}.", counted(missing, "missing cost"))));
        }
        let length = listed.as_ref().map_or(wanted.length, |listed| listed.costs.len() as u64);
        let wanted = &Wanted { length, ..wanted };
        let leave_out = |opened| missing::leave_out(opened, wanted, control);
        let (mut opened, missing_rows, structure) = open(wanted)?.shaped(wanted, leave_out, control)?;
        let mut notes = std::mem::take(&mut opened.notes);
        let costs = match (listed, opened.row_lengths.take()) {
            (Some(listed), _) => {
                notes.extend(listed.notes);
                self.scaled(listed.costs, opened.length, &missing_rows)?
            }
            (None, Some(row_lengths)) if self.workload == Workload::Uniform => {
                host::reserve("the costs", opened.length.saturating_mul(BYTES_PER_COST))?;
                Costs::of_rounds(&row_lengths)
            }
            (None, _) => Costs::of(self.workload, opened.length, self.row),
        };
        Ok((
            Described { element: opened.element, costs, missing_rows: missing_rows.into(), structure, notes },
            opened,
        ))
    }

    /// The costs of the `length` items that are there, from one for each row.
    fn scaled(&self, mut costs: Vec<f64>, length: u64, missing_rows: &Gaps) -> Result<Costs> {
        let rows = length + missing_rows.positions().len() as u64;
        if costs.len() as u64 != rows {
            let (costs, items) = (counted(costs.len() as u64, "cost"), counted(rows, "item"));
            refuse!("there are {costs} for {items}; give one for each, or leave the length automatic");
        }
        let mut gaps = missing_rows.marks();
        costs.retain(|_| gaps.next() == Some(false));
        if let Some(item) = costs.iter().position(|cost| cost.is_nan()) {
            let index = grouped(missing_rows.position_of(item) as u64);
            refuse!("the item at index {index} has a value but no cost, so it cannot be left out");
        } else if costs.iter().all(|cost| *cost == 0.0) {
            refuse!("every cost is zero, once the missing items are left out");
        }
        host::reserve("the costs", length.saturating_mul(BYTES_PER_COST))?;
        let Some(unit) = self.costs.as_ref().and_then(|file| file.unit) else {
            return Ok(Costs::in_proportion(&costs));
        };
        costs.iter_mut().for_each(|cost| *cost *= unit.nanoseconds());
        Costs::of_times(&costs)
    }
}
