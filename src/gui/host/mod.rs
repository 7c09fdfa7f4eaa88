//! Carries out the state's effects in the background, so that the window never freezes.

pub mod files;
#[cfg_attr(target_family = "wasm", path = "page.rs")]
#[cfg_attr(not(target_family = "wasm"), path = "desktop/mod.rs")]
pub mod platform;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crossbeam_channel::{Receiver, Sender};
use eframe::egui;
use web_time::Instant;

use super::offscreen::Offscreen;
use super::{runs, views};
use crate::app::{Effect, FileEffect, Finished, Message, Preferences, State, Timed, Work};
use crate::program::{Prediction, record_apart, typical_launch};
use crate::run::Engine;
use crate::tune::Sweep;
use crate::{Control, Error, Preset, Result, course, host};
use platform::{Queue, SettingsWriter};

/// Drawing takes a core from the runs that are being timed, so a sweep's map fills in no faster than this.
const SNAPSHOT_GAP: Duration = Duration::from_millis(400);
/// After this, the sliders ask before they time more values.
const BARS_BUDGET: Duration = Duration::from_secs(20);
const KEPT_SWEEP: &str = "last.sweep";

/// Sends a message to the window and wakes it.
#[derive(Clone)]
struct MessageSender(Sender<Message>, egui::Context);

impl MessageSender {
    fn send(&self, message: Message) {
        // This fails only once the window has closed.
        let _ = self.0.send(message);
        self.1.request_repaint();
    }
}

pub struct Host {
    /// Runs and sweeps go one after another, so that none disturbs another's times.
    queue: Queue,
    sender: MessageSender,
    pub messages: Receiver<Message>,
    settings: Option<SettingsWriter>,
    kept_sweep: Option<PathBuf>,
}

impl Host {
    /// Without a folder for its settings, nothing is kept for the next start.
    pub fn start(context: &egui::Context, folder: Option<&Path>, preferences: Preferences) -> Self {
        let (sender, messages) = crossbeam_channel::unbounded();
        let sender = MessageSender(sender, context.clone());
        let (queue, from_writer) = (Queue::start(), sender.clone());
        let settings = folder.map(|folder| {
            SettingsWriter::start(folder, preferences, move |error| {
                from_writer.send(Message::PreferencesNotKept(error))
            })
        });
        Self {
            queue,
            sender,
            messages,
            settings,
            kept_sweep: folder.filter(|_| !host::IS_PAGE).map(|folder| folder.join(KEPT_SWEEP)),
        }
    }

