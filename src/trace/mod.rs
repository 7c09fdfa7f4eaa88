//! What the workers did: the recorder, and the immutable trace that it makes.

mod access;
mod column;
mod device;
mod lane;
mod level;
mod model;
mod network;
mod recorder;
mod track;

use std::ops::Range;

#[cfg(feature = "gui")]
pub use access::Turns;
pub use access::{Access, Memory};
use column::partition_point_near;
pub use column::{Integers, Values, partition_point};
pub use device::{Crowd, Device, Workgroup};
pub use lane::{Event, Lane, Mark, Phase, Role, Span};
pub use level::{Kept, LevelState};
pub use network::Network;
pub use recorder::{Live, LiveLog, Log, Off, Record};
pub use track::Track;

use crate::data::mix;
use crate::op::Value;
use crate::plan::{Arrangement, Space};

/// No time or count in a trace is larger, so sums of them cannot overflow.
pub const LARGEST: u64 = 1 << 52;
const MOST_LANES: usize = 1 << 14;

/// Adds up, over ranges that tile `0..n` in any order, to the fingerprint of `0..n`.
#[inline]
pub fn fingerprint(units: &Range<u64>) -> u64 {
    mix(units.end).wrapping_sub(mix(units.start))
}

/// Where a trace's times come from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum Timer {
    /// The host's clock.
    #[default]
    Host,
    /// The GPU's timestamps.
    Device,
    /// A model.
    Simulated,
}

/// What [`Span::running`] holds in a pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Running {
    /// All that the lane has run so far, joined.
    Accumulator,
    /// Every item up to the end of the span, joined.
    Prefix,
}

/// One pass over a space: a launch on the CPU, or a compute pass on the GPU.
#[derive(Clone, Debug)]
pub struct Pass {
    pub name: String,
    pub space: Space,
    pub running: Running,
    /// Whether this is where the input's items are folded or scanned. Such passes cover the
    /// input between them.
    pub covers_input: bool,
    pub time: Range<u64>,
    /// Units in a chunk, by which spans are numbered.
    pub chunk: u64,
    /// Only the units that this divides were recorded.
    pub sampled_every: u64,
    /// Each span stands for up to this many claims, and its units run from their lowest to their
    /// highest.
    pub merged: u64,
    pub lanes: Vec<Lane>,
    /// The leading lanes' spans in the order of their units, as position × lanes + lane.
    pub by_unit: Integers,
    /// Empty except on a GPU.
    pub crowd: Crowd,
}

/// A span's place in its pass.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Place {
    pub lane: usize,
    pub position: usize,
}

impl Pass {
    pub fn new(name: impl Into<String>, space: Space, running: Running, chunk: u64) -> Self {
        Self {
            name: name.into(),
            space,
            running,
            covers_input: false,
            time: 0..0,
            chunk,
            sampled_every: 1,
            merged: 1,
            lanes: Vec::new(),
            by_unit: Integers::default(),
            crowd: Crowd::default(),
        }
    }

    pub fn covering_input(self) -> Self {
        Self { covers_input: true, ..self }
    }

    fn index(&mut self) {
        let lanes = self.lanes.len() as u64;
        let mut keyed = Vec::new();
        for (number, lane) in self.lanes.iter_mut().enumerate() {
            lane.shrink();
            let spans = if lane.role.leads() { lane.len() } else { 0 };
            keyed.extend((0..spans).map(|at| (lane.units(at).start, at as u64 * lanes + number as u64)));
        }
        keyed.sort_unstable();
        self.by_unit = Integers::default();
        keyed.into_iter().for_each(|(_, place)| self.by_unit.push(place));
        self.by_unit.shrink();
        self.crowd = Crowd::of(&self.lanes);
    }

    /// How many spans the leading lanes have.
    pub fn span_count(&self) -> usize {
        self.by_unit.len()
    }

    /// The span that is `rank`-th in the order of units.
    #[inline]
    pub fn place(&self, rank: usize) -> Place {
        let (place, lanes) = (self.by_unit.get(rank) as usize, self.lanes.len());
        Place { lane: place % lanes, position: place / lanes }
    }

    #[inline]
    pub fn units(&self, place: Place) -> Range<u64> {
        self.lanes[place.lane].units(place.position)
    }

    /// A span's nanoseconds for each of its items. Several tiles are taken to be like their first.
    #[cfg(feature = "gui")]
    pub fn cost(&self, place: Place) -> f32 {
        let (time, units) = (self.lanes[place.lane].time(place.position), self.units(place));
        let items = match (self.space.contiguous(&units), &self.space.arrangement) {
            (Some(items), _) => items.end - items.start,
            (None, Arrangement::Tiles(tiling)) => {
                tiling.points_in(units.start).saturating_mul(units.end - units.start)
            }
            (None, _) => units.end - units.start,
        };
        (time.end - time.start) as f32 / items.max(1) as f32
    }

