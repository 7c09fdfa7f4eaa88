//! Plans a whole [`RunSpec`] through its family, and holds the steps that families share.

use super::Work;
use super::inputs::{note_on_costs, operation};
use super::repeats::say_what_repeats;
use crate::Result;
use crate::data::{Costs, Structure, Workload};
use crate::error::refuse;
use crate::named::Named;
use crate::op::{ElementType, Layout, Op, Operation};
use crate::plan::{
    Dependence, FOLD_LANES, Injection, Machine, Policy, Problem, RangePlan, SCAN_BLOCK, Target,
};
use crate::spec::{Algorithm, CostScale, Fault, Join, MAX_THREADS, RunSpec, Schedule, Setting};
use crate::text::{counted, grouped};
use crate::verify::{Status, Verdict};

pub struct Planned {
    pub work: Work,
    pub operation: Operation,
    pub costs: Costs,
    pub injection: Option<Injection>,
}

/// Plans `spec`, which [`wanted`](super::wanted) has accepted, for items of type `element` that have `costs`.
pub fn plan(
    spec: &RunSpec,
    element: ElementType,
    (costs, structure): (Costs, &Structure),
    machine: &Machine,
) -> Result<Planned> {
    if let Some(fault) = spec.fault.filter(|fault| !spec.has_place_for(*fault)) {
        let places = Algorithm::ALL.iter().filter(|algorithm| algorithm.about().faults.contains(&fault));
        let places = Vec::from_iter(places.map(|algorithm| algorithm.name())).join(" or ");
        let (run, places) = match (spec.has_segments(), places.is_empty()) {
            (true, _) => ("a run in segments".to_owned(), places + " without them"),
            _ if spec.is_on_ladder() => ("a textbook kernel".to_owned(), "upsweep's own".to_owned()),
            (false, true) => (spec.algorithm.to_string(), "segments".to_owned()),
            (false, false) => (spec.algorithm.to_string(), places),
        };
        refuse!("{run} has no place for {fault}, which needs {places}");
    }
    let (length, mut notes) = (costs.length, Vec::new());
    let operation = operation(spec, element, length, machine, &mut notes)?;
    let (target, problem) = (Target::default(), None);
    let mut planner = Planner {
        spec,
        length,
        costs: &costs,
        structure,
        operation: &operation,
        machine,
        notes,
        target,
        problem,
    };
    let mut work = spec.family().plan(&mut planner)?;
    let Planner { mut notes, target, .. } = planner;

    let ignored = spec.differing(&RunSpec::default()).into_iter().filter(|setting| !spec.uses(*setting));
    // An engine that has no other join than an ordered one has no use for the setting, yet honours it.
    let is_ordered = matches!(work.summary.depends_on, Some(Dependence::Nothing | Dependence::Device));
    let is_honoured =
        |setting: &Setting| *setting == Setting::Join && spec.join == Join::Ordered && is_ordered;
    let ignored: Vec<_> = ignored.filter(|setting| !is_honoured(setting)).map(Setting::key).collect();
    if !ignored.is_empty() {
        let backend = spec.backend.to_string().to_uppercase();
        notes.push(format!("Not used by {} on the {backend}: {}.", spec.algorithm, ignored.join(", ")));
    }
    notes.extend(note_on_costs(spec, &costs));
    let summary = &mut work.summary;
    summary.notes.splice(0..0, notes);
    (summary.length, summary.element) = (length, Some(operation.element));
    summary.rounds = Some(costs.rounds(&(0..length))).filter(|_| !costs.is_uniform() && !costs.are_times);
    summary.relative_costs = (spec.cost_scale() == CostScale::Relative).then(|| costs.clone());
    say_what_repeats(spec, &operation, summary);
    Ok(Planned { work, operation, costs, injection: spec.fault.map(|fault| Injection { fault, target }) })
}

