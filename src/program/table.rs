//! A program's loops as text, with what could not be seen of them.

use super::percent;
use crate::format::stored::Traits;
use crate::format::{Loop, Outline};
use crate::text::{counted, duration, grouped};

pub const MOST_ROWS: usize = 20;
/// A longer cell pushes its own row out of line.
const WIDEST: usize = 44;

/// Rows under one another. The columns from `figures` on are set to the right.
pub fn columns<const N: usize>(rows: &[[String; N]], figures: std::ops::Range<usize>) -> String {
    let width =
        |column: usize| rows.iter().map(|row| row[column].chars().count()).max().unwrap_or(0).min(WIDEST);
    let widths: [usize; N] = std::array::from_fn(width);
    let line = |row: &[String; N]| {
        let cells = row.iter().zip(widths).enumerate().map(|(column, (cell, width))| {
            match figures.contains(&column) {
                true => format!("{cell:>width$}"),
                false => format!("{:<width$}", printable(cell)),
            }
        });
        format!("{}\n", Vec::from_iter(cells).join("  ").trim_end())
    };
    rows.iter().map(line).collect()
}

/// A program's names must not be able to command a terminal.
pub fn printable(text: &str) -> String {
    text.replace(|it: char| it.is_control() && it != '\n' && it != '\t', "\u{fffd}")
}

pub fn noted(notes: impl IntoIterator<Item = String>) -> String {
    notes.into_iter().map(|note| format!("{:<9}{}\n", "Note", printable(&note))).collect()
}

impl Outline {
    /// The first `most` loops.
    pub fn table(&self, most: usize) -> String {
        let heading =
            ["Id", "Loop", "Place", "Schedule", "Launches", "Time", "Work", "Lost", ""].map(str::to_owned);
        let row = |at: &usize| {
            let (each, unknown) = (&self.loops[*at], || "–".to_owned());
            [
                (at + 1).to_string(),
                each.short_name(),
                each.short_place().unwrap_or_else(unknown),
                each.schedule(),
                grouped(each.totals.launches),
                duration(each.totals.time as f64),
                self.work(each).map_or_else(unknown, percent),
                self.work(each).map_or_else(unknown, |_| duration(self.lost(each) as f64)),
                if each.totals.wrong > 0 {
                    format!("{} wrong", grouped(each.totals.wrong))
                } else {
                    String::new()
                },
            ]
        };
        let ranked = self.ranked();
        let more = ranked
            .len()
            .checked_sub(most + 1)
            .map(|more| format!("and {}\n", counted(more as u64 + 1, "more loop")));
        columns(&Vec::from_iter([heading].into_iter().chain(ranked.iter().take(most).map(row))), 4..8)
            + &more.unwrap_or_default()
    }

    /// What perfect balance is worth.
    pub fn prospect(&self) -> Option<String> {
        let [now, then] = [self.elapsed, self.balanced()?].map(|time| duration(time as f64));
        Some(match self.balanced()? as f64 > 0.99 * self.elapsed as f64 {
            true => format!("Perfect balance in every loop would save under 1% of the program's {now}."),
            false => {
                format!("With perfect balance in every loop, the program would take {then} instead of {now}.")
            }
        })
    }

    /// What was checked, and what could not be seen.
    pub fn limits(&self) -> Vec<String> {
        let ranked = self.ranked();
        let about = |test: &dyn Fn(&Loop) -> bool, text: &str| {
            let ids = Vec::from_iter(
                (0..self.loops.len())
                    .filter(|at| self.loops[*at].totals.launches > 0 && test(&self.loops[*at])),
            );
            let who = match ids.len() {
                0 => return None,
                1 => format!("loop {}", ids[0] + 1),
                count if count == ranked.len() => "every loop".to_owned(),
                2..=5 => {
                    format!("loops {}", Vec::from_iter(ids.iter().map(|at| (at + 1).to_string())).join(", "))
                }
                count => counted(count as u64, "loop"),
            };
            Some(text.replace("{}", &who))
        };
        let is_checked = |each: &Loop| {
            each.captured.is_some()
                && each.totals.wrong == 0
                && !each.has(Traits::HIDDEN | Traits::UNFINISHED)
        };
        let notes = [
            about(&|each| each.totals.wrong > 0 && each.captured.is_some(), "In {}, some iterations were lost or handed out twice."),
            about(&is_checked, "In {}, each iteration was handed out exactly once."),
            about(
                &|each| each.has(Traits::HIDDEN) && each.is_static(),
                "In {}, only each thread's span could be seen. GCC compiles a static loop into the program, so \
                 its iterations are hidden, and any code between two barriers looks like one.",
            ),
            about(
                &|each| each.has(Traits::HIDDEN) && !each.is_static() && !each.has(Traits::TASKS),
                "In {}, the runtime handed out no iterations, so only each thread's span could be seen.",
            ),
            about(&|each| each.has(Traits::TASKS), "The tasks of {} were passed through, so work cannot be told from waiting."),
            about(&|each| each.has(Traits::NESTED), "The regions nested in {} were passed through, and count as work."),
            about(&|each| each.has(Traits::ORDERED), "In {}, waiting for an ordered turn counts as work."),
            about(&|each| each.has(Traits::UNFINISHED), "A launch of {} did not finish."),
            about(&|each| each.has(Traits::OVERRIDDEN), "Tuning gave {} another schedule than the one that is written."),
            about(&|each| each.has(Traits::THINNED), "All launches of {} are counted, but past a million only some can be opened."),
            about(&|each| each.captured.is_some() && each.site.place.is_none(), "For {}, the file and line are not known. Build with -g to get them."),
            self.is_profile().then(|| {
                format!("This is a profile, whose {} took turns. Work and time lost are by each thread's own CPU clock, and are given only for static loops.", counted(self.threads(), "thread"))
            }),
            self.crowding().map(|(threads, cores)| format!("{threads} threads took turns on {}, which stretches the times.", counted(cores, "core"))),
        ];
        self.notes.iter().cloned().chain(notes.into_iter().flatten()).collect()
    }

    /// The table, the prospect and the limits.
    pub fn summary(&self) -> String {
        let prospect = self.prospect().map(|it| format!("{it}\n")).unwrap_or_default();
        format!("{}\n{prospect}{}", self.table(MOST_ROWS), noted(self.limits()))
    }

    /// `./rank web.graph: 3.42 s, 8 threads, libgomp`.
    pub fn heading(&self) -> String {
        let facts = Vec::from_iter([duration(self.elapsed as f64)].into_iter().chain(self.facts()));
        printable(&format!("{}: {}", self.title, facts.join(", ")))
    }
}
