//! LLVM's regions and loops. Its ranges include their last iteration.

use core::ffi::{CStr, c_char};
use core::{mem, slice};

use crate::arch::{self, ARGUMENT_REGISTERS};
use crate::chunks::{Iterations, Loop};
use crate::entries::{Call, Entry};
use crate::libc;
use crate::team::Region;
use crate::thread::Thread;
use crate::wire::{flag, kind, tag};

const STATIC_CHUNKED: u32 = 33;
const STATIC: u32 = 34;
const DYNAMIC: u32 = 35;
const GUIDED: u32 = 36;
const RUNTIME: u32 = 37;
const AUTO: u32 = 38;
/// What `ordered` adds to each of those.
const ORDERED: u32 = 32;
const STATIC_SIMD: u32 = 45;
const MONOTONIC_BIT: u32 = 1 << 29;
const NONMONOTONIC_BIT: u32 = 1 << 30;
const SECTIONS_BIT: u32 = 0x400;

/// `ident_t`, which is every call's first argument.
#[repr(C)]
struct Place {
    reserved: u32,
    flags: u32,
    more_reserved: [u32; 2],
    /// `;file;function;line;column;;`
    source: *const c_char,
}

fn place<'a>(argument: usize) -> Option<&'a Place> {
    // SAFETY: the compiler passes null or a constant of this layout.
    unsafe { (argument as *const Place).as_ref() }
}

fn source<'a>(argument: usize) -> &'a CStr {
    // SAFETY: it is null or a constant C string.
    place(argument).map_or(c"", |place| unsafe { libc::text(place.source) })
}

/// The variables that a region shares, as `__kmpc_fork_call` received them.
struct Shared<'a> {
    /// A copy, which saves each thread a look at another part of the first one's stack.
    in_registers: [usize; ARGUMENT_REGISTERS - 3],
    few: usize,
    on_stack: &'a [usize],
}

struct Launch<'a> {
    shared: Shared<'a>,
    region: Region,
}

impl Shared<'_> {
    /// # Safety
    /// `function` takes `first`, and then these.
    unsafe fn pass_to(&self, function: usize, first: &[usize]) {
        let count = first.len() + self.few + self.on_stack.len();
        let (count, mut few) = (count.max(ARGUMENT_REGISTERS).next_multiple_of(2), [0; 24]);
        let words = if count <= few.len() { few.as_mut_ptr() } else { libc::allocate(count) };
        // SAFETY: there is room for `count` words, and the rest is the caller's promise.
        unsafe {
            let all = first.iter().chain(&self.in_registers[..self.few]).chain(self.on_stack);
            all.enumerate().for_each(|(at, word)| words.add(at).write(*word));
            arch::call_with(function, words, count);
            if count > few.len() {
                libc::free(words.cast());
            }
        }
    }
}

unsafe extern "C" fn run(global_id: usize, team_id: usize, Launch { shared, region }: &Launch) {
    // SAFETY: a region's code takes its two thread numbers and then its shared variables.
    region.run(|| unsafe { shared.pass_to(region.code, &[global_id, team_id]) });
}

/// # Safety
/// Only `__kmpc_fork_call` calls it, which passes on `count` variables at the two pointers.
pub unsafe extern "C" fn fork(
    place: usize,
    count: u32,
    code: usize,
    in_registers: *const [usize; ARGUMENT_REGISTERS - 3],
    on_stack: *const usize,
    from: usize,
) {
    let (thread, entry, count) = (Thread::current(), Entry::__kmpc_fork_call, count as usize);
    let (_, runtime) = thread.locate(code, entry);
    let few = count.min(ARGUMENT_REGISTERS - 3);
    // SAFETY: the caller's promise. `run` takes the launch, which outlives the region.
    unsafe {
        let shared = Shared {
            in_registers: *in_registers,
            few,
            on_stack: slice::from_raw_parts(on_stack, count - few),
        };
        let Some(region) = Region::new(thread, runtime, code, entry, flag::LLVM) else {
            return thread.inside(true, || shared.pass_to(runtime.function(entry), &[place, count, code]));
        };
        let launch = Launch { shared, region };
        let start =
            mem::transmute::<usize, unsafe extern "C" fn(usize, u32, usize, ...)>(runtime.function(entry));
        launch.region.fork(thread, from, source(place), || {
            start(place, 1, run as *const () as usize, &raw const launch)
        });
    }
}

/// The type of a loop's variable.
pub trait Index: Copy + Into<i128> {
    /// From a register, whose upper half may hold anything.
    fn of(word: usize) -> Self;
    /// Steps and chunks are signed, whatever the variable is.
    fn signed(word: usize) -> i128;

    /// # Safety
    /// `pointer` points at one.
    unsafe fn at(pointer: usize) -> i128 {
        // SAFETY: the caller's promise.
        unsafe { *(pointer as *const Self) }.into()
    }
}

macro_rules! indexes {
    ($($index:ty: $signed:ty),*) => {$(
        impl Index for $index {
            fn of(word: usize) -> Self {
                word as Self
            }

            fn signed(word: usize) -> i128 {
                (word as $signed).into()
            }
        }
    )*};
}

indexes!(i32: i32, u32: i32, i64: i64, u64: i64);

