//! Each item's flag, the place that the scan of the flags gave it, and its way there.

use super::definition::{Definition, STRIP};
use super::scene::{Scene, Shown};
use super::strip::{self, Progress, Strip, Turn};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::{self, Theme};
use crate::op::Value;
use crate::replay::{Subject, Tracked};
use crate::text::grouped;
use crate::trace::Track;

pub const VIEW: Definition = Definition {
    title: "Compaction",
    picture_size: STRIP,
    moves: true,
    remark,
    controls: |ui, shown, actions| strip::controls(ui, shown, shown.trace.track(Track::FLAG), actions),
    draw,
    legend,
};

const INPUT: f32 = 0.0;
const FLAG: f32 = 0.22;
const PLACE: f32 = 0.44;
const OUTPUT: f32 = 1.0;

fn remark(shown: Shown) -> String {
    let test = shown.report.spec.as_ref().and_then(|spec| spec.keep.as_ref());
    let test = test.map(|test| format!("keep {test} · ")).unwrap_or_default();
    strip::remark(
        shown,
        shown.trace.track(Track::FLAG),
        &format!("{test}a scan of the flags gives each item its place"),
    )
}

fn draw(scene: &mut Scene) {
    let trace = scene.trace;
    let (flags, places) = (trace.track(Track::FLAG), trace.track(Track::PLACE));
    let Some((strip, (flags, places))) = Strip::new(scene, flags, 6.0).zip(flags.zip(places)) else { return };
    for (row, name) in [(INPUT, "input"), (FLAG, "flag"), (PLACE, "place"), (OUTPUT, "output")] {
        strip.name(scene, row, name);
    }
    let first_place = places.count(strip.items.start).filter(|_| strip.items.start > 0).unwrap_or(0);
    for item in strip.items.clone() {
        let (turn, is_kept) = (Turn::of(scene, flags.pass, item), flags.count(item) == Some(1));
        let value = trace.track(Track::INPUT).map(|track| track.get(item)).unwrap_or_default();
        scene.item_box(strip.item(INPUT, item), &value, turn.colour, turn.progress > Progress::Waiting);
        for (row, track, is_known) in
            [(FLAG, flags, turn.progress > Progress::Waiting), (PLACE, places, turn.is_done())]
        {
            let shown = if is_known { track.get(item) } else { Value::default() };
            let colour = if is_known && is_kept { turn.colour } else { theme::IDLE };
            scene.item_box(strip.item(row, item), &shown, colour, is_known && is_kept);
        }
        let place = places
            .count(item)
            .filter(|place| is_kept && turn.is_done() && place.wrapping_sub(first_place) < strip.room());
        if let Some(place) = place {
            let area = strip.slot(OUTPUT, place - first_place);
            scene.curve(strip.item(PLACE, item).center_bottom(), area.center_top(), turn.colour);
            scene.item_box(area, &value, turn.colour, true);
            scene.explain(area, || format!("Output {} is item {}.", grouped(place), grouped(item)));
            scene.offer(
                Subject::Tracked(Tracked { pass: flags.pass, index: item, is_exclusive: false }),
                area,
            );
            scene.mark_if_wrong(item, area);
        }
    }
}

fn legend(shown: Shown, theme: &Theme) -> Vec<Key> {
    let own = [
        key(Swatch::Line(Theme::worker(0)), "kept", "The item passed the test, and went to its place."),
        key(Swatch::Frame(theme.line), "dropped", "It failed the test, and adds nothing to the places."),
    ];
    own.into_iter().chain(strip::common_keys(shown, theme)).collect()
}
