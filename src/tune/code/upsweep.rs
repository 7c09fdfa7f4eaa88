//! A policy as this crate's own launches.

use super::{Writer, listed};
use crate::pattern::LoopKind;
use crate::spec::{Join, RunSpec, Setting};

impl Writer<'_> {
    fn constants(&self) -> String {
        let RunSpec { per_thread, per_thread_small, small_level, final_entries, .. } = *self.spec;
        let constants = listed([per_thread, per_thread_small, small_level, final_entries]);
        if self.spec.uses(Setting::PerThread) {
            format!(".scan_constants({constants})")
        } else {
            String::new()
        }
    }

    pub(super) fn upsweep(&mut self) -> String {
        let RunSpec { algorithm, schedule, join, team_grain, tile_order, point_order, .. } = *self.spec;
        let mut pool = format!("let pool = upsweep::Pool::new({})?", self.threads());
        let mut launch = match self.kind() {
            LoopKind::Tiles => format!(
                "pool.tiles([{}]).tile([{}])\n    .order(upsweep::Order::{tile_order:?}, upsweep::Order::{point_order:?})",
                listed(self.bounds().into_iter().map(|(low, high)| format!("{low}..{high}"))),
                listed(&self.plan.tile)
            ),
            LoopKind::Teams => format!("pool.teams(league).team_size({})", self.team_size()),
            _ => "pool.range(0..n)".to_owned(),
        };
        if self.is(LoopKind::Teams) && team_grain > 1 {
            pool += &format!(".with_team_grain({team_grain})?");
        }
        launch += &match algorithm.is_scan() {
            true => format!(".scan_algorithm(upsweep::Algorithm::{algorithm:?}){}", self.constants()),
            false => format!(".schedule(upsweep::Schedule::{schedule:?})"),
        };
        launch.extend(self.spec.chunk.map(|chunk| format!(".chunk({chunk})")));
        if self.spec.uses(Setting::Join) && join != Join::Auto {
            launch += &format!(".join(upsweep::Join::{join:?})");
        }
        let call = if algorithm.is_scan() { "scan" } else { "reduce" };
        format!("{pool};\nlet launch = {launch};\nlet result = launch.{call}(&reducer, body)?;")
    }

    pub(super) fn upsweep_on_gpu(&mut self) -> String {
        let RunSpec { algorithm, op, tuple, vector_length, workgroup_cap, chunk, .. } = *self.spec;
        let team = format!(".team_size({})", self.team_size());
        if self.is(LoopKind::Teams) {
            let cap = workgroup_cap.map(|cap| format!(".workgroup_cap({cap})")).unwrap_or_default();
            return format!(
                "let launch = gpu.teams(league){team}.vector_length({vector_length}){cap};\n\
                 let result = launch.reduce(&reducer, body)?;"
            );
        }
        self.warn(chunk.or(workgroup_cap).is_some(), "An array picks its own chunk and workgroups.");
        let element = self.plan.element.unwrap_or_default();
        let tuple = if tuple > 1 { format!(".tuple({tuple})") } else { String::new() };
        let exclusive = if algorithm.is_scan() && self.spec.exclusive { ".exclusive()" } else { "" };
        let call = match algorithm.is_scan() {
            true => format!("scan_into(upsweep::Op::{op:?}, upsweep::Algorithm::{algorithm:?}, &output)"),
            false => format!("reduce(upsweep::Op::{op:?})"),
        };
        format!(
            "let array = gpu.array(&buffer, upsweep::ElementType::{element:?}, n){tuple}{exclusive}{team}{};\n\
             let result = array.{call}?;",
            self.constants()
        )
    }
}
