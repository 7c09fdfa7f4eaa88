//! What a desktop gives the host: threads, a file dialog, and a folder for settings. `page.rs` has the same.

mod settings_file;

use std::path::PathBuf;

use crossbeam_channel::Sender;
pub use settings_file::{SettingsWriter, read as read_settings};

use crate::app::Purpose;
use crate::format::Link;
use crate::run::Engine;

type Job = Box<dyn FnOnce(&mut Engine) + Send>;

pub struct Queue(Sender<Job>);

impl Queue {
    pub fn start() -> Self {
        let (queue, jobs) = crossbeam_channel::unbounded::<Job>();
        spawn(move || {
            let mut engine = Engine::new();
            jobs.iter().for_each(|job| job(&mut engine));
        });
        Self(queue)
    }

    pub fn push(&self, job: Job) {
        let _ = self.0.send(job);
    }
}

pub fn spawn(work: impl FnOnce() + Send + 'static) {
    std::thread::spawn(work);
}

/// A link to the page that is named when the program is run, or else when it was built.
pub fn share(fragment: &str) -> String {
    let site = std::env::var("UPSWEEP_SITE").ok().or(option_env!("UPSWEEP_SITE").map(str::to_owned));
    format!("{}#{fragment}", site.filter(|site| !site.is_empty()).as_deref().unwrap_or(Link::NO_SITE))
}

/// The system's own dialog. With no desktop portal it answers at once, as if cancelled.
pub fn browse(purpose: Purpose, suggested: String, answer: impl FnOnce(Option<PathBuf>) + Send + 'static) {
    spawn(move || {
        let dialog = rfd::FileDialog::new().set_title(purpose.title());
        answer(match purpose.extensions() {
            // Data may have any extension, and macOS has no filter for that.
            [] => dialog.pick_file(),
            extensions => {
                dialog.add_filter(extensions.join(", "), extensions).set_file_name(suggested).save_file()
            }
        });
    });
}
