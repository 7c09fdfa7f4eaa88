//! Tiles that fit a core's cache, or a workgroup's registers.

use super::cpu::CpuPlan;
use crate::Result;
use crate::cpu::ScanEngine;
use crate::error::refuse;
use crate::pattern::scan::GpuScan;
use crate::pattern::{LoopScan, Planner, Work};
use crate::plan::{Dependence, Plan};
use crate::spec::Join;
use crate::text::{counted, grouped};

/// Loads of 16 bytes that each invocation keeps in registers.
const ROUNDS: u64 = 8;
const MAX_ROUNDS: u64 = 32;

pub fn on_cpu(planner: &mut Planner) -> Result<Work> {
    let plan = CpuPlan { withhold: planner.spec.withhold, ..CpuPlan::new(&planner.scan_request()?)? };
    let (tiles, summary) = (plan.tiles, plan.summary());
    if planner.spec.chunk.is_none() {
        planner
            .notes
            .push(format!("The automatic tile is {}, to fit the cache.", counted(tiles.chunk, "item")));
    }
    planner.aim(tiles.chunks, tiles.chunk, tiles.count)?;
    let tile = tiles.longest_chunk().max(1);
    let depth =
        planner.fold_depth(tile).saturating_add(tiles.chunks).saturating_add(planner.scan_depth(tile, tile));
    let grouping = plan.dependence();
    Ok(Work::on_cpu(plan, summary, depth, grouping))
}

/// Each invocation loads `rounds` packs, which makes a tile of `tile` items.
#[cfg_attr(not(feature = "gpu"), expect(dead_code))]
pub struct GpuPlan {
    pub scan: GpuScan,
    pub rounds: u64,
    pub tile: u64,
    pub withhold: bool,
    pub ordered: bool,
}

pub fn on_gpu(planner: &mut Planner) -> Result<Work> {
    let (spec, length, mut scan) = (planner.spec, planner.length, planner.gpu_scan()?);
    if spec.in_place {
        refuse!("on the GPU the single-pass scan cannot run in place: its fallback rereads the input");
    }
    let (pack, invocations) = (scan.problem.pack(), scan.group.invocations());
    // Values wider than their items take more registers.
    let (round, automatic) = (invocations * pack, (ROUNDS * 16 / (pack * scan.problem.value_bytes)).max(1));
    let rounds = spec.chunk.map_or(automatic, |tile| (tile / round).clamp(1, MAX_ROUNDS));
    let tile = rounds * round;
    if spec.chunk != Some(tile) {
        let (tile, round) = (grouped(tile), grouped(round));
        planner
            .notes
            .push(format!("A tile is {tile} items: {rounds} × the {round} that a workgroup loads at once."));
    }
    let tiles = length.div_ceil(tile);
    scan.cut(tile, 2 * tiles, planner)?;
    let first_piece = length.min(scan.piece);
    planner.aim(first_piece.div_ceil(tile), tile, first_piece)?;
    let summary = Plan {
        team_size: Some(scan.group.team_size),
        chunk: Some(tile),
        tiles: Some(tiles),
        workgroups: Some(tiles),
        ..Plan::default()
    };
    let depth = rounds + pack + u64::from(invocations.ilog2()) + 5 + tiles;
    let ordered = spec.join == Join::Ordered;
    let grouping = if ordered || tiles <= 1 { Dependence::Device } else { Dependence::Timing };
    Ok(Work::on_gpu(
        GpuPlan { scan, rounds, tile, withhold: spec.withhold, ordered },
        summary,
        depth,
        grouping,
    ))
}
