//! The course, and the step of a lesson.

use eframe::egui::{self, RichText, Sense, Ui, vec2};

use crate::app::{Action, FileAction, LearnAction, Lesson, Purpose, RecentFile, State};
use crate::gui::fields::edited_text;
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{
    card_frame, muted, primary_button, quiet_button, section, tile, tile_grid, to_the_right,
};
use crate::replay::Facts;
use crate::spec::{Preset, Question};

const INTRODUCTION: &str =
    "Each lesson takes a few minutes. Every step is a real run, which you can replay and change.";
const BUTTON_HEIGHT: f32 = 34.0;
/// In a narrower window, a lesson leaves no room for the inspector.
const ROOM_FOR_THREE: f32 = 1380.0;

pub fn has_inspector(ui: &Ui, lesson: &Lesson) -> bool {
    !lesson.shows_settings && ui.ctx().content_rect().width() >= ROOM_FOR_THREE
}

fn prose(text: impl Into<String>) -> RichText {
    RichText::new(text).size(14.5).line_height(Some(21.0))
}

pub fn course(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    card_frame(ui).inner_margin(28.0).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.label(RichText::new("Reduction, scheduling and scan").font(theme::bold(22.0)));
            ui.label(prose(INTRODUCTION).color(Theme::of(ui).muted));
            ui.add_space(2.0 * GAP);
            tile_grid(ui, lessons(state), |ui, width, (heading, file)| {
                let mark = if state.preferences.finished_lessons.contains(&file.title) { "done" } else { "" };
                if tile(ui, vec2(width, 88.0), (&heading, mark), &file.description) {
                    actions.push(Action::File(FileAction::Open(file.path)));
                }
            });
            ui.add_space(GAP);
            if ui.link("Open a lesson file…").clicked() {
                actions.push(Action::File(FileAction::Ask(Purpose::Open)));
            }
        });
    });
}

/// The built-in lessons and then the user's own, each with its heading.
fn lessons(state: &State) -> impl Iterator<Item = (String, RecentFile)> {
    let built_in = Preset::built_in().filter(|(_, preset)| !preset.steps.is_empty()).zip(1..);
    let numbered = built_in.map(|((name, Preset { title, description, .. }), number)| {
        (format!("{number}.  {title}"), RecentFile { path: name.into(), title, description, is_lesson: true })
    });
    let own = state.preferences.files.iter().filter(|file| file.is_lesson);
    numbered.chain(own.map(|file| (file.title.clone(), file.clone())))
}

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some(lesson) = &state.learn.lesson else { return };
    let mut chosen = Vec::new();
    card_frame(ui).inner_margin(16.0).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        ui.horizontal(|ui| {
            section(ui, &format!("Step {} of {}", lesson.number + 1, lesson.source.steps.len()));
            to_the_right(ui, |ui| {
                chosen.extend(ui.add(quiet_button(ui, "All lessons")).clicked().then_some(LearnAction::Leave))
            });
        });
        ui.label(RichText::new(&lesson.source.title).font(theme::bold(17.0)));
        progress(ui, lesson);
        let height = ui.available_height() - BUTTON_HEIGHT - 2.0 * GAP - 22.0;
        egui::ScrollArea::vertical().id_salt(lesson.number).max_height(height).auto_shrink(false).show(
            ui,
            |ui| match state.explore.facts().filter(|_| lesson.is_ready) {
                Some(facts) => {
                    words(ui, state, lesson, facts, &mut chosen);
                    if !state.hides_run() && (state.presenting || !has_inspector(ui, lesson)) {
                        ui.add_space(GAP);
                        ui.label(muted(ui, format!("Verdict: {}", facts.report.verdict.headline())));
                    }
                }
                None if state.explore.running.is_some() => _ = ui.label(muted(ui, "Running…")),
                None => _ = ui.label(muted(ui, "This step could not be run.")),
            },
        );
        ui.horizontal(|ui| {
            let label = if lesson.shows_settings { "Hide the settings" } else { "Try your own settings" };
            chosen.extend(
                ui.link(label).clicked().then_some(LearnAction::ShowSettings(!lesson.shows_settings)),
            );
        });
        buttons(ui, state, lesson, &mut chosen);
    });
    actions.extend(chosen.into_iter().map(Action::Learn));
}

