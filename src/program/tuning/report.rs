//! What tuning found, in sentences, as a table and as JSON.

use std::fmt;

use serde_json::{Value as Json, json};

use super::{Cell, Output, Tuned, TunedLoop, why_fixed};
use crate::program::table::{columns, noted, printable};
use crate::program::times;
use crate::text::{counted, duration, grouped};
use crate::tune::CellStatus;

/// Loops that nothing beat get their cells printed only among this many.
const MOST_TABLES: usize = 3;

impl Cell {
    /// `dynamic, 256`.
    pub fn name(&self) -> String {
        self.clause.map_or("as written".to_owned(), |clause| clause.to_string())
    }
}

impl Tuned {
    fn has_winner(&self) -> bool {
        self.loops.iter().any(|tuned| tuned.winner().is_some())
    }

    /// What became of one loop.
    pub fn verdict(&self, tuned: &TunedLoop) -> String {
        let median = |cell: &Cell| Some(cell.time()?.median);
        let others = || tuned.cells.iter().filter(|cell| cell.clause.is_some());
        let fastest =
            others().filter_map(|cell| Some((cell, median(cell)?))).min_by(|a, b| a.1.total_cmp(&b.1));
        let ruled_out = fastest.zip(median(&tuned.cells[tuned.best])).and_then(|((cell, time), best)| {
            let failure = cell.failure.as_ref().filter(|_| best > 1.05 * time)?;
            Some(format!(" {} was {} as fast, but {failure}.", cell.name(), times(best / time)))
        });
        let verdict = match tuned.winner() {
            Some(_) => format!("{} faster; the program {}.", times(tuned.gain()), times(self.gain)),
            None if others().count() == 0 => "No other schedule was tried.".to_owned(),
            None if self.is_cancelled
                || self.pairs == 0
                    && fastest
                        .zip(median(&tuned.cells[tuned.written]))
                        .is_none_or(|((cell, time), own)| cell.failure.is_none() && time < own) =>
            {
                "Nothing was confirmed to be faster.".to_owned()
            }
            None => "Nothing beats what is written.".to_owned(),
        };
        verdict + &ruled_out.unwrap_or_default()
    }

    /// How far the result can be trusted.
    pub fn assurance(&self) -> String {
        let pairs = self
            .has_winner()
            .then(|| format!("Confirmed by {} of each. ", counted(self.pairs as u64, "fresh run")));
        let output = match (self.output, self.is_checked) {
            _ if self.runs < 2 => "",
            (Output::Differs, true) => "The check failed in some runs, and what they tried is ruled out.",
            (_, true) => "The check passed in every run.",
            (Output::Same, _) => "The output was the same in every run.",
            (Output::Differs, _) => {
                "The output differed in some runs, and what they tried is ruled out. If that is only rounding, give a check that allows it."
            }
            (Output::VariesAnyway, _) => {
                "The output varies from run to run anyway, so only a check could verify it."
            }
        };
        pairs.unwrap_or_default() + output
    }

    pub fn team_advice(&self) -> Option<String> {
        let further = if self.has_winner() { " still" } else { "" };
        self.better_team.map(|(threads, gain)| {
            format!("With OMP_NUM_THREADS={threads} the program is {} faster{further}.", times(gain))
        })
    }

    /// Each clause to paste, and where.
    #[cfg(feature = "gui")]
    pub fn advice(&self) -> String {
        let winners =
            self.loops.iter().filter_map(|tuned| Some((&self.outline.loops[tuned.at], tuned.winner()?)));
        winners
            .map(|(each, clause)| format!("Give {} {}. ", each.title(), each.pragma(clause)))
            .collect::<String>()
            + &self.summary()
    }

    pub fn summary(&self) -> String {
        let changed = self.loops.iter().filter(|tuned| tuned.winner().is_some()).count() as u64;
        let outcome = match changed {
            _ if self.is_cancelled && changed == 0 => "Tuning was cancelled.".to_owned(),
            0 if self.loops.is_empty() => "No schedule can be changed without rebuilding.".to_owned(),
            0 => "No schedule is worth changing.".to_owned(),
            1 => format!("With that schedule the program is {} as fast.", times(self.gain)),
            _ => format!("With those {changed} schedules the program is {} as fast.", times(self.gain)),
        };
        Vec::from_iter([Some(outcome), self.team_advice(), Some(self.assurance())].into_iter().flatten())
            .join(" ")
            .trim_end()
            .to_owned()
    }

