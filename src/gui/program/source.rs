//! The lines around a loop as they were recorded, with the change that tuning found.

use eframe::egui::{self, Color32, RichText, Ui, vec2};

use crate::app::{Action, State};
use crate::format::Loop;
use crate::gui::theme::{self, GAP, Theme};
use crate::gui::widgets::{card_frame, muted, quiet_button, to_the_right};
use crate::program::TunedLoop;

const LINE_HEIGHT: f32 = 21.0;
const HEADER_HEIGHT: f32 = 46.0;
/// Lines above the loop's own.
const LEAD: usize = 1;

/// `room` is shared with the timeline.
pub fn height(each: &Loop, room: f32) -> f32 {
    let has_source = each.captured.as_ref().is_some_and(|site| site.source.is_some());
    HEADER_HEIGHT
        + LINE_HEIGHT
            * if has_source {
                ((0.42 * room - HEADER_HEIGHT) / LINE_HEIGHT).floor().clamp(3.0, 8.0)
            } else {
                1.0
            }
}

pub fn show(ui: &mut Ui, state: &State, each: &Loop, actions: &mut Vec<Action>) {
    let winner = state.tuned_loop().and_then(TunedLoop::winner);
    let command = state.overview().and_then(|overview| overview.recording.outline().command.as_ref());
    card_frame(ui).inner_margin(vec2(theme::PADDING, GAP)).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        ui.horizontal(|ui| {
            ui.label(RichText::new(each.file_name().unwrap_or("Source")).font(theme::bold(13.5)));
            to_the_right(ui, |ui| {
                let patch = winner.and_then(|clause| each.patch(clause, &command?.folder));
                let copies = [
                    ("Copy as a patch", patch),
                    ("Copy the clause", winner.map(|clause| each.pragma(clause))),
                ];
                for (label, text) in copies.into_iter().filter_map(|(label, text)| Some((label, text?))) {
                    if ui
                        .add(quiet_button(ui, label))
                        .on_hover_text(RichText::new(&text).monospace())
                        .clicked()
                    {
                        ui.copy_text(text);
                        actions.push(Action::Inform("Copied.".to_owned()));
                    }
                }
            });
        });
        match (each.captured.as_ref().map(|site| (site, &site.source)), &each.site.place) {
            (Some((_, Some(source))), Some(place)) => {
                let edit = winner.and_then(|clause| each.edit(clause));
                let (theme, own) = (Theme::of(ui), place.line.saturating_sub(source.first_line) as usize);
                egui::ScrollArea::both().id_salt((&place.file, place.line)).auto_shrink(false).show(
                    ui,
                    |ui| {
                        (ui.spacing_mut().item_spacing.y, ui.spacing_mut().interact_size.y) =
                            (0.0, LINE_HEIGHT);
                        for (row, text) in source.lines.iter().enumerate().skip(own.saturating_sub(LEAD)) {
                            let is_gone = edit.as_ref().is_some_and(|edit| edit.rows.contains(&row));
                            let mark = if is_gone {
                                Some(('−', theme.bad))
                            } else {
                                (row == own).then_some((' ', theme.accent))
                            };
                            line(ui, &(source.first_line as usize + row).to_string(), mark, text);
                            let added = edit
                                .iter()
                                .filter(|edit| edit.rows.end == row + 1)
                                .flat_map(|edit| &edit.lines);
                            added.for_each(|text| line(ui, "", Some(('+', theme.good)), text));
                        }
                    },
                );
            }
            (Some(_), Some(place)) => {
                _ = ui.add(
                    egui::Label::new(muted(
                        ui,
                        format!("{place} could not be read when the program was recorded."),
                    ))
                    .truncate(),
                )
            }
            (None, Some(place)) => {
                _ = ui.add(egui::Label::new(muted(ui, format!("It is launched at {place}."))).truncate())
            }
            (Some((site, _)), None) => {
                _ = ui.add(
                    egui::Label::new(muted(
                        ui,
                        format!("It is at {}. Build with -g to see its file and line.", site.address()),
                    ))
                    .truncate(),
                )
            }
            (None, None) => _ = ui.label(muted(ui, "The recording does not say where it is launched.")),
        }
    });
}

fn line(ui: &mut Ui, number: &str, mark: Option<(char, Color32)>, text: &str) {
    let theme = Theme::of(ui);
    let (sign, colour) = mark.unwrap_or((' ', theme.card));
    egui::Frame::new().fill(theme.faded(colour, 0.16)).show(ui, |ui| {
        ui.set_min_width(ui.available_width());
        ui.horizontal(|ui| {
            let parts = [
                (format!("{number:>5}"), theme.muted),
                (sign.to_string(), colour),
                (text.trim_end().replace('\t', "    "), theme.text),
            ];
            for (text, colour) in parts {
                ui.add(egui::Label::new(RichText::new(text).monospace().color(colour)).extend());
            }
        });
    });
}
