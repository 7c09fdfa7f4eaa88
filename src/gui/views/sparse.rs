//! A matrix's rows as bars of entries, in the colours of whoever multiplied them.

use std::collections::BTreeMap;
use std::ops::Range;

use eframe::egui::{Align2, Rangef, Rect, pos2};

use super::definition::{Definition, STRIP, no_controls};
use super::paint::{GUTTER, cell, lane_colour};
use super::scene::{Scene, Shown};
use super::strip::Turn;
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, Theme};
use crate::replay::{Subject, Tracked};
use crate::text::{counted, grouped, span};
use crate::trace::Track;

pub const VIEW: Definition = Definition {
    title: "Matrix",
    picture_size: STRIP,
    moves: true,
    remark,
    controls: no_controls,
    draw,
    legend,
};

/// The thinnest bar and the thickest, and the widest entry.
const BAR: (f32, f32) = (4.0, 16.0);
const WIDEST_ENTRY: f32 = 14.0;
const SHARES_WIDTH: f32 = 190.0;
const LINE_HEIGHT: f32 = 17.0;

fn remark(Shown { report, trace, .. }: Shown) -> String {
    let how = match (report.plan.path, report.plan.league) {
        (Some(_), _) => "by merge path",
        (None, Some(_)) => "by teams",
        (None, None) => "by rows",
    };
    let balance =
        trace.balance().map(|balance| format!(": {:.0}% balance", 100.0 * balance)).unwrap_or_default();
    let samples = trace.track(Track::ROW).map_or(0, |track| track.values.len() as u64);
    let sampled = if samples < report.plan.length {
        format!(" · {} sampled", counted(samples, "entry"))
    } else {
        String::new()
    };
    format!("who got which entries · {how}{balance}{sampled}")
}

fn draw(scene: &mut Scene) {
    let (trace, plan) = (scene.trace, &scene.report.plan);
    let (Some(rows), Some(items)) =
        (trace.track(Track::ROW).filter(|it| it.values.len() > 0), trace.track(Track::ITEM))
    else {
        scene.label(scene.rect.center(), Align2::CENTER_CENTER, "There are no entries.");
        return;
    };
    let has_shares = !trace.is_on_gpu() && scene.rect.width() > 3.0 * SHARES_WIDTH && !scene.hides_run;
    let right = scene.rect.right() - if has_shares { SHARES_WIDTH + 16.0 } else { 0.0 };
    let area = Rect::from_x_y_ranges(
        scene.rect.left() + GUTTER..=right,
        scene.rect.top() + 2.0..=scene.rect.bottom() - LINE_HEIGHT,
    );
    let row_count = plan.rows.unwrap_or(1).max(1);
    let each = row_count.div_ceil(((area.height() / BAR.0) as u64).max(1));
    let pitch = (area.height() / row_count.div_ceil(each) as f32).min(BAR.1);

    let samples = Vec::from_iter(
        rows.indices().map(|sample| (sample, rows.count(sample).unwrap_or(0).min(row_count - 1))),
    );
    let bars = || samples.chunk_by(|a, b| a.1 / each == b.1 / each);
    let width = (area.width() / bars().map(<[_]>::len).max().unwrap_or(1) as f32).min(WIDEST_ENTRY);
    let mut shares = BTreeMap::new();
    for bar in bars() {
        let top = area.top() + (bar[0].1 / each) as f32 * pitch;
        let (band, x) = (Rangef::new(top, top + pitch - 1.0), |at: usize| area.left() + at as f32 * width);
        let turns = Vec::from_iter(
            bar.iter().map(|(sample, _)| Turn::of(scene, items.pass, items.count(*sample).unwrap_or(0))),
        );
        let is_alike = |a: &Turn, b: &Turn| width < 4.0 && (a.colour, a.is_done()) == (b.colour, b.is_done());
        let mut at = 0;
        for run in turns.chunk_by(is_alike) {
            let own = cell(x(at), x(at + run.len()), band);
            scene.work(
                own,
                run[0].colour,
                if run[0].is_done() { f32::INFINITY } else { f32::NEG_INFINITY },
                false,
            );
            at += run.len();
        }
        turns
            .iter()
            .filter_map(|turn| turn.span)
            .for_each(|id| *shares.entry(id.place.lane).or_insert(0u64) += 1);

        let whole = Rect::from_x_y_ranges(area.left()..=x(bar.len()), band);
        let pointed =
            scene.response.hover_pos().map_or(0, |pointer| ((pointer.x - area.left()) / width) as usize);
        let (sample, row) = bar[pointed.min(bar.len() - 1)];
        scene.explain(whole, || describe_row(scene, sample, row));
        // Every sample of a row stands for it.
        let index = samples.partition_point(|(_, other)| *other < row) as u64;
        scene.offer(Subject::Tracked(Tracked { pass: items.pass, index, is_exclusive: false }), whole);
        let held = bar[0].1 / each * each..(bar[0].1 / each + 1) * each;
        scene
            .report
            .verdict
            .first_wrong_index
            .filter(|row| held.contains(row))
            .into_iter()
            .for_each(|row| scene.mark_if_wrong(row, whole));
    }
    draw_axes(scene, area, (0..row_count, each, pitch));
    if has_shares {
        draw_shares(scene, &shares, samples.len() as u64);
    }
}

