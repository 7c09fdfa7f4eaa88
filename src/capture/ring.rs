//! Reads one thread's events into its parts: its share of a loop, or of the code between two calls to
//! the runtime.
//!
//! The program can write over the ring, so nothing that is read from it is trusted.

use std::collections::VecDeque;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::sites::{Address, Known, Sites};
use super::wire::{Header, MOST_TEXT_BYTES, RING_WORDS, Ring, SITE_SLOTS, flag, tag};

/// Times are still in the clock's ticks.
#[derive(Clone, Copy, Default)]
pub struct Stamp {
    pub wall: u64,
    pub own: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Boundary {
    /// The region's start or end.
    #[default]
    Region,
    Loop,
    Barrier,
}

/// Several are copied for each region, which is quickest while one takes no more than 128 bytes.
#[derive(Clone, Copy, Default)]
pub struct Part {
    pub region: u64,
    /// Every thread of a team meets the same parts in the same order.
    pub position: u32,
    pub thread: u16,
    pub threads: u16,
    pub flags: u32,
    pub start: Stamp,
    pub end: Stamp,
    pub opened_by: Boundary,
    pub closed_by: Boundary,
    pub is_loop: bool,
    /// The call that started a loop, or the last call before other code.
    pub opener: Known,
    /// The barrier that ended it.
    pub closer: Known,
    /// The region's code, and on its first thread the caller and the label.
    pub code: Known,
    pub caller: Known,
    pub label: Known,
    /// When the thread left that barrier, or the first thread left the region.
    pub resumed: u64,
    /// When the first thread started the region.
    pub forked: u64,
    pub kind: u8,
    pub chunk: u64,
    pub iterations: u64,
    pub fingerprint: u64,
    pub spans: u32,
    /// Some(whether it is in the right place) for a share of a static loop with a chunk.
    pub dealt: Option<bool>,
}

const _: () = assert!(size_of::<Part>() <= 128);

#[derive(Clone, Copy)]
pub struct Span {
    pub start: u64,
    pub end: u64,
    pub first: u64,
    pub after: u64,
    pub chunks: u64,
    pub iterations: u64,
}

#[derive(Default)]
pub struct Reader {
    pub process: u64,
    pub rank: Option<u64>,
    pub parts: VecDeque<Part>,
    pub spans: VecDeque<Span>,
    /// The last region that this thread started and saw end.
    pub joined: Option<u64>,
    slots: Vec<Known>,
    /// What the thread is in the middle of, if `is_open`.
    part: Part,
    is_open: bool,
    has_ended: bool,
}

struct Words<'a> {
    words: &'a [AtomicU64; RING_WORDS],
    at: u64,
}

impl Words<'_> {
    #[inline]
    fn next(&mut self) -> u64 {
        self.at = self.at.wrapping_add(1);
        self.words[self.at as usize % RING_WORDS].load(Relaxed)
    }

    #[inline]
    fn stamp(&mut self) -> Stamp {
        Stamp { wall: self.next(), own: self.next() }
    }

    fn text(&mut self) -> Vec<u8> {
        let length = (self.next() as usize).min(MOST_TEXT_BYTES);
        (0..length.div_ceil(8)).flat_map(|_| self.next().to_le_bytes()).take(length).collect()
    }
}

impl Reader {
    pub fn read(&mut self, ring: &Ring, words: &[AtomicU64; RING_WORDS], sites: &mut Sites) {
        let (written, mut at) = (ring.written.load(Acquire), ring.read.load(Relaxed));
        let end = written.min(at.saturating_add(RING_WORDS as u64));
        // The lines are in another core's cache. Loads that need no other's answer fetch them side by side.
        std::hint::black_box(
            (at..end).step_by(8).fold(0, |all, at| all | words[at as usize % RING_WORDS].load(Relaxed)),
        );
        while at < end {
            let (tag, slot, flags, count) = Header(words[at as usize % RING_WORDS].load(Relaxed)).parts();
            self.take(tag, slot % SITE_SLOTS, flags, Words { words, at }, sites);
            at = at.saturating_add(1 + count as u64);
        }
        ring.read.store(written, Release);
    }

