//! The runtimes' functions that this library stands in for, and those that it only calls.
//!
//! Each argument is an integer or a pointer, so all are taken and passed on as words.

use core::ffi::CStr;

use crate::gomp::Schedule::{Given, Named, Runtime};
use crate::gomp::Width::{Long, Unsigned};
use crate::gomp::{next, parallel, start};
use crate::kmp::{dispatch_init, dispatch_next, static_fini, static_init};
use crate::team::{barrier, mark};
use crate::wire::flag::{MONOTONIC, NO_CODE, ORDERED, SECTIONS, SINGLE, TASKS};
use crate::wire::kind::{DYNAMIC, GUIDED, STATIC};

/// A call that the program made.
#[derive(Clone, Copy)]
pub struct Call<'a> {
    pub entry: Entry,
    /// The address that it returns to.
    pub from: usize,
    pub arguments: &'a [usize],
}

impl Call<'_> {
    #[inline(always)]
    pub fn copied(&self) -> [usize; 10] {
        core::array::from_fn(|index| self.arguments.get(index).copied().unwrap_or(0))
    }
}

const fn c_text(text: &'static str) -> &'static CStr {
    match CStr::from_bytes_with_nul(text.as_bytes()) {
        Ok(text) => text,
        Err(_) => panic!(),
    }
}

macro_rules! entries {
    ($($called:ident)*; $($name:ident($($argument:ident)*) => $handler:ident$(<$index:ty>)?($($with:expr),*);)*) => {
        #[expect(non_camel_case_types, reason = "they are the functions' own names")]
        #[derive(Clone, Copy, PartialEq)]
        #[repr(u8)]
        pub enum Entry { $($called,)* $($name,)* }

        pub const NAMES: [&CStr; [$(Entry::$called,)* $(Entry::$name,)*].len()] =
            [$(c_text(concat!(stringify!($called), "\0")),)* $(c_text(concat!(stringify!($name), "\0")),)*];

        $(#[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($argument: usize),*) -> usize {
            let from = crate::arch::return_address();
            $handler$(::<$index>)?(&Call { entry: Entry::$name, from, arguments: &[$($argument),*] }, $($with),*)
        })*
    };
}