fn describe_row(scene: &Scene, sample: u64, row: u64) -> String {
    let [head, end] = [Track::HEAD, Track::END]
        .map(|name| scene.trace.track(name).and_then(|it| it.count(sample)).unwrap_or(0));
    let sum = scene.trace.track(Track::OUTPUT).map(|track| track.get(sample)).unwrap_or_default();
    format!("Row {} has entries {}. Its sum is {}.", grouped(row), span(&(head..end)), sum.rounded(9))
}

fn draw_axes(scene: &Scene, area: Rect, (rows, each, pitch): (Range<u64>, u64, f32)) {
    let bars = rows.end.div_ceil(each);
    for bar in (0..bars).step_by((LINE_HEIGHT * 1.5 / pitch).ceil() as usize) {
        let y = (area.top() + (bar as f32 + 0.5) * pitch).max(area.top() + 5.0);
        scene.tick_label(pos2(area.left() - 6.0, y), Align2::RIGHT_CENTER, grouped(bar * each));
    }
    let title = if each == 1 {
        "a bar for each row".to_owned()
    } else {
        format!("a bar for each {}", counted(each, "row"))
    };
    scene.label(pos2(area.left(), scene.rect.bottom()), Align2::LEFT_BOTTOM, format!("entries → {title}"));
}

/// Each worker's or team's share of the entries.
fn draw_shares(scene: &Scene, shares: &BTreeMap<usize, u64>, all: u64) {
    let (left, top) = (scene.rect.right() - SHARES_WIDTH, scene.rect.top());
    scene.label(pos2(left, top), Align2::LEFT_TOP, "share of the entries");
    let lanes = (0..scene.trace.lane_count()).filter(|lane| scene.trace.role(*lane).leads());
    let most = shares.values().copied().max().unwrap_or(1) as f32;
    for (lane, line) in lanes.zip(1..(scene.rect.height() / LINE_HEIGHT) as usize) {
        let (share, y) = (shares.get(&lane).copied().unwrap_or(0), top + (line as f32 + 0.5) * LINE_HEIGHT);
        scene.tick_label(pos2(left, y), Align2::LEFT_CENTER, scene.trace.lane_name(lane));
        let length = (SHARES_WIDTH - 84.0) * share as f32 / most;
        let bar = Rect::from_x_y_ranges(left + 44.0..=left + 44.0 + length, y - 5.0..=y + 5.0);
        scene.painter.rect_filled(bar, 2, lane_colour(scene.trace, lane));
        let text = format!("{:.0}%", 100.0 * share as f64 / all as f64);
        scene.painter.text(
            pos2(scene.rect.right(), y),
            Align2::RIGHT_CENTER,
            text,
            theme::small_figure(),
            scene.theme.text,
        );
    }
}

fn legend(shown: Shown, theme: &Theme) -> Vec<Key> {
    let own = [
        key(
            Swatch::Fill(Theme::worker(0)),
            "multiplied",
            "An entry has the colour of the worker, team or compute unit that took it.",
        ),
        key(
            Swatch::Fill(theme.faded(Theme::worker(0), super::paint::FUTURE)),
            "to come",
            "Its chunk has not ended yet.",
        ),
    ];
    let wrong = key(Swatch::Frame(theme.bad), "went wrong", "The first row whose sum is wrong.");
    own.into_iter().chain(shown.report.verdict.wrong_at.map(|_| wrong)).collect()
}