    /// How many spans begin at or before `unit`.
    pub fn begun_by(&self, unit: u64) -> usize {
        // Exact where the chunks are of one size.
        let guess = (unit as f64 / self.space.count.max(1) as f64 * self.span_count() as f64) as usize;
        partition_point_near(self.span_count(), guess, |rank| self.units(self.place(rank)).start <= unit)
    }

    /// The span that ran `unit` or, if none did or the pass is sampled, the nearest before it.
    pub fn span_near(&self, unit: u64) -> Option<Place> {
        self.begun_by(unit).checked_sub(1).map(|rank| self.place(rank))
    }

    /// The span that ran `unit`.
    pub fn span_of(&self, unit: u64) -> Option<Place> {
        self.span_near(unit).filter(|place| self.units(*place).contains(&unit))
    }

    /// `chunk 38`, `row 5` or `workgroup 7`.
    pub fn label(&self, units: &Range<u64>) -> String {
        let (noun, number) = self.numbered(units);
        format!("{noun} {}", crate::text::grouped(number))
    }

    pub fn numbered(&self, units: &Range<u64>) -> (&str, u64) {
        let single = self.space.noun != "item" && units.end - units.start == 1;
        if single { (&self.space.noun, units.start) } else { ("chunk", units.start / self.chunk) }
    }

    fn is_sound(&self, end: u64) -> bool {
        let tiles_agree = match &self.space.arrangement {
            Arrangement::Tiles(tiling) => tiling
                .clone()
                .completed()
                .is_ok_and(|same| same == *tiling && same.tiles() == self.space.count),
            Arrangement::Blocks { size, .. } | Arrangement::Dealt { size, .. } => *size > 0,
        };
        tiles_agree
            && self.chunk.min(self.sampled_every).min(self.merged) > 0
            && self.space.count.max(self.space.items.end) <= LARGEST
            && self.space.items.start <= self.space.items.end
            && self.time.start <= self.time.end
            && self.time.end <= end
            && self.lanes.len() <= MOST_LANES
            && self.lanes.iter().all(|lane| lane.is_sound(self.lanes.len(), self.space.count, end))
    }
}

/// What a join put together.
#[derive(Clone, Debug, PartialEq)]
pub enum Operands {
    /// This lane's accumulator, after those of all the lanes before it.
    Lane(usize),
    /// The units from `begin` to `middle`, and those from `middle` to `end`.
    Halves { begin: u64, middle: u64, end: u64 },
    /// The only chunk's partial, which an ordered join takes as it is.
    Alone,
    /// Every workgroup's partial: by the last to arrive, or else by a second dispatch.
    Workgroups { last: Option<u64> },
}

#[derive(Clone, Debug)]
pub struct JoinEvent {
    pub time: u64,
    /// The lane that did it.
    pub by: usize,
    pub operands: Operands,
    pub value: Value,
}

/// Nanoseconds that the workers of a launch spent working.
#[derive(Clone, Copy, Debug, Default)]
pub struct BusyTimes {
    pub mean: f64,
    pub most: f64,
}

/// The record of one launch.
#[derive(Clone, Debug, Default)]
pub struct Trace {
    pub timer: Timer,
    /// Whether spans show only the order in which a device started and finished its workgroups.
    pub ordered_only: bool,
    pub length: u64,
    pub end: u64,
    pub passes: Vec<Pass>,
    /// The number of the pass whose lanes and units the joins refer to.
    pub joined_pass: usize,
    /// In time order.
    pub joins: Vec<JoinEvent>,
    /// From the data upwards.
    pub levels: Vec<LevelState>,
    pub tracks: Vec<Track>,
    /// Step by step, where a kernel recorded its addresses.
    pub accesses: Vec<Access>,
    /// What the engine started its accumulators from.
    pub identity: Value,
    pub network: Option<Network>,
    /// Where the workgroups have times.
    pub device: Option<Device>,
    /// The insides of a reduction's first workgroup, and of those after it.
    pub workgroup: Option<Workgroup>,
    pub later_workgroups: Vec<Workgroup>,
    /// What was left out to bound its size.
    pub notes: Vec<String>,
}

impl Trace {
    /// Orders the joins, finds the end and builds the indexes.
    pub fn finished(mut self) -> Self {
        self.joins.sort_by_key(|join| join.time);
        let mut earliest = 0;
        for join in &mut self.joins {
            // Each join gets an instant of its own, so that a step can stop on it.
            join.time = join.time.max(earliest);
            earliest = join.time + 1;
        }
        self.passes.iter_mut().for_each(Pass::index);
        let pass_ends = self.passes.iter().map(|pass| pass.time.end);
        self.end = pass_ends.chain(self.joins.last().map(|join| join.time)).max().unwrap_or(0).max(1);
        self
    }

