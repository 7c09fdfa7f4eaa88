//! The workspaces, the title, the menus, and the notice below them.

use eframe::egui::containers::menu::MenuButton;
use eframe::egui::{self, Align, Layout, RichText, Ui};

use crate::app::{Action, FileAction, Purpose, State, Workspace};
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::tour;
use crate::gui::widgets::{card_frame, is_narrow, menu_entry, muted, quiet_button, tab, to_the_right};

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    tour::mark(ui, tour::Part::TopBar, ui.max_rect());
    ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
        ui.label(RichText::new("upsweep").font(theme::bold(17.0)));
        ui.add_space(GAP);
        ui.spacing_mut().item_spacing.x = 2.0;
        for workspace in Workspace::ALL {
            let own =
                tab(ui, workspace.title(), workspace == state.workspace).on_hover_text(workspace.help());
            actions.extend(own.clicked().then_some(Action::Enter(workspace)));
        }
        to_the_right(ui, |ui| {
            if is_narrow(ui) {
                MenuButton::from_button(quiet_button(ui, "Menu")).ui(ui, |ui| {
                    let height = ui.ctx().content_rect().height() - 60.0;
                    egui::ScrollArea::vertical().max_height(height).show(ui, |ui| folded(ui, state, actions));
                });
            } else {
                menus(ui, state, actions);
            }
            let title = if state.preset().title.is_empty() { "Untitled" } else { &state.preset().title };
            let text = match state
                .overview()
                .filter(|_| state.workspace == Workspace::Program)
                .map(|it| it.recording.outline())
            {
                Some(outline) => {
                    let kind = match () {
                        () if outline.is_profile() => "profiled",
                        () if outline
                            .loops
                            .iter()
                            .any(|each| each.has(crate::format::stored::Traits::OVERRIDDEN)) =>
                        {
                            "under tuned schedules"
                        }
                        () => "recorded",
                    };
                    [vec![title.to_owned(), kind.to_owned()], outline.facts()].concat().join(" · ")
                }
                None if state.workspace == Workspace::Program => String::new(),
                None if let Some(sweep) = state.foreign_sweep() => sweep.title.clone(),
                None if state.is_edited() => format!("{title} • edited"),
                None => title.to_owned(),
            };
            let text = muted(ui, text);
            ui.centered_and_justified(|ui| ui.add(egui::Label::new(text).truncate()));
        });
    });
}

const SAVES: [(&str, Purpose); 6] = [
    ("Save preset…", Purpose::SavePreset),
    ("Save recording…", Purpose::SaveRecording),
    ("Save sweep…", Purpose::SaveSweep),
    ("Save operator…", Purpose::SaveOperator),
    ("Save hand-in…", Purpose::SaveHandIn),
    ("Add as a lesson's step…", Purpose::AddStep),
];
const EXPORTS: [(&str, Purpose); 3] = [
    ("Picture or animation…", Purpose::SavePicture),
    ("The scan's array…", Purpose::SaveArray),
    ("Trace for Perfetto…", Purpose::SavePerfetto),
];

/// The buttons before the menus, and those after them.
fn buttons(state: &State) -> [Vec<(&'static str, Action)>; 2] {
    let theme = if state.preferences.is_light { "Dark" } else { "Light" };
    [
        vec![
            ("Presets", Action::Gallery(String::new())),
            ("Open…", Action::File(FileAction::Ask(Purpose::Open))),
        ],
        vec![("Present", Action::Present(true)), (theme, Action::ToggleTheme), ("Help", Action::Help)],
    ]
}

fn entries(ui: &mut Ui, state: &State, entries: &[(&str, Purpose)], actions: &mut Vec<Action>) {
    for (label, purpose) in entries {
        menu_entry(ui, label, Action::File(FileAction::Ask(*purpose)), state.can(*purpose), actions);
    }
}

fn link_entry(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let has_settings = !state.explore.own_code || state.learning().is_some();
    menu_entry(ui, "Copy link", Action::File(FileAction::CopyLink), has_settings, actions);
}

/// From right to left.
fn menus(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.x = 0.0;
    let [before, after] = buttons(state);
    let show = |ui: &mut Ui, buttons: Vec<(&str, Action)>, actions: &mut Vec<Action>| {
        for (label, action) in buttons.into_iter().rev() {
            actions.extend(ui.add(quiet_button(ui, label)).clicked().then_some(action));
        }
    };
    show(ui, after, actions);
    MenuButton::from_button(quiet_button(ui, "Export")).ui(ui, |ui| {
        entries(ui, state, &EXPORTS, actions);
        link_entry(ui, state, actions);
    });
    MenuButton::from_button(quiet_button(ui, "Save")).ui(ui, |ui| entries(ui, state, &SAVES, actions));
    show(ui, before, actions);
}

/// All of them in one menu.
fn folded(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    ui.spacing_mut().item_spacing.y = 1.0;
    let [before, after] = buttons(state);
    before.into_iter().for_each(|(label, action)| menu_entry(ui, label, action, true, actions));
    entries(ui, state, &[&SAVES[..], &EXPORTS].concat(), actions);
    link_entry(ui, state, actions);
    after.into_iter().for_each(|(label, action)| menu_entry(ui, label, action, true, actions));
}

pub fn notice(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let theme = Theme::of(ui);
    if let Some(control) = &state.exporting {
        let text = format!("Exporting… {:.0}%", 100.0 * control.progress().1);
        actions.extend(banner(ui, &text, theme.accent, "Cancel").then_some(Action::Cancel));
    } else if let Some(notice) = &state.notice {
        let colour = if notice.is_error { theme.bad } else { theme.accent };
        actions.extend(banner(ui, &notice.text, colour, "Dismiss").then_some(Action::Dismiss));
    }
}

/// Returns whether its button was clicked.
fn banner(ui: &mut Ui, text: &str, colour: egui::Color32, button: &str) -> bool {
    let (theme, mut clicked) = (Theme::of(ui), false);
    let frame = card_frame(ui).fill(theme.faded(colour, 0.14)).stroke((1.0, theme.faded(colour, 0.6)));
    frame.inner_margin(egui::vec2(theme::PADDING, GAP)).show(ui, |ui| {
        ui.horizontal(|ui| {
            to_the_right(ui, |ui| {
                clicked = ui.add(quiet_button(ui, button)).clicked();
                ui.with_layout(Layout::left_to_right(Align::Center), |ui| {
                    ui.add(egui::Label::new(text).wrap())
                });
            });
        });
    });
    clicked
}
