//! What a kernel may do besides its job: keep a record, pay a workload, or suffer a fault.

use super::faults::Wrapper;
use super::shader::{Shader, wgsl};
use crate::data::Costs;
use crate::plan::{DeviceLimits, Planned, SOFTWARE_ROUNDS};

#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub(super) record: bool,
    pub(super) costs: Costs,
    /// The most rounds that one invocation pays.
    most_rounds: u64,
    fault: Option<Wrapper>,
}

impl Extras {
    pub fn recording(record: bool) -> Self {
        Self { record, ..Self::default() }
    }

    pub fn of(planned: &Planned, limits: &DeviceLimits, record: bool) -> Self {
        Self {
            record,
            costs: planned.costs.clone(),
            most_rounds: if limits.software { SOFTWARE_ROUNDS } else { u32::MAX.into() },
            fault: planned.sabotage.map(|sabotage| Wrapper::new(sabotage, &planned.operation)),
        }
    }

    pub(super) fn pays(&self) -> bool {
        !self.costs.is_uniform()
    }

    /// Adds the workload and the fault to a shader that is otherwise whole.
    pub(super) fn finish(&self, shader: &mut Shader, reads_items: bool) {
        if self.pays() {
            shader.number("MOST_ROUNDS", self.most_rounds).file(wgsl!("workload"));
        }
        self.fault.iter().for_each(|fault| fault.apply(shader, reads_items));
    }
}
