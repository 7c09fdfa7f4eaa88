//! Ctrl-C and SIGTERM.
//!
//! Either cancels the work, and from then on no old file is replaced. Some work cannot look at its
//! control: a driver's compiler, or the start of a thousand threads. So after a moment the program
//! removes its temporary files and exits, whatever it is doing.

use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::time::Duration;

use crate::{Control, host};

/// The exit codes that shells give a program ended by each signal.
const INTERRUPTED: u8 = 130;
#[cfg(unix)]
const TERMINATED: u8 = 143;
/// How long the work has to end by itself, and then the parting text to be printed.
const GRACE: Duration = Duration::from_millis(400);
const PRINTING: Duration = Duration::from_millis(100);

type Parting = Box<dyn FnOnce() + Send>;

static CONTROL: Control = Control::new();
static EXIT_CODE: OnceLock<u8> = OnceLock::new();
static PARTING: Mutex<Option<Parting>> = Mutex::new(None);

/// The control that the signals cancel.
pub fn catch_interrupts() -> &'static Control {
    static CAUGHT: Once = Once::new();
    // Without a handler a signal still ends the program, only less tidily.
    CAUGHT.call_once(|| {
        #[cfg(unix)]
        let _ = catch_termination();
        let _ = ctrlc::set_handler(|| stop(INTERRUPTED));
    });
    &CONTROL
}

#[cfg(unix)]
fn catch_termination() -> std::io::Result<()> {
    use signal_hook::consts::{SIGTERM, SIGXFSZ};
    // Once it is caught, SIGXFSZ is only a write that fails, as on a full disk.
    let mut signals = signal_hook::iterator::Signals::new([SIGTERM, SIGXFSZ])?;
    let watch = move || signals.forever().filter(|signal| *signal == SIGTERM).for_each(|_| stop(TERMINATED));
    std::thread::Builder::new().spawn(watch).map(drop)
}

/// Known once a signal has come.
pub fn exit_code() -> Option<u8> {
    EXIT_CODE.get().copied()
}

/// Sets what prints the results so far, should the work not end by itself.
pub fn set_parting(print: Option<Parting>) {
    *PARTING.lock().unwrap_or_else(PoisonError::into_inner) = print;
}

fn stop(code: u8) {
    let code = *EXIT_CODE.get_or_init(|| code);
    host::keep_old_files();
    CONTROL.cancel();
    std::thread::sleep(GRACE);
    let parting = PARTING.lock().unwrap_or_else(PoisonError::into_inner).take();
    // On a thread of its own, since nobody may be reading the output.
    if parting.is_some_and(|print| std::thread::Builder::new().spawn(print).is_ok()) {
        std::thread::sleep(PRINTING);
    }
    // The usual exit would run a driver's destructors under the threads that are still in it.
    host::remove_temporaries_and(|| signal_hook::low_level::exit(code.into()));
}
