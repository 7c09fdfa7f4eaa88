//! GCC's regions and loops. Its static loops make no call, so only the barriers around them show.

use core::mem;
use core::ops::Range;

use crate::chunks::{Iterations, Loop};
use crate::entries::{Call, Entry};
use crate::team::Region;
use crate::thread::Thread;
use crate::wire::{flag, kind};

const MONOTONIC_BIT: usize = 1 << 31;

/// Where a call says what its schedule is.
#[derive(Clone, Copy, PartialEq)]
pub enum Schedule {
    /// In its name. The chunk is an argument.
    Named(u64),
    Runtime,
    /// In two arguments.
    Given,
}

/// The loop's variable: `long`, or `unsigned long long` with an argument for its direction.
#[derive(Clone, Copy, PartialEq)]
pub enum Width {
    Long,
    Unsigned,
}

#[repr(C)]
struct Launch {
    /// First, since `GOMP_parallel_reductions` reads its reductions from the start of the data.
    reductions: usize,
    data: usize,
    region: Region,
}

unsafe extern "C" fn run(launch: &Launch) {
    // SAFETY: the program gave that function and that data to be called so.
    launch.region.run(|| unsafe {
        mem::transmute::<usize, unsafe extern "C" fn(usize)>(launch.region.code)(launch.data)
    });
}

fn signed(first: usize, end: usize, step: usize) -> Iterations {
    let [first, end, step] = [first, end, step].map(|value| i128::from(value as i64));
    Iterations::new(first, end, step)
}

/// The entries that start a loop of a kind, with its region and alone, and that hand out its chunks.
fn entries(kind: u64, is_monotonic: bool, width: Width) -> [Entry; 3] {
    use Entry::*;
    #[rustfmt::skip]
    let [combined, start, next, wide_start, wide_next] = match (kind, is_monotonic) {
        (kind::STATIC, _) => [GOMP_parallel_loop_static, GOMP_loop_static_start, GOMP_loop_static_next,
            GOMP_loop_ull_static_start, GOMP_loop_ull_static_next],
        (kind::GUIDED, true) => [GOMP_parallel_loop_guided, GOMP_loop_guided_start, GOMP_loop_guided_next,
            GOMP_loop_ull_guided_start, GOMP_loop_ull_guided_next],
        (kind::GUIDED, false) => [GOMP_parallel_loop_nonmonotonic_guided,
            GOMP_loop_nonmonotonic_guided_start, GOMP_loop_nonmonotonic_guided_next,
            GOMP_loop_ull_nonmonotonic_guided_start, GOMP_loop_ull_nonmonotonic_guided_next],
        (_, true) => [GOMP_parallel_loop_dynamic, GOMP_loop_dynamic_start, GOMP_loop_dynamic_next,
            GOMP_loop_ull_dynamic_start, GOMP_loop_ull_dynamic_next],
        (_, false) => [GOMP_parallel_loop_nonmonotonic_dynamic,
            GOMP_loop_nonmonotonic_dynamic_start, GOMP_loop_nonmonotonic_dynamic_next,
            GOMP_loop_ull_nonmonotonic_dynamic_start, GOMP_loop_ull_nonmonotonic_dynamic_next],
    };
    if width == Width::Long { [combined, start, next] } else { [combined, wide_start, wide_next] }
}

/// Starts a region. Its arguments begin with the code, its data and the threads, and those of a
/// `combined` loop go on with the first value, the end, the step and perhaps the chunk.
#[inline(never)]
pub fn parallel(call: &Call, combined: Option<Schedule>, flags: u32) -> usize {
    let thread = Thread::current();
    let mut arguments = call.copied();
    let [code, data, _, first, end, step, chunk, ..] = arguments;
    let (_, runtime) = thread.locate(code, call.entry);
    let Some(mut region) = Region::new(thread, runtime, code, call.entry, flags & flag::SECTIONS) else {
        return thread.forward(runtime, call);
    };
    let mut entry = call.entry;
    if let Some(schedule) = combined {
        let kind = if let Schedule::Named(kind) = schedule { Some(kind) } else { None };
        let mut new = Loop::new(runtime, signed(first, end, step), kind, chunk as u64, flags);
        if let Some(other) = region.other_schedule(thread.sites.find(code, entry), None) {
            let [start, _, next] = entries(other.0, new.has(flag::MONOTONIC), Width::Long);
            (arguments[7], arguments[6]) =
                (call.arguments[call.arguments.len() - 1], new.safe_chunk(other.1));
            (entry, new) = (start, new.under(other, Some(next)));
        }
        region.combined = Some(new);
    }
    let reductions = match entry {
        // SAFETY: that entry's data starts with a pointer.
        Entry::GOMP_parallel_reductions => unsafe { *(data as *const usize) },
        _ => 0,
    };
    let launch = Launch { reductions, data, region };
    (arguments[0], arguments[1]) = (run as *const () as usize, &raw const launch as usize);
    // SAFETY: `run` takes the launch, which outlives the region. The rest are the program's own
    // arguments, in the places that the entry wants them.
    launch.region.fork(thread, call.from, c"", || unsafe { runtime.call(entry, &arguments[..8]) })
}

