//! The settings. Each appears only where it has an effect, and changing one reruns.

use std::path::Path;

use eframe::egui::{self, Ui};

use crate::app::{Action, EditorAction, FileAction, Purpose, State};
use crate::data::{CostUnit, Generator, Source, Workload, title_of};
use crate::gui::fields::Form;
use crate::gui::theme::Theme;
use crate::gui::widgets::{gap_and_section, muted, section};
use crate::named::Named;
use crate::op::Op;
use crate::plan::Plan;
use crate::spec::{Algorithm, Backend, CostScale, Fault, RunSpec, Section, Setting};
use crate::text::{grouped, parse_count};

const BESIDE_COSTS: [Setting; 2] = [Setting::CostColumn, Setting::CostUnit];

/// `plan` is the last run's.
pub fn show(ui: &mut Ui, state: &State, plan: &Plan, actions: &mut Vec<Action>) {
    let (current, columns) = (state.spec(), &state.explore.settings.columns);
    let (mut spec, mut form) = (current.clone(), Form::of_settings(ui, state));
    if state.sliders.locked.len() + usize::from(state.is_locked(Setting::Data)) > 0 {
        form.ui.label(muted(form.ui, "This step locks the settings that are greyed out.").small());
    }
    algorithm(&mut form, &mut spec);
    if spec.uses(Setting::Op) {
        operator(&mut form, &mut spec, actions);
    }
    controls(&mut form, Section::Top, &mut spec, plan);
    gap_and_section(form.ui, "Data");
    data(&mut form, &mut spec, columns, plan, actions);
    if spec.uses(Setting::Vector) {
        vector(&mut form, &mut spec, actions);
    }
    let cut = spec.uses(Setting::Segments).then(|| segments(form.ui, state, &mut spec, plan)).flatten();
    form.ui.add_space(4.0);
    super::sliders::show(form.ui, state, actions);
    for &setting in state.sliders.locked.iter().filter(|it| current.uses(**it) && !it.row().is_rare) {
        form.setting(setting, &mut spec, plan);
    }
    controls(&mut form, Section::Policy, &mut spec, plan);
    if !state.is_locked(Setting::Fault) {
        gap_and_section(form.ui, "Break it");
        fault(&mut form, &mut spec);
    }

    let more = egui::CollapsingHeader::new(muted(form.ui, "More settings")).show_unindented(form.ui, |ui| {
        let mut form = Form::of_settings(ui, state);
        if let Source::Generate { kind: Generator::Random, seed, .. } = &mut spec.data {
            let shown = (grouped(*seed), "");
            form.help("Each seed gives other random numbers.").typed("Seed", seed, shown, parse_count);
        }
        let has_slider = |setting| state.sliders.all.iter().any(|slider| slider.setting == setting);
        for &setting in Setting::ALL.iter().filter(|it| it.row().is_rare && !has_slider(**it)) {
            if spec.uses(setting) {
                form.setting(setting, &mut spec, plan);
            }
        }
        controls(&mut form, Section::More, &mut spec, plan);
        form.complaint
    });
    actions.extend(form.complaint.or(cut).or(more.body_returned.flatten()).map(Action::Complain));
    if spec != *current {
        actions.push(Action::edit(spec));
    }
}

/// A control for each row of the table that belongs in `section`, and that the run uses.
fn controls(form: &mut Form, section: Section, spec: &mut RunSpec, plan: &Plan) {
    for &setting in Setting::ALL {
        // Real times are simulated, whatever the clock is set to.
        let is_overruled = setting == Setting::Clock && spec.cost_scale() == CostScale::Real;
        let is_here = setting.row().section == section && !BESIDE_COSTS.contains(&setting);
        if is_here && spec.uses(setting) && !is_overruled {
            form.setting(setting, spec, plan);
        }
    }
}

