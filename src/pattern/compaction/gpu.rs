//! The single-pass scan, counting flags, with a store that moves each kept item to its prefix.

use super::plan::GpuPlan;
use crate::Result;
use crate::gpu::{Arrays, Extras, GpuEngine, Prepared, Shader, Shape, Slot, WgslReducer, literal};
use crate::op::Operation;
use crate::trace::Track;

impl GpuEngine for GpuPlan {
    fn reducer(&self, _: &Operation) -> Result<WgslReducer> {
        let mut reducer = WgslReducer::counting(self.element, |shader| {
            let (least, most) = (literal(self.keeps.least), literal(self.keeps.most));
            shader
                .line(format_args!("const LEAST = {least};\nconst MOST = {most};"))
                .flag("NEGATED", self.keeps.negated);
            shader.file(include_str!("flag.wgsl"));
        })?;
        reducer.own_tile = Some(include_str!("move.wgsl"));
        Ok(reducer)
    }

    fn input(&self) -> Shape {
        self.scan.input()
    }

    fn output(&self) -> Option<Shape> {
        Some(Shape::whole(self.length, self.element.bytes() as u64))
    }

    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader> {
        let mut shaders = self.scan.shaders(reducer, extras);
        shaders.iter_mut().for_each(|shader| _ = shader.flag("WATCHES", extras.record));
        shaders
    }

    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        let watched = Track::watched(self.length, self.tile);
        let (first, count) = (watched.start, watched.end - watched.start);
        let seen = prepared.gpu.storage(4 * count);
        prepared.watched = watched;
        prepared.shared.push((Slot::Scratch, seen.clone()));
        prepared.epilogues.push(Box::new(move |logged, trace| {
            let seen = logged.words(&seen, 0..count)?;
            trace.tracks.extend([
                Track::new(Track::FLAG, 0, first, seen.iter().map(|word| word % 2)),
                Track::new(Track::PLACE, 0, first, seen.iter().map(|word| word / 2)),
            ]);
            Ok(())
        }));
        self.scan.add_passes(
            prepared,
            shaders,
            Arrays { output: &arrays.output.for_each_piece_of(arrays.input), ..arrays },
        )
    }
}
