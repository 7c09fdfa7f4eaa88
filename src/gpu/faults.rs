//! Breaks a finished shader on purpose, by wrapping one of its functions.

use super::shader::{Shader, wgsl};
use crate::op::Operation;
use crate::plan::Sabotage;
use crate::spec::Fault;

/// A fault, with what its shader needs to know.
#[derive(Clone, Debug)]
pub struct Wrapper {
    sabotage: Sabotage,
    unlike_identity: Vec<u32>,
}

impl Wrapper {
    pub fn new(sabotage: Sabotage, operation: &Operation) -> Self {
        let mut unlike_identity: Vec<u32> = bytemuck::pod_collect_to_vec(&operation.item_unlike_identity());
        unlike_identity.truncate(operation.item_bytes() / 4);
        Self { sabotage, unlike_identity }
    }

    /// `reads_items` is false for the upper levels of a scan, where only the operator can be broken.
    pub(super) fn apply(&self, shader: &mut Shader, reads_items: bool) {
        let Sabotage { fault, victim } = self.sabotage;
        let within_32_bits = |count: u64| count.min(u32::MAX.into());
        shader.number("VICTIM", victim.first);
        let (functions, file): (&[&str], _) = match fault {
            Fault::SwapOperands => (&["join"], wgsl!("fault/swap_operands")),
            Fault::WrongIdentity => {
                let words: String = self.unlike_identity.iter().map(|word| format!("{word}u, ")).collect();
                shader.line(format_args!("const UNLIKE_IDENTITY = ItemWords({words});"));
                (&["identity"], wgsl!("fault/wrong_identity"))
            }
            _ if !reads_items => return,
            Fault::DropChunk | Fault::DoubleChunk => {
                shader
                    .number("VICTIM_SIZE", within_32_bits(victim.size))
                    .number("VICTIM_PERIOD", victim.period);
                shader
                    .number("VICTIM_END", within_32_bits(victim.end))
                    .flag("DOUBLES", fault == Fault::DoubleChunk);
                (&["lift"], wgsl!("fault/miscount"))
            }
            Fault::SkipCarry if shader.declares("look_back") => {
                (&["look_back"], wgsl!("fault/skip_look_back"))
            }
            Fault::SkipCarry => (&["load_side"], wgsl!("fault/skip_side")),
            Fault::MissingSingle => (&["body"], wgsl!("fault/missing_single")),
            Fault::MissingBarrier => {
                (&["join_through_scratch", "fold_striped"], wgsl!("fault/missing_barrier"))
            }
            Fault::UnorderedJoin => return,
        };
        functions.iter().for_each(|function| _ = shader.set_aside(function, "sound"));
        shader.file(file);
    }
}
