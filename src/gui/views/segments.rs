//! Items in their segments, and the carries from block to block that stop at a head.

use eframe::egui::Rangef;

use super::definition::{Definition, STRIP};
use super::scene::{Scene, Shown};
use super::strip::{self, Progress, Strip, Turn};
use crate::gui::legend::{Key, Swatch, key};
use crate::gui::theme::Theme;
use crate::op::Value;
use crate::replay::{EntryState, Subject, Tracked, entry_at};
use crate::text::span;
use crate::trace::Track;

pub const VIEW: Definition = Definition {
    title: "Segments",
    picture_size: STRIP,
    moves: true,
    remark: |shown| strip::remark(shown, shown.trace.track(Track::HEAD), "a carry stops at a segment's head"),
    controls: |ui, shown, actions| strip::controls(ui, shown, shown.trace.track(Track::HEAD), actions),
    draw,
    legend,
};

const INPUT: f32 = 0.0;
const CARRY: f32 = 0.38;
const OUTPUT: f32 = 1.0;

fn draw(scene: &mut Scene) {
    let (trace, is_scan) = (scene.trace, scene.report.algorithm().is_scan());
    let heads = trace.track(Track::HEAD);
    let Some((strip, heads)) = Strip::new(scene, heads, 5.0).zip(heads) else { return };
    let (pass, blocks) = (trace.passes.len() - 1, trace.levels.first().filter(|_| !scene.hides_run));
    let value = |name, item| trace.track(name).map(|track| track.get(item)).unwrap_or_default();
    let is_last = |item: u64| item + 1 == trace.length || heads.count(item + 1) == Some(item + 1);
    let is_exclusive = scene.report.spec.as_ref().is_some_and(|spec| spec.exclusive) && is_scan;
    [(INPUT, "input"), (CARRY, "carry out"), (OUTPUT, "output")]
        .into_iter()
        .for_each(|(row, name)| strip.name(scene, row, name));

    // The box of the latest carry that is known, until a head stops it.
    let mut carry = None;
    for item in strip.items.clone() {
        let (turn, head) = (Turn::of(scene, pass, item), heads.count(item).unwrap_or(item));
        let (input, output) = (strip.item(INPUT, item), strip.item(OUTPUT, item));
        scene.item_box(input, &value(Track::INPUT, item), turn.colour, turn.progress > Progress::Waiting);
        if head == item {
            scene.painter.vline(
                input.left() - 2.5,
                Rangef::new(input.top() - 2.0, output.bottom() + 2.0),
                (1.8, scene.theme.text),
            );
            carry = None;
        }
        if is_scan || is_last(item) {
            // The CPU joins a reduction's carries once its pass is over.
            let waits = !is_scan
                && !trace.is_on_gpu()
                && blocks.is_some_and(|level| head / level.stride < item / level.stride);
            let is_written = turn.is_done() && (!waits || scene.cursor >= trace.end);
            let shown = if is_written { value(Track::OUTPUT, item) } else { Value::default() };
            scene.item_box(output, &shown, turn.colour, is_written);
            if is_written {
                carry.into_iter().for_each(|(from, colour)| scene.curve(from, output.center_top(), colour));
                scene.offer(Subject::Tracked(Tracked { pass, index: item, is_exclusive }), output);
                scene.mark_if_wrong(if is_scan { item } else { head }, output);
            }
        }
        let Some(level) =
            blocks.filter(|level| (item + 1).is_multiple_of(level.stride) && item + 1 < trace.length)
        else {
            continue;
        };
        let (entry, area) = (item / level.stride, strip.item(CARRY, item));
        let (state, held) = entry_at(trace, level, entry, scene.cursor);
        scene.item_box(area, &held, turn.colour, state == EntryState::Prefix);
        scene.explain(area, || {
            let what = if state == EntryState::Prefix {
                "What goes on from"
            } else {
                "The join from the last head in"
            };
            format!("{what} items {}: {}", span(&level.items(entry, trace.length)), held.rounded(9))
        });
        carry = (state == EntryState::Prefix).then_some((area.center_bottom(), turn.colour));
    }
}

fn legend(shown: Shown, theme: &Theme) -> Vec<Key> {
    let own = [
        key(Swatch::Line(theme.text), "head", "A segment begins here."),
        key(
            Swatch::Line(Theme::worker(0)),
            "carry",
            "From the end of a block, to the outputs that need what came before.",
        ),
    ];
    own.into_iter().chain(strip::common_keys(shown, theme)).collect()
}
