//! What a run gave.

use std::fmt;
use std::time::Duration;

use serde_json::json;

use super::Timing;
use crate::data::Output;
use crate::op::Value;
use crate::plan::Plan;
use crate::spec::{RunSpec, Setting};
use crate::text::{self, counted, grouped, significant};
use crate::trace::{Timer, Trace};
use crate::verify::{Outcome, Status, Verdict, verify_schedule};

/// The JSON lists a network's state after each step, up to this width.
const MOST_LISTED_LANES: u32 = 256;

/// A finished run: its plan, result, verdict, times and trace.
///
/// It displays as the text of `upsweep run`, less the diagnosis.
#[derive(Clone, Debug)]
pub struct Report {
    pub(crate) title: String,
    /// Absent for a run of the user's own code or data.
    pub(crate) spec: Option<RunSpec>,
    pub(crate) plan: Plan,
    pub(crate) result: Value,
    pub(crate) verdict: Verdict,
    pub(crate) timing: Timing,
    pub(crate) trace: Option<Trace>,
    pub(crate) output: Option<Output>,
}

/// A trace in figures.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize)]
#[non_exhaustive]
pub struct TraceSummary {
    /// The chunks, league ranks, tiles or workgroups that were recorded.
    pub chunks: u64,
    /// How many of those were stolen.
    pub steals: u64,
    /// Mean busy time over the largest. A GPU's trace has no workers, and so no balance.
    pub balance: Option<f64>,
    /// The memory that the trace takes.
    pub bytes: u64,
}

impl Report {
    /// A launch of the user's own code, of which only the schedule can be verified.
    pub(crate) fn of_launch(
        title: &str,
        mut plan: Plan,
        result: Value,
        timing: Timing,
        trace: Trace,
    ) -> Self {
        let cores = crate::host::cores() as u64;
        if let Some(threads) = plan.threads.filter(|threads| *threads > cores) {
            let cores = counted(cores, "core");
            plan.notes.push(format!("{threads} threads take turns on {cores}, which stretches the times."));
        }
        let trace = trace.finished();
        let verdict = verify_schedule(&trace);
        Self {
            title: title.to_owned(),
            spec: None,
            plan,
            result,
            verdict,
            timing,
            trace: Some(trace),
            output: None,
        }
    }

    /// A reduction's value, or a scan's total. In segments, it is a reduction's first values, one after
    /// another, or the last segment's total. Otherwise it is the count of items kept or sorted, or the sum
    /// of a product.
    pub fn result(&self) -> &Value {
        &self.result
    }

    /// The array of a scan, or of a pattern that is built on scans. A recording does not keep it.
    pub fn output(&self) -> Option<&Output> {
        self.output.as_ref()
    }

    /// Whether the run was right.
    pub fn verdict(&self) -> &Verdict {
        &self.verdict
    }

    /// How the run was laid out.
    pub fn plan(&self) -> &Plan {
        &self.plan
    }

    /// The median time of the engine alone, with its data in place.
    pub fn median_time(&self) -> Duration {
        Duration::from_nanos(self.timing.median_ns() as u64)
    }

    /// Where the time came from. A software adapter's is the host's.
    pub fn timer(&self) -> Timer {
        self.timing.timer
    }

    /// The trace in figures, if the run was recorded.
    pub fn trace(&self) -> Option<TraceSummary> {
        self.trace.as_ref().map(|trace| TraceSummary {
            chunks: trace.chunks(),
            steals: trace.steals(),
            balance: trace.balance(),
            bytes: trace.bytes() as u64,
        })
    }

    /// What to say if other work took the cores. `pin` is how the reader would name that setting.
    pub(crate) fn disturbance(&self, pin: &str) -> Option<String> {
        let can_pin = self.spec.as_ref().is_some_and(|spec| !spec.pin && spec.uses(Setting::Pin));
        self.timing.disturbed.then(|| Timing::warning(can_pin.then_some(pin)))
    }

    /// The JSON of `upsweep run --json`, less the diagnosis.
    pub fn to_json(&self) -> String {
        format!("{:#}", self.json())
    }

