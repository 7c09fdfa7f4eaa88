//! A row for each invocation or workgroup, or a tile of the path for each workgroup.

use bytemuck::cast_slice;

use super::SEARCH;
use super::plan::{GpuPlan, GpuSplit};
use crate::Result;
use crate::gpu::{
    Arrays, ComputePass, Extras, GpuEngine, Logs, Params, Prepared, Shader, Shape, Slot, WgslReducer, hook,
};
use crate::op::Operation;
use crate::pattern::single_pass::write_look_back;
use crate::plan::Space;
use crate::trace::{Pass, Running};

/// Each tile posts to a cache line of its own.
const SLOT_WORDS: u64 = 32;

impl GpuPlan {
    fn rows(&self) -> u64 {
        self.sparse.rows.starts.len() as u64 - 1
    }
}

impl GpuEngine for GpuPlan {
    fn reducer(&self, operation: &Operation) -> Result<WgslReducer> {
        let lift = "fn lift(item: Item, index: u32) -> Value { return Value(inner_lift(item, index), 0u); }";
        WgslReducer::built_in(operation)?.flagged(|shader| _ = shader.line(lift))
    }

    fn input(&self) -> Shape {
        Shape::of_items(&self.problem, self.problem.length.max(1))
    }

    fn output(&self) -> Option<Shape> {
        Some(Shape::whole(self.rows(), self.problem.item_bytes))
    }

    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader> {
        let mut shader = extras.shader(reducer, &self.group);
        shader.file(include_str!("matrix.wgsl"));
        match self.by {
            GpuSplit::Rows { by_teams, reach, .. } => {
                shader.flag("BY_TEAMS", by_teams).number("REACH", reach).file(include_str!("rows.wgsl"))
            }
            GpuSplit::Path { rounds, ordered, withhold } => {
                write_look_back(&mut shader, reducer, SLOT_WORDS, (withhold, ordered));
                shader.number("ROUNDS", rounds).marker("$round", rounds);
                shader.file(extras.hook(&hook::CARRY)).file(include_str!("path.wgsl"))
            }
        };
        vec![shader]
    }

    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        let (gpu, rows, invocations) = (prepared.gpu, self.rows(), self.group.invocations());
        let indices = [&self.sparse.rows.starts, &self.sparse.rows.columns].map(|words| cast_slice(words));
        prepared.shared.extend([
            (Slot::Input, arrays.input.pieces[0].clone()),
            (Slot::Output, arrays.output.pieces[0].clone()),
            (Slot::Structure, gpu.holding(&indices)?),
            (Slot::Extra, gpu.holding(&[self.sparse.vector.bytes()])?),
        ]);
        let params = Params { league: rows as u32, end: self.problem.length as u32, ..Params::default() };
        let add = |prepared: &mut Prepared, entry, (pass, logs): (Pass, Logs), params| {
            // Even an empty matrix has a workgroup, which ends the run.
            let params = Params { groups: pass.space.count.max(1) as u32, ..params };
            let capture = prepared.capture(pass, logs);
            let dispatches =
                vec![prepared.dispatch(&gpu.kernel(&shaders[0], entry)?, params, &capture, &[], &[])?];
            prepared.passes.push(ComputePass { dispatches, capture });
            Ok(())
        };
        match self.by {
            GpuSplit::Rows { by_teams, passes, .. } => {
                let (name, noun, size) =
                    if by_teams { ("Teams", "row", 1) } else { ("Rows", "workgroup", invocations) };
                prepared.length = rows;
                (0..passes).try_for_each(|piece| {
                    let name =
                        if piece == 0 { name.to_owned() } else { format!("Long rows, part {}", piece + 1) };
                    let pass = Pass::new(
                        name,
                        Space::blocks(noun, rows.div_ceil(size), size, rows),
                        Running::Prefix,
                        1,
                    );
                    let params =
                        Params { piece: piece as u32, is_last_piece: (piece + 1 == passes).into(), ..params };
                    add(
                        prepared,
                        "multiply_rows",
                        (Pass { covers_input: piece == 0, ..pass }, Logs::Phases(&[])),
                        params,
                    )
                })
            }
            GpuSplit::Path { rounds, .. } => {
                let (steps, tile) = (rows + self.problem.length, rounds * invocations);
                let (tiles, cuts) = (steps.div_ceil(tile), steps.div_ceil(tile).max(1) + 1);
                let mailbox = prepared.mailbox(cuts, SLOT_WORDS);
                prepared.length = steps;
                prepared.clears.push(mailbox.clone());
                prepared.shared.extend([(Slot::Mailbox, mailbox), (Slot::Side, gpu.storage(4 * cuts))]);
                let searches =
                    Space::blocks("workgroup", cuts.div_ceil(invocations), tile * invocations, steps);
                add(
                    prepared,
                    "search_path",
                    (Pass::new(SEARCH, searches, Running::Prefix, 1), Logs::Phases(&[])),
                    params,
                )?;
                let pass =
                    Pass::new("Merge path", Space::blocks("tile", tiles, tile, steps), Running::Prefix, 1);
                add(prepared, "walk_path", (pass.covering_input(), Logs::LookBacks), params)
            }
        }
    }
}
