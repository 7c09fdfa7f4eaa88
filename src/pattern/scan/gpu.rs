//! The start of every scan's shader, and its arrays.

use super::GpuScan;
use crate::gpu::{Extras, Reads, Shader, Shape, WgslReducer, hook, write_loads, write_stores};

impl GpuScan {
    pub fn input(&self) -> Shape {
        Shape::of_items(&self.problem, self.piece)
    }

    pub fn output(&self) -> Shape {
        Shape::of_values(&self.problem, self.piece)
    }

    /// Loads and stores for packs of `pack`: of the data, or of a level above it if `reads` values.
    pub fn shader(&self, reducer: &WgslReducer, extras: &Extras, pack: u64, reads: Reads) -> Shader {
        let (mut shader, is_data) = (extras.shader(reducer, &self.group), reads != Reads::Values);
        let carry = hook::CARRY.under(extras.fault().filter(|_| is_data));
        shader.flag("EXCLUSIVE", self.exclusive && is_data).file(carry);
        write_loads(&mut shader, reducer, pack, reads, extras);
        match reducer.own_tile {
            Some(_) => shader.line("fn end_scan(total: Value) { store_outcome(total); }"),
            None => {
                write_stores(&mut shader, reducer, pack, is_data);
                shader.file(include_str!("total.wgsl"))
            }
        };
        shader
    }
}
