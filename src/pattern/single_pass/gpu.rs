//! One pass, with a workgroup for each tile.

use super::plan::GpuPlan;
use super::{PASS, level_of_tiles};
use crate::Result;
use crate::gpu::{
    Arrays, ComputePass, Extras, GpuEngine, Logs, MAILBOX, Params, Prepared, Reads, Shader, Shape, Slot,
    WgslReducer, pieces,
};
use crate::op::Operation;
use crate::plan::Space;
use crate::trace::{Kept, Pass, Running};

/// Fruitless looks at a tile before its total is computed again.
const MOST_SPINS: u64 = 16;
const CACHE_LINE_WORDS: u64 = 32;
/// Padding makes a tile's slot at most this fraction of its output.
const TILE_TO_SLOT: u64 = 128;

/// Adds `take_tile` and `look_back`, over a mailbox with a slot of `slot_words` for each tile.
pub fn write_look_back(
    shader: &mut Shader,
    reducer: &WgslReducer,
    slot_words: u64,
    (withhold, ordered): (bool, bool),
) {
    let stops = if reducer.flag_words > 0 { "total.heads == STOPS" } else { "false" };
    shader.line(format_args!("fn is_own_prefix(total: Value) -> bool {{ return {stops}; }}"));
    shader.number("MOST_SPINS", MOST_SPINS).number("SLOT_WORDS", slot_words).flag("WITHHOLD", withhold);
    shader.file(MAILBOX).file(include_str!("tickets.wgsl"));
    shader.file(if ordered {
        include_str!("look_back_in_order.wgsl")
    } else {
        include_str!("look_back.wgsl")
    });
}

impl GpuPlan {
    /// Each tile posts to a cache line of its own, since looks and posts that share one queue up.
    fn slot_words(&self) -> u64 {
        let words = self.scan.problem.value_bytes / 4;
        (self.tile * words / TILE_TO_SLOT).min(CACHE_LINE_WORDS).max(2 * words)
    }
}

impl GpuEngine for GpuPlan {
    fn reducer(&self, operation: &Operation) -> Result<WgslReducer> {
        WgslReducer::built_in(operation)
    }

    fn input(&self) -> Shape {
        self.scan.input()
    }

    fn output(&self) -> Option<Shape> {
        Some(self.scan.output())
    }

    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader> {
        let reads = Reads::Items { paid: extras.pays() };
        let mut shader = self.scan.shader(reducer, extras, self.scan.problem.pack(), reads);
        write_look_back(&mut shader, reducer, self.slot_words(), (self.withhold, self.ordered));
        shader.number("ROUNDS", self.rounds).marker("$round", self.rounds).file(include_str!("tile.wgsl"));
        shader.file(reducer.own_tile.unwrap_or(include_str!("prefixes.wgsl")));
        vec![shader]
    }

    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        let (gpu, &Self { scan, tile, .. }) = (prepared.gpu, self);
        let (kernel, length) = (gpu.kernel(&shaders[0], "scan_tiles")?, scan.problem.length);
        let (inputs, outputs) = (&arrays.input.pieces, &arrays.output.pieces);
        let space = Space::blocks("tile", length.div_ceil(tile), tile, length);
        let capture =
            prepared.capture(Pass::new(PASS, space, Running::Prefix, 1).covering_input(), Logs::LookBacks);
        let carries = gpu.storage((inputs.len() as u64 + 1) * scan.problem.value_bytes);
        let mut dispatches = Vec::new();
        for (index, items) in pieces(length, scan.piece).enumerate() {
            let tiles = (items.end - items.start).div_ceil(tile).max(1);
            let mailbox = prepared.mailbox(tiles, self.slot_words());
            prepared.clears.push(mailbox.clone());
            let params = Params {
                groups: tiles as u32,
                first_group: (items.start / tile) as u32,
                first_index: items.start as u32,
                end: (items.end - items.start) as u32,
                piece: index as u32,
                is_last_piece: (items.end == length).into(),
                ..Params::default()
            };
            let slots = [
                (Slot::Input, &inputs[index]),
                (Slot::Output, &outputs[index]),
                (Slot::Side, &carries),
                (Slot::Mailbox, &mailbox),
            ];
            dispatches.push(prepared.dispatch(&kernel, params, &capture, &slots, &[])?);
        }
        prepared.passes.push(ComputePass { dispatches, capture });
        prepared.epilogues.push(Box::new(move |logged, trace| {
            let (tiles, count) = (logged.tiles, length.div_ceil(tile));
            if tiles.len() as u64 == count {
                let totals = Kept::new(count, |tile| tiles[tile as usize].partial.clone());
                let prefixes = Kept::new(count, |tile| tiles[tile as usize].prefix.clone());
                trace.levels.push(level_of_tiles(count, tile, totals, prefixes));
            }
            Ok(())
        }));
        Ok(())
    }
}
