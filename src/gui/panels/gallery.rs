//! The built-in presets, the user's own, and recent files.

use std::path::PathBuf;

use eframe::egui::{self, RichText, Ui, vec2};

use crate::app::{Action, FileAction, RecentFile, State};
use crate::gui::theme::{self, GAP};
use crate::gui::widgets::{muted, section, tile, tile_grid};
use crate::host::has_extension;
use crate::spec::{Backend, Preset};

const RECENT: usize = 6;

struct Entry {
    title: String,
    description: String,
    mark: &'static str,
    /// What a search may match besides those.
    keywords: String,
    action: FileAction,
}

fn of_file(file: &RecentFile) -> Entry {
    let place = file.path.display().to_string();
    let description = if file.description.is_empty() { place.clone() } else { file.description.clone() };
    Entry {
        title: file.title.clone(),
        description,
        mark: "",
        keywords: place,
        action: FileAction::Open(file.path.clone()),
    }
}

fn of_preset((name, preset): (&str, Preset)) -> Entry {
    let mark = match preset.run.backend {
        _ if preset.is_lab() => "lab",
        _ if !preset.steps.is_empty() => "lesson",
        Backend::Gpu => "GPU",
        Backend::Cpu => "CPU",
    };
    let keywords = format!("{name} {} {}", preset.run.algorithm, preset.run.schedule);
    Entry {
        title: preset.title,
        description: preset.description,
        mark,
        keywords,
        action: FileAction::Open(PathBuf::from(name)),
    }
}

pub fn show(ui: &mut Ui, state: &State, search: &str, actions: &mut Vec<Action>) {
    let screen = ui.ctx().content_rect().size();
    ui.set_width((screen.x - 120.0).min(1040.0));
    let title = ui.label(RichText::new("Presets").font(theme::bold(15.0)));
    let mut typed = search.to_owned();
    let field = egui::TextEdit::singleline(&mut typed)
        .hint_text("Search")
        .margin(vec2(10.0, 6.0))
        .desired_width(f32::INFINITY);
    let field = ui.add(field).labelled_by(title.id);
    let entered = field.lost_focus() && ui.input(|input| input.key_pressed(egui::Key::Enter));
    if ui.memory(|memory| memory.focused().is_none()) {
        field.request_focus();
    }

    let unsaved = state.preferences.set_aside.iter().enumerate().map(|(number, work)| Entry {
        title: work.preset.title.clone(),
        description: format!(
            "Changed: {}.",
            Vec::from_iter(
                work.preset.run.differing(&work.baseline).into_iter().map(|setting| setting.key())
            )
            .join(", ")
        ),
        mark: "unsaved",
        keywords: String::new(),
        action: FileAction::Recover(number),
    });
    let files = &state.preferences.files;
    let mut shelves: [(&str, Vec<Entry>); 3] = [
        ("Recent", unsaved.chain(files.iter().take(RECENT).map(of_file)).collect()),
        ("Your presets", files.iter().filter(|file| has_extension(&file.path, "ron")).map(of_file).collect()),
        ("Built in", Preset::built_in().map(of_preset).collect()),
    ];
    let wanted = typed.to_lowercase();
    let matches = |entry: &Entry| {
        let text =
            format!("{} {} {} {}", entry.title, entry.description, entry.mark, entry.keywords).to_lowercase();
        wanted.split_whitespace().all(|word| text.contains(word))
    };
    shelves.iter_mut().for_each(|(_, entries)| entries.retain(matches));
    let mut chosen = shelves
        .iter()
        .flat_map(|(_, entries)| entries)
        .next()
        .filter(|_| entered)
        .map(|entry| entry.action.clone());

    let height = (screen.y - 160.0).min(640.0);
    egui::ScrollArea::vertical().max_height(height).min_scrolled_height(height).auto_shrink(false).show(
        ui,
        |ui| {
            if shelves.iter().all(|(_, entries)| entries.is_empty()) {
                ui.label(muted(ui, "Nothing matches that."));
            }
            for (name, entries) in shelves.into_iter().filter(|(_, entries)| !entries.is_empty()) {
                ui.add_space(GAP);
                section(ui, name);
                tile_grid(ui, entries.into_iter(), |ui, width, entry| {
                    if tile(ui, vec2(width, 78.0), (&entry.title, entry.mark), &entry.description) {
                        chosen = Some(entry.action);
                    }
                });
            }
        },
    );
    actions.extend((typed != search).then_some(Action::Gallery(typed)));
    actions.extend(chosen.map(Action::File));
}