/// For a run that was not found wrong in spite of its fault.
pub fn why_unseen(fault: Fault, spec: &RunSpec, verdict: &Verdict) -> String {
    let op = spec.op_name();
    let reason = match fault {
        _ if fault.reorders() && spec.commutes() => format!("{op} commutes. Try {}", Op::showing_order()),
        _ if verdict.status != Status::Exact => {
            return format!(
                "The fault {fault} was not found: whatever it did here, rounding could have done too."
            );
        }
        Fault::UnorderedJoin => {
            "the chunks happened to be joined in order. Try more threads or chunks".to_owned()
        }
        _ if !spec.uses(Setting::Op) => "on this data it changed no output".to_owned(),
        _ => format!("on this data it changed no answer of {op}. Try a sum of more items"),
    };
    format!("The fault {fault} did no harm: {reason}.")
}

/// What a family plans from, and the notes that it has made so far.
pub struct Planner<'a> {
    pub spec: &'a RunSpec,
    pub length: u64,
    pub costs: &'a Costs,
    pub structure: &'a Structure,
    pub operation: &'a Operation,
    pub machine: &'a Machine,
    pub notes: Vec<String>,
    /// Where the fault strikes, once [`aim`](Self::aim) has chosen.
    pub target: Target,
    /// In place of the operation's, for a scan that is part of another pattern.
    problem: Option<Problem>,
}

impl Planned {
    /// The kind and count of the values that a run of `spec` writes, if it has an array.
    pub fn room(&self, spec: &RunSpec) -> Option<(Layout, u64)> {
        let own = self.work.finisher.as_ref().map(|finisher| finisher.room(&self.operation));
        own.or_else(|| spec.algorithm.is_scan().then(|| (self.operation.layout(), self.costs.length)))
    }
}

