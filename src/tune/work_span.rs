//! The work and the span of a recorded run, and Amdahl's law fitted to a speed-up curve.

use crate::trace::{Event, Lane, Network, Role, Trace};

/// In nanoseconds or, for a network, in operations.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct WorkAndSpan {
    /// All that was done, less waits, claims and launches.
    pub work: f64,
    /// The longest piece of each pass, one after another.
    pub span: f64,
    /// The least that this many workers could take, with the same pieces.
    pub best: f64,
    /// On a GPU, the most workgroups that ran at once.
    pub workers: u64,
}

impl WorkAndSpan {
    /// Or else why the trace cannot say.
    pub fn of(trace: &Trace) -> Result<Self, &'static str> {
        match &trace.network {
            Some(network) => Ok(Self::of_network(trace, network)),
            None if trace.ordered_only => {
                Err("This device gave its workgroups no times, so neither is known.")
            }
            None if trace.passes.iter().any(|pass| pass.merged > 1 || pass.sampled_every > 1) => {
                Err("The trace left out some chunks' times, so neither is known.")
            }
            None => Some(Self::of_passes(trace)).filter(|all| all.span > 0.0).ok_or("There was no work."),
        }
    }

    /// Work over span: more workers than this cannot help.
    pub fn parallelism(self) -> f64 {
        self.work / self.span.max(1.0)
    }

    fn of_network(trace: &Trace, network: &Network) -> Self {
        let circuit = &network.circuit;
        let workers = if trace.is_on_gpu() { circuit.lanes.into() } else { trace.lane_count() as u64 }.max(1);
        let joins =
            circuit.steps.iter().map(|step| step.gates.iter().filter(|gate| gate.later.is_some()).count());
        let best = joins.map(|joins| (joins as u64).div_ceil(workers)).sum::<u64>() as f64;
        Self { work: circuit.operations() as f64, span: circuit.steps.len() as f64, best, workers }
    }

    fn of_passes(trace: &Trace) -> Self {
        let workers = match trace.is_on_gpu() {
            true => trace.passes.iter().map(|pass| pass.crowd.peak).max().unwrap_or(0),
            false => (0..trace.lane_count()).filter(|lane| trace.role(*lane) != Role::Idle).count() as u64,
        };
        let mut all = Self { workers: workers.max(1), ..Self::default() };
        for pass in &trace.passes {
            let pieces = pass.lanes.iter().flat_map(pieces);
            let (work, longest) =
                pieces.fold((0.0, 0.0), |(work, longest), own| (work + own, own.max(longest)));
            all.work += work;
            all.span += longest;
            all.best += (work / all.workers as f64).max(longest);
        }
        all
    }
}

/// The length of each span, less the waits inside it.
fn pieces(lane: &Lane) -> impl Iterator<Item = f64> {
    let is_inside = |event: Event| event.is_wait() && event != Event::Rendezvous;
    let mut waits = lane.marks.iter().filter(move |mark| is_inside(mark.event)).peekable();
    (0..lane.len()).map(move |position| {
        let (time, mut waited) = (lane.time(position), 0u64);
        while let Some(wait) = waits.next_if(|wait| wait.time.start < time.end) {
            waited = waited
                .saturating_add(wait.time.end.min(time.end).saturating_sub(wait.time.start.max(time.start)));
        }
        (time.end - time.start).saturating_sub(waited) as f64
    })
}

/// A time of `serial + parallel / threads`.
#[cfg(feature = "gui")]
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Amdahl {
    serial: f64,
    parallel: f64,
}

#[cfg(feature = "gui")]
impl Amdahl {
    /// The least squares of the relative errors, over pairs of threads and time. It needs two thread
    /// counts, and more threads to have helped.
    pub fn fitted(points: &[[f64; 2]]) -> Option<Self> {
        let sum = |term: fn(f64, f64) -> f64| {
            points.iter().map(|[threads, time]| term(1.0 / time, 1.0 / (threads * time))).sum::<f64>()
        };
        let (aa, ab, bb) = (sum(|a, _| a * a), sum(|a, b| a * b), sum(|_, b| b * b));
        let (a, b, determinant) = (sum(|a, _| a), sum(|_, b| b), aa * bb - ab * ab);
        let (serial, parallel) = ((a * bb - b * ab) / determinant, (b * aa - a * ab) / determinant);
        (determinant > 1e-9 * aa * bb && parallel > 0.0).then_some(Self { serial: serial.max(0.0), parallel })
    }

    pub fn time_on(self, threads: f64) -> f64 {
        self.serial + self.parallel / threads
    }

    /// The share of one thread's time that more threads do not shorten.
    pub fn serial_share(self) -> f64 {
        self.serial / self.time_on(1.0)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Algorithm, Clock, Engine, RunSpec, Schedule, Source, Workload};

    fn run(spec: RunSpec) -> (WorkAndSpan, f64) {
        let trace =
            Engine::new().execute(&RunSpec { clock: Clock::Simulated, ..spec }).unwrap().trace.unwrap();
        (WorkAndSpan::of(&trace).unwrap(), trace.end as f64)
    }

    #[test]
    fn the_span_is_the_longest_chunk_of_each_pass_and_no_run_beats_the_best() {
        // An item costs 1 ns, so the chunks take 300, 300, 300 and 100.
        let base = RunSpec {
            data: Source::random(1000, 1),
            threads: Some(2),
            chunk: Some(300),
            ..RunSpec::default()
        };
        assert_eq!(run(base.clone()).0, WorkAndSpan { work: 1000.0, span: 300.0, best: 500.0, workers: 2 });
        assert_eq!(run(RunSpec { threads: Some(8), ..base.clone() }).0.best, 300.0);
        let scan = run(RunSpec { algorithm: Algorithm::TwoPassScan, ..base.clone() }).0;
        assert_eq!((scan.work, scan.span), (2000.0, 600.0));
        let teams = RunSpec { algorithm: Algorithm::TeamReduce, team_size: Some(2), league: Some(5), ..base };
        let rows = run(teams).0;
        assert_eq!((rows.work, rows.span), (1000.0, 100.0), "a wait at a barrier is no work");

        for &algorithm in <Algorithm as crate::named::Named>::ALL.iter().filter(|it| !it.is_network()) {
            let (threads, schedule, workload) = (Some(6), Schedule::Stealing, Workload::Ramp);
            let (all, time) = run(RunSpec { algorithm, threads, schedule, workload, ..RunSpec::default() });
            assert!(all.span <= all.best && all.best <= time && all.best <= all.work, "{algorithm}: {all:?}");
        }
        let network =
            run(RunSpec { algorithm: Algorithm::BrentKung, threads: Some(4), ..RunSpec::default() }).0;
        assert_eq!(network, WorkAndSpan { work: 26.0, span: 7.0, best: 9.0, workers: 4 });
    }

    #[test]
    #[cfg(feature = "gui")]
    fn amdahls_law_is_recovered_from_its_own_curve() {
        let curve = [2.0, 3.0, 8.0, 64.0].map(|threads| [threads, 50.0 + 950.0 / threads]);
        assert!((Amdahl::fitted(&curve).unwrap().serial_share() - 0.05).abs() < 1e-9);
        assert_eq!(Amdahl::fitted(&[[4.0, 10.0], [4.0, 11.0]]), None);
        assert_eq!(Amdahl::fitted(&[[1.0, 10.0], [2.0, 11.0]]), None);
    }
}
