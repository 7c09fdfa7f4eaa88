//! Which line of its algorithm each worker is on, and when one comes to a line.

use smallvec::{SmallVec, smallvec};

use super::SpanId;
use crate::pattern::{Dialect, Doing, Events, Family, Listing, Stage, Variant};
use crate::run::Report;
use crate::spec::{Ending, Fault, Join, Setting};
use crate::trace::{Event, JoinEvent, Lane, Mark, Operands, Phase, Place, Role, Trace};

/// What a worker is doing at one instant.
#[derive(Clone, Debug)]
pub struct Position {
    /// Absent for a GPU on which no workgroup is running.
    pub lane: Option<usize>,
    pub pass: usize,
    stage: usize,
    /// The most telling first. Several events can share an instant.
    pub doing: SmallVec<[Doing; 4]>,
    /// The span that it is in or about to start.
    pub span: Option<SpanId>,
}

impl Position {
    /// What to show it doing, and where: on a line in `breaks`, if this instant has one.
    pub fn shown(&self, breaks: Events) -> (Doing, Events) {
        let mut all = self.doing.iter().map(|doing| (*doing, Events::one(self.stage, *doing)));
        let first = all.clone().next().unwrap_or_default();
        all.find(|(_, event)| event.meets(breaks)).unwrap_or(first)
    }
}

/// A run, read as its algorithm's code.
pub struct Code<'a> {
    family: &'static dyn Family,
    variant: Variant<'a>,
    pub trace: &'a Trace,
    pub stages: Vec<Stage>,
}

impl<'a> Code<'a> {
    pub fn new(report: &'a Report, trace: &'a Trace) -> Self {
        let (spec, algorithm, on_gpu) = (report.spec.as_ref(), report.algorithm(), trace.is_on_gpu());
        let has_tree = trace
            .joins
            .last()
            .is_some_and(|join| matches!(join.operands, Operands::Halves { .. } | Operands::Alone));
        let keeps_order = spec.is_some_and(|spec| match algorithm.is_scan() || spec.has_segments() {
            true => spec.uses(Setting::Join) && spec.join == Join::Ordered,
            false => on_gpu && !spec.commutes(),
        });
        let variant = Variant {
            plan: &report.plan,
            on_gpu,
            own_code: spec.is_none(),
            schedule: spec.map(|spec| spec.schedule).or(report.plan.schedule),
            ordered: has_tree || keeps_order,
            exclusive: spec.map(|spec| spec.exclusive).or(trace.levels.first().map(|level| level.exclusive))
                == Some(true),
            uses_scratch: spec
                .is_some_and(|spec| spec.scratch.is_some() || spec.fault == Some(Fault::MissingBarrier)),
            rung: spec.map(|spec| spec.rung).unwrap_or_default(),
            accumulator: spec.map(|spec| spec.accumulator).unwrap_or_default(),
            second_dispatch: match trace.joins.last().map(|join| &join.operands) {
                Some(Operands::Workgroups { last }) => last.is_none(),
                _ => spec.is_some_and(|spec| spec.ending == Ending::SecondDispatch),
            },
        };
        Self { family: report.family(), variant, trace, stages: report.family().stages(trace) }
    }

    pub fn listing(&self, dialect: Dialect) -> Option<Listing> {
        Listing::of(self.family, dialect, self.variant)
    }

    /// Whether the run's events belong to lines in `dialect`. A CPU's threads never ran a kernel.
    pub fn ran_in(&self, dialect: Dialect) -> bool {
        dialect != Dialect::Wgsl || self.variant.on_gpu
    }

    pub fn stage_of(&self, pass: usize) -> usize {
        let own = self.stages.iter().find(|stage| stage.passes.contains(&pass));
        own.and_then(|own| self.stages.iter().position(|stage| stage.name == own.name)).unwrap_or(0)
    }

