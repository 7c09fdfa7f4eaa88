//! The plan of a whole [`RunSpec`].

use super::inputs::{MAX_THREADS, operation, tiling};
use super::{
    Cargo, Circuit, GpuScanPlan, LeaguePlan, Machine, Plan, Policy, RangePlan, RowEnding, Sabotage, ScanPlan,
    ScanShape, ScratchRequest, Space, TeamPlan, TeamShape, Workgroup, automatic_chunk, automatic_share,
    check_grain, check_threads, fault, shape, workgroup_cap,
};
use crate::Result;
use crate::data::{Costs, Source};
use crate::error::{refuse, within};
use crate::op::{ElementType, Op, Operation};
use crate::spec::{Algorithm, Backend, Clock, Fault, Join, RunSpec};
use crate::text::{counted, grouped};

/// Accumulators that the CPU's leaf loop keeps side by side.
pub const FOLD_LANES: usize = 32;
/// The CPU's leaf scan restarts from the identity this often, which keeps float sums accurate.
pub const SCAN_BLOCK: usize = 1024;
const LONGEST_AUTOMATIC_ROW: u64 = 4096;

/// What an engine is asked to do.
pub enum Work {
    /// A range or multi-dimensional range on the CPU.
    Range {
        plan: RangePlan,
        space: Space,
    },
    /// Teams on the CPU.
    Teams {
        plan: TeamPlan,
        space: Space,
        ending: RowEnding,
    },
    Scan(ScanPlan),
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    GpuReduce(LeaguePlan),
    #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
    GpuScan(GpuScanPlan),
    /// On the CPU's threads, or in this one workgroup.
    Network {
        circuit: Circuit,
        #[cfg_attr(not(feature = "gpu"), allow(dead_code))]
        group: Option<(Workgroup, Cargo)>,
    },
}

pub struct Planned {
    pub work: Work,
    pub operation: Operation,
    pub threads: usize,
    /// The most additions that any input passes through.
    pub depth: u64,
    pub costs: Costs,
    pub sabotage: Option<Sabotage>,
    pub summary: Plan,
}

/// Plans `spec`, which [`wanted`](super::wanted) has accepted, for items of type `element` that have `costs`.
pub fn plan(asked: &RunSpec, element: ElementType, costs: Costs, machine: &Machine) -> Result<Planned> {
    let (length, mut notes) = (costs.length, Vec::new());
    let spec = &fault::exposed(asked, &mut notes)?;
    let operation = operation(spec, element, length, machine, &mut notes)?;
    let mut planner =
        Planner { spec, length, costs: &costs, operation: &operation, machine, threads: 1, notes };
    let (mut work, depth, mut summary) = match spec.backend {
        Backend::Cpu => planner.on_cpu()?,
        Backend::Gpu => planner.on_gpu()?,
    };
    let Planner { threads, mut notes, .. } = planner;
    let ignored: Vec<_> = asked.changed().into_iter().filter(|setting| !spec.uses(setting)).collect();
    if !ignored.is_empty() {
        let backend = spec.backend.to_string().to_uppercase();
        notes.push(format!("Not used by {} on the {backend}: {}.", spec.algorithm, ignored.join(", ")));
    }
    summary.notes.splice(0..0, notes);
    (summary.length, summary.element) = (length, Some(operation.element));
    summary.rounds = Some(costs.rounds(&(0..length))).filter(|_| !costs.is_uniform());
    let sabotage = spec.fault.map_or(Ok(None), |fault| fault::sabotage(fault, &mut work, length))?;
    Ok(Planned { work, operation, threads, depth, costs, sabotage, summary })
}

impl Cargo {
    pub fn of(operation: &Operation, costs: &Costs) -> Self {
        Self {
            length: costs.length,
            item_bytes: operation.item_bytes() as u64,
            value_bytes: operation.layout().bytes() as u64,
            is_array: operation.op == Op::Histogram,
            commutes: operation.op.commutes(),
            item_rounds: costs.most_rounds(),
        }
    }
}

struct Planner<'a> {
    spec: &'a RunSpec,
    length: u64,
    costs: &'a Costs,
    operation: &'a Operation,
    machine: &'a Machine,
    threads: usize,
    notes: Vec<String>,
}

