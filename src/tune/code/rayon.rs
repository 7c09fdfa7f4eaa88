//! A policy as a rayon iterator.

use super::Writer;
use crate::spec::{Join, RunSpec, Schedule};

impl Writer<'_> {
    pub(super) fn rayon(&mut self) -> String {
        let RunSpec { algorithm, schedule, .. } = *self.spec;
        if self.gpu {
            self.warn(true, "rayon runs only on the CPU, so nothing that was tuned carries over.");
        }
        let (threads, chunk) = if self.gpu { (0, 1) } else { (self.threads(), self.chunk()) };
        let pool = format!("let pool = rayon::ThreadPoolBuilder::new().num_threads({threads}).build()?;");
        if algorithm.is_scan() {
            self.warn(
                true,
                format!("rayon has no scan. This makes two passes, and was not timed as {algorithm} was."),
            );
            return format!(
                "{pool}\nlet block = items.len().div_ceil(pool.current_num_threads()).max(1);\n\
                 let totals: Vec<_> = pool.install(|| items.par_chunks(block).map(total_of).collect());\n\
                 let carries = exclusive_scan(totals);\n\
                 pool.install(|| items.par_chunks_mut(block).zip(carries).for_each(scan_from));"
            );
        }
        let splits = "rayon splits as it sees fit, so it can only approach";
        self.warn(!self.gpu && schedule != Schedule::Rayon, format!("{splits} the {schedule} schedule."));
        self.warn(
            self.spec.join == Join::Ordered,
            "rayon keeps the order but not the grouping, so floats vary.",
        );
        self.warn_of_shapes("rayon");
        let count = self.units();
        let lengths = match schedule {
            Schedule::Rayon | Schedule::Guided => format!(".with_min_len({chunk})"),
            _ if self.gpu => String::new(),
            Schedule::Static => format!(".with_min_len({count} / {threads})"),
            _ => format!(".with_min_len({chunk}).with_max_len({})", chunk.saturating_mul(2)),
        };
        format!(
            "{pool}\nlet result = pool.install(|| {{\n    \
             (0..{count}).into_par_iter(){lengths}.map(body).reduce(identity, join)\n}});"
        )
    }
}