    fn cell_json(&self, cell: &Cell, tuned: Option<&TunedLoop>) -> Json {
        let (time, each) = (cell.time(), tuned.map(|tuned| &self.outline.loops[tuned.at]));
        let clause = cell.clause.or(each.and_then(|each| each.totals.clause));
        let best = tuned.map(|tuned| &tuned.cells[tuned.best]);
        let status = match (&cell.failure, time, self.output) {
            (Some(failure), ..) if failure.starts_with("it was stopped") => CellStatus::Refused,
            (Some(_), ..) => CellStatus::Wrong,
            (_, None, _) => CellStatus::Pending,
            (_, _, Output::VariesAnyway) => CellStatus::Unchecked,
            _ => CellStatus::Exact,
        };
        let (threads, against) = (
            cell.threads.unwrap_or(each.map_or(self.outline.threads(), |it| it.totals.threads)),
            time.zip(best.and_then(Cell::time)),
        );
        json!({
            "options": {"schedule": clause.map(|it| it.kind), "chunk": clause.and_then(|it| it.chunk), "threads": threads},
            "median_us": time.map(|time| time.median / 1e3),
            "low_us": time.map(|time| time.low / 1e3),
            "high_us": time.map(|time| time.high / 1e3),
            "status": status,
            "reason": cell.failure,
            "best": best.is_some_and(|best| std::ptr::eq(best, cell)),
            "tied": cell.failure.is_none() && against.is_some_and(|(time, best)| time.ties_with(best)),
            "automatic": cell.clause.is_none() && (tuned.is_some() || cell.threads.is_none()),
            "confirmed": cell.is_confirmed,
            "rounds": cell.samples.len(),
            "confidence": time.map(|time| time.confidence),
            "over_best": against.map(|(time, best)| time.median / best.median),
            "oversubscribed": self.outline.command.as_ref().is_some_and(|command| threads > command.cores),
            "times": "measured",
        })
    }

    pub fn json(&self) -> Json {
        let row = |at: usize| {
            let (mut row, each) = (self.outline.loop_json(at), &self.outline.loops[at]);
            if let Some(tuned) = self.loops.iter().find(|tuned| tuned.at == at) {
                row["cells"] = tuned.cells.iter().map(|cell| self.cell_json(cell, Some(tuned))).collect();
                (row["best"], row["gain"], row["summary"]) =
                    (tuned.best.into(), tuned.gain().into(), self.verdict(tuned).into());
                row["pragma"] =
                    tuned.winner().or(each.totals.clause).map(|clause| each.pragma(clause)).into();
                row["improved"] = tuned.winner().is_some().into();
            }
            if let Some((_, prediction)) = self.predictions.iter().find(|(own, _)| *own == at) {
                row["prediction"] = prediction.json();
            }
            row
        };
        json!({
            "title": self.outline.title,
            "loops": self.outline.ranked().into_iter().map(row).collect::<Json>(),
            "gain": self.gain,
            "output": match self.output {
                Output::Same => "same",
                Output::Differs => "differs",
                Output::VariesAnyway => "varies anyway",
            },
            "teams": self.teams.iter().map(|cell| self.cell_json(cell, None)).collect::<Json>(),
            "threads": self.better_team.map(|(threads, _)| threads),
            "threads_gain": self.better_team.map(|(_, gain)| gain),
            "runs": self.runs,
            "stage": if self.is_cancelled { "cancelled" } else { "finished" },
            "summary": self.summary(),
            "notes": self.notes,
        })
    }
}

fn table(cells: &[Cell], best: Option<usize>, heading: [&str; 2], name: impl Fn(&Cell) -> String) -> String {
    let row = |(at, cell): (usize, &Cell)| {
        let time = cell.time().map_or("–".to_owned(), |time| duration(time.median));
        let remark =
            cell.failure.clone().or((Some(at) == best).then(|| "best".to_owned())).unwrap_or_default();
        [format!("  {}", name(cell)), time, grouped(cell.samples.len() as u64), remark]
    };
    let heading = [format!("  {}", heading[0]), heading[1].to_owned(), "Runs".to_owned(), String::new()];
    columns(&Vec::from_iter([heading].into_iter().chain(cells.iter().enumerate().map(row))), 1..3)
}

impl fmt::Display for Tuned {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{}\n\n{}", self.outline.heading(), self.outline.table(10))?;
        let title = |at: usize| printable(&format!("Loop {}, {}", at + 1, self.outline.loops[at].title()));
        let on = |cell: &Cell| {
            cell.threads.map(|threads| format!(" on {}", counted(threads, "thread"))).unwrap_or_default()
        };
        for (_, tuned) in self
            .loops
            .iter()
            .enumerate()
            .filter(|(row, tuned)| *row < MOST_TABLES || tuned.winner().is_some())
        {
            let cells = table(&tuned.cells, Some(tuned.best), ["Schedule", "A launch"], |cell| {
                cell.name() + &on(cell)
            });
            write!(out, "{}\n{cells}  {}\n", title(tuned.at), self.verdict(tuned))?;
            if let Some(clause) = tuned.winner() {
                writeln!(out, "  The best and what is written were timed afresh, and the others earlier.")?;
                writeln!(out, "  Paste: {}", self.outline.loops[tuned.at].pragma(clause))?;
            }
            writeln!(out)?;
        }
        for (at, prediction) in &self.predictions {
            let each = &self.outline.loops[*at];
            let sentence = prediction.sentence(each.totals.threads).unwrap_or_default();
            writeln!(out, "{}\n  Not run otherwise: {}.\n  {sentence}", title(*at), why_fixed(each))?;
            writeln!(
                out,
                "  That is simulated from a profile. Write {}, and tuning can try it for real.\n",
                if each.is_kokkos() { "Kokkos::Schedule<Kokkos::Dynamic>" } else { "schedule(runtime)" }
            )?;
        }
        if self.teams.len() > 1 {
            let name =
                |cell: &Cell| cell.threads.map_or(format!("its own {}", self.outline.threads()), grouped);
            writeln!(out, "The whole program\n{}", table(&self.teams, None, ["Threads", "Time"], name))?;
        }
        write!(
            out,
            "{}\nThe program was run {}.\n{}",
            self.summary(),
            counted(self.runs, "time"),
            noted(self.notes.clone())
        )
    }
}
