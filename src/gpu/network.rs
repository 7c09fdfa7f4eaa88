//! A network in one workgroup.

use super::capture::{LevelsKept, Logs};
use super::packs::{Reads, write_loads};
use super::program::{Params, Pass, Prepared, Slot};
use super::shader::{Shader, wgsl};
use super::{DeviceArray, Extras, Gpu, Shape, WgslReducer};
use crate::Result;
use crate::plan::{Cargo, Circuit, Space, Workgroup};
use crate::trace::{Phase, Running};

pub(super) fn compose(
    circuit: &Circuit,
    group: &Workgroup,
    reducer: &WgslReducer,
    extras: &Extras,
) -> Shader {
    let mut shader = extras.shader(reducer, group);
    write_loads(&mut shader, reducer, 1, Reads::Items { paid: false }, extras);
    shader.number("CELLS", circuit.cells() as u64).file(wgsl!("network"));
    shader
}

/// The words of `Wiring` in `wgsl/network.wgsl`.
fn wiring(circuit: &Circuit) -> Vec<u32> {
    let sizes = circuit.steps.iter().flat_map(|step| step.waves()).map(|wave| wave.len() as u32);
    let mut words = vec![circuit.cells() as u32, circuit.total as u32, sizes.clone().count() as u32, 0];
    words.extend(sizes.scan(0, |end, size| {
        *end += size;
        Some(*end)
    }));
    words
        .extend(circuit.gates().flat_map(|gate| [gate.target, gate.earlier, gate.later.unwrap_or(u32::MAX)]));
    words
}

/// Also returns the array that a run leaves the value of each node in.
pub fn prepare_network<'a>(
    gpu: &'a Gpu,
    (circuit, (group, cargo)): (&Circuit, &(Workgroup, Cargo)),
    reducer: &WgslReducer,
    input: &DeviceArray,
    extras: &Extras,
) -> Result<(Prepared<'a>, DeviceArray)> {
    let kernel = gpu.kernel(&compose(circuit, group, reducer, extras), "run_network")?;
    let mut prepared = Prepared::new(gpu, reducer, cargo.length, extras);
    let length = (circuit.cells() + circuit.gates().count()) as u64;
    let nodes = DeviceArray::new(gpu, Shape::of_values(&Cargo { length, ..*cargo }, length))?;
    let space = Space::blocks("workgroup", 1, cargo.length.max(1), cargo.length);
    let capture =
        prepared.capture(Phase::new("Network", space, Running::Prefix, 1).covering_input(), Logs::Order);
    let wiring = gpu.filled(&wiring(circuit));
    let slots = [(Slot::Input, &input.pieces[0]), (Slot::Side, &nodes.pieces[0]), (Slot::Scratch, &wiring)];
    let params = Params { groups: 1, end: circuit.length, ..Params::default() };
    let dispatches = vec![prepared.dispatch(&kernel, params, &capture, &slots, &[])?];
    prepared.passes.push(Pass { dispatches, capture });
    prepared.levels = LevelsKept::Elsewhere;
    Ok((prepared, nodes))
}