fn progress(ui: &mut Ui, lesson: &Lesson) {
    let (area, theme) =
        (ui.allocate_exact_size(vec2(ui.available_width(), 12.0), Sense::hover()).0, Theme::of(ui));
    let pitch = (area.width() + 3.0) / lesson.predictions.len() as f32;
    for step in 0..lesson.predictions.len() {
        let bar = egui::Rect::from_min_size(
            area.min + vec2(step as f32 * pitch, 0.0),
            vec2((pitch - 3.0).max(0.5), 3.0),
        );
        ui.painter().rect_filled(bar, 1, if step <= lesson.number { theme.accent } else { theme.line });
    }
}

fn words(ui: &mut Ui, state: &State, lesson: &Lesson, facts: Facts, chosen: &mut Vec<LearnAction>) {
    let (step, theme) = (lesson.step(), Theme::of(ui));
    let warning = |ui: &mut Ui, text: &str| _ = ui.label(RichText::new(text).color(theme.warning));
    if lesson.used_cpu {
        warning(ui, "There is no GPU adapter, so this is the CPU form, on the simulated clock.");
    }
    if state.is_edited() {
        warning(ui, "These are your own settings. The figures below follow them, but the words may not.");
        chosen.extend(ui.link("Back to the lesson's settings").clicked().then_some(LearnAction::Turn(0)));
    }
    let say = if lesson.used_cpu && !step.without_gpu.is_empty() { &step.without_gpu } else { &step.say };
    ui.label(prose(facts.fill(say)));
    let Some((question, answer)) = state.question() else { return };
    ui.add_space(GAP);
    ui.label(prose(facts.fill(&question.question)).font(theme::bold(14.5)));
    let Some(guess) = &lesson.predictions[lesson.number] else {
        return chosen.extend(predict(ui, question, lesson.number).map(LearnAction::Predict));
    };
    let (verdict, colour) = match crate::replay::is_right(guess, &answer) {
        true => (format!("Well predicted. The run says: {answer}."), theme.good),
        false => (format!("You predicted {guess}. The run says: {answer}."), theme.warning),
    };
    ui.label(prose(verdict).color(colour));
    ui.label(prose(facts.fill(&question.then)));
}

fn predict(ui: &mut Ui, question: &Question, step: usize) -> Option<String> {
    let size = vec2(ui.available_width(), 30.0);
    if !question.choices.is_empty() {
        let clicked: Vec<_> = question
            .choices
            .iter()
            .filter(|choice| ui.add_sized(size, egui::Button::new(*choice)).clicked())
            .collect();
        return clicked.first().map(|choice| (*choice).clone());
    }
    let label = ui.label(muted(ui, "Your prediction").small());
    let (response, typed) = edited_text(ui, egui::Id::unique(("prediction", step)), String::new(), |edit| {
        edit.hint_text("Type it, and press Enter").margin(vec2(10.0, 7.0))
    });
    response.labelled_by(label.id);
    typed.filter(|typed| !typed.trim().is_empty())
}

fn buttons(ui: &mut Ui, state: &State, lesson: &Lesson, chosen: &mut Vec<LearnAction>) {
    ui.horizontal(|ui| {
        let back =
            ui.add_enabled(lesson.number > 0, egui::Button::new("Back").min_size(vec2(84.0, BUTTON_HEIGHT)));
        chosen.extend(back.clicked().then(|| LearnAction::Step(lesson.number - 1)));
        let size = vec2(ui.available_width(), BUTTON_HEIGHT);
        let (label, next) = match lesson.number + 1 {
            next if next < lesson.source.steps.len() => ("Next", LearnAction::Step(next)),
            _ => ("Finish", LearnAction::Finish),
        };
        let clicked = match state.hides_run() {
            true => ui.add_sized(size, egui::Button::new(muted(ui, "Skip the question"))).clicked(),
            false => {
                ui.add_enabled_ui(!state.awaits_step(), |ui| primary_button(ui, label, size)).inner.clicked()
            }
        };
        chosen.extend(clicked.then_some(next));
    });
}
