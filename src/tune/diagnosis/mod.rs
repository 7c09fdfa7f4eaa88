//! Where a run's time went, and what to try.

mod advice;
mod case;
mod contention;
mod gpu;
mod ledger;
#[cfg(test)]
mod tests;

use std::fmt;

use serde::Serialize;
use serde_json::{Value as Json, json};

use self::advice::Advice;
use self::case::Case;
use self::gpu::Bandwidth;
use self::ledger::Ledger;
use super::{Choice, Setting};
use crate::run::Report;
use crate::text::{counted, duration};

/// A smaller share of the threads' time is not worth chasing.
const NEGLIGIBLE: f64 = 0.05;
/// A recorded run that took this many times the median was probably disturbed.
const DISTURBED: f64 = 1.25;

/// Shares of all the threads' time. They sum to 1.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Shares {
    pub work: f64,
    /// Starting and ending launches, and claiming chunks.
    pub scheduling: f64,
    pub barriers: f64,
    pub idle: f64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Loss {
    /// Some workers ran out of work before others.
    Imbalance,
    /// The time between one chunk and the next.
    SchedulingOverhead,
    /// Waking the threads, and joining their values.
    Launch,
    BarrierWaits,
    /// Threads that no team had a place for.
    IdleThreads,
    Oversubscription,
    /// Lanes or workers that queue for a bank, a cache line or an address.
    Contention,
    // The rest are a GPU's.
    FewWorkgroups,
    ThinWave,
    UnevenWorkgroups,
    LookBack,
    /// Teams with more invocations than their rows have items.
    WideTeams,
    SmallPasses,
    /// No loss at all: the memory allows no more.
    MemoryLimit,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Diagnosis {
    pub shares: Shares,
    /// The largest, unless all are small.
    pub loss: Option<Loss>,
    /// The loss and its size, in a sentence.
    pub finding: String,
    /// What to try.
    pub advice: String,
    /// What is worth sweeping.
    pub setting: Option<Setting>,
    /// A value of it that should help.
    pub trial: Option<Choice>,
    pub bandwidth: Option<Bandwidth>,
}

impl Shares {
    /// The share that `loss` is part of. A loss is given this figure, so that there is only one.
    fn of(self, loss: Loss) -> f64 {
        match loss {
            Loss::SchedulingOverhead | Loss::Launch => self.scheduling,
            Loss::BarrierWaits => self.barriers,
            _ => self.idle,
        }
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

impl Diagnosis {
    /// There is none without a trace, for a GPU whose trace has order but no times, or for a network,
    /// which has no policy to tune.
    pub fn of(report: &Report) -> Option<Self> {
        Self::of_spans(report).map(|found| contention::added_to(found, report))
    }

    fn of_spans(report: &Report) -> Option<Self> {
        if report.spec.as_ref().is_some_and(|spec| spec.algorithm.is_network()) {
            return None;
        }
        let trace = report.trace.as_ref().filter(|trace| !trace.ordered_only && trace.chunks() > 0)?;
        if let Some(device) = &trace.device {
            return gpu::diagnose(report, trace, device);
        }
        let case = Case { report, trace };
        // A recording from before plans said so keeps the figures that it was saved with.
        let work_alone = case.lacks_a_unit() && report.plan.notes.iter().any(|note| note.contains("no unit"));
        let ledger = if work_alone { Ledger::of_work_alone(&case) } else { Ledger::of(trace) };
        let ledger = if report.plan.team_size == Some(1) { ledger.without_barriers() } else { ledger };
        let total = Some(ledger.total()).filter(|total| *total > 0.0)?;
        let shares = Shares {
            work: ledger.work / total,
            scheduling: (ledger.claims + ledger.launch) / total,
            barriers: ledger.barriers / total,
            idle: (ledger.imbalance + ledger.unseated) / total,
        };
        let losses = [
            (Loss::Imbalance, ledger.imbalance),
            (Loss::SchedulingOverhead, ledger.claims),
            (Loss::Launch, ledger.launch),
            (Loss::BarrierWaits, ledger.barriers),
            (Loss::IdleThreads, ledger.unseated),
        ];
        let (largest, _) = losses.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        // The plan knows the cores of the machine that ran it, which may not be this one.
        let crowded = report.plan.notes.iter().any(|note| note.contains("threads take turns"));
        let loss = match largest {
            Loss::Launch | Loss::BarrierWaits if crowded => Some(Loss::Oversubscription),
            _ if shares.of(largest) < NEGLIGIBLE => {
                (crowded && !work_alone).then_some(Loss::Oversubscription)
            }
            _ => Some(largest),
        };
        let Advice { text: mut advice, setting } = case.advice(loss);
        if crowded && loss != Some(Loss::Oversubscription) {
            advice += " The threads outnumber the cores, which blurs these shares.";
        }
        let recorded = report.timing.nanoseconds.last().map_or(0.0, |time| *time as f64);
        if work_alone {
            advice += " The costs have no unit, so scheduling is left out here; --cost-unit counts it.";
        } else if recorded > DISTURBED * report.timing.median_ns() {
            advice += " The recorded run was slower than most, so run it again before you trust this.";
        }
        let finding = case.finding(loss, shares);
        let setting = setting.filter(|setting| case.has(*setting));
        Some(Self { shares, loss, finding, advice, setting, trial: None, bandwidth: None })
    }

    pub fn to_json(&self) -> Json {
        let Self { shares: Shares { work, scheduling, barriers, idle }, loss, finding, advice, .. } = self;
        json!({
            "work": work, "scheduling": scheduling, "barriers": barriers, "idle": idle,
            "loss": loss, "finding": finding, "advice": advice,
            "sweep": self.setting.map(|setting| setting.to_string()),
            "try": self.trial.as_ref().map(|value| value.count().map_or_else(|| value.to_string().into(), Json::from)),
            "gb_per_s": self.bandwidth.map(|bandwidth| bandwidth.speed),
            "share_of_copy": self.bandwidth.and_then(|bandwidth| bandwidth.share_of_copy),
        })
    }
}

/// The rows of `upsweep run`.
impl fmt::Display for Diagnosis {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Shares { work, scheduling, barriers, idle } = self.shares;
        let [work, scheduling, barriers, idle] = [work, scheduling, barriers, idle].map(percent);
        writeln!(
            out,
            "Spent    {work} working, {scheduling} scheduling, {barriers} at barriers, {idle} idle"
        )?;
        self.bandwidth.iter().try_for_each(|bandwidth| writeln!(out, "Moved    {}", bandwidth.text()))?;
        writeln!(out, "Loss     {}", self.finding)?;
        let trial = self
            .setting
            .zip(self.trial.as_ref())
            .map(|(setting, value)| format!(" Try --{setting} {value}."));
        writeln!(out, "Advice   {}{}", self.advice, trial.unwrap_or_default())
    }
}

impl Case<'_> {
    fn finding(&self, loss: Option<Loss>, shares: Shares) -> String {
        let lost = loss.map_or(0.0, |loss| shares.of(loss));
        let (share, threads) = (percent(lost), self.trace.lane_count());
        let cause = match loss {
            None => return format!("No loss is large: {} of the time is work.", percent(shares.work)),
            Some(Loss::Oversubscription) => {
                return format!("The {threads} threads outnumber the cores, so they wait for their turns.");
            }
            Some(Loss::Imbalance) => format!("imbalance: {share} of the time, workers have run out of work"),
            Some(Loss::SchedulingOverhead) => format!(
                "scheduling overhead: {share} of the time, mostly between one chunk and the next, over {}",
                counted(self.trace.chunks(), "chunk")
            ),
            Some(Loss::Launch) => format!(
                "scheduling: {share} of a run of {}, mostly in waking threads and joining values",
                duration(self.trace.end as f64)
            ),
            Some(Loss::BarrierWaits) => format!("waiting: {share} of the time, threads wait for each other"),
            Some(_) => {
                format!("idle threads: {share} of the time, mostly for want of a place in a team")
            }
        };
        // Two smaller causes may add up to a larger share.
        let is_largest = lost >= shares.scheduling.max(shares.barriers).max(shares.idle);
        format!("The largest {} is {cause}.", if is_largest { "loss" } else { "single cause of loss" })
    }
}
