//! A pass up and a pass down for each level.

use super::plan::{GpuPlan, blocks};
use crate::Result;
use crate::gpu::{
    Arrays, ComputePass, Extras, GpuEngine, Logs, Params, Prepared, Reads, Shader, Shape, Slot, WgslReducer,
    pieces,
};
use crate::op::Operation;
use crate::plan::SCAN_LANES;
use crate::trace::{Pass, Phase, Running};

/// Rounds whose loads are in flight together.
const BATCH: u64 = 8;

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
        let Self { scan, pyramid } = self;
        let of_level = |number: usize| {
            let per_thread = pyramid.levels[number].per_thread;
            let reads = match number {
                0 if scan.in_place => Reads::ItemsInPlace { paid: extras.pays() },
                0 => Reads::Items { paid: extras.pays() },
                _ => Reads::Values,
            };
            // Where the network goes through workgroup memory, its barriers hide no load anyway.
            let batch =
                if scan.group.cluster < SCAN_LANES { 1 } else { per_thread.div_ceil(SCAN_LANES).min(BATCH) };
            // The final step takes whole rounds, so that its kernel serves many lengths.
            let per_thread =
                if number == pyramid.top() { per_thread.next_multiple_of(SCAN_LANES) } else { per_thread };
            let mut shader = scan.shader(reducer, extras, 1, reads);
            shader.number("PER_THREAD", per_thread).number("BATCH", batch).marker("$batch", batch);
            shader.flag("COMMUTES", scan.problem.commutes).file(include_str!("level.wgsl"));
            shader
        };
        (0..=pyramid.top()).map(of_level).collect()
    }

    /// The levels above the data lie in dense arrays of their own. Left in place, `stride` apart,
    /// each entry would take a whole memory transaction, and could not be reached across bindings.
    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        let (Self { scan, pyramid }, Arrays { input, output }) = (self, arrays);
        let (gpu, top) = (prepared.gpu, pyramid.top());
        if scan.in_place && !std::ptr::eq(input, output) {
            prepared.restores = input.pieces.iter().cloned().zip(output.pieces.iter().cloned()).collect();
        }
        let array = |entries: u64| gpu.storage(entries.max(1) * scan.problem.value_bytes);
        let above: Vec<_> =
            pyramid.levels[1..].iter().map(|level| (array(level.entries), array(level.entries))).collect();
        let nothing = array(0);
        let threads_in_group = scan.group.invocations() / SCAN_LANES;

        let ups = (0..top).map(|number| (number, true));
        for (number, going_up) in ups.chain((0..=top).rev().map(|number| (number, false))) {
            let level = &pyramid.levels[number];
            let kernel = gpu.kernel(&shaders[number], if going_up { "go_up" } else { "come_down" })?;
            let (name, threads) = match going_up {
                true => (pyramid.up_name(number), level.whole_threads()),
                false => (pyramid.down_name(number), level.threads),
            };
            let mut pass =
                Pass::new(name, blocks(level, "workgroup", threads, threads_in_group), Running::Prefix, 1);
            pass.covers_input = number == 0 && !going_up;
            let capture = prepared
                .capture(pass, Logs::Phases(if going_up { &[Phase::Load, Phase::Tree] } else { &[] }));
            let side = above
                .get(number)
                .map_or(&nothing, |(totals, prefixes)| if going_up { totals } else { prefixes });
            let ((inputs, outputs), piece) = match number.checked_sub(1).map(|below| &above[below]) {
                None => ((&input.pieces[..], &output.pieces[..]), scan.piece),
                Some((totals, prefixes)) => {
                    ((std::slice::from_ref(totals), std::slice::from_ref(prefixes)), u64::from(u32::MAX))
                }
            };

            let mut dispatches = Vec::new();
            for (index, entries) in pieces(level.entries, piece).enumerate() {
                let first_thread = entries.start / level.per_thread;
                let is_last = capture.pass.covers_input && entries.end == level.entries;
                // Even an empty scan runs one thread, which writes the total.
                let own_threads =
                    (threads.min(entries.end.div_ceil(level.per_thread)) - first_thread).max(is_last.into());
                let params = Params {
                    groups: own_threads.div_ceil(threads_in_group) as u32,
                    first_group: (first_thread / threads_in_group) as u32,
                    first_index: entries.start as u32,
                    end: (entries.end - entries.start) as u32,
                    first_thread: first_thread as u32,
                    threads: own_threads as u32,
                    is_last_piece: is_last.into(),
                    ..Params::default()
                };
                let slots =
                    [(Slot::Input, &inputs[index]), (Slot::Output, &outputs[index]), (Slot::Side, side)];
                dispatches.push(prepared.dispatch(&kernel, params, &capture, &slots, &[])?);
            }
            prepared.passes.push(ComputePass { dispatches, capture });
        }
        let pyramid = pyramid.clone();
        prepared.epilogues.push(Box::new(move |logged, trace| {
            for (number, (totals, prefixes)) in (1..).zip(&above) {
                let kept = |buffer| logged.kept(buffer, pyramid.levels[number].entries);
                trace.levels.push(pyramid.state(number, kept(totals)?, kept(prefixes)?));
            }
            Ok(())
        }));
        Ok(())
    }
}
