//! Finds the runtime that a module's calls would have reached without this library.
//!
//! Python's wheels each bring a renamed libgomp, so a process can hold several. A region sent to the
//! wrong one would see `omp_get_thread_num` give 0 on every thread.

use core::ffi::{CStr, c_void};
use core::ops::Range;
use core::sync::atomic::AtomicPtr;
use core::sync::atomic::Ordering::{AcqRel, Acquire};
use core::{iter, mem, ptr};

use crate::entries::{Entry, NAMES};
use crate::libc;
use crate::modules::Module;

static KNOWN: AtomicPtr<Runtime> = AtomicPtr::new(ptr::null_mut());

pub struct Runtime {
    /// 0 for each that it lacks.
    functions: [usize; NAMES.len()],
    pub name: &'static CStr,
    span: Range<usize>,
    earlier: *const Runtime,
}

fn known() -> impl Iterator<Item = &'static Runtime> {
    // SAFETY: runtimes are whole before they are listed, and are never freed.
    unsafe { iter::successors(KNOWN.load(Acquire).as_ref(), |runtime| runtime.earlier.as_ref()) }
}

/// A handle that is never closed, so that what it leads to stays loaded.
fn pin(module: &Module) -> *mut c_void {
    // SAFETY: with these flags nothing is loaded or run.
    unsafe { libc::dlopen(module.name.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD) }
}

/// Where a handle finds a function, unless that is this library's own.
fn look_up(handle: *mut c_void, name: &CStr) -> Option<(usize, Module)> {
    // SAFETY: the handle is open, or is `RTLD_NEXT`.
    let address = (!handle.is_null()).then(|| unsafe { libc::dlsym(handle, name.as_ptr()) } as usize)?;
    Some((address, Module::holding(address).filter(|module| !module.is_ours())?))
}

impl Runtime {
    fn of(home: Module) -> &'static Self {
        if let Some(runtime) = known().find(|runtime| runtime.span == home.span) {
            return runtime;
        }
        // Another preloaded tool may stand between this library and a runtime that all can see.
        let is_global =
            look_up(libc::RTLD_NEXT, c"omp_get_level").is_some_and(|(_, next)| next.span == home.span);
        let handle = if is_global { libc::RTLD_NEXT } else { pin(&home) };
        pin(&home);
        let functions = NAMES.map(|name| look_up(handle, name).map_or(0, |(address, _)| address));
        let new = libc::allocate::<Self>(1);
        // SAFETY: no other thread sees the new memory until the exchange succeeds.
        unsafe {
            new.write(Self { functions, name: home.name, span: home.span, earlier: ptr::null() });
            let _ = KNOWN.fetch_update(AcqRel, Acquire, |earlier| {
                (*new).earlier = earlier;
                Some(new)
            });
            &*new
        }
    }

    /// None for a module that calls no OpenMP: its address came from a tail call.
    pub fn serving(module: &Module, entry: Entry) -> Option<&'static Self> {
        if let Some(runtime) = known().find(|runtime| runtime.span == module.span) {
            return Some(runtime);
        }
        module.openmp_bindings().next()?;
        // Where its other imports went is the loader's own answer.
        let mut homes = module.openmp_bindings().filter_map(Module::holding);
        let bound = homes.find(|home| home.span != module.span && !home.is_ours());
        let bound = bound.map(Self::of).filter(|runtime| runtime.has(entry));
        let through = |handle| Self::through(handle, entry);
        bound.or_else(|| through(libc::RTLD_NEXT)).or_else(|| through(pin(module)))
    }

    fn through(handle: *mut c_void, entry: Entry) -> Option<&'static Self> {
        let homes =
            [c"omp_get_level", NAMES[entry as usize]].into_iter().filter_map(|name| look_up(handle, name));
        homes.map(|(_, home)| Self::of(home)).find(|runtime| runtime.has(entry))
    }

    /// The first that has the function, for a caller that names none.
    pub fn any(entry: Entry) -> &'static Self {
        let loaded = || Module::all().find_map(|module| Self::through(pin(&module), entry));
        let found = known().find(|runtime| runtime.has(entry));
        found.or_else(|| Self::through(libc::RTLD_NEXT, entry)).or_else(loaded).unwrap_or_else(|| {
            libc::die(c"upsweep: the program called OpenMP, and has loaded no runtime with that function\n")
        })
    }

    /// Two threads that meet a runtime at once each list it.
    #[inline(always)]
    pub fn is(&self, other: &Self) -> bool {
        self.span.start == other.span.start
    }

    #[inline(always)]
    pub fn has(&self, entry: Entry) -> bool {
        self.function(entry) != 0
    }

    #[inline(always)]
    pub fn function(&self, entry: Entry) -> usize {
        self.functions[entry as usize]
    }

    /// The kind and chunk that `schedule(runtime)` stands for, and whether it is monotonic.
    pub fn schedule(&self) -> (u64, u64, bool) {
        let (mut kind, mut chunk) = (0_u32, 0_i32);
        // SAFETY: it fills two integers.
        unsafe { self.call(Entry::omp_get_schedule, &[&raw mut kind as usize, &raw mut chunk as usize]) };
        (u64::from(kind & 0xffff), chunk.max(0) as u64, kind >> 31 == 1)
    }

    /// Whether it has all that recording asks of it. Any other is passed through.
    pub fn is_known(&self) -> bool {
        use Entry::*;
        [omp_get_level, omp_get_thread_num, omp_get_num_threads, omp_get_schedule]
            .into_iter()
            .all(|entry| self.has(entry))
    }

    /// Calls one of the functions that take nothing and give a count.
    #[inline(always)]
    pub fn ask(&self, entry: Entry) -> u64 {
        // SAFETY: there are no arguments to be wrong.
        u64::from(unsafe { self.call(entry, &[]) } as u32)
    }

    /// # Safety
    /// The arguments are sound for the function. Any past its own are ignored, as the C ABI allows.
    #[inline(always)]
    pub unsafe fn call(&self, entry: Entry, arguments: &[usize]) -> usize {
        type W = usize;
        type Short = unsafe extern "C" fn(W, W, W, W, W, W) -> W;
        type Long = unsafe extern "C" fn(W, W, W, W, W, W, W, W, W, W, W, W) -> W;
        let function = if self.has(entry) { self.function(entry) } else { Self::any(entry).function(entry) };
        let at = |index: usize| arguments.get(index).copied().unwrap_or(0);
        let [a, b, c, d, e, f] = [at(0), at(1), at(2), at(3), at(4), at(5)];
        // SAFETY: the caller's promise.
        unsafe {
            if arguments.len() <= 6 {
                mem::transmute::<W, Short>(function)(a, b, c, d, e, f)
            } else {
                mem::transmute::<W, Long>(function)(
                    a,
                    b,
                    c,
                    d,
                    e,
                    f,
                    at(6),
                    at(7),
                    at(8),
                    at(9),
                    at(10),
                    at(11),
                )
            }
        }
    }
}
