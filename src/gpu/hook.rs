//! Hooks: the named places in a kernel where a fault can strike.
//!
//! A kernel calls `hook_…` and does not define it. A sound run gets a definition that only passes its
//! argument on, which the driver inlines away.

use super::shader::wgsl;
use crate::spec::Fault;

/// The definitions of one WGSL function.
pub struct Hook {
    pub sound: &'static str,
    pub broken: &'static [(Fault, &'static str)],
}

impl Hook {
    pub fn under(&self, fault: Option<Fault>) -> &'static str {
        self.broken.iter().find(|(own, _)| Some(*own) == fault).map_or(self.sound, |(_, text)| text)
    }
}

pub const JOIN: Hook = Hook {
    sound: "fn hook_join(earlier: Value, later: Value) -> Value { return join(earlier, later); }",
    broken: &[(Fault::SwapOperands, wgsl!("fault/swap_operands"))],
};

pub const IDENTITY: Hook = Hook {
    sound: "fn hook_identity() -> Value { return identity(); }",
    broken: &[(Fault::WrongIdentity, wgsl!("fault/wrong_identity"))],
};

pub const LIFT: Hook = Hook {
    sound: "fn hook_lift(item: Item, index: u32) -> Value { return lift(item, index); }",
    broken: &[(Fault::DropChunk, wgsl!("fault/miscount")), (Fault::DoubleChunk, wgsl!("fault/miscount"))],
};

/// What a scan's block of items starts from.
pub const CARRY: Hook = Hook {
    sound: "fn hook_carry(carry: Value, block: u32) -> Value { return carry; }",
    broken: &[(Fault::SkipCarry, wgsl!("fault/skip_carry")), (Fault::LostCarry, wgsl!("fault/skip_carry"))],
};
