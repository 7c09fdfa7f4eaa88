//! The simulator: one thread plays every worker, on modelled time.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::Control;

/// Gives the next turn to whichever worker is free first, and to the lowest of those that tie.
///
/// `turn` runs one claim of that worker, and returns the time at which it is free again, or `None`
/// if there was nothing left for it.
pub fn simulate(workers: usize, control: &Control, mut turn: impl FnMut(usize) -> Option<u64>) {
    let mut free_at: BinaryHeap<_> = (0..workers).map(|worker| Reverse((0, worker))).collect();
    while let Some(Reverse((_, worker))) = free_at.pop().filter(|_| !control.is_cancelled()) {
        free_at.extend(turn(worker).map(|time| Reverse((time, worker))));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_worker_that_is_free_first_goes_next() {
        let (mut costs, mut clocks, mut order) = ([5, 1, 1, 3, 1].into_iter(), [0; 2], Vec::new());
        simulate(2, &Control::new(), |worker| {
            clocks[worker] += costs.next()?;
            order.push(worker);
            Some(clocks[worker])
        });
        assert_eq!((order, clocks), (vec![0, 1, 1, 1, 0], [6, 5]));
    }
}
