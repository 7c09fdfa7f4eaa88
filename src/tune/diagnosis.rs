//! Where a run's time went, and what to try.

use std::fmt;

use serde::Serialize;
use serde_json::{Value as Json, json};

use super::Setting;
use crate::run::Report;
use crate::spec::Schedule;
use crate::text::{counted, duration};
use crate::trace::{Event, Lane, Pass, Role, Running, Timer, Trace};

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
}

/// Nanoseconds, summed over the threads.
#[derive(Default)]
struct Ledger {
    work: f64,
    claims: f64,
    launch: f64,
    barriers: f64,
    imbalance: f64,
    unseated: f64,
}

/// From the start of a lane's first span to the end of its last.
fn active(lane: &Lane) -> u64 {
    if lane.len() == 0 { 0 } else { lane.end() - lane.time(0).start }
}

/// The time between a lane's spans that it spent waiting for its team.
fn rendezvous(lane: &Lane) -> f64 {
    let first = lane.time(0).start;
    let between = |time: &std::ops::Range<u64>| first <= time.start && time.end <= lane.end();
    let waits = lane.marks.iter().filter(|mark| mark.event == Event::Rendezvous && between(&mark.time));
    let waited: f64 = waits.map(|mark| (mark.time.end - mark.time.start) as f64).sum();
    // A long run keeps only its first marks, and the rest are taken to be like them.
    let marked = lane.marks.last().map_or(0, |mark| mark.time.end.saturating_sub(first));
    waited * (active(lane) as f64 / marked.max(1) as f64).max(1.0)
}

impl Ledger {
    fn of(trace: &Trace) -> Self {
        let (mut ledger, threads) = (Self::default(), trace.lane_count());
        trace.passes.iter().for_each(|pass| ledger.add_pass(pass, threads));
        // What no pass covers is the caller's joins and the gaps between launches.
        ledger.launch += (trace.end as f64 * threads as f64 - ledger.total()).max(0.0);
        ledger
    }

    fn total(&self) -> f64 {
        self.work + self.claims + self.launch + self.barriers + self.imbalance + self.unseated
    }

    fn add_pass(&mut self, pass: &Pass, threads: usize) {
        let whole = pass.time.end - pass.time.start;
        let longest = pass.lanes.iter().map(active).max().unwrap_or(0);
        let last_end = pass.lanes.iter().map(Lane::end).max().unwrap_or(0);
        let claims = pass.lanes.iter().map(|lane| lane.claims).fold(0, u64::saturating_add);
        self.imbalance += (threads - pass.lanes.len()) as f64 * longest as f64;
        for lane in &pass.lanes {
            if lane.role == Role::Idle {
                self.unseated += whole as f64;
                continue;
            }
            let idle = if lane.len() > 0 {
                self.add_spans(lane, pass.merged);
                // Waiting for a worker that only started late is the launch's fault.
                (last_end - lane.end()).min(longest - active(lane))
            } else {
                let had_work = lane.owned.as_ref().map_or(claims >= threads as u64, |own| !own.is_empty());
                if had_work { 0 } else { longest }
            };
            self.imbalance += idle as f64;
            self.launch += whole.saturating_sub(active(lane) + idle) as f64;
        }
    }

    fn add_spans(&mut self, lane: &Lane, merged: u64) {
        let (busy, active) = (lane.busy() as f64, active(lane) as f64);
        let waited = (lane.waited as f64).min(active - busy);
        let gaps = active - busy - waited;
        let in_team = matches!(lane.role, Role::Member { .. }) && merged == 1;
        let meeting = if in_team { rendezvous(lane).min(gaps) } else { 0.0 };
        // Merged spans hide all but one gap in every `merged`.
        let hidden = (gaps * (merged - 1) as f64).min(busy);
        self.work += busy - hidden;
        self.claims += gaps - meeting + hidden;
        self.barriers += waited + meeting;
    }

    /// In a team of one nobody is waited for, so its "barriers" are the cost of a league rank.
    fn without_barriers(self) -> Self {
        Self { claims: self.claims + self.barriers, barriers: 0.0, ..self }
    }
}

fn percent(share: f64) -> String {
    format!("{:.0}%", 100.0 * share)
}

impl Diagnosis {
    /// There is none without a trace, for a GPU, whose trace has order but no times, or for a network,
    /// which has no policy to tune.
    pub fn of(report: &Report) -> Option<Self> {
        if report.spec.as_ref().is_some_and(|spec| spec.algorithm.is_network()) {
            return None;
        }
        let trace = report.trace.as_ref().filter(|trace| !trace.ordered_only && trace.chunks() > 0)?;
        let ledger = Ledger::of(trace);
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
        let (largest, lost) = losses.into_iter().max_by(|a, b| a.1.total_cmp(&b.1))?;
        // The plan knows the cores of the machine that ran it, which may not be this one.
        let crowded = report.plan.notes.iter().any(|note| note.contains("threads take turns"));
        let loss = match largest {
            Loss::Launch | Loss::BarrierWaits if crowded => Some(Loss::Oversubscription),
            _ if lost / total < NEGLIGIBLE => crowded.then_some(Loss::Oversubscription),
            _ => Some(largest),
        };
        let case = Case { report, trace };
        let (mut advice, setting) = case.advice(loss);
        if crowded && loss != Some(Loss::Oversubscription) {
            advice += " The threads outnumber the cores, which blurs these shares.";
        }
        let recorded = report.timing.nanoseconds.last().map_or(0.0, |time| *time as f64);
        if recorded > DISTURBED * report.timing.median_ns() {
            advice += " The recorded run was slower than most, so run it again before you trust this.";
        }
        let finding = case.finding(loss, lost / total, shares);
        Some(Self { shares, loss, finding, advice, setting: setting.filter(|setting| case.has(*setting)) })
    }

