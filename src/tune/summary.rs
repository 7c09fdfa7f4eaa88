//! A sweep's outcome and its limits, in words.

use super::{Cell, CellStatus, Choice, Setting, Stage, Sweep};

/// `values` of `setting` as part of a sentence.
fn phrase(setting: Setting, values: &str) -> String {
    match (setting, values) {
        (Setting::Schedule, _) => values.to_owned(),
        (Setting::Backend, _) => format!("the {}", values.to_uppercase()),
        (_, "auto") => format!("automatic {}", setting.title().to_lowercase()),
        (Setting::Threads, "1") => "1 thread".to_owned(),
        (Setting::Threads, _) => format!("{values} threads"),
        (Setting::TeamSize, _) => format!("team {values}"),
        _ => format!("{setting} {values}"),
    }
}

impl Sweep {
    /// The outcome in a sentence, such as "Team 2 with chunk 8 to 16 beats the automatic choice by 1.25×."
    pub fn summary(&self) -> String {
        let Some(best) = self.best_cell() else {
            let all = |status| self.cells.iter().all(|cell| cell.status == status);
            let unfinished = self.progress.stage != Stage::Finished;
            return match () {
                () if self.declined.is_some() => "The prediction declines, since it cannot be trusted here.",
                () if all(CellStatus::Refused) => "Every cell was refused.",
                () if unfinished => "No cell has been timed.",
                () => "No cell gave the right result.",
            }
            .to_owned();
        };
        let (winner, each) = (self.winner(best), if self.is_per_item() { " for each item" } else { "" });
        let tied = self.automatic().is_some_and(|automatic| automatic.tied);
        let outcome = match self.gain() {
            // A length is a job to do, not a choice that could have been made otherwise.
            _ if self.axes.iter().all(|axis| self.describes_the_job(axis.setting)) => {
                format!("{winner} is the fastest{each}")
            }
            _ if best.automatic => format!("{winner}, the automatic choice, is the fastest{each}"),
            Some(gain) if gain < 1.0 => {
                format!("{winner} is the fastest cell{each}, but does not beat the automatic choice")
            }
            Some(_) if tied => {
                format!("{winner} is the fastest{each}, but cannot be told from the automatic choice")
            }
            Some(gain) => format!("{winner} beats the automatic choice by {gain:.2}×{each}"),
            None => format!("{winner} is the fastest{each}"),
        };
        let opening = match self.progress.stage {
            _ if self.predicted => "Prediction: ",
            _ if self.is_simulated() => "On the simulated clock, ",
            Stage::Finished if best.software => "On a software adapter, ",
            Stage::Finished => "",
            _ => "So far, ",
        };
        let mut sentence = format!("{opening}{outcome}.");
        sentence.get_mut(..1).into_iter().for_each(str::make_ascii_uppercase);
        sentence
    }

    /// The best cell's settings, the last of them widened to the neighbours that tie with it.
    fn winner(&self, best: &Cell) -> String {
        self.in_words(best, self.axes.len().checked_sub(1))
    }

    /// A cell's settings, as part of a sentence.
    #[cfg(feature = "cli")]
    pub(super) fn name_of(&self, cell: &Cell) -> String {
        self.in_words(cell, None)
    }

    fn in_words(&self, cell: &Cell, widened: Option<usize>) -> String {
        let mut phrases =
            self.axes.iter().zip(&cell.options).enumerate().map(|(position, (axis, choice))| {
                let values = widened.filter(|it| *it == position).and_then(|it| self.tied_range(cell, it));
                phrase(axis.setting, &values.unwrap_or_else(|| choice.to_string()))
            });
        let first = phrases.next().unwrap_or_else(|| "the only cell".to_owned());
        let rest: Vec<_> = phrases.collect();
        if rest.is_empty() { first } else { format!("{first} with {}", rest.join(" and ")) }
    }

    fn tied_range(&self, best: &Cell, axis: usize) -> Option<String> {
        let own = best.options[axis].count()?;
        let neighbour = |(at, value): (usize, &Choice)| {
            let mut coordinates = best.coordinates.clone();
            coordinates[axis] = at;
            Some((value.count()?, self.cell_at(&coordinates)?.tied))
        };
        let mut line: Vec<_> = self.axes[axis].values.iter().enumerate().filter_map(neighbour).collect();
        line.sort_unstable();
        let below = line.iter().rev().filter(|(count, _)| *count < own).take_while(|(_, tied)| *tied).last();
        let above = line.iter().filter(|(count, _)| *count > own).take_while(|(_, tied)| *tied).last();
        let [low, high] = [below, above].map(|end| Choice::Count(end.map_or(own, |(count, _)| *count)));
        (low != high).then(|| format!("{low} to {high}"))
    }
}
