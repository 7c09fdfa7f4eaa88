//! The labelled controls of the settings panel.

use eframe::egui::{self, Align, Layout, Ui, vec2};

use super::theme::{self, CONTROL_HEIGHT, Theme};
use super::widgets::explained;
use crate::app::State;
use crate::plan::Plan;
use crate::spec::{AUTO, Choice, Kind, RunSpec, Section, Setting};
use crate::text::grouped;

const LABEL_WIDTH: f32 = 92.0;

/// A checkbox with an outline, since its fill is close to a card's.
pub fn checkbox(ui: &mut Ui, value: &mut bool, label: &str) -> egui::Response {
    let outlined = ui.scope(|ui| {
        ui.visuals_mut().widgets.inactive.bg_stroke = egui::Stroke::new(1.0, Theme::of(ui).muted);
        ui.add(if label.is_empty() {
            egui::Checkbox::without_text(value)
        } else {
            egui::Checkbox::new(value, label)
        })
    });
    outlined.inner
}

/// A field that shows `shown`. Returns new text once it is left, or Enter is pressed in it.
pub fn edited_text(
    ui: &mut Ui,
    id: egui::Id,
    shown: String,
    style: impl FnOnce(egui::TextEdit) -> egui::TextEdit,
) -> (egui::Response, Option<String>) {
    /// A list takes the rows that it needs, unless it is longer than this.
    const LONGEST_WRAPPED: usize = 160;
    let is_list = shown.contains(", ") && (20..LONGEST_WRAPPED).contains(&shown.len());
    let mut text = ui.data(|data| data.get_temp(id)).unwrap_or_else(|| shown.clone());
    let edit = style(egui::TextEdit::singleline(&mut text).id(id).desired_width(f32::INFINITY));
    let mut wrapped = |ui: &Ui, text: &dyn egui::TextBuffer, width: f32| {
        ui.painter().layout(text.as_str().to_owned(), theme::small(), Theme::of(ui).text, width)
    };
    let mut output = if is_list { edit.layouter(&mut wrapped) } else { edit }.show(ui);
    let response = egui::Response::clone(&output.response);
    if response.gained_focus() {
        let ends = [0, text.chars().count()].map(egui::text::CCursor::new);
        output.state.cursor.set_char_range(Some(egui::text::CCursorRange::two(ends[0], ends[1])));
        output.state.store(ui.ctx(), id);
    }
    if response.has_focus() {
        ui.data_mut(|data| data.insert_temp(id, text));
        return (response, None);
    }
    ui.data_mut(|data| data.remove::<String>(id));
    (response, (text != shown && !ui.input(|input| input.key_pressed(egui::Key::Escape))).then_some(text))
}

/// A value as its field shows it. An automatic one leaves the field empty.
pub fn written(choice: &Choice) -> String {
    match choice {
        Choice::Auto => String::new(),
        Choice::Count(count) => grouped(*count),
        other => other.to_string(),
    }
}

/// What an empty field says.
pub fn automatic_hint(setting: Setting, spec: &RunSpec, plan: &Plan) -> String {
    match plan.resolved(setting, spec) {
        Choice::Auto if setting.row().section == Section::Grouping => "none".to_owned(),
        Choice::Auto | Choice::Count(0) => AUTO.to_owned(),
        chosen => format!("{AUTO} · {}", written(&chosen)),
    }
}

pub fn parse_typed(setting: Setting, text: &str) -> Result<Choice, String> {
    match text {
        "" => Ok(setting.automatic()),
        _ => setting.parse(text).map_err(|error| error.to_string()),
    }
}

pub struct Form<'a> {
    pub ui: &'a mut Ui,
    /// Why something that was typed could not be taken.
    pub complaint: Option<String>,
    /// The next row's tooltip.
    help: &'static str,
    /// The labels of the rows that a lesson has locked.
    locked: Vec<&'static str>,
}

impl<'a> Form<'a> {
    pub fn new(ui: &'a mut Ui) -> Self {
        Self { ui, complaint: None, help: "", locked: Vec::new() }
    }

    /// One that greys out whatever the lesson on show has locked.
    pub fn of_settings(ui: &'a mut Ui, state: &State) -> Self {
        let labels =
            Setting::ALL.iter().filter(|setting| state.is_locked(**setting)).flat_map(
                |setting| match setting {
                    Setting::Data => vec!["Source", "Values", "File", "Column", "Seed"],
                    // That list also leads to one's own operator.
                    Setting::Op if !state.is_locked(Setting::Kernel) => Vec::new(),
                    _ => vec![setting.title()],
                },
            );
        Self { locked: labels.collect(), ..Self::new(ui) }
    }

    /// Gives the next row a tooltip.
    pub fn help(&mut self, help: &'static str) -> &mut Self {
        self.help = help;
        self
    }