    pub fn to_json(&self) -> Json {
        let Self { shares: Shares { work, scheduling, barriers, idle }, loss, finding, advice, .. } = self;
        json!({
            "work": work, "scheduling": scheduling, "barriers": barriers, "idle": idle,
            "loss": loss, "finding": finding, "advice": advice,
            "sweep": self.setting.map(|setting| setting.to_string()),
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
        writeln!(out, "Loss     {}", self.finding)?;
        writeln!(out, "Advice   {}", self.advice)
    }
}

/// The run that is being put into words.
struct Case<'a> {
    report: &'a Report,
    trace: &'a Trace,
}

impl Case<'_> {
    fn has(&self, setting: Setting) -> bool {
        let is_reduction = self.trace.passes.iter().all(|pass| pass.running == Running::Accumulator);
        let of_own_code = setting != Setting::Schedule || is_reduction;
        self.report.spec.as_ref().map_or(of_own_code, |spec| spec.uses(setting))
    }

    /// Whether chunks stayed with the workers that they were dealt to.
    fn is_dealt_in_advance(&self) -> bool {
        let dealt = |schedule| matches!(schedule, Schedule::Static | Schedule::Cyclic);
        let has_blocks = self.trace.lanes_of(0).any(|lane| lane.owned.is_some());
        let of_own_code = has_blocks && self.trace.steals() == 0;
        self.report.spec.as_ref().map_or(of_own_code, |spec| dealt(spec.schedule))
    }

    fn finding(&self, loss: Option<Loss>, share: f64, shares: Shares) -> String {
        let (share, threads) = (percent(share), self.trace.lane_count());
        let cause = match loss {
            None => return format!("No loss is large: {} of the time is work.", percent(shares.work)),
            Some(Loss::Oversubscription) => {
                return format!("The {threads} threads outnumber the cores, so they wait for their turns.");
            }
            Some(Loss::Imbalance) => format!("imbalance: {share} of the time, workers have run out of work"),
            Some(Loss::SchedulingOverhead) => format!(
                "scheduling overhead: {share} of the time passes between one chunk and the next, over {}",
                counted(self.trace.chunks(), "chunk")
            ),
            Some(Loss::Launch) => format!(
                "starting and stopping: {share} of a run of {} goes on waking threads and joining values",
                duration(self.trace.end as f64)
            ),
            Some(Loss::BarrierWaits) => format!("waiting: {share} of the time, threads wait for each other"),
            Some(Loss::IdleThreads) => format!("idle threads: {share} of them have no place in a team"),
        };
        format!("The largest loss is {cause}.")
    }

    fn advice(&self, loss: Option<Loss>) -> (String, Option<Setting>) {
        let few_chunks = self.trace.chunks() < 2 * self.trace.lane_count() as u64;
        let (advice, setting) = match loss {
            None => return ("Only cheaper items or more cores would help much.".to_owned(), None),
            Some(Loss::Imbalance) if few_chunks => {
                ("Try smaller chunks: there are too few to go round.", Setting::Chunk)
            }
            Some(Loss::Imbalance) if !self.has(Setting::Schedule) => {
                ("This scan fixes its own schedule. Try smaller chunks, or another scan.", Setting::Chunk)
            }
            Some(Loss::Imbalance) if self.is_dealt_in_advance() => {
                ("Try the stealing schedule, which moves chunks to idle workers.", Setting::Schedule)
            }
            Some(Loss::Imbalance) => {
                ("Try smaller chunks, so that the last ones end together.", Setting::Chunk)
            }
            Some(Loss::SchedulingOverhead) if self.trace.timer == Timer::Host => (
                "Try larger chunks. Recording adds to each chunk's cost, so a sweep shows the true gain.",
                Setting::Chunk,
            ),
            Some(Loss::SchedulingOverhead) => ("Try larger chunks.", Setting::Chunk),
            Some(Loss::Launch) if self.trace.lane_count() == 1 => {
                return ("Give each launch more work.".to_owned(), None);
            }
            Some(Loss::Launch) => ("Try fewer threads, or give each launch more work.", Setting::Threads),
            Some(Loss::BarrierWaits) if self.report.plan.team_size.is_none() => {
                ("Try another chunk size, which sets how long each waits for the one before.", Setting::Chunk)
            }
            Some(Loss::BarrierWaits) => ("Try smaller teams, or longer rows.", Setting::TeamSize),
            Some(Loss::IdleThreads) => ("Try a team size that divides the threads.", Setting::TeamSize),
            Some(Loss::Oversubscription) => {
                ("Try one thread for each core, or predict a larger machine.", Setting::Threads)
            }
        };
        (advice.to_owned(), Some(setting))
    }
}