/// Folded away, unless the run has segments. Returns any complaint.
fn segments(ui: &mut Ui, state: &State, spec: &mut RunSpec, plan: &Plan) -> Option<String> {
    let header = egui::CollapsingHeader::new(muted(ui, "Segments")).open(spec.has_segments().then_some(true));
    let shown = header.show_unindented(ui, |ui| {
        let mut form = Form::of_settings(ui, state);
        controls(&mut form, Section::Grouping, spec, plan);
        form.complaint
    });
    shown.body_returned.flatten()
}

fn vector(form: &mut Form, spec: &mut RunSpec, actions: &mut Vec<Action>) {
    let mut has_file = spec.vector.is_some();
    let choices =
        [(false, "ones".to_owned(), "So the product is each row's sum"), (true, "file".to_owned(), "")];
    form.help(Setting::Vector.help()).pick(Setting::Vector.title(), &mut has_file, choices);
    match &spec.vector {
        Some(_) if !has_file => spec.vector = None,
        Some(path) => file_button(form, "Vector file", path, Purpose::OpenVector, actions),
        None => actions.extend(has_file.then_some(Action::File(FileAction::Ask(Purpose::OpenVector)))),
    }
}

fn algorithm(form: &mut Form, spec: &mut RunSpec) {
    section(form.ui, "Algorithm");
    // The list's own order is that of their arrival, which would part the scan networks.
    let mut patterns = Algorithm::ALL.to_vec();
    patterns.sort_by_key(|algorithm| algorithm.is_network().then(|| !algorithm.is_scan()));
    let patterns =
        patterns.into_iter().map(|algorithm| (algorithm, algorithm.title().to_owned(), algorithm.help()));
    form.help("The parallel pattern. Point at one in the list to read what it does.").pick(
        Setting::Algorithm.title(),
        &mut spec.algorithm,
        patterns,
    );
    form.help(Setting::Backend.help()).pick(
        Setting::Backend.title(),
        &mut spec.backend,
        Backend::ALL.iter().map(|backend| (*backend, backend.name().to_uppercase(), backend.help())),
    );
}

