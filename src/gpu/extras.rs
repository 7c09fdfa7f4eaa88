//! What a kernel may do besides its job: keep a record, pay a workload, or suffer a fault.

use super::hook::{self, Hook};
use super::shader::{Shader, wgsl};
use super::{Gpu, WgslReducer};
use crate::data::Costs;
use crate::op::Operation;
use crate::plan::{DeviceLimits, Injection, SOFTWARE_ROUNDS, Workgroup};
use crate::spec::Fault;

#[derive(Clone, Debug, Default)]
pub struct Extras {
    pub record: bool,
    /// Whether the record has times, and not only an order.
    pub has_clock: bool,
    pub(super) costs: Costs,
    /// The most rounds that one invocation pays.
    most_rounds: u64,
    injection: Option<Injection>,
    /// The words of the item that a wrong identity is made from.
    unlike_identity: Vec<u32>,
}

impl Extras {
    pub fn recording(record: bool, gpu: &Gpu) -> Self {
        Self { record, has_clock: record && gpu.clock.is_some(), ..Self::default() }
    }

    #[cfg(test)]
    pub fn logging(record: bool, has_clock: bool) -> Self {
        Self { record, has_clock: record && has_clock, ..Self::default() }
    }

    pub fn paying(self, costs: &Costs, limits: &DeviceLimits) -> Self {
        let most_rounds = if limits.software { SOFTWARE_ROUNDS } else { u32::MAX.into() };
        Self { costs: costs.clone(), most_rounds, ..self }
    }

    pub fn suffering(self, injection: Option<Injection>, operation: &Operation) -> Self {
        let mut unlike_identity: Vec<u32> = bytemuck::pod_collect_to_vec(&operation.item_unlike_identity());
        unlike_identity.truncate(operation.item_bytes() / 4);
        Self { injection, unlike_identity, ..self }
    }

    pub fn pays(&self) -> bool {
        !self.costs.is_uniform()
    }

    pub fn fault(&self) -> Option<Fault> {
        self.injection.map(|injection| injection.fault)
    }

    /// The definition of `hook` for this run.
    pub fn hook(&self, hook: &Hook) -> &'static str {
        hook.under(self.fault())
    }

    /// What every kernel starts from: the reducer, the parameters, the collectives and the log.
    pub fn shader(&self, reducer: &WgslReducer, group: &Workgroup) -> Shader {
        let mut shader = reducer.shader.clone();
        shader
            .number("INVOCATIONS", group.invocations())
            .number("CLUSTER", group.cluster)
            .marker("$step", group.cluster.ilog2().into())
            .file(wgsl!("launch"))
            .file(if group.cluster > 1 { wgsl!("subgroups") } else { wgsl!("no_subgroups") })
            .file(wgsl!("workgroup"))
            .file(if self.record { wgsl!("log_on") } else { wgsl!("log_off") })
            .file(self.hook(&hook::JOIN))
            .file(self.hook(&hook::IDENTITY));
        if self.record {
            shader.file(if self.has_clock { wgsl!("log_clock") } else { wgsl!("log_order") });
        }
        if group.cluster > 1 {
            shader.needing_subgroups();
        }
        shader.reads_clock = self.has_clock;
        if self.pays() {
            shader.number("MOST_ROUNDS", self.most_rounds).file(wgsl!("workload"));
        }
        if let Some(Injection { fault, target }) = self.injection {
            let within_32_bits = |count: u64| count.min(u32::MAX.into());
            let words: String = self.unlike_identity.iter().map(|word| format!("{word}u, ")).collect();
            shader
                .line(format_args!("const UNLIKE_IDENTITY = ItemWords({words});"))
                .number("TARGET_BLOCK", target.first)
                .number("TARGET_SIZE", within_32_bits(target.size))
                .number("TARGET_PERIOD", target.period)
                .number("TARGET_END", within_32_bits(target.end))
                .flag("DOUBLES", fault == Fault::DoubleChunk);
        }
        shader
    }
}
