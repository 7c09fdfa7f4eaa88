//! The step of a lesson.

use eframe::egui::{self, FontId, RichText, Sense, Ui, vec2};

use super::task;
use crate::app::{Action, FileAction, LearnAction, Lesson, Look, Purpose, State};
use crate::course::StandIn;
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{card_frame, muted, primary_button, quiet_button, section, to_the_right};
use crate::spec::View;
use crate::text::counted;

const BUTTON_HEIGHT: f32 = 34.0;
/// In a narrower window, a lesson leaves no room for the inspector.
const ROOM_FOR_THREE: f32 = 1380.0;

pub fn has_inspector(ui: &Ui, lesson: &Lesson) -> bool {
    !lesson.shows_settings && ui.ctx().content_rect().width() >= ROOM_FOR_THREE
}

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some(lesson) = &state.learn.lesson else { return };
    let mut chosen = Vec::new();
    card_frame(ui).inner_margin(16.0).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        ui.horizontal(|ui| {
            section(ui, &format!("Step {} of {}", lesson.number() + 1, lesson.source.steps.len()));
            to_the_right(ui, |ui| {
                chosen.extend(ui.add(quiet_button(ui, "All lessons")).clicked().then_some(LearnAction::Leave))
            });
        });
        ui.label(RichText::new(&lesson.source.title).font(theme::bold(17.0)));
        progress(ui, lesson);
        let height = ui.available_height() - BUTTON_HEIGHT - 2.0 * GAP - 22.0;
        egui::ScrollArea::vertical().id_salt(lesson.number()).max_height(height).auto_shrink(false).show(
            ui,
            |ui| {
                problems(ui, lesson);
                match state.report().filter(|_| lesson.is_ready) {
                    Some(report) => {
                        words(ui, state, lesson, &mut chosen);
                        let is_elsewhere =
                            state.reads_sweep() || state.reads_program() || state.goal().is_some();
                        if !state.hides_run()
                            && !is_elsewhere
                            && (state.presenting || !has_inspector(ui, lesson))
                        {
                            ui.add_space(GAP);
                            ui.label(muted(ui, format!("Verdict: {}", report.verdict.headline())));
                        }
                    }
                    None if state.explore.running.is_some() => _ = ui.label(muted(ui, "Running…")),
                    None => {
                        ui.label(muted(ui, "This step could not be run."));
                        let can_reset = state.is_edited() && ui.link("Start this step again").clicked();
                        chosen.extend(can_reset.then_some(LearnAction::Reset { to_solution: false }));
                    }
                }
            },
        );
        ui.horizontal(|ui| links(ui, state, lesson, actions));
        ui.horizontal(|ui| buttons(ui, state, lesson, actions));
    });
    actions.extend(chosen.into_iter().map(Action::Learn));
}

/// A bar for each step. In a lab, a task's is green once it is done.
fn progress(ui: &mut Ui, lesson: &Lesson) {
    let (area, theme) =
        (ui.allocate_exact_size(vec2(ui.available_width(), 12.0), Sense::hover()).0, Theme::of(ui));
    let (steps, is_lab) = (lesson.source.steps.len(), lesson.is_lab());
    let pitch = (area.width() + 3.0) / steps as f32;
    for step in 0..steps {
        let bar = egui::Rect::from_min_size(
            area.min + vec2(step as f32 * pitch, 0.0),
            vec2((pitch - 3.0).max(0.5), 3.0),
        );
        let colour = match () {
            () if is_lab && lesson.progress.solution(step).is_some() => theme.good,
            () if step <= lesson.number() => theme.accent,
            () => theme.line,
        };
        ui.painter().rect_filled(bar, 1, colour);
    }
}

fn problems(ui: &mut Ui, lesson: &Lesson) {
    const MOST_LISTED: usize = 5;
    let more = lesson.problems.len().checked_sub(MOST_LISTED).filter(|more| *more > 0);
    let more = more.map(|more| format!("And {} more.", counted(more as u64, "step")));
    for problem in lesson.problems.iter().take(MOST_LISTED).chain(&more) {
        ui.label(RichText::new(problem).color(Theme::of(ui).warning));
    }
}

/// Says so if the run on show was not made by this machine's GPU.
fn stand_in(ui: &mut Ui, state: &State, lesson: &Lesson) {
    let adapter = state.report().and_then(|report| report.timing.adapter.as_deref()).unwrap_or("a GPU");
    match lesson.staged.stand_in {
        Some(StandIn::Cpu) => {
            let text = "There is no GPU adapter, so this is the CPU form, on the simulated clock.";
            ui.label(RichText::new(text).color(Theme::of(ui).warning));
        }
        Some(StandIn::Card) if !state.reads_sweep() => {
            ui.label(muted(
                ui,
                format!("This machine has no real GPU, so this is a recording from {adapter}."),
            ));
        }
        None if crate::host::IS_PAGE && lesson.times_real_threads() => {
            let text = "A page has no threads, so this is on the simulated clock. The desktop program times your own cores.";
            ui.label(RichText::new(text).color(Theme::of(ui).warning));
        }
        _ => {}
    }
}

