//! The loop that a thread is in, and the chunks that it is handed.
//!
//! The clock is read twice for each span. Where a loop has very many chunks, a span stands for several,
//! which bounds both the cost and the size of the recording. Every chunk is still counted and checked.

use core::cell::Cell;
use core::ffi::CStr;
use core::ops::Range;

use crate::entries::{Call, Entry};
use crate::log::{self, own_time, stamp};
use crate::runtime::Runtime;
use crate::sites::Site;
use crate::thread::Thread;
use crate::wire::{flag, kind, mode, scatter, tag};

/// The most spans in a launch. It halves each time that the loop has had this many more.
const MOST_SPANS: u64 = 1 << 16;
const LEAST_SPANS_A_THREAD: u64 = 4;

/// A loop's iterations, as values of its variable, which may wrap.
#[derive(Clone, Copy)]
pub struct Iterations {
    first: u64,
    /// Never 0.
    step: u64,
    is_down: bool,
    pub count: u64,
}

impl Iterations {
    /// Up to `end`, which is left out.
    #[inline(always)]
    pub fn new(first: i128, end: i128, step: i128) -> Self {
        let (is_down, step) = (step < 0, (step.unsigned_abs() as u64).max(1));
        let distance = if is_down { first - end } else { end - first }.clamp(0, u64::MAX.into()) as u64;
        Self {
            first: first as u64,
            step,
            is_down,
            count: if step == 1 { distance } else { distance.div_ceil(step) },
        }
    }

    /// How many iterations come before a value.
    #[inline(always)]
    pub fn before(&self, value: u64) -> u64 {
        let distance =
            if self.is_down { self.first.wrapping_sub(value) } else { value.wrapping_sub(self.first) };
        if self.step == 1 { distance } else { distance.div_ceil(self.step) }
    }
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub iterations: Iterations,
    pub kind: u64,
    pub chunk: u64,
    pub flags: u32,
    /// What is to be asked for chunks, in place of what the program calls.
    pub next: Option<Entry>,
}

impl Loop {
    /// `kind` is None for `schedule(runtime)`.
    #[inline(always)]
    pub fn new(
        runtime: &Runtime,
        iterations: Iterations,
        kind: Option<u64>,
        chunk: u64,
        mut flags: u32,
    ) -> Self {
        if kind != Some(kind::STATIC) && flags & flag::ORDERED == 0 {
            flags |= flag::TUNABLE;
        }
        let (kind, chunk) = kind.map(|kind| (kind, chunk)).unwrap_or_else(|| {
            let (kind, chunk, is_monotonic) = runtime.schedule();
            flags |= flag::RUNTIME | if is_monotonic && kind != kind::STATIC { flag::MONOTONIC } else { 0 };
            (kind, chunk)
        });
        Self { iterations, kind, chunk, flags, next: None }
    }

    pub fn has(&self, flag: u32) -> bool {
        self.flags & flag != 0
    }

    /// The chunk to ask for. libgomp multiplies it by the step, so one past the loop's end could wrap.
    pub fn safe_chunk(&self, chunk: u64) -> usize {
        chunk.min(self.iterations.count.max(1)) as usize
    }

    pub fn under(self, (kind, chunk): (u64, u64), next: Option<Entry>) -> Self {
        Self { kind, chunk, next, flags: self.flags | flag::OVERRIDDEN, ..self }
    }
}

/// The chunks that one event will stand for.
struct Span {
    start: Cell<u64>,
    first: Cell<u64>,
    end: Cell<u64>,
    chunks: Cell<u64>,
    iterations: Cell<u64>,
}

pub struct OpenLoop {
    /// None between loops.
    runtime: Cell<Option<&'static Runtime>>,
    /// Where the loop asks for its chunks from, or 0 if that is in doubt.
    asks_from: Cell<usize>,
    has_nested: Cell<bool>,
    is_replaced: Cell<bool>,
    next: Cell<Entry>,
    pub iterations: Cell<Iterations>,
    /// How many chunks make a span, or 0 if they are not recorded.
    merged: Cell<u64>,
    span: Span,
    fingerprint: Cell<u64>,
    spans: Cell<u64>,
    site: Cell<Option<&'static Site>>,
}

impl OpenLoop {
    /// Something nested has begun, whose calls may come from the same place as this loop's.
    pub fn doubt(&self) {
        self.has_nested.set(true);
        self.asks_from.set(0);
    }
}

