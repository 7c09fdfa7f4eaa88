//! Making a link of what is on show, and opening one.

use super::dialog::Dialog;
use super::effect::{Document, Effect};
use super::notice::Notice;
use super::state::State;
use super::{learning, opening};
use crate::format::Link;
use crate::spec::{Preset, Step};

pub fn copy(state: &mut State) -> Option<Effect> {
    let fragment = match state.learning() {
        Some(lesson) => Link::fragment(lesson.source.clone(), Some(lesson.number() + 1), Step::default()),
        None => {
            let preset = Preset::new(&state.preset().title, state.spec().clone());
            Link::fragment(preset, None, learning::present_step(state, String::new()))
        }
    };
    let complain = |error| state.notice = Some(Notice::error(format!("There is no link for this: {error}.")));
    fragment.map_err(complain).ok().map(Effect::CopyLink)
}

pub fn copied(state: &mut State, link: &str) {
    let limit =
        " It opens in the desktop program. For a link to a page, set UPSWEEP_SITE to that page's address.";
    let limit = if link.starts_with(Link::NO_SITE) { limit } else { "" };
    state.notice = Some(Notice::info(format!("The link is on the clipboard.{limit}")));
}

pub fn offer(state: &mut State, link: Box<Link>) -> Option<Effect> {
    let (weight, opened) = (link.weight(), Document::Link(link).into());
    let Some(weight) = weight else { return opening::offer(state, opened) };
    (state.waiting, state.dialog) = (Some(opened), Some(Dialog::Heavy(weight)));
    None
}
