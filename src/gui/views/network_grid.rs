//! Where a network's lanes, steps and values lie.

use std::ops::Range;

use eframe::egui::{Rect, pos2, vec2};

use crate::op::Value;
use crate::plan::Node;
use crate::replay::progress;
use crate::trace::Network;

const WIDEST_LANE: f32 = 130.0;
/// In narrower lanes a value is a dot.
pub const READABLE_LANE: f32 = 19.0;
const TALLEST_ROW: f32 = 140.0;
pub const BOX_HEIGHT: f32 = 26.0;
const CAPTION_HEIGHT: f32 = 24.0;
const NUMBERS_HEIGHT: f32 = 15.0;
/// For the stages' names and the steps' numbers.
pub const STEP_GUTTER: f32 = 44.0;

pub fn width_of(value: &Value) -> f32 {
    7.6 * value.rounded(6).chars().count() as f32 + 9.0
}

pub struct Grid<'a> {
    pub network: &'a Network,
    pub area: Rect,
    pub lanes: Range<u32>,
    /// The steps with any gate in those lanes.
    pub steps: Vec<usize>,
    /// The step before which a down-sweep puts the identity at the root. That has a row of its own.
    pub cleared: Option<usize>,
    pub lane_pitch: f32,
    pub row_pitch: f32,
    /// How many steps have been done, with a fraction for the one under way.
    pub at: f32,
}

impl<'a> Grid<'a> {
    /// Rows are spaced as if there were at least `rows`, so that two networks compare by their depth.
    pub fn new(network: &'a Network, area: Rect, lanes: Range<u32>, rows: usize, cursor: u64) -> Self {
        let ended = network.steps_by(cursor);
        let at = ended as f32 + network.times.get(ended).map_or(0.0, |time| progress(time, cursor));
        let mut steps: Vec<_> = network
            .nodes
            .iter()
            .filter(|node| node.step > 0 && lanes.contains(&node.cell))
            .map(|node| node.step)
            .collect();
        steps.dedup();
        let lane_pitch = ((area.width() - STEP_GUTTER) / lanes.len().max(1) as f32).min(WIDEST_LANE);
        let room = area.height() - CAPTION_HEIGHT - NUMBERS_HEIGHT - 2.0 * BOX_HEIGHT;
        let reads_identity = |node: &&Node| node.earlier == Some(network.circuit.identity());
        let cleared = network.nodes.iter().find(reads_identity).map(|node| node.step);
        let row_pitch = (room / ((steps.len() + usize::from(cleared.is_some())).max(rows) as f32 + 0.7))
            .clamp(0.1, TALLEST_ROW);
        Self { network, area, lanes, steps, cleared, lane_pitch, row_pitch, at }
    }

    pub fn x(&self, lane: u32) -> f32 {
        let left = self.area.center().x + (STEP_GUTTER - self.lane_pitch * self.lanes.len() as f32) / 2.0;
        left + (lane as f32 - self.lanes.start as f32 + 0.5) * self.lane_pitch
    }

    /// The row of the last step shown up to `step`. The inputs' lower edge is at step 0.
    pub fn y(&self, step: usize) -> f32 {
        self.area.top()
            + CAPTION_HEIGHT
            + NUMBERS_HEIGHT
            + BOX_HEIGHT
            + (self.steps.partition_point(|own| *own <= step)
                + usize::from(self.cleared.is_some_and(|own| own <= step))) as f32
                * self.row_pitch
    }

    pub fn outputs_top(&self) -> f32 {
        self.y(usize::MAX) + 0.7 * self.row_pitch
    }

    pub fn node_height(&self) -> f32 {
        (0.66 * self.row_pitch).min(0.8 * self.lane_pitch).clamp(3.0, 30.0)
    }

    pub fn end_box(&self, lane: u32, top: f32) -> Rect {
        let width = if self.lane_pitch < READABLE_LANE {
            self.lane_pitch - 1.0
        } else {
            (self.lane_pitch - 4.0).min(0.9 * self.lane_pitch)
        };
        Rect::from_center_size(pos2(self.x(lane), top + BOX_HEIGHT / 2.0), vec2(width, BOX_HEIGHT))
    }

    pub fn widened(&self, area: Rect, value: &Value) -> Rect {
        let width = width_of(value).max(area.width()).min(self.area.width());
        let left = (area.center().x - width / 2.0)
            .min(self.area.right() - width)
            .max(self.x(self.lanes.start) - self.lane_pitch / 2.0);
        Rect::from_x_y_ranges(left..=left + width, area.y_range())
    }
}
