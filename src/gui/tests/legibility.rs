//! That no text runs into other text, or off the side of its place, on small screens and large.

use std::collections::BTreeSet;

use eframe::egui::epaint::ClippedShape;
use eframe::egui::{Rect, Shape, Vec2, vec2};

use super::{Window, has_gpu};
use crate::app::{Action, Chart, Document, EditorAction, LearnAction, Look, TuneAction, Workspace};
use crate::spec::{Backend, Preset, RunSpec, Schedule, View};

/// The first is 1280 × 720 in type of twice the size.
const SIZES: [Vec2; 3] = [vec2(640.0, 360.0), vec2(1280.0, 720.0), vec2(1920.0, 1080.0)];

/// Each row of text, with the box of its ink and its clip.
fn rows(shape: &Shape, clip: Rect, found: &mut Vec<(String, Rect, Rect)>) {
    match shape {
        Shape::Vec(shapes) => shapes.iter().for_each(|shape| rows(shape, clip, found)),
        Shape::Text(text) if text.angle == 0.0 => {
            let inked = text.galley.rows.iter().map(|row| {
                (row.text(), row.visuals.mesh_bounds.translate(text.pos.to_vec2() + row.pos.to_vec2()), clip)
            });
            found.extend(inked.filter(|(_, ink, _)| ink.intersect(clip).is_positive()));
        }
        _ => {}
    }
}

fn flaws(shapes: &[ClippedShape]) -> Vec<String> {
    let (mut all, mut flaws) = (Vec::new(), Vec::new());
    shapes.iter().for_each(|own| rows(&own.shape, own.clip_rect, &mut all));
    for (number, (text, ink, clip)) in all.iter().enumerate() {
        if ink.left() < clip.left() - 1.5 || ink.right() > clip.right() + 1.5 {
            flaws.push(format!("{text:?} is cut off"));
        }
        let seen = ink.intersect(*clip).shrink(1.0);
        let under = all[..number]
            .iter()
            .filter(|(_, ink, clip)| ink.intersect(*clip).shrink(1.0).intersect(seen).is_positive());
        flaws.extend(under.map(|(other, ..)| format!("{text:?} is over {other:?}")));
    }
    flaws
}

#[derive(Default)]
struct Flaws(BTreeSet<String>);

impl Flaws {
    fn look(&mut self, window: &mut Window, scene: &str) {
        window.0.run_steps(20);
        let size = window.0.ctx.content_rect().size();
        let mut found = flaws(&window.0.output().shapes);
        // On the smallest screen, a map and the operator's text scroll sideways.
        let scrolls = ["Map", "SpeedUp"].contains(&scene) || window.state().operator().is_some();
        found.retain(|flaw| !(scrolls && size == SIZES[0] && flaw.ends_with("is cut off")));
        // So does a program's source, on any screen.
        found.retain(|flaw| !flaw.ends_with(";\" is cut off"));
        self.0.extend(found.into_iter().take(3).map(|flaw| format!("{scene} at {size:?}: {flaw}")));
    }

    #[track_caller]
    fn assert_none(self) {
        assert!(self.0.is_empty(), "{}", Vec::from_iter(self.0).join("\n"));
    }
}

#[test]
fn text_that_overlaps_or_is_cut_off_is_found() {
    let mut harness = egui_kittest::Harness::new_ui(|ui| {
        let write = |x: f32, text: &str| {
            let (font, colour) = (Default::default(), eframe::egui::Color32::WHITE);
            ui.painter().text([x, 30.0].into(), eframe::egui::Align2::LEFT_TOP, text, font, colour)
        };
        for (x, text) in [(20.0, "first"), (30.0, "second"), (200.0, "clear"), (-20.0, "edge")] {
            write(x, text);
        }
    });
    harness.run();
    assert_eq!(flaws(&harness.output().shapes), [r#""second" is over "first""#, r#""edge" is cut off"#]);
}

#[test]
fn every_view_of_every_preset_is_legible() {
    let (has_gpu, mut found) = (has_gpu("the GPU presets' text"), Flaws::default());
    let mut window = Window::new();
    for (name, preset) in Preset::built_in() {
        if preset.steps.is_empty() && (has_gpu || preset.run.backend == Backend::Cpu) {
            window.0.state_mut().update(|state| state.open(Document::Preset(preset.into())));
            window.settle();
            window.seek(1.0);
            for (size, view) in SIZES
                .iter()
                .flat_map(|size| window.state().run_views().into_iter().map(move |view| (*size, view)))
                .collect::<Vec<_>>()
            {
                window.0.set_size(size);
                window.act(Action::Look(Look::View(view)));
                found.look(&mut window, name);
            }
        }
    }
    found.assert_none();
}

#[test]
fn every_workspace_is_legible() {
    let (folder, mut found) = (tempfile::tempdir().unwrap(), Flaws::default());
    let mut look = |window: &mut Window, scene: &str| {
        for size in SIZES {
            window.0.set_size(size);
            found.look(window, scene);
        }
    };
    let mut window = Window::new();
    window.await_bars();
    window.seek(1.0);
    for workspace in Workspace::ALL {
        window.act(Action::Enter(workspace));
        look(&mut window, workspace.title());
    }
    window.act(Action::Enter(Workspace::Compare));
    window.act(Action::edit(RunSpec { schedule: Schedule::Static, ..window.state().spec().clone() }));
    window.await_bars();
    window.seek(1.0);
    look(&mut window, "two runs");
    window.act(Action::Enter(Workspace::Tune));
    window.act(Action::Tune(TuneAction::Start));
    window.until(|state| state.tune.running.is_none());
    for chart in [Chart::Map, Chart::Time, Chart::SpeedUp] {
        window.act(Action::Tune(TuneAction::Chart(chart)));
        look(&mut window, &format!("{chart:?}"));
    }
    window.act(Action::Enter(Workspace::Explore));
    window.act(Action::Present(true));
    look(&mut window, "presenting");

    let mut window = Window::new();
    for example in ["broken-mean", "broken-variance"] {
        window.act(Action::Editor(EditorAction::Example(example.to_owned())));
        window.act(Action::Look(Look::View(View::Operator)));
        window.settle();
        look(&mut window, example);
    }

    let mut window = Window::on("lesson-03-operand-order");
    window.act(Action::Learn(LearnAction::Step(1)));
    window.settle();
    look(&mut window, "a question");
    for (lesson, step) in
        [("lab-1-balance", 2), ("lesson-17-divergence-and-banks", 5), ("lesson-23-a-real-program", 0)]
    {
        let mut window = Window::on(lesson);
        window.act(Action::Learn(LearnAction::Step(step)));
        window.settle();
        look(&mut window, lesson);
    }
    let mut window = Window::open(Some(&super::launches::record_solver(folder.path(), 64)), SIZES[2]);
    window.seek(1.0);
    look(&mut window, "launches");
    window.act(Action::Enter(Workspace::Program));
    window.until(|state| state.program.forecast.as_ref().is_some_and(|it| it.prediction.is_some()));
    look(&mut window, "a program");
    found.assert_none();
}