/// Reads a chunk that the runtime has written at two pointers.
#[inline(always)]
fn chunk(answer: usize, iterations: &Iterations, first: usize, end: usize) -> Option<Range<u64>> {
    // SAFETY: they are the program's two variables, which a true answer has filled.
    let read = |pointer: usize| iterations.before(unsafe { *(pointer as *const u64) });
    (answer as u8 != 0).then(|| read(first)..read(end))
}

/// Starts a loop in a region, and hands out this thread's first chunk.
///
/// The arguments are the bounds, then what `schedule` needs, then two pointers for the chunk. The bounds
/// of a `doacross` loop are a count of dimensions and their sizes.
#[inline(never)]
pub fn start(call: &Call, width: Width, schedule: Schedule, is_doacross: bool, mut flags: u32) -> usize {
    let thread = Thread::current();
    let (site, runtime) = thread.locate(call.from, call.entry);
    let Some(region) = thread.own_region(runtime) else { return thread.forward(runtime, call) };
    let mut arguments = call.copied();
    let (iterations, at) = match (is_doacross, width, arguments) {
        // SAFETY: there is at least one size.
        (true, _, [_, sizes, ..]) => (signed(0, unsafe { *(sizes as *const usize) }, 1), 2),
        (_, Width::Long, [first, end, step, ..]) => (signed(first, end, step), 3),
        (_, Width::Unsigned, [is_up, first, end, step, ..]) => {
            let step = if is_up as u8 != 0 { step as i128 } else { -(step.wrapping_neg() as i128) };
            (Iterations::new(first as i128, end as i128, step), 4)
        }
    };
    let (kind, size, pointers) = match schedule {
        Schedule::Named(kind) => (Some(kind), arguments[at], at + 1),
        Schedule::Runtime => (None, 0, at),
        Schedule::Given => {
            flags |= if arguments[at] & MONOTONIC_BIT != 0 { flag::MONOTONIC } else { 0 };
            let kind = (arguments[at] & 0xff) as u64;
            ((kind::STATIC..=kind::GUIDED).contains(&kind).then_some(kind), arguments[at + 1], at + 2)
        }
    };
    let (first, end) = (arguments[pointers], arguments[pointers + 1]);
    if first == 0 {
        // The program divides this loop itself, and asks only for memory.
        thread.seat.note(if arguments[pointers + 3] != 0 { flag::SCAN } else { 0 });
        return thread.forward(runtime, call);
    }
    let (mut new, mut entry) = (Loop::new(runtime, iterations, kind, size as u64, flags), call.entry);
    if let Some(other) =
        new.has(flag::TUNABLE).then(|| region.other_schedule(site, Some(&thread.seat))).flatten()
    {
        // A `next` of another kind than the loop's would hand out iterations twice.
        let [_, start, next] = entries(other.0, new.has(flag::MONOTONIC), width);
        new = new.under(other, Some(next));
        if schedule == Schedule::Given {
            (arguments[at], arguments[at + 1]) =
                (arguments[at] & MONOTONIC_BIT | other.0 as usize, new.safe_chunk(other.1));
        } else {
            arguments[at..at + 3].copy_from_slice(&[new.safe_chunk(other.1), first, end]);
            entry = start;
        }
    }
    thread.begin_loop(site, || c"", &new);
    let ask = || thread.forward(runtime, &Call { entry, from: call.from, arguments: &arguments });
    thread.claim(ask, |answer, iterations| chunk(answer, iterations, first, end))
}

#[inline(always)]
pub fn next(call: &Call) -> usize {
    let (first, end) = (call.arguments[0], call.arguments[1]);
    Thread::current().next(call, |answer, iterations| chunk(answer, iterations, first, end))
}