    #[inline]
    fn take(&mut self, tag: u8, slot: usize, flags: u32, mut words: Words, sites: &mut Sites) {
        let site = self.slots.get(slot).copied().unwrap_or_default();
        match tag {
            tag::HELLO => self.rank = words.next().checked_sub(1),
            tag::SITE => {
                let (offset, module, runtime, note) =
                    (words.next(), words.text(), words.text(), words.text());
                self.slots.resize(SITE_SLOTS, Known::default());
                self.slots[slot] = sites.address(Address { offset, module, runtime, note });
            }
            tag::LABEL => self.part.label = sites.label(words.text()),
            tag::FORK => (self.part.caller, self.part.forked) = (site, words.next()),
            tag::ENTER => {
                let (region, place, Part { caller, label, forked, .. }) =
                    (words.next(), words.next(), self.part);
                let (thread, threads, start) = (place as u16, (place >> 32) as u16, words.stamp());
                let part =
                    Part { region, thread, threads, flags, start, caller, label, forked, ..Part::default() };
                (self.part, self.is_open, self.has_ended) =
                    (Part { code: site, opener: site, ..part }, true, false);
            }
            _ if !self.is_open => {}
            tag::LOOP => {
                let stamp = words.stamp();
                self.close(stamp, Boundary::Loop, flags & BEFORE_LOOP);
                self.begin_next(stamp, Boundary::Loop, site);
                let part = &mut self.part;
                (part.is_loop, part.flags) = (true, part.flags | flags & !BEFORE_LOOP);
                (part.kind, part.chunk, part.iterations) = (words.next() as u8, words.next(), words.next());
            }
            tag::SPAN => {
                let [start, end, first, after, chunks, iterations] = std::array::from_fn(|_| words.next());
                self.spans.push_back(Span { start, end, first, after, chunks, iterations });
                self.part.spans = self.part.spans.saturating_add(1);
            }
            tag::DEALT => {
                self.part.dealt = Some(self.part.is_dealt_in_turn(words.next(), words.next(), words.next()))
            }
            tag::DONE => {
                let stamp = words.stamp();
                self.part.fingerprint = words.next();
                self.close(stamp, Boundary::Loop, flags);
                self.begin_next(stamp, Boundary::Loop, self.part.opener);
            }
            tag::ARRIVE => {
                self.part.closer = if flags & flag::TAIL_CALL == 0 { site } else { Known::default() };
                self.close(words.stamp(), Boundary::Barrier, flags);
            }
            tag::RESUME => {
                let stamp = words.stamp();
                self.part.resumed = stamp.wall;
                let is_last = self.part.flags & flag::TAIL_CALL != 0;
                self.begin_next(stamp, Boundary::Barrier, self.part.closer);
                self.part.flags |= if is_last { flag::NO_CODE } else { 0 };
            }
            tag::LEAVE => {
                self.close(words.stamp(), Boundary::Region, flags);
                if self.part.thread != 0 {
                    self.finish();
                }
            }
            tag::JOIN => {
                self.part.resumed = words.next();
                self.finish();
            }
            _ => {}
        }
    }

    #[inline]
    fn close(&mut self, end: Stamp, closed_by: Boundary, flags: u32) {
        (self.part.end, self.part.closed_by, self.has_ended) = (end, closed_by, true);
        self.part.flags |= flags;
    }

    #[inline]
    fn begin_next(&mut self, start: Stamp, opened_by: Boundary, opener: Known) {
        self.parts.push_back(self.part);
        let Part { region, position, thread, threads, flags, code, caller, label, .. } = self.part;
        let next = Part {
            region,
            thread,
            threads,
            code,
            caller,
            label,
            start,
            opened_by,
            opener,
            ..Part::default()
        };
        (self.part, self.has_ended) =
            (Part { position: position.wrapping_add(1), flags: flags & flag::LLVM, ..next }, false);
    }

    fn finish(&mut self) {
        self.parts.push_back(self.part);
        self.is_open = false;
        if self.part.thread == 0 {
            self.joined = Some(self.part.region);
        }
    }

    /// Ends whatever the thread was in when it died, which was no later than `now`.
    pub fn interrupt(&mut self, now: u64, is_profile: bool) {
        if self.is_open {
            if !self.has_ended {
                let last = self
                    .spans
                    .back()
                    .filter(|_| self.part.spans > 0)
                    .map_or(self.part.start.own, |span| span.end);
                let end = Stamp { wall: now, own: if is_profile { last } else { now } };
                self.close(end, Boundary::Region, flag::LEFT_EARLY);
            }
            self.part.resumed = now;
            self.finish();
        }
    }

    pub fn drop_front(&mut self) {
        let spans = self.parts.pop_front().map_or(0, |part| part.spans as usize);
        if spans > 0 {
            self.spans.drain(..spans.min(self.spans.len()));
        }
    }
}

/// The flags of a loop's first event that tell of the code before it.
const BEFORE_LOOP: u32 =
    flag::TASKS | flag::SINGLE | flag::SECTIONS | flag::NESTED | flag::NO_CODE | flag::SCAN;

impl Part {
    /// Whether the thread's first chunk and stride are those of chunks that are dealt round the team.
    fn is_dealt_in_turn(&self, first: u64, size: u64, stride: u64) -> bool {
        let round = self.chunk.saturating_mul(self.threads.into());
        let left = self.iterations.saturating_sub(first);
        // With no second chunk, any stride that leaves the loop will do.
        first == self.chunk.saturating_mul(self.thread.into())
            && size.min(left) == self.chunk.min(left)
            && stride.min(left) == round.min(left)
    }
}
