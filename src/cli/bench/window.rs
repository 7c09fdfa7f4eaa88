//! The window suite: the first screen beside its budgets, and a large trace beside a small one.

use super::{Bench, Table, Target, timed};
use crate::gui::{DragBench, FrameBench};
use crate::run::median;
use crate::{Clock, Engine, Result, RunSpec, Schedule, Source, Status, Workload};

const CHUNKS: [u64; 2] = [10_000_000, 100_000];
const LANES: u64 = 16;
const BYTES_IN_A_CHUNK: u64 = 48;
/// Chunks in view on each lane. The same count makes the same picture of either trace.
const VIEWS: [(&str, Option<u64>); 3] =
    [("all of it", None), ("1,000 a lane", Some(1000)), ("20 a lane", Some(20))];
const PEER: &str = "10^5 chunks";

/// Places for the playhead that do not repeat, so that the caches are not flattered.
fn wandering() -> impl FnMut() -> f64 {
    let mut share = 0.0;
    move || {
        share = (share + 0.618_034) % 1.0;
        share
    }
}

impl Bench {
    /// A drag and its bars count at the value where they are slowest.
    fn time_first_screen(&self, table: &mut Table) {
        const IDLE_FRAMES: usize = 100;
        let (mut window, mut slowest) = (DragBench::open(), [0.0; 2]);
        for stop in window.stops() {
            let rounds = Vec::from_iter((0..self.rounds.min(7)).map(|_| window.drag(stop.clone())));
            slowest = [0, 1]
                .map(|part| median(rounds.iter().map(|round| round[part]).collect()).max(slowest[part]));
        }
        table.add("Views after a drag, slowest value", slowest[0], ("50 ms", 50e6), Target::Time(1.0));
        table.add("Every slider's bars, slowest value", slowest[1], ("1 s", 1e9), Target::Time(1.0));
        let mut next = wandering();
        let frame = median((0..10 * self.rounds).map(|_| window.frame_at(next())).collect());
        table.add("Frame of the default run", frame, ("4 ms", 4e6), Target::Time(1.0));
        let repaints = window.repaints_at_rest(IDLE_FRAMES) as f64;
        table.add(
            "Repaints that an idle window asks for",
            repaints,
            ("frames drawn", IDLE_FRAMES as f64),
            Target::Count(0.0),
        );
        let typed =
            median((1..=self.rounds.min(7)).map(|key| window.keystroke("variance", key as usize)).collect());
        table.add("Your own variance of 65,536 items, after a key", typed, ("0.5 s", 5e8), Target::Time(1.0));
    }

    pub(super) fn time_window(&self, table: &mut Table) -> Result<()> {
        self.time_first_screen(table);
        let lengths = CHUNKS.map(|chunks| chunks >> self.shrink);
        let mut record = |chunks: u64| {
            let (threads, chunk, data) = (Some(LANES), Some(1), Source::random(chunks, 1));
            let (schedule, workload, clock) = (Schedule::Stealing, Workload::Ramp, Clock::Simulated);
            let report = Engine::new().execute(&RunSpec {
                threads,
                chunk,
                data,
                schedule,
                workload,
                clock,
                ..RunSpec::default()
            })?;
            table.require(report.verdict.status != Status::Wrong, "the window's trace");
            let bytes = report.trace().map_or(0, |trace| trace.bytes);
            Ok::<_, crate::Error>((FrameBench::new(report)?, bytes))
        };
        let ((mut large, bytes), (mut small, _)) = (record(lengths[0])?, record(lengths[1])?);
        let allowed = (BYTES_IN_A_CHUNK * lengths[0]) as f64;
        table.add("Trace of 10^7 chunks", bytes as f64, ("48 bytes a chunk", allowed), Target::Memory(1.0));

        let seeks = |window: &mut FrameBench, next: &mut dyn FnMut() -> f64| {
            timed(50, || {
                window.seek(next());
                Ok(())
            })
        };
        let (mut here, mut there) = (wandering(), wandering());
        let [ours, theirs] =
            self.interleave([&mut || seeks(&mut large, &mut here), &mut || seeks(&mut small, &mut there)])?;
        table.add("Seek, 10^7 chunks", ours, (PEER, theirs), Target::Time(2.0));

        for (name, in_view) in VIEWS {
            let frames = |window: &mut FrameBench, chunks: u64, next: &mut dyn FnMut() -> f64| {
                timed(5, || {
                    window.seek(next());
                    window.zoom(in_view.map_or(1.0, |in_view| (chunks / LANES) as f64 / in_view as f64));
                    window.frame();
                    Ok(())
                })
            };
            let [ours, theirs] = self
                .interleave([&mut || frames(&mut large, lengths[0], &mut here), &mut || {
                    frames(&mut small, lengths[1], &mut there)
                }])?;
            table.add(format!("Frame, 10^7 chunks, {name}"), ours, (PEER, theirs), Target::Time(2.0));
        }
        Ok(())
    }
}
