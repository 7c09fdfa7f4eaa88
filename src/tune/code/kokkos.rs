//! A policy as Kokkos's.

use super::{Writer, listed};
use crate::pattern::LoopKind;
use crate::spec::{Order, RunSpec, Schedule};

impl Writer<'_> {
    pub(super) fn kokkos(&mut self) -> String {
        let RunSpec { algorithm, schedule, vector_length, .. } = *self.spec;
        let threads = self.threads();
        self.warn(
            !self.gpu,
            format!("Kokkos takes its threads at start-up: --kokkos-num-threads={threads}."),
        );
        self.warn(self.gpu, "This was tuned on WGSL kernels, not on Kokkos's own.");
        if algorithm.is_scan() {
            self.warn(
                true,
                format!("Kokkos picks its own scan, so {algorithm}'s settings do not carry over."),
            );
            return "Kokkos::parallel_scan(Kokkos::RangePolicy<>(0, n), body, total);".to_owned();
        }
        let dynamic = !self.gpu && !matches!(schedule, Schedule::Static | Schedule::Cyclic);
        let kind = format!("Kokkos::Schedule<Kokkos::{}>", if dynamic { "Dynamic" } else { "Static" });
        let differs = !self.gpu && !matches!(schedule, Schedule::Static | Schedule::Stealing);
        let nearest =
            if dynamic { "Dynamic steals from blocks" } else { "Static gives each thread one block" };
        self.warn(differs, format!("Kokkos has no {schedule} schedule; {nearest}."));
        self.warn(self.is_ordered(), "Kokkos has no ordered join: it joins thread by thread.");
        let chunk = if self.gpu { String::new() } else { format!(".set_chunk_size({})", self.chunk()) };
        let policy = match self.kind() {
            LoopKind::Tiles => {
                let side = |order| if order == Order::LastFastest { "Right" } else { "Left" };
                let [outer, inner] = [self.spec.tile_order, self.spec.point_order].map(side);
                let (lower, upper): (Vec<_>, Vec<_>) = self.bounds().into_iter().unzip();
                self.warn(self.chunk() > 1, "An MDRangePolicy hands out one tile at a time.");
                format!(
                    "Kokkos::MDRangePolicy<{kind},\n    Kokkos::Rank<{}, Kokkos::Iterate::{outer}, \
                     Kokkos::Iterate::{inner}>>({{{}}}, {{{}}}, {{{}}})",
                    lower.len(),
                    listed(&lower),
                    listed(&upper),
                    listed(&self.plan.tile)
                )
            }
            LoopKind::Teams => {
                format!("Kokkos::TeamPolicy<{kind}>(league, {}, {vector_length}){chunk}", self.team_size())
            }
            _ if self.gpu => {
                self.warn(true, "LaunchBounds only caps the block size; Kokkos picks it, and the grid.");
                format!("Kokkos::RangePolicy<Kokkos::LaunchBounds<{}>>(0, n)", self.team_size())
            }
            _ => format!("Kokkos::RangePolicy<{kind}>(0, n){chunk}"),
        };
        format!("auto policy = {policy};\nKokkos::parallel_reduce(policy, body, reducer);")
    }
}
