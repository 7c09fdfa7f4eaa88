//! The list of lessons and labs, unit by unit.

use std::path::PathBuf;

use eframe::egui::{self, RichText, Ui, vec2};

use crate::app::{Action, FileAction, Purpose, State};
use crate::gui::theme::{self, GAP};
use crate::gui::widgets::{card_frame, muted, section, tile, tile_grid};
use crate::spec::Preset;

const INTRODUCTION: &str = "Each lesson takes a few minutes. Every step is a real run, which you can replay and change. \
                            A lab sets you goals, and makes a file to hand in.";

struct Entry {
    unit: String,
    heading: String,
    title: String,
    description: String,
    path: PathBuf,
}

/// The built-in ones, which have the numbers in their names, and then the user's own.
fn entries(state: &State) -> Vec<Entry> {
    let built_in = Preset::built_in().filter(|(_, preset)| !preset.steps.is_empty()).map(|(name, preset)| {
        let number = name.split('-').nth(1).unwrap_or_default().trim_start_matches('0');
        let heading = format!("{}{number}.  {}", if preset.is_lab() { "Lab " } else { "" }, preset.title);
        Entry {
            unit: preset.unit,
            heading,
            title: preset.title,
            description: preset.description,
            path: name.into(),
        }
    });
    let own = state.preferences.files.iter().filter(|file| file.is_lesson).cloned().map(|file| Entry {
        unit: if file.unit.is_empty() { "Your own".to_owned() } else { file.unit },
        heading: file.title.clone(),
        title: file.title,
        description: file.description,
        path: file.path,
    });
    built_in.chain(own).collect()
}

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let (mut entries, preferences) = (entries(state), &state.preferences);
    card_frame(ui).inner_margin(28.0).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        egui::ScrollArea::vertical().auto_shrink(false).show(ui, |ui| {
            ui.label(RichText::new("A course in parallel patterns").font(theme::bold(22.0)));
            ui.label(muted(ui, INTRODUCTION).size(14.5));
            while let Some(unit) = entries.first().map(|entry| entry.unit.clone()) {
                ui.add_space(1.5 * GAP);
                section(ui, &unit);
                tile_grid(ui, entries.extract_if(.., |entry| entry.unit == unit), |ui, width, entry| {
                    let mark = match () {
                        () if preferences.finished_lessons.contains(&entry.title) => "done",
                        () if preferences.progress.iter().any(|own| own.lesson == entry.title) => "begun",
                        () => "",
                    };
                    if tile(ui, vec2(width, 76.0), (&entry.heading, mark), &entry.description) {
                        actions.push(Action::File(FileAction::Open(entry.path)));
                    }
                });
            }
            ui.add_space(GAP);
            if ui.link("Open a lesson file…").clicked() {
                actions.push(Action::File(FileAction::Ask(Purpose::Open)));
            }
        });
    });
}