fn operator(form: &mut Form, spec: &mut RunSpec, actions: &mut Vec<Action>) {
    let current = spec.kernel.is_none().then_some(spec.op);
    let (mut chosen, built_in) = (current, Op::ALL.iter().map(|op| (Some(*op), op.to_string(), op.help())));
    let own = (None, "your own…".to_owned(), "Type one in WGSL, and see whether it keeps its laws");
    form.help(Setting::Op.help()).pick(Setting::Op.title(), &mut chosen, [own].into_iter().chain(built_in));
    match chosen {
        _ if chosen == current => {}
        Some(op) => (spec.op, spec.kernel) = (op, None),
        None => actions.push(Action::Editor(EditorAction::Begin)),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Generated(Generator),
    Typed,
    File,
}

fn data(form: &mut Form, spec: &mut RunSpec, columns: &[String], plan: &Plan, actions: &mut Vec<Action>) {
    let (current, length) = match spec.data {
        Source::Generate { kind, length, .. } => (Origin::Generated(kind), length),
        Source::Values(_) => (Origin::Typed, None),
        Source::File { .. } | Source::Matrix { .. } => (Origin::File, None),
    };
    let generators =
        Generator::ALL.iter().map(|kind| (Origin::Generated(*kind), kind.to_string(), kind.help()));
    let others = [
        (Origin::Typed, "typed values", "Numbers that you type"),
        (Origin::File, "file", "A table's column, a .npy array or a Matrix Market file"),
    ];
    let mut origin = current;
    form.help("Where the numbers come from.").pick(
        "Source",
        &mut origin,
        generators.chain(others.map(|(origin, name, help)| (origin, name.to_owned(), help))),
    );
    match origin {
        _ if origin == current => {}
        Origin::Generated(kind) => spec.data = Source::Generate { kind, length, seed: 1 },
        Origin::Typed => {
            (spec.data, spec.chunk) = (
                Source::Values(
                    if spec.op.takes_letters() { "abcdefgh" } else { "3, 1, 7, 0, 4, 1, 6, 3" }.to_owned(),
                ),
                None,
            )
        }
        Origin::File => actions.push(Action::File(FileAction::Ask(Purpose::Open))),
    }
    if let Some(path) = spec.data.path() {
        file_button(form, "File", path, Purpose::Open, actions);
    }
    if spec.uses(Setting::Length) {
        form.setting(Setting::Length, spec, plan);
    }
    match &mut spec.data {
        Source::Values(text) => form.help("The numbers, between commas or spaces.").typed(
            "Values",
            text,
            (text.clone(), "3, 1, 7"),
            |typed| Ok(typed.to_owned()),
        ),
        Source::File { column, .. } if !columns.is_empty() => {
            let unlisted = column.iter().filter(|name| !columns.contains(name)).cloned();
            let names: Vec<_> = columns.iter().cloned().chain(unlisted).collect();
            form.help("The table's column to use as the data.").pick(
                "Column",
                column,
                names.into_iter().map(|name| (Some(name.clone()), name, "")),
            );
            actions.extend(
                form.row("", |ui, _| ui.link("Preview the table").clicked())
                    .then_some(Action::File(FileAction::Preview)),
            );
        }
        Source::Generate { .. } | Source::File { .. } | Source::Matrix { .. } => {}
    }
    // What was skipped or decided in reading a file must not go unseen.
    plan.data_notes().iter().for_each(|note| {
        _ = form.ui.label(egui::RichText::new(note).small().color(Theme::of(form.ui).warning))
    });
    if spec.uses(Setting::Costs) {
        costs(form, spec, plan, actions);
    }
}

fn file_button(form: &mut Form, label: &str, path: &Path, purpose: Purpose, actions: &mut Vec<Action>) {
    form.help("Click the name to choose another file.").row(label, |ui, _| {
        let name = egui::Button::new(title_of(path)).truncate();
        let clicked =
            ui.add_sized(ui.available_size(), name).on_hover_text(path.display().to_string()).clicked();
        actions.extend(clicked.then_some(Action::File(FileAction::Ask(purpose))));
    });
}

fn costs(form: &mut Form, spec: &mut RunSpec, plan: &Plan, actions: &mut Vec<Action>) {
    let is_matrix = matches!(spec.data, Source::Matrix { .. });
    let current = spec.costs.is_none().then_some(spec.workload);
    let choices: Vec<_> = match is_matrix {
        true => vec![(Some(spec.workload), "row length".to_owned(), "")],
        false => Workload::ALL
            .iter()
            .map(|workload| (Some(*workload), workload.to_string(), workload.help()))
            .collect(),
    };
    let mut chosen = current;
    form.help("How long each item takes. Unequal costs are what make schedules differ.").pick(
        Setting::Workload.title(),
        &mut chosen,
        choices.into_iter().chain([(
            None,
            "file".to_owned(),
            "A column of costs or times, from your own code",
        )]),
    );
    match chosen {
        _ if chosen == current => {}
        Some(workload) => {
            (spec.workload, spec.costs, spec.cost_column, spec.cost_unit) = (workload, None, None, None)
        }
        None => actions.push(Action::File(FileAction::Ask(Purpose::OpenCosts))),
    }
    if let Some(path) = &spec.costs {
        file_button(form, Setting::Costs.title(), path, Purpose::OpenCosts, actions);
        form.setting(Setting::CostColumn, spec, plan);
        let units = CostUnit::ALL.iter().map(|unit| (Some(*unit), unit.to_string(), unit.help()));
        let none = (None, "none".to_owned(), "Only the costs' ratios count");
        form.help(Setting::CostUnit.help()).pick(
            Setting::CostUnit.title(),
            &mut spec.cost_unit,
            [none].into_iter().chain(units),
        );
    }
}

fn fault(form: &mut Form, spec: &mut RunSpec) {
    let faults = Fault::ALL.iter().filter(|fault| spec.has_place_for(**fault));
    let choices: Vec<_> = faults.map(|fault| (Some(*fault), fault.to_string(), fault.help())).collect();
    form.help(Setting::Fault.help()).pick(
        Setting::Fault.title(),
        &mut spec.fault,
        [(None, "none".to_owned(), "")].into_iter().chain(choices),
    );
}