    /// Every worker, or on a GPU every workgroup that is running.
    pub fn positions(&self, cursor: u64) -> Vec<Position> {
        let trace = self.trace;
        let at = |pass, lane, doing, span| Position { lane, pass, stage: self.stage_of(pass), doing, span };
        if let Some(network) = trace.network.as_ref().filter(|_| trace.is_on_gpu()) {
            let step = network.steps_by(cursor);
            let doing = match () {
                () if cursor >= trace.end || step == network.times.len() => {
                    smallvec![Doing::Done, Doing::Wait]
                }
                () if cursor == network.end_of(step) => smallvec![Doing::Start, Doing::Claim, Doing::Work],
                () => smallvec![Doing::Work],
            };
            return vec![at(step.min(network.times.len().saturating_sub(1)), Some(0), doing, None)];
        }
        let pass = trace.passes.partition_point(|pass| pass.time.start <= cursor).saturating_sub(1);
        let of_lane = |lane: usize| {
            let (doing, position) = self.in_pass(pass, lane, cursor);
            let span = position.map(|position| SpanId { pass, place: Place { lane, position } });
            at(pass, Some(lane), doing, span)
        };
        let lanes = (0..trace.lane_count().max(1)).map(of_lane);
        if !trace.is_on_gpu() {
            return lanes.collect();
        }
        let running = Vec::from_iter(lanes.filter(|position| position.span.is_some()));
        let own = trace.passes.get(pass);
        let doing = match own.and_then(|pass| pass.crowd.active()) {
            _ if !running.is_empty() => return running,
            _ if cursor >= trace.end => self.at_the_end(),
            None if pass > 0 && !trace.joins.is_empty() => smallvec![Doing::Join],
            Some(active) if cursor >= active.start => smallvec![Doing::Wait],
            _ => smallvec![Doing::Start],
        };
        vec![at(pass, None, doing, None)]
    }

    fn at_the_end(&self) -> SmallVec<[Doing; 4]> {
        let is_join = self.trace.joins.last().is_some_and(|join| join.time == self.trace.end);
        [Doing::Done].into_iter().chain(is_join.then_some(Doing::Join)).collect()
    }

    /// What `worker` is doing, and the position of its span.
    fn in_pass(&self, pass: usize, worker: usize, cursor: u64) -> (SmallVec<[Doing; 4]>, Option<usize>) {
        let (trace, mut doing) = (self.trace, SmallVec::new());
        if cursor >= trace.end {
            doing = if worker == 0 { self.at_the_end() } else { smallvec![Doing::Done] };
        }
        let own = trace.passes.get(pass);
        let later = &trace.joins[trace.joins.partition_point(|join| join.time < cursor)..];
        let is_between_passes = own.is_some_and(|pass| cursor >= pass.time.end);
        let join =
            later.first().filter(|join| join.by == worker && (join.time == cursor || is_between_passes));
        doing.extend(join.filter(|_| !trace.is_on_gpu()).map(|join| self.of_join(join)));
        let starts = own.is_none_or(|pass| cursor <= pass.time.start);
        let Some(lane) = own.and_then(|pass| pass.lanes.get(worker)) else {
            doing.push(if starts { Doing::Start } else { Doing::Wait });
            return (doing, None);
        };
        let position = lane.ended_by(cursor);
        let time = (position < lane.len()).then(|| lane.time(position));
        if time.as_ref().is_some_and(|time| time.start == cursor) {
            doing.extend(self.claim_of(lane, position));
        }
        let marks = self.marks(lane);
        let ended = marks.partition_point(|mark| mark.time.end < cursor);
        let current = marks[ended..].iter().take_while(|mark| mark.time.start <= cursor);
        doing.extend(current.filter(|mark| cursor < mark.time.end || cursor == mark.time.start).map(of_mark));
        let is_inside = time.as_ref().is_some_and(|time| time.start <= cursor);
        doing.push(match &time {
            _ if lane.role == Role::Idle => Doing::Idle,
            Some(time) if is_inside => {
                let mut earlier = marks[..marks.partition_point(|mark| mark.time.end <= cursor)].iter();
                let has_looked =
                    |mark: &Mark| mark.time.start >= time.start && of_mark(mark) == Doing::LookBack;
                if earlier.next_back().is_some_and(has_looked) { Doing::Write } else { Doing::Work }
            }
            Some(_) if position == 0 => Doing::Start,
            Some(_) => self.claim_of(lane, position).unwrap_or(Doing::Rendezvous),
            None => Doing::Wait,
        });
        doing.extend(starts.then_some(Doing::Start));
        (doing, time.filter(|_| is_inside || !trace.is_on_gpu()).map(|_| position))
    }

