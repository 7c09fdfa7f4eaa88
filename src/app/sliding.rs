//! What moving a slider does to the rest of the window, and when the sliders' bars may be timed.

use super::action::Workspace;
use super::effect::Effect;
use super::sliders::SliderAction;
use super::state::State;

pub fn apply(state: &mut State, action: SliderAction) -> Option<Effect> {
    match action {
        SliderAction::Slide { setting, .. } => {
            (state.sliders.seeking, state.sliders.touched) = (None, Some(setting));
            return slide(state, action);
        }
        SliderAction::GoToFastest if state.goal().is_some() => return None,
        SliderAction::GoToFastest => {
            (state.sliders.seeking, state.sliders.is_paused) = (Some(0), false);
            // Real times are best taken with the window at rest.
            state.go_to(crate::spec::Moment::End);
        }
        SliderAction::TimeTheRest => state.sliders.is_paused = false,
    }
    // A recording's settings have not been run here, and a cancelled run has not been seen to end.
    let needs_run = !state.explore.was_run_here || state.explore.is_unfinished;
    (needs_run && state.explore.running.is_none()).then(|| state.run())?
}

fn slide(state: &mut State, action: SliderAction) -> Option<Effect> {
    let SliderAction::Slide { setting, value, continues } = action else { return None };
    state.explore.slide(setting, &value, continues).then(|| state.run_edited())?
}

fn lay_out(state: &mut State) {
    let lesson = state.learn.lesson.as_ref().filter(|_| state.workspace == Workspace::Learn);
    state.sliders.lay_out(&state.explore, lesson.map(|lesson| lesson.step()));
}

/// Keeps the bars up to date, while they are in view and nothing else is being timed.
pub fn follow(state: &mut State) -> Option<Effect> {
    lay_out(state);
    let is_in_view = match state.workspace {
        Workspace::Explore | Workspace::Compare | Workspace::Tune => !state.hides_run(),
        Workspace::Learn => {
            state.learning().is_some_and(|lesson| lesson.shows_settings) && !state.hides_run()
        }
        Workspace::Program => false,
    };
    let others = [state.tune.running.is_some(), state.program.running.is_some(), state.exporting.is_some()];
    if !is_in_view || others.contains(&true) {
        state.sliders.seeking = None;
    } else if state.explore.was_run_here && !state.explore.is_unfinished {
        let Some(next) = state.sliders.next_move() else { return state.sliders.time(state.is_playing()) };
        let effect = slide(state, next);
        lay_out(state);
        return effect;
    }
    state.sliders.stop_timing();
    None
}
