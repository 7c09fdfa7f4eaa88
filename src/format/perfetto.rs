//! A trace as Chrome trace JSON, which Perfetto opens.
//!
//! Perfetto drops a slice that partly overlaps another on its thread, and a flow whose end comes
//! before its start or lacks `"bp": "e"`.

use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;

use serde_json::{Value as Json, json};

use super::{Stored, stored};
use crate::error::refuse;
use crate::run::Report;
use crate::trace::{Lane, Pass, Trace};
use crate::{Result, host};

/// Passes and joins have thread 0, and worker w has thread w + 1.
const RUN_THREAD: usize = 0;
/// Perfetto takes thread 0 for the one that has its process's number, so no worker may have that.
const PROCESS: u32 = 1_000_000;

impl Report {
    /// Saves the trace as Chrome trace JSON, with a named thread for each worker and a flow for each
    /// steal. The name must end in `.json`.
    pub fn save_perfetto(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_perfetto_extension(path)?;
        let Some(trace) = &self.trace else {
            refuse!("this run was not recorded, so it has no trace to export")
        };
        let order = if trace.ordered_only { "; workgroups show order only" } else { "" };
        let name = format!("upsweep: {} ({}{order})", self.title, self.timing.source());
        host::save(path, |out| {
            let process = json!({"ph": "M", "pid": PROCESS, "name": "process_name", "args": {"name": name}});
            write!(out, "{{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n{process}")?;
            Events { out: &mut *out, trace, flows: 0 }.write_all()?;
            writeln!(out, "\n]}}")
        })
    }

    pub(crate) fn check_perfetto_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["json"], "a Perfetto trace's name must end in .json")
    }
}

struct Events<'a> {
    out: &'a mut dyn Write,
    trace: &'a Trace,
    flows: u64,
}

fn microseconds(nanoseconds: u64) -> f64 {
    nanoseconds as f64 / 1e3
}

impl Events<'_> {
    fn event(&mut self, thread: usize, mut event: Json) -> io::Result<()> {
        (event["pid"], event["tid"]) = (PROCESS.into(), thread.into());
        write!(self.out, ",\n{event}")
    }

    fn slice(&mut self, thread: usize, name: &str, time: &Range<u64>, args: Json) -> io::Result<()> {
        let (ts, dur) = (microseconds(time.start), microseconds(time.end - time.start));
        self.event(thread, json!({"ph": "X", "name": name, "ts": ts, "dur": dur, "args": args}))
    }

    fn write_all(&mut self) -> io::Result<()> {
        let trace = self.trace;
        let names = (0..trace.lane_count()).map(|worker| trace.lane_name(worker));
        for (thread, name) in ["Passes and joins".to_owned()].into_iter().chain(names).enumerate() {
            self.event(thread, json!({"ph": "M", "name": "thread_name", "args": {"name": name}}))?;
        }
        for pass in &trace.passes {
            self.slice(RUN_THREAD, &pass.name, &pass.time, json!({}))?;
            pass.lanes
                .iter()
                .enumerate()
                .try_for_each(|(worker, lane)| self.write_lane(pass, worker, lane))?;
        }
        for join in &trace.joins {
            let args = json!({"value": join.value.to_json()});
            self.slice(RUN_THREAD, "join", &(join.time..join.time), args)?;
        }
        Ok(())
    }

    fn write_lane(&mut self, pass: &Pass, worker: usize, lane: &Lane) -> io::Result<()> {
        for span in (0..lane.len()).map(|position| lane.span(position)) {
            let args =
                json!({"begin": span.units.start, "end": span.units.end, "partial": span.partial.to_json()});
            // A scan's tiles are workgroups too.
            let name = if self.trace.device.is_some() {
                format!("workgroup {}", span.units.start)
            } else {
                pass.label(&span.units)
            };
            self.slice(worker + 1, &name, &span.time, args)?;
            if let Some(owner) = span.stolen_from.filter(|_| lane.role.leads()) {
                self.flows += 1;
                let (id, ts, instant) =
                    (self.flows, microseconds(span.time.start), span.time.start..span.time.start);
                // The owner may be between chunks, so the flow gets a slice of its own to start from.
                self.slice(owner + 1, "stolen from", &instant, json!({}))?;
                self.event(
                    owner + 1,
                    json!({"ph": "s", "cat": "steal", "name": "steal", "id": id, "ts": ts}),
                )?;
                self.event(
                    worker + 1,
                    json!({"ph": "f", "bp": "e", "cat": "steal", "name": "steal", "id": id, "ts": ts}),
                )?;
            }
        }
        for mark in &lane.marks {
            // Cut at the next edge of a span, so that it lies within one span or between two.
            let next = lane.ended_by(mark.time.start);
            let edges = (next < lane.len())
                .then(|| lane.time(next))
                .into_iter()
                .flat_map(|span| [span.start, span.end]);
            let end = edges.filter(|edge| *edge > mark.time.start).fold(mark.time.end, u64::min);
            let args = json!({"event": stored::Event::store(&mark.event)});
            self.slice(worker + 1, mark.event.name(), &(mark.time.start..end), args)?;
        }
        Ok(())
    }
}