    /// With only an order, marks have no time.
    fn marks<'l>(&self, lane: &'l Lane) -> &'l [Mark] {
        if self.trace.ordered_only { &[] } else { &lane.marks }
    }

    /// A team's spans are rows, of which only a chunk's first was claimed.
    fn claim_of(&self, lane: &Lane, position: usize) -> Option<Doing> {
        let rows = self.variant.plan.chunk.filter(|_| matches!(lane.role, Role::Member { .. })).unwrap_or(1);
        let claim = if lane.stolen_from(position).is_some() { Doing::Steal } else { Doing::Claim };
        lane.units(position).start.is_multiple_of(rows.max(1)).then_some(claim)
    }

    fn of_join(&self, join: &JoinEvent) -> Doing {
        let is_in_pass = self.trace.joined_pass().is_some_and(|pass| join.time < pass.time.end);
        if is_in_pass && matches!(join.operands, Operands::Halves { .. }) { Doing::Tree } else { Doing::Join }
    }

    /// Calls `visit` with every event that is later than `after` and no later than `until`. It returns
    /// whether the rest of that worker's events of that kind are still wanted.
    pub fn each_event(&self, after: u64, until: u64, mut visit: impl FnMut(u64, Events) -> bool) {
        let trace = self.trace;
        let mut see = |time: u64, pass: usize, doing| {
            time <= after || time > until || visit(time, Events::one(self.stage_of(pass), doing))
        };
        let last = trace
            .network
            .as_ref()
            .map_or(trace.passes.len(), |network| network.times.len())
            .saturating_sub(1);
        see(trace.end, last, Doing::Done);
        if let Some(network) = trace.network.as_ref().filter(|_| trace.is_on_gpu()) {
            for (step, time) in network.times.iter().enumerate() {
                [Doing::Start, Doing::Claim, Doing::Work]
                    .into_iter()
                    .for_each(|doing| _ = see(time.start, step, doing));
            }
            return;
        }
        for join in &trace.joins {
            let pass = trace.passes.partition_point(|pass| pass.time.start <= join.time).saturating_sub(1);
            see(join.time, pass, self.of_join(join));
        }
        let passes = trace.passes.iter().enumerate();
        for (pass, own) in passes.filter(|(_, pass)| pass.time.end > after && pass.time.start <= until) {
            if own.span_count() > 0 {
                see(own.time.start, pass, Doing::Start);
            }
            for lane in &own.lanes {
                (lane.started_by(after)..lane.started_by(until)).all(|position| {
                    let start = lane.time(position).start;
                    self.claim_of(lane, position).is_none_or(|claim| see(start, pass, claim))
                        && see(start, pass, Doing::Work)
                });
                let marks = self.marks(lane);
                let later = marks[marks.partition_point(|mark| mark.time.end <= after)..].iter();
                later.take_while(|mark| mark.time.start <= until).all(|mark| {
                    let writes = of_mark(mark) == Doing::LookBack && !trace.is_on_gpu();
                    see(mark.time.start, pass, of_mark(mark))
                        && (!writes || see(mark.time.end, pass, Doing::Write))
                });
                // The last to finish goes straight on.
                if lane.len() > 0 && lane.end() < own.time.end && !trace.is_on_gpu() {
                    see(lane.end(), pass, Doing::Wait);
                }
            }
        }
    }

    /// When one of `breaks` first happens, later than `after` and no later than `until`.
    pub fn first_of(&self, breaks: Events, after: u64, until: u64) -> Option<u64> {
        let mut first = None;
        self.each_event(after, until, |time, event| {
            if event.meets(breaks) {
                first = Some(time.min(first.unwrap_or(time)));
            }
            !event.meets(breaks)
        });
        first
    }
}

fn of_mark(mark: &Mark) -> Doing {
    match mark.event {
        Event::Barrier => Doing::Barrier,
        Event::Rendezvous => Doing::Rendezvous,
        Event::Broadcast | Event::Reduce | Event::Scan => Doing::Collective,
        Event::Single => Doing::Single,
        Event::Scratch { .. } => Doing::Scratch,
        Event::LookBack { .. } => Doing::LookBack,
        Event::Phase(Phase::Load) => Doing::Work,
        Event::Phase(Phase::Tree) => Doing::Tree,
        Event::Phase(Phase::Write) => Doing::Write,
        Event::Phase(Phase::Finish) => Doing::Join,
    }
}