impl Thread {
    #[inline(always)]
    pub fn begin_loop<'a>(&self, site: &'static Site, note: impl FnOnce() -> &'a CStr, new: &Loop) {
        self.abandon_loop();
        let (open, threads) = (&self.open, self.seat.threads.get());
        let slot = self.sites.announce(site, &self.log, note);
        let halvings = (site.spans.get() * threads / MOST_SPANS).min(63);
        let most = (MOST_SPANS >> halvings).max(LEAST_SPANS_A_THREAD * threads);
        let is_even = new.chunk > 0 && [kind::STATIC, kind::DYNAMIC].contains(&new.kind);
        let is_many = is_even && new.iterations.count > most.saturating_mul(new.chunk);
        let merged = if is_many { new.iterations.count.div_ceil(most * new.chunk) } else { 1 };
        open.merged.set(if log::is_on(mode::LOOPS_ONLY) { 0 } else { merged });
        open.runtime.set(self.seat.runtime());
        open.asks_from.set(0);
        open.has_nested.set(false);
        open.is_replaced.set(new.next.is_some());
        new.next.into_iter().for_each(|next| open.next.set(next));
        open.iterations.set(new.iterations);
        open.span.chunks.set(0);
        open.fingerprint.set(0);
        open.spans.set(0);
        open.site.set(Some(site));
        let [wall, own] = stamp();
        let flags = new.flags | self.seat.flags.take();
        self.log.write(tag::LOOP, slot, flags, [wall, own, new.kind, new.chunk, new.iterations.count]);
    }

    /// Asks for the loop's next chunk, or passes on a call that is another loop's. `chunk` reads the
    /// answer, as iterations counted from 0.
    #[inline(always)]
    pub fn next(&self, call: &Call, chunk: impl FnOnce(usize, &Iterations) -> Option<Range<u64>>) -> usize {
        let open = &self.open;
        let runtime = match open.runtime.get() {
            Some(runtime) if open.asks_from.get() == call.from && !self.is_inside.get() => runtime,
            _ => match self.runtime_of_next(call) {
                Ok(own) => own,
                Err(other) => return self.forward(other, call),
            },
        };
        let entry = if open.is_replaced.get() { open.next.get() } else { call.entry };
        self.claim(|| self.forward(runtime, &Call { entry, ..*call }), chunk)
    }

    #[inline(never)]
    fn runtime_of_next(&self, call: &Call) -> Result<&'static Runtime, &'static Runtime> {
        let (_, runtime) = self.locate(call.from, call.entry);
        if self.open.runtime.get().is_none() || self.own_region(runtime).is_none() {
            return Err(runtime);
        }
        if !self.open.has_nested.get() {
            self.open.asks_from.set(call.from);
        }
        Ok(runtime)
    }

    #[inline(always)]
    pub fn claim(
        &self,
        ask: impl FnOnce() -> usize,
        chunk: impl FnOnce(usize, &Iterations) -> Option<Range<u64>>,
    ) -> usize {
        let (open, span, merged) = (&self.open, &self.open.span, self.open.merged.get());
        let ended = (merged > 0 && span.chunks.get() == merged).then(own_time);
        let answer = ask();
        match chunk(answer, &open.iterations.get()) {
            Some(chunk) if merged > 0 => self.take(chunk, ended),
            Some(_) => {}
            None => self.end_loop(ended, 0),
        }
        answer
    }

    /// `ended` is when the last span ended, if it is full.
    #[inline(always)]
    pub fn take(&self, chunk: Range<u64>, ended: Option<u64>) {
        let (open, span) = (&self.open, &self.open.span);
        // A steal starts a new span, so that a span's iterations lie close together.
        let jumps = || {
            chunk.start.wrapping_sub(span.end.get())
                > open.iterations.get().count / 16 + 64 * span.iterations.get()
        };
        if ended.is_some() || span.chunks.get() == 0 || jumps() {
            self.end_span(ended);
            span.first.set(chunk.start);
            span.iterations.set(0);
            span.start.set(own_time());
        }
        span.end.set(chunk.end);
        span.chunks.set(span.chunks.get() + 1);
        span.iterations.set(span.iterations.get().wrapping_add(chunk.end.wrapping_sub(chunk.start)));
        open.fingerprint
            .set(open.fingerprint.get().wrapping_add(scatter(chunk.end).wrapping_sub(scatter(chunk.start))));
    }

    #[inline(always)]
    fn end_span(&self, ended: Option<u64>) {
        let Span { start, first, end, chunks, iterations } = &self.open.span;
        if chunks.get() > 0 {
            let ended = ended.unwrap_or_else(own_time);
            self.log.write(
                tag::SPAN,
                0,
                0,
                [start.get(), ended, first.get(), end.get(), chunks.take(), iterations.get()],
            );
            self.open.spans.set(self.open.spans.get() + 1);
        }
    }

    #[inline(never)]
    pub fn end_loop(&self, ended: Option<u64>, flags: u32) {
        let open = &self.open;
        if open.runtime.take().is_some() {
            let [wall, own] = stamp();
            self.end_span(ended.or(Some(own)));
            open.site.get().into_iter().for_each(|site| site.spans.set(site.spans.get() + open.spans.get()));
            self.log.write(tag::DONE, 0, flags | self.seat.flags.take(), [wall, own, open.fingerprint.get()]);
        }
    }

    /// Ends a loop that `cancel` has left.
    #[inline(always)]
    pub fn abandon_loop(&self) {
        if self.open.runtime.get().is_some() {
            self.end_loop(None, flag::LEFT_EARLY);
        }
    }
}
