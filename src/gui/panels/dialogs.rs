//! The dialogs: a path, a table's column, unsaved changes, an unfinished run, and the help.

use std::path::Path;

use eframe::egui::{self, Key, RichText, Ui, vec2};

use crate::app::{Action, Dialog, ExploreAction, FileAction, Prompt, Purpose, State, Table};
use crate::data::{Decimal, title_of};
use crate::gui::fields::{Form, checkbox};
use crate::gui::theme::{self, CONTROL_HEIGHT, GAP, Theme};
use crate::gui::widgets::{card_frame, figure_row, muted, primary_button, set_dialog_width, to_the_right};
use crate::gui::{commands, laws, views};
use crate::host::IS_PAGE;
use crate::named::Named;
use crate::spec::{AUTO, Setting};

/// In a lower window, a dialog may have to scroll.
const TALLEST: f32 = 620.0;
const BUTTON_SIZE: egui::Vec2 = vec2(104.0, CONTROL_HEIGHT);

pub fn show(ui: &Ui, state: &State, actions: &mut Vec<Action>) {
    let Some(dialog) = &state.dialog else { return };
    let frame = card_frame(ui).inner_margin(20.0).stroke((1.0, Theme::of(ui).line));
    // Each kind has its own identity, since a modal remembers its size.
    let id = egui::Id::unique(("dialog", std::mem::discriminant(dialog)));
    let mut contents = |ui: &mut Ui| match dialog {
        Dialog::Path(prompt) => ask_for_path(ui, state, prompt, actions),
        Dialog::Table(table) => ask_for_column(ui, table, actions),
        Dialog::Gallery(search) => super::gallery::show(ui, state, search, actions),
        Dialog::Order(order) => crate::gui::program::order::dialog(ui, order, actions),
        Dialog::Groupings(law) => laws::dialog(ui, law, actions),
        Dialog::Unsaved => ask_about_changes(ui, state, actions),
        Dialog::Unfinished => ask_about_run(ui, state, actions),
        Dialog::Heavy(weight) => ask_about_link(ui, weight, actions),
        Dialog::Help => help(ui, actions),
    };
    let room = ui.ctx().content_rect().height() - 60.0;
    let shown = egui::Modal::new(id).frame(frame).show(ui.ctx(), |ui| match room < TALLEST {
        true => {
            egui::ScrollArea::vertical().max_height(room).min_scrolled_height(room).show(ui, contents).inner
        }
        false => contents(ui),
    });
    if shown.should_close() {
        actions.push(Action::CloseDialog);
    }
}

fn title(ui: &mut Ui, text: &str) -> egui::Response {
    let title = ui.label(RichText::new(text).font(theme::bold(15.0)));
    ui.add_space(GAP);
    title
}

fn ask_for_path(ui: &mut Ui, state: &State, prompt: &Prompt, actions: &mut Vec<Action>) {
    set_dialog_width(ui, 520.0);
    let (title, mut path, mut chosen) = (title(ui, prompt.purpose.title()), prompt.path.clone(), Vec::new());
    if prompt.purpose == Purpose::SavePicture {
        let mut view = prompt.view;
        Form::new(ui).help("The view to draw.").pick(
            "Of",
            &mut view,
            state.offered_views().into_iter().map(|view| (view, views::title(view).to_owned(), "")),
        );
        chosen.extend((view != prompt.view).then_some(FileAction::PictureOf(view)));
    }
    if let formats @ [_, _, ..] = prompt.purpose.extensions() {
        Form::new(ui).row("As", |ui, _| {
            for format in formats {
                if ui
                    .selectable_label(
                        crate::host::has_extension(Path::new(&path), format),
                        format.to_uppercase(),
                    )
                    .clicked()
                {
                    path = Path::new(&path).with_extension(format).display().to_string();
                }
            }
        });
    }
    chosen.extend(words_to_save(ui, prompt).map(FileAction::TypeText));
    let edit = egui::TextEdit::singleline(&mut path)
        .hint_text("Path")
        .margin(vec2(10.0, 6.0))
        .desired_width(f32::INFINITY);
    let field = ui.add(edit).labelled_by(title.id);
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) && !egui::Popup::is_any_open(ui.ctx()) {
        field.request_focus();
    }
    chosen.extend((path != prompt.path).then_some(FileAction::TypePath(path)));
    let opens = prompt.purpose.extensions().is_empty();
    ui.label(match &prompt.hint {
        Some(hint) => RichText::new(hint).color(Theme::of(ui).warning),
        None if prompt.purpose == Purpose::Open => {
            muted(ui, "You can also paste a link here, or drop a file anywhere on the window.")
        }
        None if IS_PAGE && opens => muted(ui, "Browse for it. It stays on this machine."),
        None if IS_PAGE => muted(ui, "It goes to your downloads."),
        None => muted(ui, format!("A bare name is in {}", state.folders.current.display())),
    });
    ui.add_space(GAP);
    ui.horizontal(|ui| {
        if opens || !IS_PAGE {
            chosen.extend(ui.button("Browse…").clicked().then_some(FileAction::Browse));
        }
        to_the_right(ui, |ui| {
            let verb = if opens {
                "Open file"
            } else if prompt.purpose == Purpose::AddStep {
                "Add the step"
            } else if prompt.warned {
                "Replace file"
            } else {
                "Save file"
            };
            chosen.extend(
                (primary_button(ui, verb, BUTTON_SIZE).clicked() || entered)
                    .then_some(FileAction::ConfirmPath),
            );
            actions.extend(ui.button("Close").clicked().then_some(Action::CloseDialog));
        });
    });
    actions.extend(chosen.into_iter().map(Action::File));
}

