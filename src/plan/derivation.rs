//! How a plan's figures follow from each other, with every rounding.

use super::Plan;
use crate::text::{counted, grouped, shape};

/// A figure, and where it comes from.
pub struct Inference {
    pub figure: String,
    pub reason: String,
}

/// `1,000 ÷ 64 = 15.6, rounded up. The last has 40.`
fn divided(whole: u64, each: u64) -> String {
    let (each, sum) = (each.max(1), format!("{} ÷ {}", grouped(whole), grouped(each)));
    match whole % each {
        0 => format!("{sum}, exactly."),
        rest => format!("{sum}, rounded up: the last has only {}.", grouped(rest)),
    }
}

impl Plan {
    pub(crate) fn derivation(&self) -> Vec<Inference> {
        let mut found = Vec::new();
        let mut infer = |figure, reason| found.push(Inference { figure, reason });
        let kind = self
            .element
            .map_or("The length of the range.".to_owned(), |element| format!("Of type {element}."));
        infer(counted(self.length, "item"), kind);
        let mut units = self.length;

        if let Some(tiles) = self.tiles.filter(|_| !self.extents.is_empty()) {
            let along: Vec<_> = self
                .extents
                .iter()
                .zip(&self.tile)
                .map(|(extent, side)| extent.div_ceil((*side).max(1)))
                .collect();
            let is_ragged =
                self.extents.iter().zip(&self.tile).any(|(extent, side)| !extent.is_multiple_of(*side));
            let edge = if is_ragged { "rounded up, so tiles at an edge are clipped" } else { "exactly" };
            infer(
                counted(tiles, "tile"),
                format!("{} ÷ {} is {}, {edge}.", shape(&self.extents), shape(&self.tile), shape(&along)),
            );
            units = tiles;
        } else if let Some((tiles, size)) = self.tiles.zip(self.chunk) {
            infer(counted(tiles, "tile"), format!("{} They are taken in order.", divided(self.length, size)));
        }
        if let Some(league) = self.league {
            let reason = self.row.map_or("The league.".to_owned(), |row| {
                let spare = league.saturating_sub(self.length.div_ceil(row.max(1)));
                let empty = if spare > 0 {
                    format!(" That leaves {} empty.", counted(spare, "row"))
                } else {
                    String::new()
                };
                format!("One for each league rank, of up to {}.{empty}", counted(row, "item"))
            });
            infer(counted(league, "row"), reason);
            units = league;
        }
        if let (Some(teams), Some(size), Some(threads), Some(allotted)) =
            (self.teams, self.team_size, self.threads, self.team_alloc)
        {
            let idle = counted(threads.saturating_sub(teams.saturating_mul(size)), "thread");
            let reason = format!(
                "As many as fit in {}. Each is allotted {allotted}, which leaves {idle} idle.",
                counted(threads, "thread")
            );
            infer(format!("{} of {size}", counted(teams, "team")), reason);
        }
        if let Some((chunks, chunk)) = self.chunks.zip(self.chunk) {
            infer(counted(chunks, "chunk"), divided(units, chunk));
            let (workers, noun) = self.teams.map_or((self.threads, "worker"), |teams| (Some(teams), "team"));
            if let Some((workers, owned)) = workers.zip(self.partitions.as_ref()) {
                let (figure, reason) = shared_out(chunks, workers.max(1), noun, owned.len() as u64);
                infer(figure, reason);
            }
        }
        for (number, level) in self.levels.iter().flatten().enumerate() {
            let short =
                if level.threads > level.whole_threads() { " A short block sends no total up." } else { "" };
            infer(
                format!("Level {number}: {}", counted(level.threads, "block")),
                divided(level.entries, level.per_thread) + short,
            );
        }
        if let Some(entries) = self.final_entries {
            infer(
                format!("Final: {}", counted(entries, "entry")),
                "Few enough for one thread to scan.".to_owned(),
            );
        }
        if let Some((workgroups, size)) = self.workgroups.zip(self.team_size) {
            let lanes = counted(size.saturating_mul(self.vector_length.unwrap_or(1)), "invocation");
            let rows = self
                .league
                .or(self.chunks)
                .filter(|_| self.tiles.is_none())
                .map(|rows| rows.div_ceil(workgroups.max(1)));
            let share = rows.map(|rows| {
                format!(
                    " Each takes up to {}.",
                    counted(rows, if self.league.is_some() { "row" } else { "chunk" })
                )
            });
            infer(
                counted(workgroups, "workgroup"),
                format!("Of {lanes}, a power of two.{}", share.unwrap_or_default()),
            );
        }
        if let Some((operations, steps)) = self.operations.zip(self.steps) {
            let serial = grouped(self.length.saturating_sub(1));
            infer(counted(operations, "operation"), format!("The work. A serial loop needs {serial}."));
            infer(counted(steps, "step"), "The depth. A barrier follows each.".to_owned());
        }
        found
    }
}

fn shared_out(chunks: u64, workers: u64, noun: &str, partitions: u64) -> (String, String) {
    let quota = chunks.div_ceil(workers);
    let sum = format!("{} ÷ {}", grouped(chunks), counted(workers, noun));
    let reason = match partitions {
        0 => return ("No owners".to_owned(), format!("{} claim chunks as they go.", counted(workers, noun))),
        _ if chunks.is_multiple_of(workers) => format!("{sum}, exactly."),
        owners if owners < workers => {
            format!("{sum}, rounded up, which leaves {} with none.", counted(workers - owners, noun))
        }
        _ => format!("{sum}, rounded up, so the last {noun}s get fewer."),
    };
    (format!("{} for each {noun}", grouped(quota)), reason)
}

#[cfg(test)]
mod tests {
    use crate::{Engine, RunSpec, Source};

    #[test]
    fn every_rounding_is_explained() {
        let spec = RunSpec {
            data: Source::random(1000, 1),
            threads: Some(7),
            chunk: Some(64),
            ..RunSpec::default()
        };
        let steps = Engine::new().plan(&spec).unwrap().derivation();
        let said: Vec<_> =
            steps[1..].iter().map(|step| format!("{}: {}", step.figure, step.reason)).collect();
        assert_eq!(
            said,
            [
                "16 chunks: 1,000 ÷ 64, rounded up: the last has only 40.",
                "3 for each worker: 16 ÷ 7 workers, rounded up, which leaves 1 worker with none.",
            ]
        );
    }
}
