//! The code pane's lines for teams.

use crate::pattern::listing::{Dialect, Variant, indented};
use crate::pattern::range::listing::{
    by_workers, in_kokkos, in_openmp, in_wgsl, kokkos_chunk, kokkos_schedule, on_gpu,
};

pub fn listing(dialect: Dialect, variant: Variant) -> Option<String> {
    let team_size = variant.plan.team_size.unwrap_or(1);
    match dialect {
        Dialect::Pseudocode if variant.on_gpu => Some(on_gpu(variant, "row")),
        Dialect::Pseudocode => {
            let row = format!("{}\nwait for my team ~ rendezvous", one_row(variant));
            Some(by_workers(variant, &format!("for row in chunk:\n{}", indented(&row, 1))))
        }
        Dialect::OpenMp if variant.ordered => None,
        Dialect::OpenMp => {
            let body = format!(
                "Value total = identity();
#pragma omp parallel for num_threads({team_size}) \\
    reduction(join: total) ~ collective barrier scratch
for (long i = begin(row); i < begin(row + 1); i++)
    total = join(total, item(i)); ~ work
partial = join(partial, total); ~ single rendezvous"
            );
            in_openmp(variant, ("row", "rows"), variant.plan.chunk, &body)
        }
        Dialect::Kokkos => {
            let (schedule, chunk) = (kokkos_schedule(variant)?, kokkos_chunk(variant));
            let body = "Value total;
parallel_reduce(TeamThreadRange(team, length),
    [&](long k, Value& share) {
        share = join(share, item(team.league_rank(), k)); ~ work
    }, Reducer(total)); ~ collective barrier scratch tree
single(PerTeam(team), [&] {
    partial = join(partial, total); ~ single
}); ~ rendezvous";
            Some(in_kokkos(&format!("TeamPolicy<{schedule}>(rows, {team_size}){chunk}"), "Member team", body))
        }
        Dialect::Wgsl => Some(in_wgsl(variant)),
    }
}

fn one_row(variant: Variant) -> String {
    let gather = match variant {
        Variant { own_code: true, .. } => {
            return "body(member, row, partial) ~ work barrier collective single scratch".to_owned();
        }
        Variant { uses_scratch: true, .. } => {
            "scratch[my rank] = share ~ scratch\nteam.barrier() ~ barrier\ntotal = join of the scratch"
        }
        _ => "total = team.reduce(share) ~ collective",
    };
    format!(
        "share = join of my part of the row ~ work
{gather}
if I lead the team:
    partial = join(partial, total) ~ single"
    )
}
