//! One digit of a radix sort: the keys, where they go, and the counts that send them there.

use std::collections::BTreeSet;

use eframe::egui::{Align2, Color32, Rect};

use super::definition::{Definition, STRIP};
use super::scene::{Scene, Shown};
use super::strip::{self, Progress, Strip, Turn};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, Theme};
use crate::op::{Number, Value};
use crate::replay::{Subject, Tracked};
use crate::text::grouped;
use crate::trace::{Trace, Track};

pub const VIEW: Definition = Definition {
    title: "Radix sort",
    picture_size: STRIP,
    moves: true,
    remark,
    controls: |ui, shown, actions| {
        strip::controls(ui, shown, places_at(shown.trace, shown.cursor()), actions)
    },
    draw,
    legend,
};

const KEYS: f32 = 0.0;
const MOVED: f32 = 0.5;
const DIGIT: f32 = 0.7;
const COUNT: f32 = 0.85;
const FIRST_PLACE: f32 = 1.0;
/// Keys of up to this many bits are written in binary.
const MOST_BITS: u32 = 6;

/// Of the move that is under way, or comes next.
fn places_at(trace: &Trace, cursor: u64) -> Option<&Track> {
    let is_open = |track: &&Track| cursor <= trace.passes[track.pass].time.end;
    trace.tracks(Track::PLACE).find(is_open).or_else(|| trace.tracks(Track::PLACE).next_back())
}

fn remark(shown @ Shown { trace, .. }: Shown) -> String {
    let places = places_at(trace, shown.cursor());
    let number =
        trace.tracks(Track::PLACE).take_while(|track| Some(track.pass) <= places.map(|own| own.pass)).count();
    let idea = format!(
        "move {number} of {} · count, scan the counts, move in order",
        trace.tracks(Track::PLACE).count()
    );
    strip::remark(shown, places, &idea)
}

/// Enough whole digits for all of `keys`, if they are small.
fn binary_width(keys: &Track, radix: u64) -> Option<usize> {
    let small = |index| match keys.get(index).numbers() {
        [key @ (Number::U32(_) | Number::U64(_))] => Some(key.raw()).filter(|key| key >> MOST_BITS == 0),
        _ => None,
    };
    let all = keys.indices().try_fold(1, |all, index| Some(all | small(index)?))?;
    Some((all.ilog2() + 1).next_multiple_of(radix.max(2).ilog2()) as usize)
        .filter(|bits| *bits <= MOST_BITS as usize)
}

fn key_box(scene: &Scene, area: Rect, (key, bits): (&Value, Option<usize>), colour: Color32, is_live: bool) {
    scene.item_box(area, &Value::default(), colour, is_live);
    let text = key.numbers().first().zip(bits).map(|(key, bits)| format!("{:0bits$b}", key.raw()));
    if !text.is_some_and(|text| {
        scene.text_within(area, Align2::CENTER_CENTER, text, theme::small_figure(), scene.theme.text)
    }) {
        scene.value_within(area, key, scene.theme.text);
    }
}

fn draw(scene: &mut Scene) {
    let (trace, places) =
        (scene.trace, places_at(scene.trace, if scene.hides_run { 0 } else { scene.cursor }));
    let Some((strip, places)) = Strip::new(scene, places, 7.6).zip(places) else { return };
    let (pass, names) = (places.pass, [Track::INPUT, Track::DIGIT, Track::FIRST_PLACE]);
    let [Some(keys), Some(digits), Some(firsts)] = names.map(|name| trace.track_in(name, pass)) else {
        return;
    };
    for (row, name) in
        [(KEYS, "keys"), (MOVED, "moved"), (DIGIT, "digit"), (COUNT, "count"), (FIRST_PLACE, "first place")]
    {
        strip.name(scene, row, name);
    }
    let radix = firsts.values.len().saturating_sub(1) as u64;
    let bits = binary_width(keys, radix);
    // Where only some keys are on show, they keep the order of their places, and not the distances.
    let mut by_place = Vec::from_iter(strip.items.clone());
    by_place.sort_by_key(|item| places.count(*item));
    for (slot, item) in (0..).zip(by_place) {
        let (turn, key, from, to) =
            (Turn::of(scene, pass, item), keys.get(item), strip.item(KEYS, item), strip.slot(MOVED, slot));
        key_box(scene, from, (&key, bits), turn.colour, turn.progress > Progress::Waiting);
        scene.explain(from, || format!("{}, whose digit is {}.", key.rounded(9), digits.get(item)));
        if !turn.is_done() {
            scene.item_box(to, &Value::default(), theme::IDLE, false);
            continue;
        }
        scene.curve(from.center_bottom(), to.center_top(), turn.colour);
        key_box(scene, to, (&key, bits), turn.colour, true);
        let place = places.count(item).unwrap_or(0);
        scene
            .explain(to, || format!("{} went from {} to {}.", key.rounded(9), grouped(item), grouped(place)));
        scene.offer(Subject::Tracked(Tracked { pass, index: item, is_exclusive: false }), to);
        if trace.tracks(Track::PLACE).next_back().is_some_and(|last| last.pass == pass) {
            scene.mark_if_wrong(place, to);
        }
    }

    let is_counted = scene.cursor >= trace.passes[pass].time.start && !scene.hides_run;
    let listed = match radix <= strip.room() {
        true => BTreeSet::from_iter(0..radix),
        false => strip.items.clone().filter_map(|item| digits.count(item)).collect(),
    };
    for (slot, digit) in (0..).zip(listed) {
        let [first, end] = [digit, digit + 1].map(|digit| firsts.count(digit).unwrap_or(0));
        let name = if bits.is_some() {
            format!("{digit:00$b}", radix.max(2).ilog2() as usize)
        } else {
            digit.to_string()
        };
        scene.text_within(
            strip.slot(DIGIT, slot),
            Align2::CENTER_CENTER,
            name,
            theme::small_figure(),
            scene.theme.muted,
        );
        for (row, figure) in [(COUNT, end.saturating_sub(first)), (FIRST_PLACE, first)] {
            let shown = if is_counted { figure.into() } else { Value::default() };
            scene.item_box(strip.slot(row, slot), &shown, scene.theme.total, is_counted);
        }
    }
}

fn legend(shown: Shown, theme: &Theme) -> Vec<Key> {
    let own = [
        key(
            Swatch::Line(Theme::worker(0)),
            "move",
            "To the key's place. Keys with the same digit must not cross.",
        ),
        key(
            Swatch::Frame(theme.total),
            "counts",
            "How many of all the keys have each digit, and the exclusive scan of that.",
        ),
    ];
    own.into_iter().chain(strip::common_keys(shown, theme)).collect()
}
