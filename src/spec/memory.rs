//! What the Memory view is asked to show, and of what kind of device.

use serde::{Deserialize, Serialize};

use crate::Result;
use crate::error::within;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MemoryModel {
    /// 0 is the load, and the tree's levels follow. With none, it is the step that loses most turns.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub step: Option<u64>,
    pub subgroup: u64,
    /// In a subgroup.
    pub lanes: u64,
    /// Of workgroup memory, each a word wide.
    pub banks: u64,
}

impl Default for MemoryModel {
    fn default() -> Self {
        Self { step: None, subgroup: 0, lanes: 32, banks: 32 }
    }
}

impl MemoryModel {
    pub fn check(self) -> Result<Self> {
        within("the count of lanes", self.lanes, 1..=64, "the widest subgroup that is drawn")?;
        within("the count of banks", self.banks, 1..=64, "the most that are drawn").map(|_| self)
    }
}