    /// Indexes a trace from a file, unless it breaks a promise that views and checks rely on.
    pub fn restored(mut self) -> Option<Self> {
        let lanes = self.joined_pass().map_or(0, |pass| pass.lanes.len());
        let units = self.joined_pass().map_or(0, |pass| pass.space.count);
        let join_is_sound = |join: &JoinEvent| {
            join.time <= self.end
                && match join.operands {
                    Operands::Lane(lane) => lane < lanes,
                    Operands::Halves { begin, middle, end } => begin < middle && middle < end && end <= units,
                    Operands::Workgroups { .. } | Operands::Alone => true,
                }
        };
        let level_is_sound = |level: &LevelState| {
            level.stride > 0
                && level.entries <= LARGEST
                && level.scanned_in.max(level.totalled_in).is_none_or(|pass| pass < self.passes.len())
        };
        let sound = (1..=LARGEST).contains(&self.end)
            && self.length <= LARGEST
            && self.joined_pass < self.passes.len().max(1)
            && self.passes.iter().all(|pass| pass.is_sound(self.end))
            && self.joins.iter().all(join_is_sound)
            && self.levels.iter().all(level_is_sound)
            && self.accesses.iter().all(Access::is_sound)
            && self.tracks.iter().all(|track| track.pass < self.passes.len() && track.first <= LARGEST);
        if let Some(network) = self.network.take() {
            self.network = Some(network.restored(self.end)?);
        }
        sound.then(|| {
            self.passes.iter_mut().for_each(Pass::index);
            self
        })
    }

    /// The pass whose lanes and units the joins refer to, unless there is no pass at all.
    pub fn joined_pass(&self) -> Option<&Pass> {
        self.passes.get(self.joined_pass)
    }

    pub fn lane_count(&self) -> usize {
        self.passes.iter().map(|pass| pass.lanes.len()).max().unwrap_or(0)
    }

    /// One worker's lanes, pass after pass.
    pub fn lanes_of(&self, worker: usize) -> impl Iterator<Item = &Lane> {
        self.passes.iter().filter_map(move |pass| pass.lanes.get(worker))
    }

    pub fn role(&self, worker: usize) -> Role {
        self.lanes_of(worker).next().map_or(Role::Worker, |lane| lane.role)
    }

    /// `W3`, `T1.0` for a team's member, `S3` for a slot of workgroups, or `U7.3` for one of a compute unit.
    pub fn lane_name(&self, worker: usize) -> String {
        match self.role(worker) {
            Role::Worker | Role::Idle => format!("W{worker}"),
            Role::Member { team, rank } => format!("T{team}.{rank}"),
            Role::Slot => format!("S{worker}"),
            Role::Unit { unit, slot } => format!("U{unit}.{slot}"),
        }
    }

    fn total(&self, count: impl Fn(&Lane) -> u64) -> u64 {
        let lanes = self.passes.iter().flat_map(|pass| &pass.lanes);
        lanes.filter(|lane| lane.role.leads()).map(count).fold(0, u64::saturating_add)
    }

    pub fn chunks(&self) -> u64 {
        self.total(|lane| lane.claims)
    }

    pub fn steals(&self) -> u64 {
        self.total(|lane| lane.steals)
    }

    pub fn busy(&self, worker: usize) -> u64 {
        self.lanes_of(worker).map(Lane::busy).fold(0, u64::saturating_add)
    }

    /// A GPU's rows are not workers, so it has none.
    pub fn busy_times(&self) -> Option<BusyTimes> {
        let busy: Vec<f64> = (0..self.lane_count()).map(|worker| self.busy(worker) as f64).collect();
        let most = busy.iter().copied().fold(0.0, f64::max);
        let mean = busy.iter().sum::<f64>() / busy.len().max(1) as f64;
        (!self.is_on_gpu()).then_some(BusyTimes { mean, most })
    }

    /// Mean busy time over the largest.
    pub fn balance(&self) -> Option<f64> {
        self.busy_times().map(|BusyTimes { mean, most }| if most > 0.0 { mean / most } else { 1.0 })
    }

    pub fn bytes(&self) -> usize {
        let of_pass = |pass: &Pass| {
            pass.by_unit.bytes() + pass.crowd.bytes() + pass.lanes.iter().map(Lane::bytes).sum::<usize>()
        };
        self.passes.iter().map(of_pass).sum::<usize>()
            + self.levels.iter().map(|level| level.totals.bytes() + level.prefixes.bytes()).sum::<usize>()
            + self.tracks.iter().map(|track| track.values.bytes()).sum::<usize>()
            + self.network.as_ref().map_or(0, Network::bytes)
            + self.later_workgroups.iter().map(|it| it.lanes.bytes() + it.subgroups.bytes()).sum::<usize>()
            + self.joins.len() * size_of::<JoinEvent>()
    }
}
