//! The pyramid of levels, and its threads or workgroups.

use super::cpu::CpuPlan;
use crate::Result;
use crate::cpu::ScanEngine;
use crate::pattern::scan::GpuScan;
use crate::pattern::{Constants, LoopScan, Planner, Work};
use crate::plan::{Dependence, Level, Plan, SCAN_LANES, Space};
use crate::spec::{Fault, Setting};
use crate::trace::{Kept, LevelState};

/// The blocks of the first `threads` threads of `level`, in groups of `group`.
pub fn blocks(level: &Level, noun: &str, threads: u64, group: u64) -> Space {
    let covered = threads.saturating_mul(level.per_thread).min(level.entries) * level.stride;
    let size = level.stride.saturating_mul(level.per_thread).saturating_mul(group);
    Space::blocks(noun, threads.div_ceil(group), size, covered)
}

/// The levels from the data upwards. The last is the final step, which has one thread.
#[derive(Clone, Debug)]
pub struct Pyramid {
    pub levels: Vec<Level>,
}

impl Pyramid {
    pub fn new(length: u64, constants: Constants) -> Result<Self> {
        let Constants { per_thread, per_thread_small, small_level, final_entries } = constants;
        Setting::PerThread.check(per_thread)?;
        Setting::PerThreadSmall.check(per_thread_small)?;
        Setting::FinalEntries.check(final_entries)?;

        let (mut entries, mut stride, mut levels) = (length, 1u64, Vec::new());
        while entries > final_entries {
            let large = levels.is_empty() || entries > small_level;
            let per_thread = if large { per_thread } else { per_thread_small };
            levels.push(Level { entries, stride, per_thread, threads: entries.div_ceil(per_thread) });
            (entries, stride) = (entries / per_thread, stride.saturating_mul(per_thread));
        }
        levels.push(Level { entries, stride, per_thread: entries.max(1), threads: entries.min(1) });
        Ok(Self { levels })
    }

    pub fn top(&self) -> usize {
        self.levels.len() - 1
    }

    pub fn up_name(&self, level: usize) -> String {
        format!("Up, level {level}")
    }

    pub fn down_name(&self, level: usize) -> String {
        if level == self.top() { "Final step".to_owned() } else { format!("Down, level {level}") }
    }

    /// The most joins on the way down: a five-step network and a carry for each round.
    pub fn down_depth(&self) -> u64 {
        self.levels.iter().map(|level| level.per_thread.div_ceil(SCAN_LANES) + 6).sum()
    }

    pub fn summary(&self) -> Plan {
        Plan {
            length: self.levels[0].entries,
            levels: Some(self.levels[..self.top()].to_vec()),
            final_entries: Some(self.levels[self.top()].entries),
            ..Plan::default()
        }
    }

    /// The record of a level above the data. The passes go up level by level, and then come down.
    pub fn state(&self, number: usize, totals: Kept, prefixes: Kept) -> LevelState {
        LevelState {
            name: if number == self.top() { "Final".to_owned() } else { format!("Level {number}") },
            entries: self.levels[number].entries,
            stride: self.levels[number].stride,
            totals,
            prefixes,
            exclusive: false,
            totalled_in: Some(number - 1),
            scanned_in: Some(2 * self.top() - number),
        }
    }

    /// A carry can be skipped in any block of the data, and a total spoiled in any that is totalled.
    fn aim(&self, planner: &mut Planner) -> Result<()> {
        let level = &self.levels[0];
        let blocks = if planner.has(Fault::SkipCarry) { level.threads } else { level.whole_threads() };
        planner.aim(if self.top() > 0 { blocks } else { 0 }, level.per_thread, level.entries)
    }
}

pub fn on_cpu(planner: &mut Planner) -> Result<Work> {
    let plan = CpuPlan::new(&planner.scan_request()?)?;
    let (pyramid, summary) = (&plan.pyramid, plan.summary());
    pyramid.aim(planner)?;
    let above: u64 = pyramid.levels[1..].iter().map(|level| level.per_thread).sum();
    let depth = planner.fold_depth(pyramid.levels[0].per_thread) + above + pyramid.down_depth();
    Ok(Work::on_cpu(plan, summary, depth, Dependence::Nothing))
}

/// A thread is 32 invocations of a workgroup.
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuPlan {
    pub scan: GpuScan,
    pub pyramid: Pyramid,
}

pub fn on_gpu(planner: &mut Planner) -> Result<Work> {
    let (mut scan, pyramid) = (planner.gpu_scan()?, Pyramid::new(planner.length, planner.spec.into())?);
    let (data, threads_in_group) = (pyramid.levels[0], scan.group.invocations() / SCAN_LANES);
    let above = pyramid.levels.get(1).map_or(0, |level| level.entries);
    scan.cut(data.per_thread * threads_in_group, above, planner)?;
    pyramid.aim(planner)?;
    let (team_size, workgroups) = (Some(scan.group.team_size), Some(data.threads.div_ceil(threads_in_group)));
    let (summary, depth) = (Plan { team_size, workgroups, ..pyramid.summary() }, 2 * pyramid.down_depth());
    Ok(Work::on_gpu(GpuPlan { scan, pyramid }, summary, depth, Dependence::Device))
}
