//! The index space of a multi-dimensional range: its last two dimensions, at one index of the others.

use eframe::egui::{Align2, Rangef, Rect, pos2, vec2};

use super::paint::lane_colour;
use super::scene::Scene;
use crate::gui::theme::{self, Theme};
use crate::plan::{Arrangement, Tiling};
use crate::replay::{SpanId, progress};
use crate::text::duration;
use crate::trace::{Pass, Place, Trace};

const CAPTION_HEIGHT: f32 = 18.0;
const PANEL_GAP: f32 = 18.0;
/// Tiles smaller than this are sampled.
const SMALLEST_CELL: f32 = 5.0;

pub fn tiling_of(trace: &Trace) -> Option<(&Pass, &Tiling)> {
    let pass = trace.joined_pass().filter(|pass| pass.space.count > 0)?;
    match &pass.space.arrangement {
        Arrangement::Tiles(tiling) => Some((pass, tiling)),
        _ => None,
    }
}

/// How many planes the leading dimensions make.
pub fn slices(tiling: &Tiling) -> u64 {
    tiling.extents[..tiling.extents.len() - 2].iter().product()
}

/// The bounds on show, such as `[3, -10..0, 0..200]`.
pub fn bounds(tiling: &Tiling, slice: u64) -> String {
    let rank = tiling.extents.len();
    let side = |axis: usize| {
        let at = |offset| tiling.lower[axis].wrapping_add_unsigned(offset);
        if axis + 2 >= rank {
            return format!("{}..{}", at(0), at(tiling.extents[axis]));
        }
        at(slice / tiling.extents[axis + 1..rank - 2].iter().product::<u64>() % tiling.extents[axis])
            .to_string()
    };
    format!("[{}]", (0..rank).map(side).collect::<Vec<_>>().join(", "))
}

/// A row or a column of the mosaic.
struct Band {
    first_index: u64,
    /// From 0 to 1.
    edges: Rangef,
}

struct DrawnTile {
    area: Rect,
    tile: u64,
    place: Place,
}

fn bands(extent: u64, tile: u64, room: f32) -> Vec<Band> {
    let tiles_in_cell = extent.div_ceil(tile).div_ceil((room / SMALLEST_CELL).max(1.0) as u64);
    let step = tile.saturating_mul(tiles_in_cell).min(extent);
    let share = |index: u64| (index.min(extent) as f64 / extent as f64) as f32;
    (0..extent)
        .step_by(step as usize)
        .map(|first| Band { first_index: first, edges: Rangef::new(share(first), share(first + step)) })
        .collect()
}

pub fn draw(scene: &mut Scene) {
    let Some((pass, tiling)) = tiling_of(scene.trace) else { return };
    let (rect, theme, rank) = (scene.rect, scene.theme, tiling.extents.len());
    let size = vec2((rect.width() - 2.0 * PANEL_GAP) / 3.0, rect.height() - CAPTION_HEIGHT);
    let [rows, columns] = [(rank - 2, size.y), (rank - 1, size.x)]
        .map(|(axis, room)| bands(tiling.extents[axis], tiling.tile[axis], room));
    let (height, width) = (tiling.extents[rank - 2], tiling.extents[rank - 1]);
    let plane = scene.state.viewer.slice.min(slices(tiling) - 1) * height * width;

    let mut tiles = Vec::new();
    for (row, column) in rows.iter().flat_map(|row| columns.iter().map(move |column| (row, column))) {
        let area = Rect::from_min_max(
            pos2(column.edges.min * size.x, row.edges.min * size.y),
            pos2(column.edges.max * size.x - 1.0, row.edges.max * size.y - 1.0),
        );
        let tile = tiling.tile_of(plane + row.first_index * width + column.first_index);
        tiles.extend(pass.span_near(tile).map(|place| DrawnTile { area, tile, place }));
    }
    let highest = tiles.iter().map(|drawn| pass.cost(drawn.place)).fold(f32::MIN_POSITIVE, f32::max);
    let has_owners = pass.lanes.iter().any(|lane| lane.owned.is_some());
    let owner = if has_owners { "owner" } else { "no blocks are owned" };
    let [costs, owners, ran] = [(0.0, "cost"), (1.0, owner), (2.0, "ran by")].map(|(panel, caption)| {
        let corner = rect.left_top() + vec2(panel * (size.x + PANEL_GAP), 0.0);
        let title = scene.label(corner, Align2::LEFT_TOP, caption);
        let room = Rect::from_x_y_ranges(title.right() + 8.0..=corner.x + size.x, title.y_range());
        let axes = format!("index {} down, {} across", rank - 2, rank - 1);
        scene.text_within(room, Align2::RIGHT_CENTER, axes, theme::small(), theme.muted);
        corner.to_vec2() + vec2(0.0, CAPTION_HEIGHT)
    });
    for DrawnTile { area, tile, place } in tiles {
        let lane = &pass.lanes[place.lane];
        scene.painter.rect_filled(area.translate(costs), 0, Theme::magnitude(pass.cost(place) / highest));
        let owner = Some(lane.stolen_from(place.position).unwrap_or(place.lane))
            .filter(|owner| pass.lanes[*owner].owned.as_ref().is_some_and(|owned| owned.contains(&tile)));
        let colour = owner.map_or(theme.well, |owner| theme.faded(lane_colour(scene.trace, owner), 0.6));
        scene.painter.rect_filled(area.translate(owners), 0, colour);
        scene.explain(area.translate(costs), || {
            format!("Each point here took {}.", duration(pass.cost(place).into()))
        });
        scene.explain(area.translate(owners), || {
            format!(
                "{} owned tile {tile} at the start.",
                owner.map_or("Nobody".to_owned(), |owner| scene.trace.lane_name(owner))
            )
        });

        let area = area.translate(ran);
        scene.run_so_far(area, pass, place, progress(&lane.time(place.position), scene.cursor));
        scene.link(SpanId { pass: scene.trace.joined_pass, place }, area);
    }
}