/// The work, its depth and its summary.
type Outcome = Result<(Work, u64, Plan)>;

impl Planner<'_> {
    /// Whether the engine is to treat the operator as one that commutes.
    fn commutes(&self) -> bool {
        self.spec.op.commutes() || self.spec.fault == Some(Fault::UnorderedJoin)
    }

    fn network(&mut self, cargo: Option<Cargo>) -> Outcome {
        let spec = self.spec;
        let races = spec.fault == Some(Fault::MissingBarrier);
        let circuit = Circuit::new(spec.algorithm, self.length, spec.exclusive, races)?;
        let widest = circuit.steps.iter().map(|step| step.gates.len()).max().unwrap_or(1);
        if self.threads > widest {
            self.threads = widest;
            self.notes
                .push(format!("The widest step has work for only {}.", counted(widest as u64, "thread")));
        }
        if circuit.lanes > circuit.length {
            self.notes.push(format!("The identity pads the items to {}, a power of two.", circuit.lanes));
        }
        if spec.algorithm == Algorithm::StridedReduce && !spec.op.commutes() {
            self.notes
                .push(format!("The strided tree reorders its items, and {} does not commute.", spec.op));
        }
        let on_device = |cargo| {
            Workgroup::for_network(&circuit, &cargo, &self.machine.device).map(|group| (group, cargo))
        };
        let (group, steps) = (cargo.map(on_device).transpose()?, circuit.steps.len() as u64);
        let summary = Plan {
            threads: group.is_none().then_some(self.threads as u64),
            team_size: group.map(|(group, _)| group.team_size),
            workgroups: group.map(|_| 1),
            operations: Some(circuit.operations()),
            steps: Some(steps),
            ..Plan::default()
        };
        Ok((Work::Network { circuit, group }, steps, summary))
    }

    fn on_cpu(&mut self) -> Outcome {
        let spec = self.spec;
        let cores = self.machine.cores as u64;
        // A team size that was asked for is given the threads that it needs.
        let team = spec.team_size.filter(|_| spec.uses("team_size")).unwrap_or(1).min(64);
        self.threads = check_threads(spec.threads.unwrap_or(cores.max(team).min(MAX_THREADS)))?;
        if spec.threads.is_none() {
            self.notes.push(format!("The automatic thread count is {}.", self.threads));
        }
        if self.threads as u64 > cores && spec.clock == Clock::Measured {
            let cores = counted(cores, "core");
            self.notes
                .push(format!("{} threads take turns on {cores}, which stretches the times.", self.threads));
        }
        let policy = Policy { schedule: spec.schedule, chunk: spec.chunk, join: spec.join };
        match spec.algorithm {
            Algorithm::RangeReduce => self.range(policy),
            Algorithm::MdrangeReduce => self.tiles(policy),
            Algorithm::TeamReduce => self.teams(policy),
            network if network.is_network() => self.network(None),
            _ => self.scan(),
        }
    }

    fn range(&mut self, policy: Policy) -> Outcome {
        let plan = policy.plan(self.length, self.threads, self.commutes(), true)?;
        self.explain(&plan);
        let depth = self.fold_depth(plan.longest_chunk()).saturating_add(plan.join_depth());
        Ok((Work::Range { plan, space: Space::items(self.length) }, depth, Plan::of_range(&plan)))
    }

    fn tiles(&mut self, policy: Policy) -> Outcome {
        let (spec, tiling) = (self.spec, tiling(self.spec, self.length)?);
        let extents = shape(&tiling.extents);
        if tiling.points() != self.length {
            let (points, length) = (grouped(tiling.points()), grouped(self.length));
            refuse!("the extents {extents} hold {points} items, but the data has {length}");
        }
        if !spec.op.commutes() && !tiling.keeps_order() {
            refuse!(
                "{} does not commute, and these tiles reorder the items; use tiles of whole rows",
                spec.op
            );
        }
        if spec.extents.is_empty() {
            self.notes.push(format!("The automatic extents are {extents}."));
        }
        if spec.tile.is_empty() {
            self.notes.push(format!("The automatic tile is {}.", shape(&tiling.tile)));
        }
        let policy = Policy { chunk: policy.chunk.or(Some(1)), ..policy };
        let plan = policy.plan(tiling.tiles(), self.threads, self.commutes(), true)?;
        self.explain_join(&plan);
        let in_claim = tiling.sides().product::<u64>().saturating_mul(plan.longest_chunk());
        let depth = in_claim.saturating_add(plan.join_depth());
        Ok((Work::Range { plan, space: Space::tiles(&tiling) }, depth, Plan::of_tiles(&tiling, &plan)))
    }

    fn teams(&mut self, policy: Policy) -> Outcome {
        let spec = self.spec;
        let (shape, row) = self.rows(self.operation.layout().bytes().next_multiple_of(8) as u64)?;
        let grain = check_grain(spec.team_grain, self.threads)?;
        let plan = TeamPlan::new(&shape, policy, (self.threads, grain), self.commutes(), true)?;
        if spec.team_size.is_none() {
            self.notes.push(format!("The automatic team size is the grain, {grain}."));
        }
        if spec.vector_length > 1 {
            self.notes.push(format!("The vector length {} is run as 1 on the CPU.", spec.vector_length));
        }
        if let idle @ 1.. = self.threads - plan.league.workers * plan.team_size {
            self.notes.push(format!("The teams leave {} idle.", counted(idle as u64, "thread")));
        }
        self.explain(&plan.league);
        let members = plan.team_size as u64;
        let depth = (self.fold_depth(row.div_ceil(members)) + members + self.threads as u64)
            .saturating_add(plan.league.longest_chunk())
            .saturating_add(plan.league.join_depth().saturating_mul(plan.league.chunk.min(shape.league)));
        let summary = Plan { row: Some(row), ..Plan::of_teams(&plan) };
        let space = Space::blocks("row", shape.league, row, self.length);
        let ending = spec.scratch.map_or(RowEnding::Collective, |level| RowEnding::Scratch(level as usize));
        Ok((Work::Teams { plan, space, ending }, depth, summary))
    }

    /// The team shape and the row length. Staging in scratch takes `staged_bytes` for each member.
    fn rows(&mut self, staged_bytes: u64) -> Result<(TeamShape, u64)> {
        let (spec, length) = (self.spec, self.length);
        let (league, row) = match spec.league {
            Some(0) if length > 0 => refuse!("a league of 0 has no rows to hold {}", counted(length, "item")),
            Some(league) => (league, length.div_ceil(league.max(1)).max(1)),
            None if matches!(spec.data, Source::Matrix { .. }) => (length, 1),
            None => {
                // A teammate's share can be missed only if it has one.
                let shortest = if spec.fault == Some(Fault::MissingBarrier) { 2 } else { 1 };
                let row = (length / 32).clamp(shortest, LONGEST_AUTOMATIC_ROW).next_power_of_two();
                let league = length.div_ceil(row);
                self.notes.push(format!(
                    "The automatic league is {} of {}.",
                    counted(league, "row"),
                    grouped(row)
                ));
                (league, row)
            }
        };
        let mut scratch = [ScratchRequest::default(); 2];
        if let Some(level) = spec.scratch {
            let level = within("the scratch level", level, 0..=1, "there are two")?;
            scratch[level as usize].per_thread = staged_bytes;
        }
        Ok((TeamShape { league, team_size: spec.team_size, vector_length: spec.vector_length, scratch }, row))
    }

    fn scan(&mut self) -> Outcome {
        let spec = self.spec;
        let data = (self.length, self.operation.item_bytes());
        let mut plan = ScanPlan::new(spec.algorithm, data, self.threads, spec.chunk, spec.into())?;
        // Scanning `items` in chunks: along one leaf block, and then from block to block.
        let rescan = |items: u64, chunk: u64| {
            let block = chunk.min(SCAN_BLOCK as u64);
            // A chunk may begin and end with a short block.
            (block + 2).saturating_add(items / block).saturating_add(items.div_ceil(chunk).saturating_mul(3))
        };
        let depth = match &mut plan {
            ScanPlan::TwoPass(blocks) => {
                self.explain(blocks);
                let totalling = self.fold_depth(blocks.longest_chunk()).saturating_add(blocks.join_depth());
                totalling.saturating_add(rescan(blocks.units(blocks.block(0)).end, blocks.chunk))
            }
            ScanPlan::Hierarchical { pyramid, .. } => {
                let above: u64 = pyramid.levels[1..].iter().map(|level| level.per_thread).sum();
                self.fold_depth(pyramid.levels[0].per_thread) + above + pyramid.down_depth()
            }
            ScanPlan::SinglePass { tiles, withhold } => {
                *withhold = spec.withhold;
                if spec.chunk.is_none() {
                    self.notes.push(format!(
                        "The automatic tile is {}, to fit the cache.",
                        counted(tiles.chunk, "item")
                    ));
                }
                let tile = tiles.longest_chunk().max(1);
                self.fold_depth(tile).saturating_add(tiles.chunks).saturating_add(rescan(tile, tile))
            }
        };
        let summary = Plan::of_scan(&plan);
        Ok((Work::Scan(plan), depth, summary))
    }

    fn fold_depth(&self, items: u64) -> u64 {
        let lanes = (FOLD_LANES / self.operation.channels) as u64;
        // A last chunk too short for the lanes is folded serially.
        (items.div_ceil(lanes) + u64::from(lanes.ilog2())).max(lanes).min(items)
    }

    fn explain(&mut self, plan: &RangePlan) {
        let automatic = automatic_chunk(plan.count, plan.workers);
        if self.spec.chunk.is_none() {
            self.notes.push(format!("The automatic chunk is {}.", grouped(automatic)));
        } else if automatic != plan.chunk {
            self.notes.push(format!("The automatic chunk would be {}.", grouped(automatic)));
        }
        self.explain_join(plan);
    }

    fn explain_join(&mut self, plan: &RangePlan) {
        if plan.ordered && self.spec.join == Join::Auto {
            self.notes.push(format!("The join is ordered, since {} does not commute.", self.spec.op));
        }
    }

    fn on_gpu(&mut self) -> Outcome {
        let (spec, limits) = (self.spec, &self.machine.device);
        let mut cargo = Cargo { commutes: self.commutes(), ..Cargo::of(self.operation, self.costs) };
        if spec.algorithm.is_network() {
            return self.network(Some(cargo));
        }
        cargo.item_rounds = limits.rounds_to_plan_for(cargo.item_rounds, &mut self.notes)?;
        if spec.algorithm.is_scan() {
            let RunSpec { algorithm, team_size, chunk: tile, exclusive, in_place, withhold, .. } = *spec;
            let shape = ScanShape {
                algorithm,
                team_size,
                tile,
                constants: spec.into(),
                exclusive,
                in_place,
                withhold,
            };
            let plan = GpuScanPlan::new(&shape, cargo, limits, &mut self.notes)?;
            let (depth, summary) = (plan.depth(), Plan::of_gpu_scan(&plan));
            return Ok((Work::GpuScan(plan), depth, summary));
        }
        let cap = workgroup_cap(spec.workgroup_cap)?;
        let teams = spec.algorithm == Algorithm::TeamReduce;
        let (shape, row) = if teams {
            self.rows(cargo.value_bytes.saturating_mul(spec.vector_length))?
        } else {
            let share = spec.chunk.unwrap_or_else(|| automatic_share(&cargo, cap));
            within("the chunk size", share, 1..=u64::MAX, "a chunk cannot be empty")?;
            if spec.chunk.is_none() {
                self.notes
                    .push(format!("The automatic chunk is {}, one for each workgroup.", grouped(share)));
            }
            let shape =
                TeamShape { team_size: spec.team_size, ..TeamShape::new(self.length.div_ceil(share)) };
            (shape, share.min(self.length.max(1)))
        };
        // Only a workgroup with several rows can take them out of order.
        let cap = if spec.fault == Some(Fault::UnorderedJoin) {
            cap.min(shape.league.div_ceil(2).max(1))
        } else {
            cap
        };
        let mut plan = LeaguePlan::new(&shape, (row, cap), cargo, limits, &mut self.notes)?;
        (plan.ending, plan.withhold) = (spec.ending, spec.withhold);
        let summary =
            if teams { Plan { row: Some(row), ..Plan::of_league(&plan) } } else { Plan::of_gpu_range(&plan) };
        let depth = plan.depth();
        Ok((Work::GpuReduce(plan), depth, summary))
    }
}