/// The name on a hand-in, or what a step says. Returns it if it has changed.
fn words_to_save(ui: &mut Ui, prompt: &Prompt) -> Option<String> {
    let mut text = prompt.text.clone();
    let (label, edit) = match prompt.purpose {
        Purpose::SaveHandIn => ("Your name", egui::TextEdit::singleline(&mut text)),
        Purpose::AddStep => (
            "What the step says",
            egui::TextEdit::multiline(&mut text)
                .hint_text("It takes {time}, with a balance of {balance}. Put `code` in backticks."),
        ),
        _ => return None,
    };
    let label = ui.label(muted(ui, label));
    let field = ui.add(edit.margin(vec2(10.0, 6.0)).desired_width(f32::INFINITY)).labelled_by(label.id);
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }
    ui.label(muted(
        ui,
        if prompt.purpose == Purpose::AddStep {
            "The lesson, which is made if it is new"
        } else {
            "The file"
        },
    ));
    (text != prompt.text).then_some(text)
}

fn ask_for_column(ui: &mut Ui, table: &Table, actions: &mut Vec<Action>) {
    /// A table of thousands of columns would take long to lay out.
    const MOST_COLUMNS: usize = 200;
    let preview = &table.preview;
    set_dialog_width(ui, 680.0);
    let wanted = if table.holds_costs { "the column of costs in" } else { "a column of" };
    title(ui, &format!("Choose {wanted} {}", title_of(&table.path)));
    egui::ScrollArea::horizontal().show(ui, |ui| {
        egui::Grid::new("preview").striped(true).spacing(vec2(16.0, 2.0)).min_row_height(18.0).show(
            ui,
            |ui| {
                for (number, name) in preview.names.iter().enumerate().take(MOST_COLUMNS) {
                    // A name that repeats is offered by its number.
                    let names = [name.clone(), (number + 1).to_string()];
                    match names.into_iter().find(|name| preview.number_columns.contains(name)) {
                        Some(column)
                            if ui.button(RichText::new(name).color(Theme::of(ui).accent)).clicked() =>
                        {
                            actions.push(Action::File(FileAction::UseColumn(column)))
                        }
                        Some(_) => {}
                        None => _ = ui.label(muted(ui, name)),
                    }
                }
                for row in &preview.rows {
                    ui.end_row();
                    row.iter()
                        .take(MOST_COLUMNS)
                        .for_each(|cell| _ = ui.label(RichText::new(cell).monospace()));
                }
            },
        );
        ui.add_space(GAP);
    });
    let advice = if preview.number_columns.is_empty() {
        "No column holds numbers."
    } else {
        "Click the name of a column of numbers."
    };
    ui.label(muted(ui, format!("Read with {}. {advice}", preview.dialect)));
    table.hint.iter().for_each(|hint| _ = ui.label(RichText::new(hint).color(Theme::of(ui).warning)));
    ui.horizontal(|ui| {
        let (mut decimal, mut skips) = (table.decimal, table.skip_missing);
        if !table.holds_costs {
            ui.allocate_ui(vec2(230.0, CONTROL_HEIGHT), |ui| {
                let marks = Decimal::ALL.iter().map(|mark| (Some(*mark), mark.to_string(), mark.help()));
                Form::new(ui).help("Whether 1,5 or 1.5 is one and a half.").pick(
                    "Decimal mark",
                    &mut decimal,
                    [(None, AUTO.to_owned(), "")].into_iter().chain(marks),
                )
            });
            ui.add_space(GAP);
        }
        checkbox(ui, &mut skips, Setting::SkipMissing.title()).on_hover_text(Setting::SkipMissing.help());
        actions.extend((skips != table.skip_missing).then_some(Action::File(FileAction::SkipMissing(skips))));
        actions.extend((decimal != table.decimal).then_some(Action::File(FileAction::ReadDecimal(decimal))));
        to_the_right(ui, |ui| actions.extend(ui.button("Close").clicked().then_some(Action::CloseDialog)));
    });
}

