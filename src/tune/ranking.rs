//! Which cell is the best.

use super::{Cell, Estimate, Sweep};
use crate::spec::{CostScale, Schedule};

/// Nobody's jobs take the same time from run to run as nearly as this.
const SAME_TIME: f64 = 1.01;
/// Without a unit, a smaller gain in balance may not be worth the smaller chunks that it takes.
const SAME_BALANCE: f64 = 1.02;
/// Enough to balance, and no more: about what the automatic chunk gives a long loop.
const CHUNKS_FOR_A_THREAD: u64 = 100;

impl Sweep {
    /// The cells that could be recommended, with their scores, from the fastest.
    pub(super) fn standings(&self) -> Vec<(usize, Estimate)> {
        let right = self.cells.iter().enumerate().filter(|(_, cell)| cell.status.is_right());
        let mut scored: Vec<_> = right.filter_map(|(index, cell)| Some((index, self.score(cell)?))).collect();
        scored.sort_by(|a, b| a.1.median.total_cmp(&b.1.median));
        scored
    }

    /// Finds the best and its ties.
    pub(super) fn rank(&mut self) {
        let best = self.choose(self.cells.iter());
        let place = self.cells.iter().position(|cell| best.is_some_and(|best| std::ptr::eq(best, cell)));
        let leader = place.zip(best.and_then(|best| self.score(best)));
        self.best = leader.map(|(index, _)| index);
        let ties = |cell: &Cell| {
            cell.status.is_right()
                && self.score(cell).zip(leader).is_some_and(|(score, (_, best))| score.ties_with(best))
        };
        let tied: Vec<_> = self.cells.iter().chain(&self.reference).map(ties).collect();
        for (index, cell) in self.cells.iter_mut().chain(&mut self.reference).enumerate() {
            cell.tied = tied[index] && self.best != Some(index);
        }
    }

    /// The best of the cells that pass `test`, the reference among them.
    #[cfg(feature = "cli")]
    pub(crate) fn best_among(&self, test: impl Fn(&Cell) -> bool) -> Option<&Cell> {
        self.choose(self.cells.iter().chain(&self.reference).filter(|cell| test(cell)))
    }

    /// The fastest of the accurate ones, or in a simulation of the user's costs the safest of those that are as fast.
    fn choose<'a>(&self, cells: impl Iterator<Item = &'a Cell>) -> Option<&'a Cell> {
        let right = cells.filter(|cell| cell.status.is_right());
        let mut scored: Vec<_> = right.filter_map(|cell| Some((cell, self.score(cell)?.median))).collect();
        // A cell that is right has a reason only if its answer is not accurate.
        if scored.iter().any(|(cell, _)| cell.reason.is_none()) {
            scored.retain(|(cell, _)| cell.reason.is_none());
        }
        let &(fastest, least) = scored.iter().min_by(|a, b| a.1.total_cmp(&b.1))?;
        let same = match self.base.cost_scale() {
            _ if self.balance_only => SAME_BALANCE,
            CostScale::Real => SAME_TIME,
            _ => return Some(fastest),
        };
        let job = self.left_alone(&fastest.options);
        let equals = scored
            .iter()
            .filter(|(cell, score)| *score <= same * least && self.left_alone(&cell.options) == job);
        equals.map(|(cell, _)| *cell).min_by_key(|cell| self.risk(cell))
    }

    /// Orders cells that are equally fast. No change is safest. Next is the shared queue, whose balance
    /// does not rest on the costs falling just as they were written down.
    fn risk(&self, cell: &Cell) -> impl Ord + use<> {
        let schedule = self.with_options(self.policy_only(), &cell.options).schedule;
        let enough = cell.plan.threads.unwrap_or(1).saturating_mul(CHUNKS_FOR_A_THREAD);
        let chunks = cell.plan.chunks.unwrap_or(enough);
        let wanted = if self.balance_only { enough } else { u64::MAX };
        (!cell.automatic, schedule != Schedule::SharedQueue, chunks.abs_diff(wanted))
    }
}