fn iterations(first: i128, last: i128, step: i128) -> Iterations {
    Iterations::new(first, last + step.signum(), step)
}

/// Gives a thread its share of a static loop. That is never changed: the program's code for a plain
/// static loop would run one chunk and drop the rest.
#[inline(never)]
pub fn static_init<I: Index>(call: &Call) -> usize {
    let thread = Thread::current();
    let [at, _, schedule, _, lower, upper, stride, step, chunk, ..] = call.copied();
    let (site, runtime) = thread.locate(call.from, call.entry);
    let schedule = schedule as u32 & !(MONOTONIC_BIT | NONMONOTONIC_BIT);
    if thread.own_region(runtime).is_none() || ![STATIC, STATIC_CHUNKED, STATIC_SIMD].contains(&schedule) {
        return thread.forward(runtime, call);
    }
    if place(at).is_some_and(|place| place.flags & SECTIONS_BIT != 0) {
        thread.seat.note(flag::SECTIONS);
        return thread.forward(runtime, call);
    }
    // SAFETY: they point at the program's variables, before and after the runtime changes them.
    let bounds = || unsafe { (I::at(lower), I::at(upper)) };
    let ((first, last), step) = (bounds(), I::signed(step));
    let (all, chunk) =
        (iterations(first, last, step), if schedule == STATIC { 0 } else { I::signed(chunk).max(1) });
    let flags = flag::LLVM | thread.seat.flags.get() & flag::ORDERED;
    thread.begin_loop(site, || source(at), &Loop::new(runtime, all, Some(kind::STATIC), chunk as u64, flags));
    let answer = thread.forward(runtime, call);
    let (own_first, own_last) = bounds();
    let (start, count) = (all.before(own_first as u64), iterations(own_first, own_last, step).count);
    if start < all.count && count > 0 {
        if schedule == STATIC {
            thread.take(start..all.count.min(start + count), None);
        } else {
            // SAFETY: as above.
            let stride = I::signed(unsafe { I::at(stride) } as usize) / step;
            thread.log.write(tag::DEALT, 0, 0, [start, count, stride as u64]);
        }
    }
    answer
}

pub fn static_fini(call: &Call) -> usize {
    let thread = Thread::current();
    let (_, runtime) = thread.locate(call.from, call.entry);
    if thread.own_region(runtime).is_some() {
        thread.end_loop(None, 0);
    }
    thread.forward(runtime, call)
}

#[inline(never)]
pub fn dispatch_init<I: Index>(call: &Call) -> usize {
    let thread = Thread::current();
    let (site, runtime) = thread.locate(call.from, call.entry);
    let Some(region) = thread.own_region(runtime) else { return thread.forward(runtime, call) };
    let mut arguments = call.copied();
    let [at, _, schedule, first, last, step, chunk, ..] = arguments;
    let modifiers = schedule as u32 & (MONOTONIC_BIT | NONMONOTONIC_BIT);
    let schedule = schedule as u32 & !modifiers;
    let is_ordered = (STATIC_CHUNKED + ORDERED..=AUTO + ORDERED).contains(&schedule);
    let chunk = I::signed(chunk).max(1) as u64;
    let (kind, chunk) = match if is_ordered { schedule - ORDERED } else { schedule } {
        STATIC => (Some(kind::STATIC), 0),
        STATIC_CHUNKED => (Some(kind::STATIC), chunk),
        DYNAMIC => (Some(kind::DYNAMIC), chunk),
        GUIDED => (Some(kind::GUIDED), chunk),
        RUNTIME => (None, 0),
        _ => (Some(kind::AUTO), 0),
    };
    let mut flags =
        flag::LLVM | if is_ordered { flag::ORDERED } else { thread.seat.flags.get() & flag::ORDERED };
    flags |= if modifiers & NONMONOTONIC_BIT == 0 { flag::MONOTONIC } else { 0 };
    let all = iterations(I::of(first).into(), I::of(last).into(), I::signed(step));
    let mut new = Loop::new(runtime, all, kind, chunk, flags);
    if let Some(other) =
        new.has(flag::TUNABLE).then(|| region.other_schedule(site, Some(&thread.seat))).flatten()
    {
        arguments[2] = match other {
            (kind::STATIC, 0) => STATIC,
            (kind::STATIC, _) => STATIC_CHUNKED,
            (kind::GUIDED, _) => GUIDED | modifiers,
            _ => DYNAMIC | modifiers,
        } as usize;
        (arguments[6], new) = (new.safe_chunk(other.1.max(1)), new.under(other, None));
    }
    thread.begin_loop(site, || source(at), &new);
    thread.forward(runtime, &Call { arguments: &arguments, ..*call })
}

#[inline(always)]
pub fn dispatch_next<I: Index>(call: &Call) -> usize {
    let (lower, upper) = (call.arguments[3], call.arguments[4]);
    Thread::current().next(call, |answer, iterations| {
        // SAFETY: they point at the program's variables, which a true answer has filled.
        let read = |pointer| iterations.before(unsafe { I::at(pointer) } as u64);
        (answer as u32 != 0).then(|| read(lower)..read(upper).wrapping_add(1))
    })
}