fn ask_about_changes(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    set_dialog_width(ui, 440.0);
    title(ui, "Save your changes first?");
    let name = if state.preset().title.is_empty() { "these settings" } else { &state.preset().title };
    ui.label(muted(ui, format!("Your changes to {name} have not been saved as a preset.")));
    ui.add_space(GAP);
    ui.horizontal(|ui| {
        actions.extend(ui.button("Discard changes").clicked().then_some(Action::File(FileAction::Discard)));
        to_the_right(ui, |ui| {
            actions.extend(
                primary_button(ui, "Save first…", BUTTON_SIZE)
                    .clicked()
                    .then_some(Action::File(FileAction::SaveFirst)),
            );
            actions.extend(ui.button("Keep editing").clicked().then_some(Action::CloseDialog));
        });
    });
}

fn ask_about_run(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    set_dialog_width(ui, 440.0);
    title(ui, "Start the last run again?");
    let name = if state.preset().title.is_empty() { "The last run" } else { &state.preset().title };
    ui.label(muted(ui, format!("{name} did not finish, and may be too large for this machine. Its settings are back, so you can change them first.")));
    ui.add_space(GAP);
    ui.horizontal(|ui| {
        to_the_right(ui, |ui| {
            actions
                .extend(primary_button(ui, "Not now", BUTTON_SIZE).clicked().then_some(Action::CloseDialog));
            if ui.button("Start it").clicked() {
                actions.extend([Action::CloseDialog, Action::Explore(ExploreAction::Run)]);
            }
        });
    });
}

fn ask_about_link(ui: &mut Ui, weight: &str, actions: &mut Vec<Action>) {
    set_dialog_width(ui, 440.0);
    title(ui, "Run this link?");
    ui.label(muted(ui, format!("{weight}. Escape stops a run.")));
    ui.add_space(GAP);
    ui.horizontal(|ui| {
        to_the_right(ui, |ui| {
            actions
                .extend(primary_button(ui, "Not now", BUTTON_SIZE).clicked().then_some(Action::CloseDialog));
            actions.extend(ui.button("Run it").clicked().then_some(Action::File(FileAction::Proceed)));
        });
    });
}

fn help(ui: &mut Ui, actions: &mut Vec<Action>) {
    set_dialog_width(ui, 700.0);
    ui.horizontal(|ui| {
        title(ui, "Keys and pointer");
        to_the_right(ui, |ui| {
            actions.extend(ui.button("Close").clicked().then_some(Action::CloseDialog));
            actions.extend(ui.button("Take the tour").clicked().then_some(Action::Tour(Some(0))));
        });
    });
    ui.spacing_mut().interact_size.y = 16.0;
    ui.spacing_mut().item_spacing = vec2(28.0, 5.0);
    let keys = commands::all().into_iter().map(|command| (command.label, command.keys(ui.ctx())));
    let others = [
        ("Move between controls", "Tab"),
        ("Move the slider in hand", "Left, Right"),
        ("Larger or smaller type", "Ctrl+Plus, Ctrl+Minus"),
        ("Zoom the timeline", "Ctrl+wheel"),
        ("Pan it", "Drag"),
        ("Reset it", "Double-click"),
        ("Select a chunk, or follow a value", "Click"),
    ];
    let rows: Vec<_> = keys.chain(others.map(|(what, how)| (what, how.to_owned()))).collect();
    ui.columns(2, |columns| {
        for (ui, rows) in columns.iter_mut().zip(rows.chunks(rows.len().div_ceil(2))) {
            rows.iter().for_each(|(what, how)| figure_row(ui, what, how));
        }
    });
    ui.collapsing("The fonts' licence", |ui| {
        let licence = muted(ui, include_str!("../../../assets/LICENSE-FONTS.txt")).small();
        egui::ScrollArea::vertical().max_height(120.0).show(ui, |ui| ui.label(licence));
    });
}
