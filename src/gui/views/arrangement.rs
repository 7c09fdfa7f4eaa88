//! How a run's views share the middle of the window. The less room there is, the more of them are tabs.

use eframe::egui::{Rect, vec2};

use super::{levels, mosaic, timeline};
use crate::app::State;
use crate::gui::theme::GAP;
use crate::spec::View;
use crate::trace::Trace;

/// With this much width, the code can have a place beside another view.
const ROOM_BESIDE: f32 = 820.0;
/// The heights that two rows need, and three.
const ROOM_FOR: [f32; 2] = [430.0, 580.0];

/// The views that take turns in one area, the usual one first.
pub type Place = (Vec<View>, Rect);

struct Row {
    views: Vec<View>,
    /// Absent for the row that takes what the others leave.
    height: Option<f32>,
    has_code_beside: bool,
}

fn row(views: &[View], height: impl Into<Option<f32>>) -> Row {
    Row { views: views.to_vec(), height: height.into(), has_code_beside: false }
}

impl Row {
    fn with_code(self, has_code_beside: bool) -> Self {
        Self { has_code_beside, ..self }
    }
}

pub fn places(state: &State, trace: &Trace, area: Rect) -> Vec<Place> {
    let rows = rows(state, trace, area);
    let rest = area.height() + GAP - rows.iter().map(|row| row.height.unwrap_or(0.0) + GAP).sum::<f32>();
    let (mut corner, mut places) = (area.min, Vec::new());
    for Row { views, height, has_code_beside } in rows {
        let mut own = Rect::from_min_size(corner, vec2(area.width(), height.unwrap_or(rest)));
        corner.y = own.bottom() + GAP;
        if has_code_beside {
            let share = if views.contains(&View::Operator) { 0.4 } else { 0.46 };
            let code = own.with_max_x(own.left() + (share * own.width()).clamp(420.0, 600.0));
            places.push((vec![View::Code], code));
            own.min.x = code.right() + GAP;
        }
        places.push((views, own));
    }
    places
}

fn rows(state: &State, trace: &Trace, area: Rect) -> Vec<Row> {
    let (all, total) = (state.run_views(), area.height());
    let without =
        |left_out: &[View]| Vec::from_iter(all.iter().copied().filter(|view| !left_out.contains(view)));
    // A lesson keeps to the views that it talks about, and has the code as a tab.
    let is_lesson = state.learning().is_some();
    let is_beside = area.width() >= ROOM_BESIDE && !is_lesson;
    let placed = if is_beside { vec![View::Code] } else { Vec::new() };
    let main = [View::Network, View::Levels]
        .into_iter()
        .chain(View::PATTERNS)
        .chain([View::Timeline])
        .find(|view| all.contains(view));
    let main_first = |mut views: Vec<View>| {
        views.sort_by_key(|view| Some(*view) != main);
        views
    };
    if state.operator().is_some() {
        // The editor needs more width than most views.
        let is_beside = is_beside && area.width() >= ROOM_BESIDE + 140.0;
        let others = main_first(without(if is_beside { &placed } else { &[] }));
        return match total < ROOM_FOR[0] {
            true => vec![row(&[&others[..], &[View::Operator]].concat(), None).with_code(is_beside)],
            false => vec![
                row(&others, None),
                row(&[View::Operator], (0.6 * total).min(500.0)).with_code(is_beside),
            ],
        };
    }
    if total < ROOM_FOR[0] {
        return vec![row(&main_first(without(&placed)), None).with_code(is_beside)];
    }
    let code_height = (0.39 * total).clamp(216.0, 330.0);
    if trace.network.is_some() {
        let mut tabs = without(&[&placed[..], &[View::Network]].concat());
        tabs.sort_by_key(|view| *view != View::Code);
        return match is_lesson && !tabs.contains(&state.viewer.view) {
            true => vec![row(&[View::Network], None)],
            false => vec![
                row(&[View::Network], None),
                row(&tabs, (0.85 * code_height).max(200.0)).with_code(is_beside),
            ],
        };
    }
    if let Some(own) = main.filter(|view| View::PATTERNS.contains(view)) {
        let mut tabs = without(&[&placed[..], &[own]].concat());
        tabs.sort_by_key(|view| *view != View::Timeline);
        return vec![row(&[own], (0.48 * total).min(400.0)), row(&tabs, None).with_code(is_beside)];
    }
    let top = match mosaic::tiling_of(trace) {
        Some(_) => (0.26 * total).max(150.0),
        None if trace.is_on_gpu() => 108.0,
        None => (0.18 * total).clamp(134.0, 170.0),
    };
    let has_top = total >= ROOM_FOR[1];
    let index_space = has_top.then(|| row(&[View::IndexSpace], top));
    let placed = [&placed[..], if has_top { &[View::IndexSpace] } else { &[] }].concat();
    let lower = if !is_lesson && !is_beside {
        [
            row(&main_first(without(&[&placed[..], &[View::Code]].concat())), None),
            row(&[View::Code], code_height),
        ]
    } else {
        let mut tabs = without(&[&placed[..], &[View::Timeline]].concat());
        tabs.sort_by_key(|view| *view == View::IndexSpace);
        // The height suits the first of the tabs, so that choosing another moves nothing.
        let has_levels = tabs.first() == Some(&View::Levels);
        let height = match () {
            () if has_levels => levels::height(trace).min(0.42 * total),
            () if is_lesson && trace.workgroup.is_none() => (0.3 * total).clamp(194.0, 248.0),
            () => code_height,
        };
        // Room that a few workers' rows cannot use goes to the view below.
        let needed =
            timeline::useful_height(trace).max(if has_levels && is_beside { code_height } else { 0.0 });
        let spare = (total - top - height - needed).clamp(0.0, 0.16 * total);
        [
            row(&[View::Timeline], None).with_code(is_beside && has_levels),
            row(&tabs, height + spare).with_code(is_beside && !has_levels),
        ]
    };
    index_space.into_iter().chain(lower).collect()
}
