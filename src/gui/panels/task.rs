//! What a step asks of a student: a question or a goal, and its hints.

use eframe::egui::text::{LayoutJob, TextFormat};
use eframe::egui::{self, Color32, FontId, RichText, Ui, vec2};

use crate::app::{LearnAction, Lesson, State};
use crate::course::{Check, Prose, is_right};
use crate::gui::fields::edited_text;
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{Sign, muted, sign};

pub const PROSE_SIZE: f32 = 14.5;

/// Its code is monospaced, on a well.
pub fn write(ui: &mut Ui, prose: &Prose, font: FontId, colour: Color32) {
    let (mut job, line_height) = (LayoutJob::default(), Some((1.45 * font.size).round()));
    let words = TextFormat { font_id: font.clone(), color: colour, line_height, ..TextFormat::default() };
    let code = TextFormat {
        font_id: FontId::monospace(0.9 * font.size),
        background: Theme::of(ui).well,
        ..words.clone()
    };
    prose
        .0
        .iter()
        .for_each(|(text, is_code)| job.append(text, 0.0, if *is_code { &code } else { &words }.clone()));
    if !job.is_empty() {
        ui.label(job);
    }
}

pub fn say(ui: &mut Ui, prose: &Prose) {
    write(ui, prose, FontId::proportional(PROSE_SIZE), Theme::of(ui).text);
}

pub fn show(ui: &mut Ui, state: &State, lesson: &Lesson, chosen: &mut Vec<LearnAction>) {
    let (staged, theme) = (&lesson.staged, Theme::of(ui));
    if lesson.answer().is_some() || lesson.step().goal.is_some() {
        ui.add_space(GAP);
        write(ui, &staged.task, theme::bold(PROSE_SIZE), theme.text);
    }
    match lesson.answer() {
        Some(_) if lesson.awaits_prediction() => chosen.extend(predict(ui, lesson).map(LearnAction::Predict)),
        Some(answer) => outcome(ui, lesson, answer),
        None if lesson.step().goal.is_some() => goal(ui, state, lesson, chosen),
        None => {}
    }
    let is_open = lesson.awaits_prediction() || (lesson.answer().is_none() && !staged.meets_goal());
    for hint in staged.hints.iter().take(lesson.hints()).filter(|_| is_open) {
        write(ui, hint, theme::body(), theme.muted);
    }
    if is_open && lesson.hints() < staged.hints.len() {
        let label = format!("Show hint {} of {}", lesson.hints() + 1, staged.hints.len());
        chosen.extend(ui.link(label).clicked().then_some(LearnAction::Hint));
    }
}

fn outcome(ui: &mut Ui, lesson: &Lesson, answer: &str) {
    let (theme, is_found) = (Theme::of(ui), lesson.step().hide.is_some() || lesson.step().program.is_some());
    let [praise, verb] =
        if is_found { ["Well found.", "answered"] } else { ["Well predicted.", "predicted"] };
    let (verdict, colour) = match lesson.prediction() {
        None => (String::new(), theme.accent),
        Some(guess) if is_right(guess, answer) => (format!("{praise} "), theme.good),
        Some(guess) => (format!("You {verb} {guess}. "), theme.warning),
    };
    write(
        ui,
        &Prose(vec![(format!("{verdict}The run says: {answer}."), false)]),
        FontId::proportional(PROSE_SIZE),
        colour,
    );
    say(ui, &lesson.staged.then);
}

fn predict(ui: &mut Ui, lesson: &Lesson) -> Option<String> {
    let (size, choices) = (vec2(ui.available_width(), 30.0), &lesson.staged.choices);
    if !choices.is_empty() {
        let clicked = Vec::from_iter(
            choices.iter().filter(|choice| ui.add_sized(size, egui::Button::new(*choice)).clicked()),
        );
        return clicked.first().map(|choice| (*choice).clone());
    }
    let label =
        ui.label(muted(ui, if lesson.hides_run() { "Your prediction" } else { "Your answer" }).small());
    let (response, typed) =
        edited_text(ui, egui::Id::unique(("prediction", lesson.number())), String::new(), |edit| {
            edit.hint_text("Type it, and press Enter").margin(vec2(10.0, 7.0))
        });
    response.labelled_by(label.id);
    typed.filter(|typed| !typed.trim().is_empty())
}

fn goal(ui: &mut Ui, state: &State, lesson: &Lesson, chosen: &mut Vec<LearnAction>) {
    lesson.staged.checks.iter().for_each(|check| condition(ui, check));
    if lesson.staged.meets_goal() {
        ui.label(RichText::new("The goal is met.").font(theme::bold(PROSE_SIZE)).color(Theme::of(ui).good));
        say(ui, &lesson.staged.then);
    } else if lesson.progress.solution(lesson.number()).is_some() {
        let link = ui
            .link("Back to the settings that met it")
            .on_hover_text("Your hand-in has those, whatever you try now.");
        chosen.extend(link.clicked().then_some(LearnAction::Reset { to_solution: true }));
    }
    if state.is_edited() && ui.link("Start this step again").clicked() {
        chosen.push(LearnAction::Reset { to_solution: false });
    }
}

fn condition(ui: &mut Ui, check: &Check) {
    let theme = Theme::of(ui);
    ui.horizontal_top(|ui| {
        let (mark, colour) = if check.is_met { (Sign::Tick, theme.good) } else { (Sign::Cross, theme.muted) };
        sign(ui, mark, colour, 7.0);
        let status = if check.is_met { "met" } else { "not yet" };
        ui.vertical(|ui| {
            ui.spacing_mut().item_spacing.y = 1.0;
            ui.label(RichText::new(&check.wanted).monospace());
            ui.label(muted(ui, format!("{status}: {}", check.got)).small());
        });
    });
}
