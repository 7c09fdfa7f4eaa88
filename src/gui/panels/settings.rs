//! The settings. Each appears only where it has an effect, and changing one reruns.

use eframe::egui::{self, Ui, vec2};

use crate::data::{Generator, Source};
use crate::gui::commands;
use crate::gui::fields::Form;
use crate::gui::state::{Action, Purpose, State};
use crate::gui::theme::{GAP, Theme};
use crate::gui::widgets::{card_frame, figure_row, muted, primary_button, section};
use crate::named::Named;
use crate::plan::Plan;
use crate::spec::{Algorithm, Backend, RunSpec};
use crate::text::grouped;

const BUTTON_HEIGHT: f32 = 34.0;

pub fn show(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    card_frame(ui).show(ui, |ui| {
        ui.set_min_size(ui.available_size());
        let progress_height = if state.running.is_some() { 34.0 } else { 0.0 };
        let height = ui.available_height() - BUTTON_HEIGHT - GAP - progress_height;
        egui::ScrollArea::vertical().max_height(height).auto_shrink(false).show(ui, |ui| {
            let plan = state.report.as_ref().map(|report| &report.plan);
            if state.foreign {
                section(ui, "Recording");
                ui.label(muted(ui, "This run is of someone's own code, so it has no settings. Choose a preset to run something here."));
            } else {
                edit(ui, state, plan.unwrap_or(&Plan::default()), actions);
            }
            plan.into_iter().for_each(|plan| show_plan(ui, plan));
        });
        run_button(ui, state, actions);
    });
}

fn edit(ui: &mut Ui, state: &State, plan: &Plan, actions: &mut Vec<Action>) {
    let current = &state.preset.run;
    let (mut spec, mut form) = (current.clone(), Form { ui, complaint: None });
    algorithm(&mut form, &mut spec);
    gap_and_section(form.ui, "Data");
    data(&mut form, &mut spec, state, plan, actions);
    gap_and_section(form.ui, "Policy");
    policy(&mut form, &mut spec, plan);

    let more = egui::CollapsingHeader::new(muted(form.ui, "More settings")).show_unindented(form.ui, |ui| {
        let mut form = Form { ui, complaint: None };
        rarely_changed(&mut form, &mut spec, plan);
        form.complaint
    });
    actions.extend(form.complaint.or(more.body_returned.flatten()).map(Action::Complain));
    if spec != *current {
        actions.push(Action::Edit(Box::new(spec)));
    }
}

fn gap_and_section(ui: &mut Ui, title: &str) {
    ui.add_space(GAP);
    section(ui, title);
}

/// Shows each control whose setting the run uses.
macro_rules! where_used {
    ($form:ident, $spec:ident: $($field:ident => $control:ident($label:literal $(, $extra:expr)*),)*) => {
        $(if $spec.uses(stringify!($field)) {
            $form.$control($label, &mut $spec.$field $(, $extra)*);
        })*
    };
}