fn words(ui: &mut Ui, state: &State, lesson: &Lesson, chosen: &mut Vec<LearnAction>) {
    stand_in(ui, state, lesson);
    if state.is_edited() && lesson.step().goal.is_none() {
        let text = "These are your own settings. The figures below follow them, but the words may not.";
        ui.label(RichText::new(text).color(Theme::of(ui).warning));
        chosen.extend(ui.link("Back to the lesson's settings").clicked().then_some(LearnAction::Turn(0)));
    }
    task::say(ui, &lesson.staged.say);
    task::show(ui, state, lesson, chosen);
}

fn links(ui: &mut Ui, state: &State, lesson: &Lesson, actions: &mut Vec<Action>) {
    let own = match () {
        () if state.reads_program() => None,
        () if state.reads_sweep() => Some(("Show one run", Action::Look(Look::View(View::Window)))),
        () if state.lessons_sweep().is_some() => {
            Some(("Show the sweep", Action::Look(Look::View(View::Sweep))))
        }
        () => {
            let label = match lesson.shows_settings {
                true => "Hide the settings",
                false if lesson.step().goal.is_some() => "Show the settings",
                false => "Try your own settings",
            };
            Some((label, Action::Learn(LearnAction::ShowSettings(!lesson.shows_settings))))
        }
    };
    actions.extend(own.and_then(|(label, action)| ui.link(label).clicked().then_some(action)));
    let has_answers = lesson.progress.attempts.iter().any(|attempt| attempt.answer.is_some());
    if has_answers && !lesson.is_lab() {
        let link = to_the_right(ui, |ui| ui.link("Start again").on_hover_text("Forgets your predictions."));
        actions.extend(link.clicked().then_some(Action::Learn(LearnAction::Restart)));
    }
    if lesson.is_lab() {
        let tasks = lesson
            .source
            .steps
            .iter()
            .enumerate()
            .filter(|(_, step)| step.ask.is_some() || step.goal.is_some());
        let (done, all) = (tasks.clone().filter(|(index, _)| lesson.is_done(*index)).count(), tasks.count());
        let link = to_the_right(ui, |ui| ui.link(format!("Hand in {done} of {all}…")));
        actions.extend(link.clicked().then_some(Action::File(FileAction::Ask(Purpose::SaveHandIn))));
    }
}

fn buttons(ui: &mut Ui, state: &State, lesson: &Lesson, actions: &mut Vec<Action>) {
    let back =
        ui.add_enabled(lesson.number() > 0, egui::Button::new("Back").min_size(vec2(84.0, BUTTON_HEIGHT)));
    actions.extend(back.clicked().then_some(Action::Learn(LearnAction::Turn(-1))));
    let (size, next) = (vec2(ui.available_width(), BUTTON_HEIGHT), lesson.number() + 1);
    let (label, onwards) = if next < lesson.source.steps.len() {
        ("Next", LearnAction::Step(next))
    } else {
        ("Finish", LearnAction::Finish)
    };
    let is_unmet = lesson.is_ready && lesson.step().goal.is_some() && !lesson.is_done(lesson.number());
    let mut quietly = |label| ui.add_sized(size, egui::Button::new(muted(ui, label))).clicked();
    let chosen = match () {
        () if lesson.awaits_prediction() && state.presenting => {
            quietly("Reveal the answer").then_some(LearnAction::Reveal)
        }
        () if lesson.awaits_prediction() => quietly("Skip the question").then_some(onwards),
        () if is_unmet => quietly("Skip the goal").then_some(onwards),
        () => ui
            .add_enabled_ui(!state.awaits_step(), |ui| primary_button(ui, label, size))
            .inner
            .clicked()
            .then_some(onwards),
    };
    actions.extend(chosen.map(Action::Learn));
}

/// The step's words, its question and the choices, in type for a lecture hall.
pub fn slide(ui: &mut Ui, state: &State) {
    let Some(lesson) = &state.learn.lesson else { return };
    let (staged, theme) = (&lesson.staged, Theme::of(ui));
    let letters = [&staged.say, &staged.task].map(|prose| prose.to_string().len()).iter().sum::<usize>()
        + 40 * staged.choices.len();
    // About a third of the panel is ink.
    let size = (ui.available_width() * ui.available_height() / (2.4 * (letters + 200) as f32))
        .sqrt()
        .clamp(9.0, 24.0)
        .round();
    card_frame(ui).inner_margin(size).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        ui.spacing_mut().item_spacing.y = 0.6 * size;
        ui.label(muted(ui, &lesson.source.title).size(0.8 * size));
        stand_in(ui, state, lesson);
        task::write(ui, &staged.say, FontId::proportional(size), theme.text);
        task::write(ui, &staged.task, theme::bold(1.1 * size), theme.text);
        for (letter, choice) in ('A'..='Z').cycle().zip(&staged.choices) {
            ui.label(RichText::new(format!("{letter}.  {choice}")).size(size).color(theme.accent));
        }
    });
}
