//! What each thread keeps, and how a call is passed on.

use core::cell::Cell;
use core::ffi::c_void;
use core::sync::atomic::Ordering::{Acquire, Release};
use core::sync::atomic::{AtomicI32, AtomicU32};

use crate::chunks::OpenLoop;
use crate::entries::{Call, Entry};
use crate::kokkos::Label;
use crate::libc;
use crate::log::{self, Log};
use crate::runtime::Runtime;
use crate::sites::{Site, Sites};
use crate::team::Seat;

const NO_KEY: u32 = u32::MAX;
static KEY: AtomicU32 = AtomicU32::new(NO_KEY);

/// All zeros is a valid start. Its fields are cells, since calls nest.
pub struct Thread {
    pub open: OpenLoop,
    /// Whether a call that was passed on has yet to return. What the runtime then calls, itself or
    /// through a task, is not the recorded region's own doing.
    pub is_inside: Cell<bool>,
    last_runtime: Cell<Option<&'static Runtime>>,
    pub seat: Seat,
    pub log: Log,
    pub label: Label,
    pub sites: Sites,
}

extern "C" fn start() {
    unsafe extern "C" fn end_thread(thread: *mut c_void) {
        // SAFETY: the key's value is this thread's own state, which no call is using any more.
        unsafe {
            (*thread.cast::<Thread>()).log.retire();
            libc::free(thread);
        }
    }
    extern "C" fn in_child() {
        Thread::current().log.forget();
    }
    let mut key = 0;
    if libc::pthread_key_create(&mut key, end_thread) != 0 {
        libc::die(c"upsweep: the program has left no thread key for its recording library\n");
    }
    log::attach();
    KEY.store(key, Release);
    libc::pthread_atfork(0, 0, in_child);
}

impl Thread {
    #[inline(always)]
    pub fn current() -> &'static Self {
        // SAFETY: the value is null or this thread's state, which lives until the thread ends. glibc
        // gives null for a key that was never made.
        unsafe { libc::pthread_getspecific(KEY.load(Acquire)).cast::<Self>().as_ref() }
            .unwrap_or_else(Self::first)
    }

    #[cold]
    fn first() -> &'static Self {
        static ONCE: AtomicI32 = AtomicI32::new(0);
        libc::keeping_errno(|| {
            let thread = libc::allocate::<Self>(1);
            // SAFETY: only libc touches `ONCE`, and zeroed memory is a valid `Thread`.
            unsafe {
                libc::pthread_once(ONCE.as_ptr(), start);
                libc::pthread_setspecific(KEY.load(Acquire), thread.cast());
                &*thread
            }
        })
    }

    /// Starts the log, whose reader knows nothing yet of this thread's sites and label.
    #[inline(always)]
    pub fn open_log(&self) {
        if self.log.open() {
            self.sites.clear();
            self.label.forget_sent();
        }
    }

    /// The site at `address`, and the runtime that its calls are meant for.
    #[inline(always)]
    pub fn locate(&self, address: usize, entry: Entry) -> (&Site, &'static Runtime) {
        let site = self.sites.find(address, entry);
        let runtime = site.home.get().and_then(|home| home.runtime).unwrap_or_else(|| {
            // A tail call hides its module. It is most likely the region's, or the last one's.
            let likely = self.seat.runtime().or(self.last_runtime.get()).filter(|runtime| runtime.has(entry));
            likely.unwrap_or_else(|| libc::keeping_errno(|| Runtime::any(entry)))
        });
        self.last_runtime.set(Some(runtime));
        (site, runtime)
    }

    #[inline(always)]
    pub fn inside<T>(&self, is_inside: bool, work: impl FnOnce() -> T) -> T {
        let before = self.is_inside.replace(is_inside);
        let result = work();
        self.is_inside.set(before);
        result
    }

    /// Makes the program's call, unchanged.
    #[inline(always)]
    pub fn forward(&self, runtime: &Runtime, call: &Call) -> usize {
        // SAFETY: they are the program's own arguments for that function.
        self.inside(true, || unsafe { runtime.call(call.entry, call.arguments) })
    }
}
