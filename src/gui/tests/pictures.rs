//! `cargo test --lib regenerate -- --ignored` makes the pictures in `screenshots/` from real runs.

use std::path::Path;

use eframe::egui::vec2;

use super::Window;
use crate::app::{Action, LaunchAction, LearnAction, Look, TuneAction, Workspace};
use crate::spec::{RunSpec, Schedule, Setting, View};

/// Saves the window as it is, in both themes.
fn shoot(name: &str, mut window: Window) {
    window.await_bars();
    for theme in ["dark", "light"] {
        window.0.run_steps(20);
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("screenshots/{name}-{theme}.png"));
        window.0.render().unwrap().save(path).unwrap();
        window.act(Action::ToggleTheme);
    }
}

fn at(preset: &str, share: f64, actions: impl IntoIterator<Item = Action>) -> Window {
    let mut window = Window::open(Some(preset.as_ref()), vec2(1600.0, 1000.0));
    window.seek(share);
    for action in actions {
        window.act(action);
        window.settle();
    }
    window
}

#[test]
#[ignore = "rewrites screenshots/"]
fn regenerate_screenshots() {
    let look = Action::Look;
    shoot("stealing", at("stealing-on-a-ramp", 0.72, []));
    let mut by_eye = at("stealing-on-a-ramp", 0.0, []);
    by_eye.await_bars();
    by_eye.0.hover_at(by_eye.bar(Setting::Chunk, 8192));
    by_eye.0.drag_at(by_eye.bar(Setting::Chunk, 8192));
    by_eye.0.drop_at(by_eye.bar(Setting::Chunk, 8192));
    by_eye.settle();
    by_eye.seek(0.6);
    shoot("by-eye", by_eye);
    shoot("your-operator", at("your-operator", 0.65, []));
    shoot("teams-and-plan", at("teams", 0.8, [look(Look::View(View::Plan))]));
    shoot("tiles", at("tiles", 0.8, []));
    shoot("ordered-join", at("ordered-join", 0.9, []));
    shoot("levels", at("small-pyramid", 0.66, []));
    shoot("gpu-reduce", at("gpu-reduce", 1.0, []));
    shoot("gpu-look-back", at("gpu-single-pass-scan", 0.7, []));
    shoot("fault", at("skipped-carry", 0.0, [look(Look::GoToFault)]));
    shoot(
        "memory",
        at(
            "lesson-17-divergence-and-banks",
            0.0,
            [LearnAction::Step(2), LearnAction::Predict("8".into())].map(Action::Learn),
        ),
    );
    shoot("network", at("brent-kung", 1.0, vec![look(Look::SelectNext(1)); 11]));

    let mut lesson = at(
        "lesson-03-operand-order",
        0.0,
        [LearnAction::Step(1), LearnAction::Predict("aebfcgdh".into())].map(Action::Learn),
    );
    lesson.seek(1.0);
    shoot("lesson", lesson);

    let mut compared = at("stealing-on-a-ramp", 0.0, [Action::Enter(Workspace::Compare)]);
    compared.act(Action::edit(RunSpec { schedule: Schedule::Static, ..compared.state().spec().clone() }));
    compared.settle();
    compared.seek(0.8);
    shoot("compare", compared);

    let folder = tempfile::tempdir().unwrap();
    let solver = super::launches::record_solver(folder.path(), 2048);
    let mut launches = at(solver.to_str().unwrap(), 0.0, [Action::Launch(LaunchAction::Choose(105))]);
    launches.seek(0.9);
    shoot("launches", launches);

    #[cfg(capture)]
    if let Some(rank) = crate::compilers::build("gcc", "../../docs/examples/rank.c", &["-O2"], folder.path())
    {
        use crate::app::{Order, ProgramAction};
        let mut program = at("tiles", 0.0, [Action::Enter(Workspace::Program)]);
        let order = Order { folder: rank.parent().unwrap().display().to_string(), ..Order::default() };
        program.act(Action::Program(ProgramAction::Type(Box::new(order))));
        program.record("./rank");
        program.tune();
        program.act(Action::Dismiss);
        program.until(|state| state.program.forecast.as_ref().is_some_and(|it| it.prediction.is_some()));
        shoot("program", program);
    }

    let mut swept =
        at("stealing-on-your-cores", 0.0, [Action::Enter(Workspace::Tune), Action::Tune(TuneAction::Start)]);
    swept.until(|state| state.tune.running.is_none());
    shoot("sweep", swept);
}