fn algorithm(form: &mut Form, spec: &mut RunSpec) {
    section(form.ui, "Algorithm");
    let patterns =
        Algorithm::ALL.iter().map(|algorithm| (*algorithm, algorithm.title().to_owned(), algorithm.help()));
    form.pick("Pattern", &mut spec.algorithm, patterns);
    form.pick(
        "Runs on",
        &mut spec.backend,
        Backend::ALL.iter().map(|backend| (*backend, backend.name().to_uppercase(), backend.help())),
    );
    where_used! { form, spec:
        op => choice("Operator"),
        bins => count("Bins"),
        element => choice_or_auto("Type"),
        exclusive => switch("Exclusive"),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Generated(Generator),
    Typed,
    File,
}

fn data(form: &mut Form, spec: &mut RunSpec, state: &State, plan: &Plan, actions: &mut Vec<Action>) {
    let (current, length) = match spec.data {
        Source::Generate { kind, length, .. } => (Origin::Generated(kind), length),
        Source::Values(_) => (Origin::Typed, None),
        Source::File { .. } | Source::Matrix { .. } => (Origin::File, None),
    };
    let generators =
        Generator::ALL.iter().map(|kind| (Origin::Generated(*kind), kind.to_string(), kind.help()));
    let others =
        [(Origin::Typed, "typed values", ""), (Origin::File, "file", "A CSV column or a .npy array")];
    let mut origin = current;
    form.pick(
        "Source",
        &mut origin,
        generators.chain(others.map(|(origin, name, help)| (origin, name.to_owned(), help))),
    );
    match origin {
        _ if origin == current => {}
        Origin::Generated(kind) => spec.data = Source::Generate { kind, length, seed: 1 },
        Origin::Typed => {
            (spec.data, spec.chunk) = (Source::Values("3, 1, 7, 0, 4, 1, 6, 3".to_owned()), None)
        }
        Origin::File => actions.push(Action::Ask(Purpose::Open)),
    }
    match &mut spec.data {
        Source::Generate { kind, length, seed } => {
            form.count_or_auto("Length", length, Some(plan.length).filter(|length| *length > 0));
            if *kind == Generator::Random {
                form.count("Seed", seed);
            }
        }
        Source::Values(text) => {
            form.typed("Values", text, (text.clone(), "3, 1, 7"), |typed| Ok(typed.to_owned()))
        }
        Source::Matrix { .. } => {}
        Source::File { path, column, .. } => {
            form.row("File", |ui, _| {
                let name =
                    egui::Button::new(path.file_name().unwrap_or_default().to_string_lossy()).truncate();
                if ui.add_sized(ui.available_size(), name).on_hover_text(path.display().to_string()).clicked()
                {
                    actions.push(Action::Ask(Purpose::Open));
                }
            });
            if !state.columns.is_empty() {
                let unlisted = column.iter().filter(|name| !state.columns.contains(name)).cloned();
                let names: Vec<_> = state.columns.iter().cloned().chain(unlisted).collect();
                form.pick("Column", column, names.into_iter().map(|name| (Some(name.clone()), name, "")));
            }
        }
    }
    form.choice("Cost per item", &mut spec.workload);
}

fn policy(form: &mut Form, spec: &mut RunSpec, plan: &Plan) {
    where_used! { form, spec:
        threads => count_or_auto("Threads", plan.threads),
        extents => sides("Extents", &plan.extents),
        tile => sides("Tile", &plan.tile),
        league => count_or_auto("League", plan.league),
        team_size => count_or_auto("Team size", plan.team_size),
        vector_length => count("Vector length"),
        schedule => choice("Schedule"),
        chunk => count_or_auto("Chunk", plan.chunk),
        per_thread => count("Per thread"),
        join => choice("Join"),
        ending => choice("Ending"),
        clock => choice("Clock"),
    }
}

fn rarely_changed(form: &mut Form, spec: &mut RunSpec, plan: &Plan) {
    let levels = [(None, "none"), (Some(0), "level 0"), (Some(1), "level 1")]
        .map(|(level, name)| (level, name.to_owned(), ""));
    let adapter = (spec.adapter.clone().unwrap_or_default(), "number or name");
    where_used! { form, spec:
        tuple => pick("Tuple", [1, 2, 4].map(|size| (size, size.to_string(), ""))),
        in_place => switch("In place"),
        team_grain => count("Team grain"),
        scratch => pick("Scratch", levels),
        lower_bounds => sides("Lower bounds", &[]),
        tile_order => choice("Tile order"),
        point_order => choice("Point order"),
        per_thread_small => count("… if small"),
        small_level => count("Small up to"),
        final_entries => count("Final entries"),
        withhold => switch("Withhold"),
        adapter => typed("Adapter", adapter, |name| Ok((!name.is_empty()).then(|| name.to_owned()))),
        subgroups => switch("Subgroups"),
        portable => switch("Default limits"),
        workgroup_cap => count_or_auto("Group cap", plan.workgroups),
        repeat => count_or_auto("Repeats", None),
        trace => switch("Record"),
    }
}

fn show_plan(ui: &mut Ui, plan: &Plan) {
    gap_and_section(ui, "Plan");
    ui.spacing_mut().interact_size.y = 14.0;
    ui.spacing_mut().item_spacing.y = 3.0;
    // The fields above already show the others.
    for (label, figure) in plan
        .figures()
        .into_iter()
        .filter(|(label, _)| ["Chunks", "Tiles", "Teams", "Row", "Workgroups"].contains(label))
    {
        figure_row(ui, label, figure);
    }
    for (number, level) in plan.levels.iter().flatten().enumerate() {
        figure_row(
            ui,
            &format!("Level {number}"),
            format!("{} by {}", grouped(level.entries), level.per_thread),
        );
    }
    plan.final_entries.into_iter().for_each(|entries| figure_row(ui, "Final step", grouped(entries)));
    plan.notes.iter().for_each(|note| _ = ui.label(muted(ui, note).small()));
}

fn run_button(ui: &mut Ui, state: &State, actions: &mut Vec<Action>) {
    let size = vec2(ui.available_width(), BUTTON_HEIGHT);
    let Some(control) = &state.running else {
        let (label, shortcut) = commands::describe(ui.ctx(), &Action::Run);
        if ui
            .add_enabled_ui(!state.foreign, |ui| primary_button(ui, &format!("{label}   {shortcut}"), size))
            .inner
            .clicked()
        {
            actions.push(Action::Run);
        }
        return;
    };
    let (stage, fraction) = control.progress();
    ui.label(muted(ui, format!("{}…", if stage.is_empty() { "Starting" } else { stage })).small());
    ui.add(egui::ProgressBar::new(fraction).desired_height(6.0).fill(Theme::of(ui).accent));
    if ui.add_sized(size, egui::Button::new("Cancel")).clicked() {
        actions.push(Action::Cancel);
    }
}
