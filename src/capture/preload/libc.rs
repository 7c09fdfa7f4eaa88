//! What is used of glibc, on 64-bit Linux.

use core::ffi::{CStr, c_char, c_int, c_uint, c_void};

pub const RTLD_LAZY: c_int = 1;
pub const RTLD_NOLOAD: c_int = 4;
pub const RTLD_NEXT: *mut c_void = usize::MAX as *mut c_void;
pub const CLOCK_MONOTONIC: c_int = 1;
pub const CLOCK_THREAD_CPUTIME_ID: c_int = 3;
pub const MADV_DONTDUMP: c_int = 16;
pub const MADV_POPULATE_READ: c_int = 22;

#[repr(C)]
pub struct ProgramHeader {
    pub kind: u32,
    flags: u32,
    offset: u64,
    pub address: usize,
    physical: usize,
    file_size: usize,
    pub size: usize,
    align: usize,
}

/// The start of `dl_phdr_info`.
#[repr(C)]
pub struct Loaded {
    pub bias: usize,
    pub name: *const c_char,
    pub headers: *const ProgramHeader,
    pub header_count: u16,
}

pub type Visitor = unsafe extern "C" fn(&Loaded, usize, *mut c_void) -> c_int;

#[link(name = "dl")]
#[link(name = "pthread")]
#[link(name = "c")]
unsafe extern "C" {
    pub safe fn abort() -> !;
    pub safe fn getpid() -> c_int;
    pub safe fn usleep(microseconds: c_uint) -> c_int;
    pub safe fn calloc(count: usize, size: usize) -> *mut c_void;
    pub safe fn clock_gettime(clock: c_int, time: &mut [u64; 2]) -> c_int;
    pub safe fn pthread_getspecific(key: c_uint) -> *mut c_void;
    pub safe fn pthread_setspecific(key: c_uint, value: *const c_void) -> c_int;
    pub safe fn pthread_key_create(key: &mut c_uint, end: unsafe extern "C" fn(*mut c_void)) -> c_int;
    pub safe fn pthread_atfork(before: usize, in_parent: usize, in_child: extern "C" fn()) -> c_int;
    pub fn pthread_once(once: *mut c_int, start: extern "C" fn()) -> c_int;
    pub fn free(memory: *mut c_void);
    pub fn shmat(id: c_int, at: *const c_void, flags: c_int) -> *mut c_void;
    pub fn shmdt(at: *const c_void) -> c_int;
    pub fn madvise(at: *mut c_void, bytes: usize, advice: c_int) -> c_int;
    pub fn sem_post(semaphore: *const c_void) -> c_int;
    pub fn dlopen(path: *const c_char, flags: c_int) -> *mut c_void;
    pub fn dlsym(handle: *mut c_void, name: *const c_char) -> *mut c_void;
    pub fn dl_iterate_phdr(visit: Visitor, state: *mut c_void) -> c_int;
    pub fn realpath(path: *const c_char, into: *mut c_char) -> *mut c_char;
    pub fn strdup(text: *const c_char) -> *mut c_char;
    safe fn __errno_location() -> *mut c_int;
    fn getenv(name: *const c_char) -> *const c_char;
    fn write(file: c_int, bytes: *const c_char, count: usize) -> isize;
}

pub fn die(message: &CStr) -> ! {
    // SAFETY: the length is the message's own.
    unsafe { write(2, message.as_ptr(), message.count_bytes()) };
    abort()
}

/// Zeroed memory for `count` values.
pub fn allocate<T>(count: usize) -> *mut T {
    let memory = calloc(count, size_of::<T>());
    if memory.is_null() {
        die(c"upsweep: its recording library is out of memory\n");
    }
    memory.cast()
}

/// # Safety
/// `text` is null, or a C string that outlives `'a`.
pub unsafe fn text<'a>(text: *const c_char) -> &'a CStr {
    // SAFETY: the caller's promise.
    if text.is_null() { c"" } else { unsafe { CStr::from_ptr(text) } }
}

pub fn variable(name: &CStr) -> Option<&'static str> {
    // SAFETY: glibc never frees the environment's strings.
    unsafe { text(getenv(name.as_ptr())) }.to_str().ok().filter(|value| !value.is_empty())
}

/// Runs `work` without the program seeing `errno` change.
pub fn keeping_errno<T>(work: impl FnOnce() -> T) -> T {
    let errno = __errno_location();
    // SAFETY: it points at this thread's own variable.
    let before = unsafe { errno.read() };
    let result = work();
    // SAFETY: as above.
    unsafe { errno.write(before) };
    result
}
