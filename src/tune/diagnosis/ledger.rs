//! Accounts for every thread's time in a trace.

use super::case::Case;
use crate::trace::{Event, Lane, Pass, Role, Trace};

/// Nanoseconds, summed over the threads.
#[derive(Default)]
pub struct Ledger {
    pub work: f64,
    pub claims: f64,
    pub launch: f64,
    pub barriers: f64,
    pub imbalance: f64,
    pub unseated: f64,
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
    pub fn of(trace: &Trace) -> Self {
        let (mut ledger, threads) = (Self::default(), trace.lane_count());
        trace.passes.iter().for_each(|pass| ledger.add_pass(pass, threads));
        // What no pass covers is the caller's joins and the gaps between launches.
        ledger.launch += (trace.end as f64 * threads as f64 - ledger.total()).max(0.0);
        ledger
    }

    /// The same run if nothing but its work took any time, which holds at any scale of costs.
    pub fn of_work_alone(case: &Case) -> Self {
        let (mut ledger, threads) = (Self::default(), case.trace.lane_count());
        for pass in &case.trace.passes {
            let load = case.load(pass);
            let unseated = pass.lanes.iter().filter(|lane| lane.role == Role::Idle).count();
            let members = (pass.lanes.len() - unseated) as f64 / load.workers() as f64;
            let (work, longest) = (members * load.total(), load.longest());
            ledger.work += work;
            ledger.unseated += unseated as f64 * longest;
            ledger.imbalance += ((threads - unseated) as f64 * longest - work).max(0.0);
        }
        ledger
    }

    pub fn total(&self) -> f64 {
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
    pub fn without_barriers(self) -> Self {
        Self { claims: self.claims + self.barriers, barriers: 0.0, ..self }
    }
}
