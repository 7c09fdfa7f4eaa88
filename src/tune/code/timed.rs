//! The loop that a cell timed, with every size as it was run.

use super::shifted;
use crate::op::code::{Dialect, Formula, Operands, Writer};
use crate::op::{ElementType, Fields};
use crate::pattern::LoopKind;
use crate::plan::{Arrangement, Plan};
use crate::spec::{Backend, Join, Order, RunSpec, Schedule, Setting};
use crate::trace::{self, Trace};

/// A chunk beyond both this and the loop's length is cut down, so that sums of chunks cannot overflow.
const LARGE_CHUNK: u64 = 1 << 30;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Body {
    /// The spec's operator, over an array.
    Operator,
    /// The user's own body and reducer.
    Own { commutes: bool },
    /// The user's own body, which gives no value.
    Effects,
}

pub struct Timed<'a> {
    pub spec: RunSpec,
    pub plan: &'a Plan,
    pub body: Body,
    /// Whether the chunks' partials are joined by their indices, whoever made them.
    pub ordered: bool,
}

/// One dimension of a tiled loop.
pub struct Dimension {
    pub lower: i64,
    pub extent: u64,
    pub side: u64,
    /// Tiles from one to the next along it.
    pub tile_stride: u64,
    /// Items from one to the next along it.
    pub stride: u64,
}

impl Dimension {
    pub fn tiles(&self) -> u64 {
        self.extent.div_ceil(self.side)
    }
}

fn unless_one(sign: char, number: u64) -> String {
    if number == 1 { String::new() } else { format!(" {sign} {number}") }
}

/// Whether a reduction's trace shows the ordered join.
pub fn joins_in_order(trace: &Trace) -> Option<bool> {
    trace.joins.last().map(|join| !matches!(join.operands, trace::Operands::Lane(_)))
}

impl<'a> Timed<'a> {
    pub fn new(spec: RunSpec, plan: &'a Plan, body: Body) -> Self {
        let mut timed = Self { spec, plan, body, ordered: false };
        let is_asked_for = timed.spec.uses(Setting::Join) && timed.spec.join == Join::Ordered;
        timed.ordered = is_asked_for || (!timed.commutes() && timed.schedule() != Schedule::Static);
        timed
    }

    /// Takes in what the user's own closure chose for its launch, which only the trace tells.
    pub fn with_recording(mut self, trace: &Trace) -> Self {
        if let Some(Arrangement::Tiles(tiling)) = trace.joined_pass().map(|pass| &pass.space.arrangement) {
            (self.spec.tile_order, self.spec.point_order) = (tiling.tile_order, tiling.point_order);
            self.spec.lower_bounds.clone_from(&tiling.lower);
        }
        if let Some(ordered) = joins_in_order(trace).filter(|_| !self.is_scan() && self.body != Body::Effects)
        {
            self.ordered = ordered;
        }
        self
    }

    pub fn kind(&self) -> LoopKind {
        self.spec.algorithm.about().kind
    }

    pub fn is_scan(&self) -> bool {
        self.spec.algorithm.is_scan()
    }

    pub fn on_gpu(&self) -> bool {
        self.spec.backend == Backend::Gpu
    }

    pub fn commutes(&self) -> bool {
        match self.body {
            Body::Operator => self.spec.op.commutes(),
            Body::Own { commutes } => commutes,
            Body::Effects => true,
        }
    }

    pub fn schedule(&self) -> Schedule {
        if self.spec.uses(Setting::Schedule) { self.spec.schedule } else { Schedule::Static }
    }

    pub fn element(&self) -> ElementType {
        self.plan.element.or(self.spec.element).unwrap_or_default()
    }

    /// What the schedule shares out: items, tiles or rows.
    pub fn units(&self) -> u64 {
        match self.kind() {
            LoopKind::Tiles => self.dimensions().iter().map(Dimension::tiles).fold(1, u64::saturating_mul),
            LoopKind::Teams => self.plan.league.unwrap_or(0),
            LoopKind::Range | LoopKind::Scan | LoopKind::Circuit | LoopKind::Composite => self.plan.length,
        }
    }

    /// The variables that hold one unit and their count.
    pub fn unit_names(&self) -> (&'static str, &'static str) {
        match self.kind() {
            _ if self.has_rows() => ("row", "league"),
            LoopKind::Tiles => ("tile", "tiles"),
            _ => ("i", "n"),
        }
    }

    /// On the GPU a range is a league too, with a row for each chunk.
    pub fn has_rows(&self) -> bool {
        self.kind() == LoopKind::Teams || (self.on_gpu() && !self.is_scan())
    }

    /// The items in a row.
    pub fn row(&self) -> u64 {
        self.plan.row.unwrap_or_else(|| self.chunk()).max(1)
    }

    /// The league, if it has more rows than the items fill.
    pub fn padded_league(&self) -> Option<u64> {
        self.plan.league.filter(|league| *league > self.plan.length.div_ceil(self.row()))
    }

    pub fn chunk(&self) -> u64 {
        self.plan.chunk.or(self.spec.chunk).unwrap_or(1).clamp(1, self.units().max(LARGE_CHUNK))
    }

    /// The threads or teams that take chunks.
    pub fn workers(&self) -> u64 {
        self.plan.teams.or(self.plan.threads).or(self.spec.threads).unwrap_or(1).max(1)
    }

