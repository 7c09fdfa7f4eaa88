//! The runs that a calibration times.

use super::Setting;
use super::calibration::{Calibration, Policy, Price, Probe};
use super::subject::Subject;
use crate::data::{Generator, Source, Workload};
use crate::op::{ElementType, Op};
use crate::pattern::LoopKind;
use crate::plan::Plan;
use crate::spec::{Clock, CostScale, RunSpec, Schedule};
use crate::{Result, host};

/// A claim's probe has chunks of about this much work, so that the claims stand out.
const PROBE_CHUNK_NS: f64 = 50.0;
const MOST_PROBE_CHUNKS: u64 = 1 << 20;
/// For each core, in a probe of claims alone.
const BARE_CLAIMS: u64 = 2048;
/// Each rung's chunk is this many times the last one's.
const RUNG: u64 = 4;
/// The memory's probe is of 4-byte items. Below this its time is its launch's, and above no cache holds it.
const MEMORY_ITEMS: std::ops::RangeInclusive<u64> = 1 << 18..=1 << 26;

/// `spec` on this machine's `threads`.
pub(super) fn measured(spec: &RunSpec, threads: u64) -> RunSpec {
    RunSpec { clock: Clock::Measured, prices: None, fault: None, threads: Some(threads), ..spec.clone() }
}

/// A sum of `length` ones in chunks of `chunk`, pinned as `like` is.
fn ones(like: &RunSpec, length: u64, chunk: u64) -> RunSpec {
    let (data, element) = (Source::generate(Generator::Ones, length), Some(ElementType::U32));
    RunSpec { data, element, chunk: Some(chunk), pin: like.pin, ..RunSpec::default() }
}

/// What a plan shares out: items, tiles or league ranks.
fn units(plan: &Plan) -> u64 {
    plan.chunks.zip(plan.chunk).map_or(plan.length, |(count, size)| count.saturating_mul(size)).max(1)
}

impl Calibration {
    /// The probes that price `policies` for the job of `spec`, in the order in which they are solved.
    pub fn of(subject: &mut dyn Subject, spec: &RunSpec, policies: &[Policy]) -> Result<Self> {
        let cores = host::cores() as u64;
        let whole =
            RunSpec { schedule: Schedule::Static, chunk: None, team_size: None, ..measured(spec, cores) };
        let plan = subject.plan(&whole)?;
        let mut this = Self { cores, probes: Vec::new(), item_size: 1.0 };
        for threads in [cores, 1] {
            this.add(Price::Launch, threads, &ones(&whole, threads, 1));
        }
        // Real times are the items' whole price.
        let is_real = spec.cost_scale() == CostScale::Real;
        if !is_real {
            this.add_items(subject, &whole, &plan);
        }
        let has_rounds = !is_real && plan.rounds > Some(0);
        if has_rounds {
            // Stealing keeps every core busy, as a larger machine's would be.
            this.add(Price::Round, cores, &RunSpec { schedule: Schedule::Stealing, ..whole.clone() });
        }
        let claims = match has_rounds && whole.uses(Setting::Chunk) {
            true => RunSpec { chunk: Some(small_chunk(subject, &whole, &plan)?), ..whole.clone() },
            false => ones(&whole, BARE_CLAIMS * cores, 1),
        };
        let always = [Schedule::Static, Schedule::Stealing].into_iter();
        for schedule in always.chain(policies.iter().map(|policy| policy.claims_as())) {
            this.add(Price::Claim(schedule), cores, &RunSpec { schedule, ..claims.clone() });
        }
        if !is_real && !has_rounds {
            this.add(Price::Claim(Schedule::Static), 1, &claims);
            policies.iter().for_each(|policy| this.add_rungs(*policy, &whole, &plan));
        }
        if whole.uses(Setting::TeamSize) && cores > 1 {
            this.add(Price::Barrier, cores, &RunSpec { team_size: Some(2), ..whole.clone() });
        }
        // A join by worker, say, is refused on some schedules; their prices are then not needed.
        this.probes.retain(|probe| subject.plan(&probe.spec).is_ok());
        Ok(this)
    }

    fn add(&mut self, price: Price, threads: u64, spec: &RunSpec) {
        if !self.probes.iter().any(|probe| (probe.price, probe.threads) == (price, threads)) {
            self.probes.push(Probe { price, threads, spec: measured(spec, threads), value: None });
        }
    }

    fn add_items(&mut self, subject: &dyn Subject, whole: &RunSpec, plan: &Plan) {
        let is_plain = whole.algorithm.about().kind == LoopKind::Range && !whole.algorithm.is_scan();
        // With a chunk for each core, the items' price holds none of what chunks cost.
        let chunk = is_plain.then(|| plan.length.div_ceil(self.cores).max(1));
        let mut items = RunSpec { chunk, ..whole.clone() };
        if plan.rounds > Some(0) {
            (items.data, items.element) = (Source::generate(Generator::Random, plan.length), plan.element);
            (items.workload, items.costs) = (Workload::Uniform, None);
        }
        for threads in [self.cores, 1] {
            self.add(Price::Item, threads, &items);
        }
        if let Some(bytes) = subject.bytes(whole, plan).filter(|_| !is_plain || whole.op != Op::default()) {
            let length = (bytes / 4).clamp(*MEMORY_ITEMS.start(), *MEMORY_ITEMS.end());
            self.add(Price::Memory, self.cores, &ones(whole, length, length.div_ceil(self.cores)));
            self.item_size = bytes as f64 / plan.length.max(1) as f64 / 4.0;
        }
    }

    /// The rungs on either side of `policy`'s chunk.
    fn add_rungs(&mut self, policy: Policy, whole: &RunSpec, plan: &Plan) {
        let Some(chunk) = policy.chunk.filter(|_| whole.uses(Setting::Chunk)) else { return };
        let (threads, schedule) = (self.probed_threads(policy.threads), policy.reads_as());
        let (least, most) = (units(plan).div_ceil(MOST_PROBE_CHUNKS), units(plan).div_ceil(threads));
        let below = RUNG.pow(chunk.max(1).ilog(RUNG));
        for size in [below, if below == chunk { below } else { below.saturating_mul(RUNG) }] {
            let size = size.max(least).min(most);
            self.add(
                Price::Rung(schedule, size),
                threads,
                &RunSpec { schedule, chunk: Some(size), ..whole.clone() },
            );
        }
    }
}

fn small_chunk(subject: &mut dyn Subject, whole: &RunSpec, plan: &Plan) -> Result<u64> {
    let time = subject.time(&RunSpec { repeat: Some(3), ..whole.clone() })?.max(1.0);
    let unit_ns = time * host::cores() as f64 / units(plan) as f64;
    let chunk = ((PROBE_CHUNK_NS / unit_ns) as u64).clamp(1, 512);
    Ok(chunk.max(units(plan) / MOST_PROBE_CHUNKS).next_power_of_two())
}