    /// `state` is the one that returned `effect`.
    pub fn carry_out(&self, effect: Effect, state: &State) {
        match effect {
            Effect::Run { request, control } => self.enqueue(move |engine, sender| {
                let outcome =
                    guarded(|| control.check().and_then(|()| course::perform(*request, engine, &control)));
                sender.send(Message::Ran { control, outcome });
            }),
            Effect::TimeStops { spec, settings, wanted, control } => self.enqueue(move |engine, sender| {
                let (left, send) = (wanted.len(), |timed| sender.send(Message::Timed(timed)));
                let time =
                    || runs::time_stops((&spec, &settings, wanted), engine, (&control, BARS_BUDGET), send);
                if catch_unwind(AssertUnwindSafe(time)).is_err() {
                    // It may still hold the series' data, which the next run must read afresh.
                    *engine = Engine::new();
                    send(Timed { control, readings: Vec::new(), left, is_over: true });
                }
            }),
            Effect::Sweep { sweep, effort, control } => self.enqueue(move |_, sender| {
                let mut sent = Instant::now();
                let watch = |sweep: &Sweep| {
                    if sent.elapsed() > SNAPSHOT_GAP {
                        sender.send(Message::Swept { sweep: Ok(Box::new(sweep.clone())), is_over: false });
                        sent = Instant::now();
                    }
                };
                let sweep = guarded(|| sweep.run(&mut Engine::keeping_data(), effort, &control, watch));
                sender.send(Message::Swept { sweep: sweep.map(Box::new), is_over: true });
            }),
            Effect::Export { view, path, control } => {
                let state = state.clone();
                self.spawn(move || {
                    let draw =
                        || Offscreen::new(state, view, views::picture_size(view)).save(&path, &control);
                    let outcome = guarded(draw).map(|()| path);
                    Some(Message::Exported { control, outcome })
                });
            }
            Effect::ReadLaunch { recording, index, control } => self.spawn(move || {
                Some(Message::Launch {
                    control,
                    index,
                    outcome: guarded(|| recording.launch(index).map(Box::new)),
                })
            }),
            Effect::ReadPair { diff, pair } => self.spawn(move || {
                let [before, after] = [(&diff.before, pair.before), (&diff.after, pair.after)]
                    .map(|(side, at)| typical_launch(side, at?));
                let before =
                    guarded(|| before.map(|index| diff.before.launch(index).map(Box::new)).transpose());
                Some(before.map_or_else(Message::Failed, |before| Message::Pair { diff, before, after }))
            }),
            Effect::RunProgram { work, control } => self.enqueue(move |_, sender| {
                sender.send(Message::ProgramRan(guarded(|| {
                    control.check().and_then(|()| run_program(*work, &control))
                })));
            }),
            Effect::Predict { recording, at, lists, control } => self.spawn(move || {
                let outcome =
                    guarded(|| Prediction::of(&recording, at, &lists, None, &control).map(Box::new));
                Some(Message::Predicted { control, outcome })
            }),
            // A page's files are copies, which never change.
            Effect::Watch { .. } | Effect::WatchLesson { .. } if host::IS_PAGE => {}
            Effect::Watch { path, text, control } => {
                let sender = self.sender.clone();
                platform::spawn(move || {
                    let report =
                        |text| sender.send(Message::OperatorChanged { control: control.clone(), text });
                    files::watch(Some(text), || crate::op::own::read(&path), &control, report)
                });
            }
            Effect::WatchLesson { path, control } => {
                let sender = self.sender.clone();
                platform::spawn(move || {
                    let report = |text: Result<String>| {
                        let outcome = guarded(|| text.and_then(|_| Preset::open(&path)).map(Box::new));
                        sender.send(Message::LessonChanged { control: control.clone(), outcome });
                    };
                    files::watch(None, || Preset::text_of(&path), &control, report)
                });
            }
            Effect::CheckLesson { lesson, control } => self.spawn(move || {
                let problems = guarded(|| course::problems(&lesson, &mut Engine::new(), &control)).ok()?;
                Some(Message::LessonChecked { control, problems })
            }),
            Effect::CopyLink(fragment) => {
                let link = platform::share(&fragment);
                self.sender.1.copy_text(link.clone());
                self.sender.send(Message::Copied(link));
            }
            Effect::File(FileEffect::Browse { purpose, suggested }) => {
                let sender = self.sender.clone();
                platform::browse(purpose, suggested, move |path| sender.send(Message::Browsed(path)));
            }
            Effect::File(effect) => {
                self.spawn(|| Some(guarded(|| files::perform(effect)).unwrap_or_else(Message::Failed)));
            }
            Effect::KeepPreferences(preferences) => {
                if let Some(settings) = &self.settings {
                    settings.write(*preferences);
                }
            }
            Effect::KeepSweep(sweep) => {
                let path = self.kept_sweep.clone();
                self.spawn(move || sweep.save(path?).err().map(Message::Failed));
            }
            Effect::OpenKeptSweep => {
                let path = self.kept_sweep.clone();
                self.spawn(move || Some(Message::KeptSweep(Box::new(Sweep::open(path?).ok()?))));
            }
        }
    }

    fn enqueue(&self, job: impl FnOnce(&mut Engine, &MessageSender) + Send + 'static) {
        let sender = self.sender.clone();
        self.queue.push(Box::new(move |engine| job(engine, &sender)));
    }

    /// Files and dialogs get threads of their own, so that they never wait behind a run.
    fn spawn(&self, work: impl FnOnce() -> Option<Message> + Send + 'static) {
        let sender = self.sender.clone();
        platform::spawn(move || work().into_iter().for_each(|message| sender.send(message)));
    }
}

fn run_program(work: Work, control: &Control) -> Result<Finished> {
    match work {
        Work::Tune(tuning) => tuning.run(control, drop).map(|tuned| Finished::Tuned(Box::new(tuned))),
        Work::Record(capture) => {
            let (recording, trouble) = record_apart(capture, control)?;
            Ok(Finished::Recorded(Box::new(files::document_of(recording, None)?.into()), trouble))
        }
    }
}

/// Turns a panic into an error, so that the window is never left waiting.
fn guarded<T>(work: impl FnOnce() -> Result<T>) -> Result<T> {
    let bug = |_| {
        Err(Error::Unsupported("something failed that never should; this is a bug in upsweep".to_owned()))
    };
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(bug)
}
