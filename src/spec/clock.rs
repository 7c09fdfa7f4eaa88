//! Which clock a run is on, and what its costs say of time.

use super::{Backend, Clock, RunSpec, Setting};

/// What a run's file of costs says of time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CostScale {
    /// There is no such file.
    Absent,
    /// Only the proportions are the user's. The scale is made up, and so is the weight of any overhead.
    Relative,
    /// The costs are times in a unit.
    Real,
}

impl RunSpec {
    pub(crate) fn cost_scale(&self) -> CostScale {
        match self.cost_unit {
            _ if self.costs.is_none() || !self.uses(Setting::Costs) => CostScale::Absent,
            None => CostScale::Relative,
            Some(_) => CostScale::Real,
        }
    }

    /// Whether its times are modelled. Real times always are, whatever `clock` says.
    pub(crate) fn is_simulated(&self) -> bool {
        self.backend == Backend::Cpu
            && (self.clock == Clock::Simulated || self.cost_scale() == CostScale::Real)
    }
}
