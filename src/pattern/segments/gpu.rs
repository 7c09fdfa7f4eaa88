//! Any of the GPU's scans, on values that carry a flag.

use bytemuck::cast_slice;

use super::plan::GpuPlan;
use crate::cpu::BuiltIn;
use crate::gpu::{Arrays, Extras, GpuEngine, Prepared, Shader, Shape, Slot, WgslReducer};
use crate::op::{Operation, Reducer};
use crate::{Control, Result};

impl GpuEngine for GpuPlan {
    fn reducer(&self, operation: &Operation) -> Result<WgslReducer> {
        let (run, control) = (&self.run, &Control::new());
        let on_host = BuiltIn::new(operation, control);
        let start = run.start(&on_host).unwrap_or_else(|| on_host.init());
        let words = &cast_slice::<u64, u32>(&start)[..on_host.value_bytes / 4];
        let words: String = words.iter().map(|word| format!("{word}u, ")).collect();
        let stops = self.crossed.map_or("true".to_owned(), |head| format!("head != {head}u"));
        let mut reducer = WgslReducer::built_in(operation)?.flagged(|shader| {
            shader
                .line(format_args!("const START = inner_Words({words});"))
                .flag("HAS_INITIAL", run.initial.is_some())
                .flag("STOPS_AT_ENDS", run.exclusive)
                .number("HEAD_WORDS", run.segments.bytes().len() as u64 / 4)
                .flag("REVERSED", run.renumbers && run.order.is_reversed)
                .number("PERIOD", run.order.period().filter(|_| run.renumbers).unwrap_or(0))
                .number("LENGTH", run.segments.length)
                .line(format_args!("fn hook_stops(head: u32) -> bool {{ return {stops}; }}"))
                .file(include_str!("heads.wgsl"));
        })?;
        reducer.own_tile = (!run.is_scan).then_some(include_str!("totals.wgsl"));
        Ok(reducer)
    }

    fn input(&self) -> Shape {
        self.scan.input()
    }

    fn output(&self) -> Option<Shape> {
        if self.run.is_scan {
            self.scan.output()
        } else {
            Some(Shape::whole(self.run.segments.filled, self.output_bytes))
        }
    }

    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader> {
        self.scan.shaders(reducer, extras)
    }

    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        let (bits, mut heads) = (self.run.segments.bytes(), 0);
        let words = bits.as_chunks().0.iter().filter(|_| !self.run.is_scan);
        let before = Vec::from_iter(words.map(|word| {
            let own = u32::from_le_bytes(*word).count_ones();
            heads += own;
            heads - own
        }));
        prepared.shared.push((Slot::Structure, prepared.gpu.holding(&[bits, cast_slice(&before)])?));
        let totals = (!self.run.is_scan).then(|| arrays.output.for_each_piece_of(arrays.input));
        self.scan.add_passes(
            prepared,
            shaders,
            Arrays { output: totals.as_ref().unwrap_or(arrays.output), ..arrays },
        )
    }
}