    /// Lays out `label`, and hands `control` the rest of the row and the label's identity.
    pub fn row<R>(&mut self, label: &str, control: impl FnOnce(&mut Ui, egui::Id) -> R) -> R {
        let (help, is_locked) = (std::mem::take(&mut self.help), self.locked.contains(&label));
        let row = self.ui.horizontal(|ui| {
            if is_locked {
                ui.disable();
            }
            let name = ui.allocate_ui_with_layout(
                vec2(LABEL_WIDTH, CONTROL_HEIGHT),
                Layout::left_to_right(Align::Center),
                |ui| {
                    ui.set_width(LABEL_WIDTH);
                    explained(ui.label(label), help).id
                },
            );
            control(ui, name.inner)
        });
        row.inner
    }

    /// One of `choices`, each with its name and its help.
    pub fn pick<T: PartialEq>(
        &mut self,
        label: &str,
        value: &mut T,
        choices: impl IntoIterator<Item = (T, String, &'static str)>,
    ) {
        let choices: Vec<_> = choices.into_iter().collect();
        let current = choices.iter().find(|(choice, ..)| choice == value).map(|(_, name, _)| name.clone());
        let help = self.help;
        self.row(label, |ui, name| {
            let list = egui::ComboBox::from_id_salt(label).selected_text(current.unwrap_or_default());
            let shown = list.width(ui.available_width()).height(560.0).truncate().show_ui(ui, |ui| {
                ui.spacing_mut().item_spacing.y = 1.0;
                for (choice, name, help) in choices {
                    explained(ui.selectable_value(value, choice, name), help);
                }
            });
            explained(shown.response.labelled_by(name), help);
        });
    }

    /// Text that takes effect when the field is left, or Enter is pressed in it.
    pub fn typed<T>(
        &mut self,
        label: &str,
        value: &mut T,
        (shown, hint): (String, &str),
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) {
        let help = self.help;
        let finished = self.row(label, |ui, name| {
            let id = egui::Id::unique(("field", label));
            let (response, finished) =
                edited_text(ui, id, shown, |edit| edit.hint_text(hint.to_owned()).margin(vec2(10.0, 4.0)));
            explained(response.labelled_by(name), help);
            finished
        });
        self.take(label, value, finished, parse);
    }

    /// As [`typed`](Self::typed), across the whole width, for a long list.
    pub fn list<T: ToString>(
        &mut self,
        label: &str,
        value: &mut T,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) {
        let (response, finished) =
            edited_text(self.ui, egui::Id::unique(("list", label)), value.to_string(), |edit| {
                edit.font(theme::small()).margin(vec2(10.0, 5.0))
            });
        response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::TextInput, true, label));
        response.on_hover_text(value.to_string());
        self.take(label, value, finished, parse);
    }

    fn take<T>(
        &mut self,
        label: &str,
        value: &mut T,
        finished: Option<String>,
        parse: impl FnOnce(&str) -> Result<T, String>,
    ) {
        match finished.map(|text| parse(text.trim())) {
            Some(Ok(parsed)) => *value = parsed,
            Some(Err(reason)) => self.complaint = Some(format!("{label}: {reason}.")),
            None => {}
        }
    }

    /// The control that suits a row of the table of settings. Left empty, a field is automatic and
    /// shows what `plan` chose.
    pub fn setting(&mut self, setting: Setting, spec: &mut RunSpec, plan: &Plan) {
        let (row, mut value) = (setting.row(), setting.get(spec));
        let unset =
            |name: &str| (setting.automatic() == Choice::Auto).then(|| (Choice::Auto, name.to_owned(), ""));
        self.help(setting.help());
        match setting.kind() {
            Kind::Name { entries, .. } => {
                let named = entries()
                    .into_iter()
                    .map(|entry| (Choice::Name(entry.name), entry.name.to_owned(), entry.help));
                self.pick(row.title, &mut value, unset(AUTO).into_iter().chain(named));
            }
            Kind::Count if !row.counts.is_empty() => {
                let counts = row.counts.iter().map(|count| (Choice::Count(*count), count.to_string(), ""));
                self.pick(row.title, &mut value, unset("none").into_iter().chain(counts));
            }
            Kind::Switch => {
                let mut is_on = value == Choice::Switch(true);
                self.row(row.title, |ui, name| {
                    checkbox(ui, &mut is_on, "").labelled_by(name).on_hover_text(setting.help())
                });
                value = Choice::Switch(is_on);
            }
            Kind::Count | Kind::Integer | Kind::Shape | Kind::Bounds | Kind::Text | Kind::Path => {
                let hint = automatic_hint(setting, spec, plan);
                let parse = |text: &str| parse_typed(setting, text);
                let shown = written(&value);
                self.typed(row.title, &mut value, (shown, &hint), parse);
            }
            Kind::Compound => return,
        }
        setting.set(spec, &value);
    }
}
