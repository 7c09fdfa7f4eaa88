//! What a page gives the host: tasks, a file picker, and the browser's storage for settings.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use wasm_bindgen::prelude::*;

use crate::Error;
use crate::app::{Preferences, Purpose};
pub use crate::host::spawn;
use crate::run::Engine;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    /// Puts `fragment` in the page's address, and returns that.
    pub fn share(fragment: &str) -> String;
    #[wasm_bindgen(js_name = pickFiles)]
    fn pick_files(answer: JsValue);
    #[wasm_bindgen(catch, js_name = readSettings)]
    fn read_stored() -> Result<Option<String>, JsValue>;
    #[wasm_bindgen(catch, js_name = writeSettings)]
    fn write_stored(text: &str) -> Result<(), JsValue>;
    #[wasm_bindgen(catch, js_name = setSettingsAside)]
    fn set_aside() -> Result<(), JsValue>;
}

type Job = Box<dyn FnOnce(&mut Engine) + Send>;

pub struct Queue(Rc<(RefCell<VecDeque<Job>>, RefCell<Engine>)>);

impl Queue {
    pub fn start() -> Self {
        Self(Rc::default())
    }

    pub fn push(&self, job: Job) {
        let shared = Rc::clone(&self.0);
        shared.0.borrow_mut().push_back(job);
        spawn(move || {
            // A task that has the engine will come to this job too.
            let Ok(mut engine) = shared.1.try_borrow_mut() else { return };
            let next = || shared.0.borrow_mut().pop_front();
            while let Some(job) = next() {
                job(&mut engine);
                // Otherwise each job has its own task, and so its own limit of time.
                if !crate::host::can_pause() {
                    break;
                }
            }
        });
    }
}

pub fn browse(_: Purpose, _: String, answer: impl FnOnce(Option<PathBuf>) + 'static) {
    pick_files(Closure::once_into_js(|name: Option<String>| answer(name.map(Into::into))));
}

pub fn has_stored_work() -> bool {
    let kept = read_stored().ok().flatten().and_then(|text| Preferences::from_text(&text).ok());
    kept.is_some_and(|kept| kept.work.is_some())
}

/// Settings that cannot be read are moved aside, never overwritten.
pub fn read_settings(_: &Path) -> Result<Preferences, String> {
    let Ok(Some(text)) = read_stored() else { return Ok(Preferences::default()) };
    Preferences::from_text(&text).map_err(|reason| {
        let _ = set_aside();
        format!("The last settings could not be read: {reason}. They are kept in the browser's storage.")
    })
}

type Complaint = Box<dyn FnOnce(Error)>;

/// Other tabs write there too.
pub struct SettingsWriter {
    /// This tab's own, as they were last read or merged in.
    own: RefCell<Preferences>,
    on_first_failure: RefCell<Option<Complaint>>,
}

impl SettingsWriter {
    pub fn start(_: &Path, read: Preferences, on_first_failure: impl FnOnce(Error) + 'static) -> Self {
        Self { own: read.into(), on_first_failure: RefCell::new(Some(Box::new(on_first_failure))) }
    }

    pub fn write(&self, preferences: Preferences) {
        let mut stored = read_settings("".as_ref()).unwrap_or_else(|_| self.own.borrow().clone());
        stored.merge(&self.own.borrow(), &preferences);
        if stored.to_text().is_ok_and(|text| write_stored(&text).is_ok()) {
            self.own.replace(preferences);
        } else if let Some(report) = self.on_first_failure.take() {
            report(Error::Unsupported("the browser's storage is full, or switched off".to_owned()));
        }
    }
}
