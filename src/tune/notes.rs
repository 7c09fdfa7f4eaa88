//! What a reader needs to know before trusting a sweep's figures.

use super::{Cell, CellStatus, Stage, Sweep};
use crate::run::Timing;
use crate::spec::CostScale;
use crate::text::{counted, duration, significant};

impl Sweep {
    pub(crate) fn notes(&self) -> Vec<String> {
        let cells = || self.cells.iter().chain(&self.reference);
        let count = |is: fn(&Cell) -> bool| cells().filter(|cell| is(cell)).count() as u64;
        let (cores, mut notes) = (counted(self.cores, "core"), Vec::from_iter(self.warning("--pin")));
        if self.progress.stage == Stage::Cancelled {
            let timed = self.cells.iter().filter(|cell| cell.time.is_some()).count();
            let all = counted(self.cells.len() as u64, "cell");
            notes.push(format!("The sweep was cancelled, with {timed} of {all} timed."));
        }
        notes.extend(self.declined.clone());
        notes.extend(self.note_on_costs());
        if self.is_simulated() {
            notes.extend(self.notes_on_the_clock());
        } else {
            if self.best_cell().is_some_and(|best| !best.confirmed) {
                notes.push("The best cell has not been measured again, so its lead may be luck.".to_owned());
            }
            if let few @ 1.. = count(|cell| (1..6).contains(&cell.samples.len())) {
                let few = counted(few, "cell");
                notes.push(format!("{few} had under 6 rounds, too few for an interval of 95%."));
            }
        }
        if let wrong @ 1.. = count(|cell| cell.status == CellStatus::Wrong) {
            notes.push(format!("{} gave a wrong result, and cannot be the best.", counted(wrong, "cell")));
        }
        if count(|cell| cell.oversubscribed) > 0 {
            notes.push(format!("An oversubscribed cell's threads take turns on {cores}."));
        }
        if count(|cell| cell.software) > 0 {
            notes.push("A software adapter checks results, but its times are not a GPU's.".to_owned());
        }
        if self.base.kernel.is_some()
            && !self.is_simulated()
            && self.cells.iter().any(|cell| self.spec_of(cell).uses(super::Setting::Threads))
        {
            notes.push(
                "On the CPU your operator is interpreted. Compiled, it would want larger chunks.".to_owned(),
            );
        }
        if self.is_per_item() {
            notes.push("The lengths differ, so cells are compared by their time for each item.".to_owned());
        }
        if let Some(speed) = self.copy_speed {
            let speed = significant(speed, 3);
            notes.push(format!("A copy in the host's memory reads and writes {speed} GB/s."));
        }
        if let Some(adapter) = &self.adapter {
            notes.push(format!("GPU cells ran on {adapter}, and are not compared with the host's copy."));
        }
        notes
    }

    /// The first note of a sweep that was disturbed. `pin` is the name of that setting.
    pub(crate) fn warning(&self, pin: &str) -> Option<String> {
        let pin = if self.own_code { "Tuner::pin" } else { pin };
        self.disturbed.then(|| Timing::warning(Some(pin).filter(|_| !self.base.pin)))
    }

    /// Why the sweep will take far longer than its budget, once that is clear.
    #[cfg(feature = "cli")]
    pub(crate) fn overrun(&self) -> Option<String> {
        let cells = counted(self.cells.len() as u64, "cell");
        let timed = if self.is_simulated() { "simulated" } else { "timed a few times" };
        self.progress.overrun.then(|| {
            format!(
                "This sweep will go over the budget: its {cells} must each be verified and {timed}. \
                 Fewer values or less data would shorten it."
            )
        })
    }

    fn note_on_costs(&self) -> Option<String> {
        let note = match self.base.cost_scale() {
            _ if self.balance_only => {
                "The costs have no unit, so only balance is compared: the mean item counts as 1 µs, and \
                 claims and launches as nothing. --cost-unit would decide whether they matter."
            }
            CostScale::Relative if !self.is_simulated() => {
                "The costs have no unit, and these cells were measured at a made-up scale, so what they say \
                 of chunks and threads may not hold for your loop. --cost-unit would decide it, on the CPU \
                 and without the rayon schedule."
            }
            CostScale::Real => "The costs are real times, and the cells are simulated at those times.",
            _ => return None,
        };
        Some(note.to_owned())
    }

    fn notes_on_the_clock(&self) -> Vec<String> {
        let Some(prices) = self.base.prices.filter(|_| self.predicted) else {
            let is_said = self.declined.is_some() || self.note_on_costs().is_some();
            let note = "These times are from the simulated clock, not from a machine.";
            return Vec::from_iter((!is_said).then(|| note.to_owned()));
        };
        let [item, round, claim, launch] =
            [prices.item_ns, prices.round_ns, prices.claim_ns, prices.launch_ns].map(duration);
        let work = match self.cells.iter().find(|cell| cell.time.is_some()).map(|cell| cell.plan.rounds) {
            _ if self.base.cost_scale() == CostScale::Real => String::new(),
            Some(Some(_)) => format!("{item} an item, {round} a round of the workload, "),
            _ => format!("{item} an item, "),
        };
        let limits = if self.claim_prices.is_empty() {
            "A prediction takes every core to be as fast as these, and all of them together to have no more \
             memory bandwidth than these have. Faster memory would beat it on light work."
        } else {
            "A prediction takes every core to be as fast as these. This one leaves out memory bandwidth, \
             and that claims and launches cost more among more threads, so it flatters light work."
        };
        let cores = counted(self.cores, "core");
        let source = format!(
            "These times are a prediction: the simulated clock, at prices measured on {cores} \
             ({work}{claim} a claim, {launch} a launch)."
        );
        vec![source, limits.to_owned()]
    }
}