    pub(crate) fn json(&self) -> serde_json::Value {
        let (verdict, timing) = (&self.verdict, &self.timing);
        let float = |value: Option<f64>| value.map(|value| Value::from(value).to_json());
        let mut trace = json!(self.trace());
        if let Some(recorded) = &self.trace {
            let pass = |pass: &crate::trace::Pass| json!({"name": pass.name, "us": (pass.time.end - pass.time.start) as f64 / 1e3});
            trace["passes"] = recorded.passes.iter().map(pass).collect();
            trace["workgroup_clock"] =
                json!(recorded.is_on_gpu().then_some(if recorded.ordered_only { "order" } else { "device" }));
            trace["units"] = json!(recorded.units());
            trace["most_at_once"] = json!(
                recorded.passes.iter().map(|pass| pass.crowd.peak).max().filter(|_| recorded.is_on_gpu())
            );
            trace["notes"] = json!(recorded.notes);
            if let Some(network) =
                recorded.network.as_ref().filter(|network| network.circuit.lanes <= MOST_LISTED_LANES)
            {
                let state = |step| Vec::from_iter(network.state_after(step).iter().map(Value::to_json));
                trace["states"] = (0..=network.times.len()).map(state).collect();
            }
        }
        json!({
            "result": self.result.to_json(),
            "verdict": {
                "status": verdict.status,
                "accurate": verdict.is_accurate(),
                "first_wrong_index": verdict.first_wrong_index,
                "explanation": verdict.explanation,
                "cause": verdict.cause,
                "counterexample": verdict.counterexample,
                "warnings": verdict.warnings(),
                "reference": verdict.reference.to_json(),
                "error": float(verdict.error),
                "bound": float(verdict.bound),
            },
            "time": {
                "median_us": timing.median_ns() / 1e3,
                "timer": timing.timer,
                "repeats": timing.nanoseconds.len(),
                "adapter": timing.adapter,
                "software": timing.software,
                "disturbed": timing.disturbed,
                "interpreted": timing.interpreted,
            },
            "trace": trace,
            "plan": self.plan,
        })
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut row = |label: &str, text: &dyn fmt::Display| writeln!(out, "{label:<9}{text}");
        if !self.title.is_empty() {
            row("Title", &self.title)?;
        }
        if let Some((spec, element)) = self.spec.as_ref().zip(self.plan.element) {
            let place = self
                .timing
                .adapter
                .clone()
                .unwrap_or_else(|| counted(self.plan.threads.unwrap_or(1), "CPU thread"));
            let items = counted(self.plan.length, &format!("{element} item"));
            let work = match (self.plan.rows, self.plan.segments) {
                (Some(rows), _) => format!("{items} in {}", counted(rows, "row")),
                (_, Some(count)) => format!("{} of {items} in {}", spec.op_name(), counted(count, "segment")),
                _ if spec.algorithm.takes_operator() => format!("{} of {items}", spec.op_name()),
                _ => items,
            };
            row("Run", &format_args!("{}, {work}, on {place}", spec.algorithm))?;
        }
        row("Result", &self.result)?;
        if let Some(output) = self.output.as_ref().filter(|output| !output.is_empty()) {
            let shown: Vec<_> = (0..16).filter_map(|index| Some(output.get(index)?.to_string())).collect();
            row(
                "Output",
                &format_args!("{}{}", shown.join(", "), if output.len() > shown.len() { ", …" } else { "" }),
            )?;
        }
        row("Verdict", &format_args!("{}. {}", self.verdict.headline(), self.verdict.explanation))?;
        let is_in_doubt = !self.verdict.is_accurate() || self.verdict.status == Status::Wrong;
        if let Some(wrong) = &self.verdict.wrong_output {
            let (index, got, expected) = (grouped(wrong.index), &wrong.got, &wrong.expected);
            row("", &format_args!("Output {index} is {got}, and its reference is {expected}."))?;
        } else if is_in_doubt && !self.verdict.reference.is_hidden() {
            row("", &format_args!("The reference is {}.", self.verdict.reference))?;
        }
        if let Some(index) = self.verdict.first_wrong_index {
            row("", &format_args!("It first went wrong at index {}.", grouped(index)))?;
        }
        for law in self.verdict.laws.iter().filter(|law| law.outcome != Outcome::Warning) {
            row("Law", &law.sentence())?;
        }
        self.verdict.warnings().iter().try_for_each(|warning| row("Warning", warning))?;
        let (time, runs) =
            (text::duration(self.timing.median_ns()), counted(self.timing.nanoseconds.len() as u64, "run"));
        row("Time", &format_args!("{time}, the median of {runs} ({})", self.timing.source()))?;
        self.disturbance("--pin").iter().try_for_each(|warning| row("", warning))?;
        if let Some((operations, steps)) = self.plan.operations.zip(self.plan.steps) {
            row(
                "Network",
                &format_args!("{} in {}", counted(operations, "operation"), counted(steps, "step")),
            )?;
        } else if let Some(TraceSummary { chunks, steals, balance, .. }) = self.trace() {
            let figures = match balance {
                Some(balance) => {
                    format!(
                        "{}, {}, balance {}%",
                        counted(chunks, "chunk"),
                        counted(steals, "steal"),
                        significant(100.0 * balance, 2)
                    )
                }
                None => {
                    let units = self
                        .trace
                        .as_ref()
                        .and_then(Trace::units)
                        .map(|units| format!(" on {}", counted(units, "unit")));
                    counted(chunks, "workgroup") + &units.unwrap_or_default()
                }
            };
            let passes = self.trace.as_ref().map_or(0, |trace| trace.passes.len());
            row("Trace", &if passes > 1 { format!("{passes} passes, {figures}") } else { figures })?;
        }
        self.plan
            .notes
            .iter()
            .chain(self.trace.iter().flat_map(|trace| &trace.notes))
            .try_for_each(|note| row("Note", note))
    }
}
