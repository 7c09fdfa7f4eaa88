//! What the bits of a result depend on, besides the data and the sizes that were asked for.

use serde::{Deserialize, Serialize};

/// What can change the bits of a run's result and outputs. Each case takes in those before it, and
/// all NaNs count as one value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Dependence {
    /// The bits are the same on any schedule, thread count and processor.
    Nothing,
    /// The bits repeat on one GPU with one driver.
    Device,
    /// The bits repeat, but can change with the thread count or the schedule.
    Threads,
    /// The bits can change from one run to the next, with the workers' timing.
    Timing,
}

impl Dependence {
    /// The same, where the workers' turns are always alike.
    pub(crate) fn in_fixed_turns(self) -> Self {
        if self == Self::Timing { Self::Threads } else { self }
    }

    /// A sentence on `subject`, such as "The result".
    pub(crate) fn sentence(self, subject: &str) -> String {
        let claim = match self {
            Self::Nothing => "will have the same bits on any schedule and thread count",
            Self::Device => "will have the same bits in every run on this device",
            Self::Threads => "can vary with the thread count or schedule, unless the join is set to ordered",
            Self::Timing => "can vary from run to run, unless the join is set to ordered",
        };
        format!("{subject} {claim}.")
    }
}