impl Planner<'_> {
    /// Lays out the scan that this run is built on, as a sound run of `spec` whose values are those of `problem`.
    pub fn inner_scan(&mut self, spec: RunSpec, problem: Option<Problem>) -> Result<Work> {
        let spec = &RunSpec { fault: None, in_place: false, ..spec };
        let mut inner = Planner { spec, problem, notes: std::mem::take(&mut self.notes), ..*self };
        let work = spec.algorithm.family().plan(&mut inner)?;
        self.notes = inner.notes;
        Ok(work)
    }

    pub fn has(&self, fault: Fault) -> bool {
        self.spec.fault == Some(fault)
    }

    /// Whether the engine is to treat the operator as one that commutes.
    pub fn commutes(&self) -> bool {
        self.operation.commutes() || self.has(Fault::UnorderedJoin)
    }

    /// The CPU's threads. The automatic count is at least `least`.
    pub fn threads(&mut self, least: u64) -> Result<usize> {
        let (spec, cores) = (self.spec, self.machine.cores as u64);
        let threads = Setting::Threads.check(spec.threads.unwrap_or(cores.max(least).min(MAX_THREADS)))?;
        if spec.threads.is_none() {
            self.notes.push(format!("The automatic thread count is {threads}."));
        }
        if threads > cores && !spec.is_simulated() {
            let cores = counted(cores, "core");
            self.notes.push(format!("{threads} threads take turns on {cores}, which stretches the times."));
        }
        if spec.pin && spec.uses(Setting::Pin) && !spec.is_simulated() {
            let note = match crate::cpu::can_pin() {
                true => "Each worker is pinned to one core.",
                false => "The workers are not pinned, since upsweep cannot do that on this system.",
            };
            self.notes.push(note.to_owned());
        }
        Ok(threads as usize)
    }

    /// How the CPU's workers share out a reduction, with nothing that would hide an unordered join.
    pub fn policy(&mut self) -> Policy {
        let RunSpec { schedule, chunk, join, workload, ref costs, .. } = *self.spec;
        if !self.has(Fault::UnorderedJoin) {
            return Policy { schedule, chunk, join };
        }
        let is_even = workload == Workload::Uniform && costs.is_none();
        if schedule != Schedule::Static && (!is_even || schedule == Schedule::Cyclic) {
            return Policy { schedule, chunk, join: Join::Worker };
        }
        self.notes.push(format!(
            "Here the {schedule} schedule may keep the chunks in order, so the fault deals them round."
        ));
        Policy { schedule: Schedule::Cyclic, chunk, join: Join::Worker }
    }

    /// What a GPU's plan needs to know of the data and the operator.
    pub fn problem(&mut self) -> Result<Problem> {
        /// How often a loop in the user's operator is taken to turn for one item, which cannot be known.
        const OWN_TURNS: u64 = 64;
        if let Some(problem) = self.problem {
            return Ok(problem);
        }
        let (own, value_bytes) = (self.operation.own.as_ref(), self.operation.layout().bytes() as u64);
        let own_turns = if own.is_some_and(|own| own.has_loops) { OWN_TURNS } else { 0 };
        // Scratch, and the faults of a team, need each invocation's own share.
        let needs_shares =
            self.spec.scratch.is_some() || self.has(Fault::MissingBarrier) || self.has(Fault::MissingSingle);
        let shares_counts = self.operation.op.has_bins() && !needs_shares;
        Ok(Problem {
            length: self.length,
            item_bytes: self.operation.item_bytes() as u64,
            value_bytes,
            output_bytes: value_bytes,
            padded_bytes: own.map_or(if shares_counts { 4 } else { value_bytes }, |own| own.padded_bytes),
            shares_counts,
            is_packed: true,
            is_array: self.operation.is_array(),
            commutes: self.commutes(),
            item_rounds: self.machine.device.rounds_to_plan_for(self.costs.most_rounds(), &mut self.notes)?
                + own_turns,
        })
    }

    /// If the fault strikes a block, chooses one of `count` blocks of `size` items, which end at item
    /// `end`: about a third of the way along, and never the first for a carry.
    pub fn aim(&mut self, count: u64, size: u64, end: u64) -> Result<()> {
        let (fault, least, lacking) = match self.spec.fault {
            Some(fault @ (Fault::DropChunk | Fault::DoubleChunk)) => (fault, 0, "a whole block"),
            Some(fault @ Fault::SkipCarry) => (fault, 1, "a second block"),
            _ => return Ok(()),
        };
        let first = (count / 3).max(least);
        if first >= count {
            refuse!("{fault} needs {lacking} to strike, and this run is too short; use more items");
        }
        self.target = Target { size, first, period: count, end };
        Ok(())
    }

    /// Makes `plan` run one of its chunks twice or never, if that is the fault.
    pub fn miscount(&mut self, plan: &mut RangePlan) -> Result<()> {
        self.aim(plan.chunks, plan.chunk, self.length)?;
        let runs =
            if self.has(Fault::DropChunk) { Some(0) } else { self.has(Fault::DoubleChunk).then_some(2) };
        plan.miscount = runs.map(|runs| (self.target.first, runs));
        Ok(())
    }

    /// The most joins that an item passes through when the CPU's leaf loop folds `items`.
    pub fn fold_depth(&self, items: u64) -> u64 {
        if self.operation.own.is_some() {
            return items + 1;
        }
        let lanes = (FOLD_LANES / self.operation.channels) as u64;
        // A last chunk too short for the lanes is folded serially.
        (items.div_ceil(lanes) + u64::from(lanes.ilog2())).max(lanes).min(items)
    }

    /// The same for a scan of `items` in chunks: along one leaf block, and then from block to block.
    pub fn scan_depth(&self, items: u64, chunk: u64) -> u64 {
        let block = chunk.min(SCAN_BLOCK as u64);
        // A chunk may begin and end with a short block, and the last item may be one of its own.
        (block + 3).saturating_add(items / block).saturating_add(items.div_ceil(chunk).saturating_mul(3))
    }

    pub fn explain(&mut self, plan: &RangePlan) {
        let automatic = plan.automatic_chunk();
        if self.spec.chunk.is_none() {
            self.notes.push(format!("The automatic chunk is {}.", grouped(automatic)));
        } else if automatic != plan.chunk {
            self.notes.push(format!("The automatic chunk would be {}.", grouped(automatic)));
        }
        self.explain_join(plan);
    }

    pub fn explain_join(&mut self, plan: &RangePlan) {
        if plan.ordered && self.spec.join == Join::Auto {
            self.notes.push(format!("The join is ordered, since {} does not commute.", self.spec.op_name()));
        }
    }
}
