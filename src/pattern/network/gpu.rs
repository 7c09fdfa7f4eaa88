//! A network in one workgroup.

use super::plan::{GpuPlan, Total};
use crate::Result;
use crate::gpu::{
    Arrays, ComputePass, Extras, GpuEngine, Logs, Params, Prepared, Reads, Shader, Shape, Slot, WgslReducer,
    write_loads,
};
use crate::op::Operation;
use crate::pattern::work::Collector;
use crate::plan::{Circuit, Problem, Space};
use crate::trace::{Pass, Phase, Running};

/// The words of `Wiring` in `network.wgsl`.
fn wiring(circuit: &Circuit, total: Total) -> Vec<u32> {
    let sizes = circuit.steps.iter().flat_map(|step| step.waves()).map(|wave| wave.len() as u32);
    let later = total.later.map_or(u32::MAX, |node| node as u32);
    let mut words =
        vec![circuit.cells() as u32, total.earlier as u32, later, sizes.clone().count() as u32, 0];
    words.extend(sizes.scan(0, |end, size| {
        *end += size;
        Some(*end)
    }));
    words
        .extend(circuit.gates().flat_map(|gate| [gate.target, gate.earlier, gate.later.unwrap_or(u32::MAX)]));
    words
}

impl GpuEngine for GpuPlan {
    fn reducer(&self, operation: &Operation) -> Result<WgslReducer> {
        WgslReducer::built_in(operation)
    }

    fn input(&self) -> Shape {
        Shape::of_items(&self.problem, self.problem.length.max(1))
    }

    /// The value of each node.
    fn output(&self) -> Option<Shape> {
        let length = self.circuit.values() as u64;
        Some(Shape::of_values(&Problem { length, ..self.problem }, length))
    }

    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader> {
        let mut shader = extras.shader(reducer, &self.group);
        write_loads(&mut shader, reducer, 1, Reads::Items { paid: false }, extras);
        shader.number("CELLS", self.circuit.cells() as u64).file(include_str!("network.wgsl"));
        vec![shader]
    }

    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        let (gpu, length) = (prepared.gpu, self.problem.length);
        let kernel = gpu.kernel(&shaders[0], "run_network")?;
        let space = Space::blocks("workgroup", 1, length.max(1), length);
        let capture = prepared.capture(
            Pass::new("Network", space, Running::Prefix, 1).covering_input(),
            Logs::Phases(&[Phase::Load, Phase::Tree]),
        );
        let (input, nodes) = (&arrays.input.pieces[0], &arrays.output.pieces[0]);
        let slots = [
            (Slot::Input, input),
            (Slot::Side, nodes),
            (Slot::Scratch, &gpu.filled(&wiring(&self.circuit, self.total))),
        ];
        let params = Params { groups: 1, end: self.circuit.length, ..Params::default() };
        let dispatches = vec![prepared.dispatch(&kernel, params, &capture, &slots, &[])?];
        prepared.passes.push(ComputePass { dispatches, capture });
        Ok(())
    }
}
