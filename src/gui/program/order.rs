//! The dialog that starts recording or tuning, and the progress of either.

use eframe::egui::{self, Key, RichText, Ui, vec2};

use crate::app::{Action, Job, Order, ProgramAction, State};
use crate::gui::fields::{Form, checkbox};
use crate::gui::theme::{self, CONTROL_HEIGHT, GAP, Theme};
use crate::gui::widgets::{muted, primary_button, set_dialog_width, to_the_right};

fn field(ui: &mut Ui, (label, help): (&str, &'static str), text: &mut String, hint: &str) -> egui::Response {
    Form::new(ui).help(help).row(label, |ui, label| {
        let edit = egui::TextEdit::singleline(text).hint_text(hint).margin(vec2(10.0, 4.0));
        ui.add(edit.desired_width(f32::INFINITY)).labelled_by(label)
    })
}

pub fn dialog(ui: &mut Ui, given: &Order, actions: &mut Vec<Action>) {
    set_dialog_width(ui, 560.0);
    let (mut order, is_tuning) = (given.clone(), given.job == Job::Tune);
    ui.label(
        RichText::new(if is_tuning { "Tune a program" } else { "Record a program" }).font(theme::bold(15.0)),
    );
    ui.add_space(GAP);
    // It wraps, so that no part of a command from someone's file can be out of sight.
    let command = Form::new(ui).help("The program and its arguments.").row("Command", |ui, label| {
        let edit = egui::TextEdit::multiline(&mut order.command)
            .desired_rows(1)
            .return_key(None)
            .font(theme::figure());
        let edit = edit.hint_text("./solver mesh.dat").margin(vec2(10.0, 5.0)).desired_width(f32::INFINITY);
        egui::ScrollArea::vertical()
            .min_scrolled_height(0.0)
            .max_height(240.0)
            .show(ui, |ui| ui.add(edit).labelled_by(label))
            .inner
    });
    if given.command.is_empty() && ui.memory(|memory| memory.focused().is_none()) {
        command.request_focus();
    }
    field(ui, ("Folder", "Where the command is run."), &mut order.folder, "");
    let mut every = order.only.is_none();
    if !is_tuning {
        checkbox(ui, &mut order.is_profile, "Profile static loops")
            .on_hover_text("Runs on 64 threads, to measure what each 64th of a loop costs.");
    }
    ui.collapsing("More settings", |ui| {
        field(
            ui,
            ("Threads", "How many threads its OpenMP runtime is given."),
            &mut order.threads,
            if is_tuning { "its own, and then fewer; or a list such as 4, 8" } else { "its own" },
        );
        if is_tuning {
            field(
                ui,
                ("Budget", "About how many seconds the search may take."),
                &mut order.budget,
                "30 seconds, or 30 runs if that is longer",
            );
            field(
                ui,
                ("Check", "A run counts only if this command succeeds after it."),
                &mut order.check,
                "a shell command that judges each run; else outputs are compared",
            );
            ui.add_enabled_ui(!every, |ui| checkbox(ui, &mut every, "Every loop that can be tuned"));
        }
    });
    order.only.take_if(|_| every);
    let subject = order.only.as_ref().map_or("its loops".to_owned(), |only| format!("loop {only}"));
    let warning = match is_tuning {
        true => format!(
            "This command will be run many times, with {subject} under other schedules. It must be safe to run again."
        ),
        false => "This command will be run once, with no input.".to_owned(),
    };
    ui.label(muted(ui, warning));
    given.hint.iter().for_each(|hint| _ = ui.label(RichText::new(hint).color(Theme::of(ui).warning)));
    actions.extend((order != *given).then(|| Action::Program(ProgramAction::Type(Box::new(order)))));
    ui.add_space(GAP);
    ui.horizontal(|ui| {
        to_the_right(ui, |ui| {
            let button = primary_button(
                ui,
                if is_tuning { "Start tuning" } else { "Start recording" },
                vec2(132.0, CONTROL_HEIGHT),
            );
            let is_entered = command.has_focus() && ui.input(|input| input.key_pressed(Key::Enter));
            actions.extend((button.clicked() || is_entered).then_some(Action::Program(ProgramAction::Start)));
            actions.extend(ui.button("Close").clicked().then_some(Action::CloseDialog));
        });
    });
}

pub fn progress(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let Some((order, control)) = &state.program.running else { return };
    let ((stage, fraction), theme) = (control.progress(), Theme::of(ui));
    let text = match order.job {
        _ if control.is_cancelled() => "Stopping…".to_owned(),
        Job::Record => "Recording until the program ends…".to_owned(),
        Job::Tune if stage.is_empty() => "Waiting…".to_owned(),
        Job::Tune => format!("{stage}… {:.0}% of the budget", 100.0 * fraction),
    };
    ui.spacing_mut().item_spacing.y = 6.0;
    ui.label(muted(ui, text).small());
    if order.job == Job::Tune {
        ui.add(egui::ProgressBar::new(fraction).desired_height(6.0).fill(theme.accent));
    }
    let label = if order.job == Job::Tune { "Stop tuning" } else { "Stop the program" };
    actions.extend(
        ui.add_sized(vec2(ui.available_width().min(280.0), 32.0), egui::Button::new(label))
            .clicked()
            .then_some(Action::Cancel),
    );
}
