//! What a web page gives in place of an operating system. `assets/web/host.js` is the other half.
//!
//! Long work runs as a *task*: it has a stack of its own, and pauses often so that the page can draw.

use std::cell::Cell;
use std::io::{self, Cursor, Write};
use std::path::Path;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use wasm_bindgen::prelude::*;
use web_time::Instant;

use crate::{Error, Result};

/// A task works for as long as its last pause took, within these bounds, so that slow frames do not starve it.
const SLICES: [Duration; 2] = [Duration::from_millis(12), Duration::from_millis(100)];
/// Where the browser cannot pause a task, that is stopped after this long.
const LONGEST_UNPAUSED: Duration = Duration::from_secs(3);
/// Half of all that WebAssembly can address.
const MOST_MEMORY: u64 = 2 << 30;
const STACK_BYTES: usize = 16 << 20;

#[wasm_bindgen(raw_module = "./host.js")]
extern "C" {
    #[wasm_bindgen(js_name = startTask)]
    fn start_task();
    #[wasm_bindgen(js_name = canPause)]
    pub fn can_pause() -> bool;
    #[wasm_bindgen(js_name = sayStopped)]
    fn say_stopped();
    #[wasm_bindgen(js_name = fileSize)]
    fn size_of_file(name: &str) -> Option<f64>;
    #[wasm_bindgen(js_name = fileBytes)]
    fn bytes_of_file(name: &str) -> Option<Vec<u8>>;
    fn download(name: &str, bytes: &[u8]);
}

// A call through wasm-bindgen's JavaScript could not be suspended.
#[expect(unsafe_code)]
#[link(wasm_import_module = "./host.js")]
// SAFETY: it takes a number, and returns with the stack pointer as it was.
unsafe extern "C" {
    #[link_name = "pause"]
    safe fn pause_for(milliseconds: f64);
}

type Task = Box<dyn FnOnce()>;

thread_local! {
    static WAITING: std::cell::RefCell<std::collections::VecDeque<Task>> = Default::default();
    /// When the task that is running last began or went on. None outside a task.
    static RESUMED: Cell<Option<Instant>> = const { Cell::new(None) };
    static SLICE: Cell<Duration> = const { Cell::new(SLICES[0]) };
}

pub fn spawn(task: impl FnOnce() + 'static) {
    WAITING.with_borrow_mut(|waiting| waiting.push_back(Box::new(task)));
    start_task();
}

/// Called once for each `startTask`.
#[wasm_bindgen]
pub fn run_task() {
    if let Some(task) = WAITING.with_borrow_mut(|waiting| waiting.pop_front()) {
        RESUMED.set(Some(Instant::now()));
        task();
        RESUMED.set(None);
    }
}

/// The top of a stack for tasks, which the page keeps for good.
#[wasm_bindgen]
pub fn new_stack() -> usize {
    let stack = Box::leak(Box::<[u128]>::new_uninit_slice(STACK_BYTES / size_of::<u128>()));
    stack.as_mut_ptr_range().end.expose_provenance() & !15
}

pub fn sleep(time: Duration) {
    if can_pause() && RESUMED.take().is_some() {
        pause_for(1e3 * time.as_secs_f64());
        RESUMED.set(Some(Instant::now()));
    }
}

/// Lets other work have a turn, and says whether this work must stop.
pub fn must_stop() -> bool {
    let Some(worked) = RESUMED.get().map(|resumed| resumed.elapsed()).filter(|worked| *worked > SLICE.get())
    else {
        return false;
    };
    let paused = Instant::now();
    sleep(Duration::ZERO);
    SLICE.set(paused.elapsed().clamp(SLICES[0], SLICES[1]));
    let is_too_long = worked > LONGEST_UNPAUSED && !can_pause();
    is_too_long.then(say_stopped).is_some()
}

/// Only for a task that [can pause](can_pause).
pub fn block_on<T>(future: impl Future<Output = T>) -> T {
    let mut future = std::pin::pin!(future);
    loop {
        match future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(value) => return value,
            Poll::Pending => sleep(Duration::ZERO),
        }
    }
}

pub fn with_deep_stack<T>(work: impl FnOnce() -> T) -> io::Result<Option<T>> {
    Ok(Some(work()))
}

/// The workers that are simulated unless a run says how many.
pub fn cores() -> usize {
    4
}

pub(super) fn free_memory() -> Option<u64> {
    Some(MOST_MEMORY)
}

/// A page has no folders.
fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

fn missing(path: &Path) -> Error {
    Error::file(path, "this page has not been given that file since it was loaded; open it, or drop it here")
}

pub fn file_size(path: &Path) -> Result<u64> {
    size_of_file(&name_of(path)).map(|size| size as u64).ok_or_else(|| missing(path))
}

pub fn open(path: &Path) -> Result<Cursor<Vec<u8>>> {
    super::reserve("the file", file_size(path)?)?;
    bytes_of_file(&name_of(path)).map(Cursor::new).ok_or_else(|| missing(path))
}

pub fn check_save(_: &Path) -> Result<()> {
    Ok(())
}

pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
    let mut bytes = Vec::new();
    write(&mut bytes).map_err(|error| Error::unwritten(path, &error))?;
    download(&name_of(path), &bytes);
    Ok(())
}

/// None can be made.
pub enum TemporaryFolder {}

impl TemporaryFolder {
    pub fn new() -> Result<Self> {
        Err(Error::Unsupported("a page has no folders; use the desktop program".to_owned()))
    }

    pub fn path(&self) -> &Path {
        match *self {}
    }
}