entries! {
    omp_get_level omp_get_thread_num omp_get_num_threads omp_get_schedule __kmpc_fork_call;

    GOMP_parallel(a b c d) => parallel(None, 0);
    GOMP_parallel_reductions(a b c d) => parallel(None, 0);
    GOMP_parallel_sections(a b c d e) => parallel(None, SECTIONS);
    // GCC calls this for `schedule(auto)`, and then divides the loop itself.
    GOMP_parallel_loop_static(a b c d e f g h) => parallel(None, 0);
    GOMP_parallel_loop_dynamic(a b c d e f g h) => parallel(Some(Named(DYNAMIC)), MONOTONIC);
    GOMP_parallel_loop_guided(a b c d e f g h) => parallel(Some(Named(GUIDED)), MONOTONIC);
    GOMP_parallel_loop_runtime(a b c d e f g) => parallel(Some(Runtime), MONOTONIC);
    GOMP_parallel_loop_nonmonotonic_dynamic(a b c d e f g h) => parallel(Some(Named(DYNAMIC)), 0);
    GOMP_parallel_loop_nonmonotonic_guided(a b c d e f g h) => parallel(Some(Named(GUIDED)), 0);
    GOMP_parallel_loop_nonmonotonic_runtime(a b c d e f g) => parallel(Some(Runtime), 0);
    GOMP_parallel_loop_maybe_nonmonotonic_runtime(a b c d e f g) => parallel(Some(Runtime), 0);

    GOMP_loop_start(a b c d e f g h i) => start(Long, Given, false, 0);
    GOMP_loop_ordered_start(a b c d e f g h i) => start(Long, Given, false, ORDERED);
    GOMP_loop_static_start(a b c d e f) => start(Long, Named(STATIC), false, 0);
    GOMP_loop_dynamic_start(a b c d e f) => start(Long, Named(DYNAMIC), false, MONOTONIC);
    GOMP_loop_guided_start(a b c d e f) => start(Long, Named(GUIDED), false, MONOTONIC);
    GOMP_loop_runtime_start(a b c d e) => start(Long, Runtime, false, MONOTONIC);
    GOMP_loop_nonmonotonic_dynamic_start(a b c d e f) => start(Long, Named(DYNAMIC), false, 0);
    GOMP_loop_nonmonotonic_guided_start(a b c d e f) => start(Long, Named(GUIDED), false, 0);
    GOMP_loop_nonmonotonic_runtime_start(a b c d e) => start(Long, Runtime, false, 0);
    GOMP_loop_maybe_nonmonotonic_runtime_start(a b c d e) => start(Long, Runtime, false, 0);
    GOMP_loop_ordered_static_start(a b c d e f) => start(Long, Named(STATIC), false, ORDERED);
    GOMP_loop_ordered_dynamic_start(a b c d e f) => start(Long, Named(DYNAMIC), false, ORDERED);
    GOMP_loop_ordered_guided_start(a b c d e f) => start(Long, Named(GUIDED), false, ORDERED);
    GOMP_loop_ordered_runtime_start(a b c d e) => start(Long, Runtime, false, ORDERED);
    GOMP_loop_doacross_start(a b c d e f g h) => start(Long, Given, true, ORDERED);
    GOMP_loop_doacross_static_start(a b c d e) => start(Long, Named(STATIC), true, ORDERED);
    GOMP_loop_doacross_dynamic_start(a b c d e) => start(Long, Named(DYNAMIC), true, ORDERED);
    GOMP_loop_doacross_guided_start(a b c d e) => start(Long, Named(GUIDED), true, ORDERED);
    GOMP_loop_doacross_runtime_start(a b c d) => start(Long, Runtime, true, ORDERED);
    GOMP_loop_static_next(a b) => next();
    GOMP_loop_dynamic_next(a b) => next();
    GOMP_loop_guided_next(a b) => next();
    GOMP_loop_runtime_next(a b) => next();
    GOMP_loop_nonmonotonic_dynamic_next(a b) => next();
    GOMP_loop_nonmonotonic_guided_next(a b) => next();
    GOMP_loop_nonmonotonic_runtime_next(a b) => next();
    GOMP_loop_maybe_nonmonotonic_runtime_next(a b) => next();
    GOMP_loop_ordered_static_next(a b) => next();
    GOMP_loop_ordered_dynamic_next(a b) => next();
    GOMP_loop_ordered_guided_next(a b) => next();
    GOMP_loop_ordered_runtime_next(a b) => next();

    GOMP_loop_ull_start(a b c d e f g h i j) => start(Unsigned, Given, false, 0);
    GOMP_loop_ull_ordered_start(a b c d e f g h i j) => start(Unsigned, Given, false, ORDERED);
    GOMP_loop_ull_static_start(a b c d e f g) => start(Unsigned, Named(STATIC), false, 0);
    GOMP_loop_ull_dynamic_start(a b c d e f g) => start(Unsigned, Named(DYNAMIC), false, MONOTONIC);
    GOMP_loop_ull_guided_start(a b c d e f g) => start(Unsigned, Named(GUIDED), false, MONOTONIC);
    GOMP_loop_ull_runtime_start(a b c d e f) => start(Unsigned, Runtime, false, MONOTONIC);
    GOMP_loop_ull_nonmonotonic_dynamic_start(a b c d e f g) => start(Unsigned, Named(DYNAMIC), false, 0);
    GOMP_loop_ull_nonmonotonic_guided_start(a b c d e f g) => start(Unsigned, Named(GUIDED), false, 0);
    GOMP_loop_ull_nonmonotonic_runtime_start(a b c d e f) => start(Unsigned, Runtime, false, 0);
    GOMP_loop_ull_maybe_nonmonotonic_runtime_start(a b c d e f) => start(Unsigned, Runtime, false, 0);
    GOMP_loop_ull_ordered_static_start(a b c d e f g) => start(Unsigned, Named(STATIC), false, ORDERED);
    GOMP_loop_ull_ordered_dynamic_start(a b c d e f g) => start(Unsigned, Named(DYNAMIC), false, ORDERED);
    GOMP_loop_ull_ordered_guided_start(a b c d e f g) => start(Unsigned, Named(GUIDED), false, ORDERED);
    GOMP_loop_ull_ordered_runtime_start(a b c d e f) => start(Unsigned, Runtime, false, ORDERED);
    GOMP_loop_ull_doacross_start(a b c d e f g h) => start(Unsigned, Given, true, ORDERED);
    GOMP_loop_ull_doacross_static_start(a b c d e) => start(Unsigned, Named(STATIC), true, ORDERED);
    GOMP_loop_ull_doacross_dynamic_start(a b c d e) => start(Unsigned, Named(DYNAMIC), true, ORDERED);
    GOMP_loop_ull_doacross_guided_start(a b c d e) => start(Unsigned, Named(GUIDED), true, ORDERED);
    GOMP_loop_ull_doacross_runtime_start(a b c d) => start(Unsigned, Runtime, true, ORDERED);
    GOMP_loop_ull_static_next(a b) => next();
    GOMP_loop_ull_dynamic_next(a b) => next();
    GOMP_loop_ull_guided_next(a b) => next();
    GOMP_loop_ull_runtime_next(a b) => next();
    GOMP_loop_ull_nonmonotonic_dynamic_next(a b) => next();
    GOMP_loop_ull_nonmonotonic_guided_next(a b) => next();
    GOMP_loop_ull_nonmonotonic_runtime_next(a b) => next();
    GOMP_loop_ull_maybe_nonmonotonic_runtime_next(a b) => next();
    GOMP_loop_ull_ordered_static_next(a b) => next();
    GOMP_loop_ull_ordered_dynamic_next(a b) => next();
    GOMP_loop_ull_ordered_guided_next(a b) => next();
    GOMP_loop_ull_ordered_runtime_next(a b) => next();

    GOMP_barrier() => barrier();
    GOMP_barrier_cancel() => barrier();
    GOMP_sections_end() => barrier();
    GOMP_sections_end_cancel() => barrier();
    GOMP_loop_end() => barrier();
    GOMP_loop_end_cancel() => barrier();
    GOMP_single_start() => mark(SINGLE);
    GOMP_single_copy_start() => mark(SINGLE | NO_CODE);
    GOMP_sections_start(a) => mark(SECTIONS);
    GOMP_sections2_start(a b c) => mark(SECTIONS);
    GOMP_task(a b c d e f g h i j) => mark(TASKS);
    GOMP_taskloop(a b c d e f g h i j k) => mark(TASKS);
    GOMP_taskloop_ull(a b c d e f g h i j k) => mark(TASKS);

    __kmpc_for_static_init_4(a b c d e f g h i) => static_init<i32>();
    __kmpc_for_static_init_4u(a b c d e f g h i) => static_init<u32>();
    __kmpc_for_static_init_8(a b c d e f g h i) => static_init<i64>();
    __kmpc_for_static_init_8u(a b c d e f g h i) => static_init<u64>();
    __kmpc_dispatch_init_4(a b c d e f g) => dispatch_init<i32>();
    __kmpc_dispatch_init_4u(a b c d e f g) => dispatch_init<u32>();
    __kmpc_dispatch_init_8(a b c d e f g) => dispatch_init<i64>();
    __kmpc_dispatch_init_8u(a b c d e f g) => dispatch_init<u64>();
    __kmpc_dispatch_next_4(a b c d e f) => dispatch_next<i32>();
    __kmpc_dispatch_next_4u(a b c d e f) => dispatch_next<u32>();
    __kmpc_dispatch_next_8(a b c d e f) => dispatch_next<i64>();
    __kmpc_dispatch_next_8u(a b c d e f) => dispatch_next<u64>();
    __kmpc_for_static_fini(a b) => static_fini();
    __kmpc_barrier(a b) => barrier();
    __kmpc_cancel_barrier(a b) => barrier();
    __kmpc_doacross_init(a b c d) => mark(ORDERED);
    __kmpc_reduce(a b c d e f g) => mark(NO_CODE);
    __kmpc_reduce_nowait(a b c d e f g) => mark(NO_CODE);
    __kmpc_single(a b) => mark(SINGLE);
    __kmpc_copyprivate(a b c d e f) => barrier();
    __kmpc_omp_task(a b c) => mark(TASKS);
    __kmpc_omp_task_with_deps(a b c d e f g) => mark(TASKS);
    __kmpc_taskloop(a b c d e f g h i j k) => mark(TASKS);
}