    pub fn team_size(&self) -> u64 {
        self.plan.team_size.unwrap_or(1)
    }

    pub fn vector_length(&self) -> u64 {
        self.plan.vector_length.unwrap_or(1)
    }

    /// The level of scratch that a team's shares passed through, and its bytes for each member.
    pub fn scratch(&self) -> Option<(u64, u64)> {
        let level = self.spec.scratch.filter(|_| self.spec.uses(Setting::Scratch))?;
        let fields = match self.spec.op.definition().fields {
            Fields::Fixed(fields) => fields.len() as u64 * self.channels() as u64,
            Fields::Bins => self.spec.bins,
        };
        let own = self.spec.program().ok().flatten().map(|own| own.layout.bytes() as u64);
        let bytes = own.unwrap_or(fields.saturating_mul(self.element().bytes() as u64));
        Some((
            level,
            if self.on_gpu() { bytes.saturating_mul(self.vector_length()) } else { bytes.div_ceil(8) * 8 },
        ))
    }

    pub fn dimensions(&self) -> Vec<Dimension> {
        let lower = self.spec.lower_bounds.iter().copied().chain(std::iter::repeat(0));
        let sizes = self.plan.extents.iter().zip(&self.plan.tile).zip(lower);
        let mut all = Vec::from_iter(sizes.map(|((&extent, &side), lower)| Dimension {
            lower,
            extent,
            side: side.clamp(1, extent.max(1)),
            tile_stride: 1,
            stride: 1,
        }));
        let (mut items, mut tiles) = (1u64, 1u64);
        for dimension in all.iter_mut().rev() {
            (dimension.stride, items) = (items, items.saturating_mul(dimension.extent));
        }
        for number in Self::slowest_first(self.spec.tile_order, all.len()).into_iter().rev() {
            (all[number].tile_stride, tiles) = (tiles, tiles.saturating_mul(all[number].tiles().max(1)));
        }
        all
    }

    pub fn slowest_first(order: Order, rank: usize) -> Vec<usize> {
        if order == Order::LastFastest { (0..rank).collect() } else { (0..rank).rev().collect() }
    }

    /// Where the tile numbered `tile` begins in each dimension, as expressions.
    pub fn corners(&self) -> Vec<String> {
        let corner = |it: &Dimension| {
            format!(
                "tile{} % {}{}",
                unless_one('/', it.tile_stride),
                it.tiles().max(1),
                unless_one('*', it.side)
            )
        };
        self.dimensions().iter().map(corner).collect()
    }

    /// The item at the point `i0`, `i1` and so on, which may count from the lower bounds.
    pub fn flat_index(&self, from_lower_bounds: bool) -> String {
        let term = |(at, it): (usize, &Dimension)| match (from_lower_bounds, it.lower) {
            (false, _) | (_, 0) => format!("i{at}{}", unless_one('*', it.stride)),
            (_, lower) => {
                format!("({}){}", shifted(&format!("i{at}"), -i128::from(lower)), unless_one('*', it.stride))
            }
        };
        Vec::from_iter(self.dimensions().iter().enumerate().map(term)).join(" + ")
    }

    pub fn function_name(&self) -> &'static str {
        match self.body {
            _ if self.is_scan() => "scan",
            Body::Effects => "run",
            _ => "reduce",
        }
    }

    pub fn is_pinned(&self) -> bool {
        self.spec.pin && self.spec.uses(Setting::Pin)
    }

    /// The bins, if the operator has them.
    pub fn bins(&self) -> Option<u64> {
        (self.body == Body::Operator && self.spec.op.has_bins()).then_some(self.spec.bins.max(1))
    }

    pub fn channels(&self) -> usize {
        self.spec.tuple.clamp(1, 4) as usize
    }

    /// The numbers in an item.
    pub fn width(&self) -> usize {
        self.channels() * self.spec.op.arity()
    }

    /// Every field of the value, for a join of `a` and `b`. A value of one field is that number itself.
    pub fn formulas(&self, dialect: &dyn Dialect) -> Vec<Formula> {
        let (op, channels, width) = (self.spec.op, self.channels(), self.width());
        let is_plain = channels == 1 && matches!(op.definition().fields, Fields::Fixed([_]));
        let of_channel = |channel: usize| {
            let own = |name: &str| if channels > 1 { format!("{name}{channel}") } else { name.to_owned() };
            let field = |value: &str, name: &str| match is_plain {
                true => value.to_owned(),
                false => format!("{value}.{}", own(name)),
            };
            let item = |number| match (width, channel * op.arity() + number) {
                (1, _) => "items[i]".to_owned(),
                (_, 0) => format!("items[{width} * i]"),
                (_, offset) => format!("items[{width} * i + {offset}]"),
            };
            let operands =
                Operands { item: &item, earlier: &|it| field("a", it), later: &|it| field("b", it) };
            let formulas = (op.definition().formulas)(&Writer { dialect, operands: &operands }).into_iter();
            Vec::from_iter(formulas.map(|formula| Formula { name: own(&formula.name), ..formula }))
        };
        (0..channels).filter(|_| self.body == Body::Operator).flat_map(of_channel).collect()
    }
}
