//! What each target cannot express, and what to sweep in its place.

use super::timed::{Body, Timed};
use super::{Language, alternatives};
use crate::named::Named;
use crate::pattern::LoopKind;
use crate::spec::{Algorithm, Schedule};

pub struct Obstacle {
    /// It follows "has no".
    pub lack: String,
    /// The option that gets round it.
    pub remedy: String,
}

impl Language {
    /// The schedules that it has for a loop like `timed`.
    pub(super) fn schedules(self, timed: &Timed) -> &'static [Schedule] {
        use Schedule::*;
        match (self, timed.body, timed.kind()) {
            // Outside teams, Kokkos hands a parallel_for to OpenMP's own schedules.
            (Self::Kokkos, Body::Effects, LoopKind::Range) => &[Static, SharedQueue],
            (Self::Kokkos, Body::Effects, LoopKind::Tiles) => &[Cyclic, SharedQueue],
            (Self::Kokkos, ..) if !timed.commutes() => &[Static],
            (Self::Kokkos, ..) => &[Static, Stealing],
            (Self::OpenMp, ..) => &[Static, Cyclic, SharedQueue, Guided],
            (Self::Rayon, ..) => &[Static, Cyclic, SharedQueue, Guided, Rayon],
            (Self::Upsweep, ..) => Schedule::ALL,
        }
    }

    /// All that keeps it from running `timed` as it was timed.
    pub(super) fn obstacles(self, timed: &Timed) -> Vec<Obstacle> {
        let (algorithm, schedule, is_own) = (
            timed.spec.algorithm,
            timed.schedule(),
            timed.body != Body::Operator && timed.spec.kernel.is_none(),
        );
        let (gpu, scan, kokkos) = (timed.on_gpu(), timed.is_scan(), self == Self::Kokkos);
        let mut found = Vec::new();
        let mut add = |applies: bool, lack: String, remedy: String| {
            found.extend((applies && self != Self::Upsweep).then_some(Obstacle { lack, remedy }));
        };
        let on_cpu = || "--backend cpu".to_owned();
        add(gpu && self == Self::Rayon, "GPU backend".to_owned(), on_cpu());
        add(gpu && scan && self != Self::Rayon, "GPU scan that takes these settings".to_owned(), on_cpu());
        let reorders = gpu && !scan && !timed.commutes() && self != Self::Rayon;
        add(reorders, "GPU reduction that keeps its operands in order".to_owned(), on_cpu());
        let blocks = Algorithm::BLOCK_SCAN;
        let remedy = match is_own {
            true => format!(".scan_algorithm(Algorithm::{blocks:?})"),
            false => format!("--algorithm {blocks}"),
        };
        add(scan && algorithm != blocks, algorithm.to_string(), remedy);
        if gpu {
            return found;
        }

        let schedules = self.schedules(timed);
        let place = match timed.body {
            _ if !kokkos => "",
            Body::Effects => " in a parallel_for",
            _ if schedule == Schedule::Stealing => " that keeps its operands in order",
            _ => " in a parallel_reduce",
        };
        let remedy = match is_own {
            true => format!("the {} schedule", alternatives(schedules)),
            false => format!("--schedule {}", Vec::from_iter(schedules.iter().map(|it| it.name())).join(",")),
        };
        let has_schedule = scan || schedules.contains(&schedule);
        add(!has_schedule, format!("{schedule} schedule{place}"), remedy);
        let option = |flag: &str, method: &str| if is_own { method } else { flag }.to_owned();
        let is_ordered = kokkos && timed.ordered && (has_schedule || timed.commutes());
        add(is_ordered, "ordered join".to_owned(), option("--join auto", "the automatic join"));
        let team = timed.team_size();
        let lack = match kokkos {
            true => format!("teams of {team} that keep their operands in order"),
            false => format!("teams of {team} in a loop"),
        };
        add(team > 1 && !(kokkos && timed.commutes()), lack, option("--team-size 1", "teams of 1"));
        let in_chunks = kokkos && timed.kind() == LoopKind::Tiles && timed.chunk() > 1;
        add(in_chunks, "chunks of several tiles".to_owned(), option("--chunk 1", "chunks of 1"));
        found
    }
}
