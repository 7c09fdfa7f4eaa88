//! Each thread counts the digits of its block, and then moves its keys to the places that the scanned counts give it.

use std::ops::Range;
use std::sync::Mutex;

use bytemuck::{cast_slice, cast_slice_mut};

use super::plan::Digits;
use super::scatter::{Bins, Digit, RADIX};
use super::{COUNT, MOVE, pass_name, skipping_note};
use crate::cpu::{ArrayScan, Job, Workers, lock};
use crate::data::Array;
use crate::op::{Element, ElementType, Value, sort_key, with_element};
use crate::pattern::CpuEngine;
use crate::plan::{RangePlan, Space};
use crate::trace::{Log, Pass, Record, Running, Span, Track};
use crate::{Result, host};

pub struct CpuPlan {
    sorter: Sorter,
    /// Kept from one repeat to the next: keys, and for an argsort more keys and indices.
    spares: Mutex<Vec<Array>>,
}

impl CpuPlan {
    pub fn new(plan: RangePlan, digits: Digits) -> Self {
        Self { sorter: Sorter { plan, digits }, spares: Mutex::default() }
    }
}

impl CpuEngine for CpuPlan {
    fn execute(&self, job: Job, array: ArrayScan, record: &mut impl Record) -> Result<Value> {
        let (Sorter { plan, digits: Digits { element, argsort, .. } }, mut spares) =
            (self.sorter, lock(&self.spares));
        let wanted = [element, element, ElementType::U32].into_iter().take(if argsort { 3 } else { 1 });
        for element in wanted.skip(spares.len()) {
            spares.push(Array::zeroed(element, plan.count)?);
        }
        let (keys, indices) = match &mut spares[..] {
            [first, second, indices] => (
                [first.bytes_mut(), second.bytes_mut()],
                Some([array.output, indices.bytes_mut()].map(cast_slice_mut)),
            ),
            spares => ([array.output, spares[0].bytes_mut()], None),
        };
        with_element!(element, T => {
            self.sorter.run::<T>(job.workers, Some(cast_slice(job.input)), keys.map(cast_slice_mut), indices, record)?
        });
        Ok(plan.count.into())
    }
}

#[derive(Clone, Copy)]
pub struct Sorter {
    plan: RangePlan,
    digits: Digits,
}

impl Sorter {
    /// For the library, whose digits are bytes.
    pub fn new(plan: RangePlan, element: ElementType) -> Self {
        Self { plan, digits: Digits { element, bits: RADIX.ilog2(), argsort: false, is_unstable: false } }
    }

    pub fn sort<T: Element>(&self, workers: Workers, keys: &mut [T], record: &mut impl Record) -> Result<()> {
        let mut spare = host::zeroed("the sort's copy", self.plan.count)?;
        self.run(workers, None, [keys, &mut spare], None, record)
    }

    pub fn argsort<T: Element>(
        &self,
        workers: Workers,
        keys: &[T],
        record: &mut impl Record,
    ) -> Result<Vec<u32>> {
        let (what, count) = ("the sort's copies", self.plan.count);
        let (mut first, mut second) = (host::zeroed(what, count)?, host::zeroed(what, count)?);
        let (mut indices, mut spare) = (host::zeroed(what, count)?, host::zeroed(what, count)?);
        self.run(workers, Some(keys), [&mut first, &mut second], Some([&mut indices, &mut spare]), record)?;
        Ok(indices)
    }

    /// Leaves the keys, and any indices, in the first array of each pair. Without `input`, they start there too.
    fn run<T: Element>(
        &self,
        workers: Workers,
        mut input: Option<&[T]>,
        mut keys: [&mut [T]; 2],
        mut indices: Option<[&mut [u32]; 2]>,
        record: &mut impl Record,
    ) -> Result<()> {
        let digit = |number| Digit { number, bits: self.digits.bits };
        let (counts, differing) = self.count(workers, digit(0), input.unwrap_or(keys[0]), record)?;
        let differs = |own: &Digit| own.of_key(differing) != 0 || (differing, own.number) == (0, 0);
        let moving = Vec::from_iter((0..self.digits.passes()).map(digit).filter(differs));
        // The keys go to and fro, so the first move decides where they end.
        let mut to = usize::from(input.is_none() || moving.len().is_multiple_of(2));
        let ends_in_the_spare = input.is_none() && !moving.len().is_multiple_of(2);
        for &digit in &moving {
            keys.rotate_left(to);
            indices.iter_mut().for_each(|pair| pair.rotate_left(to));
            let [target, source] = &mut keys;
            let from = input.unwrap_or(source);
            let recounted = (digit.number > 0).then(|| self.count(workers, digit, from, record)).transpose();
            let own = indices
                .as_mut()
                .map(|[target, source]| (input.is_none().then_some(&**source), &mut **target));
            let moved = recounted.and_then(|recounted| {
                let counts = recounted.as_ref().map_or(&counts, |(counts, _)| counts);
                self.scatter(workers, (digit, counts), (from, target), own, record)
            });
            // A cancel must not leave the caller's own keys half overwritten.
            moved.inspect_err(|_| target.copy_from_slice(from))?;
            (input, to) = (None, 1);
        }
        if let ([sorted, own], true) = (keys, ends_in_the_spare) {
            own.copy_from_slice(sorted);
        }
        if let Some(live) = record.live() {
            skipping_note(moving.len() as u32, self.digits.passes())
                .into_iter()
                .for_each(|note| live.note(note));
        }
        Ok(())
    }

    fn pass(&self, step: &str, digit: Digit) -> Pass {
        Pass::new(
            pass_name(step, digit.number),
            Space::items(self.plan.count),
            Running::Prefix,
            self.plan.chunk,
        )
    }

    /// Runs a pass, calling `step` on each chunk with its worker's state.
    fn drive<S: Send, P: Record>(
        &self,
        workers: Workers,
        pass: impl FnOnce() -> Pass,
        states: impl Iterator<Item = S>,
        record: &mut P,
        step: &(dyn Fn(&mut S, Range<u64>) + Sync),
    ) -> Result<Vec<S>> {
        record.open(self.plan.chunks, 0, pass);
        workers.drive(&self.plan, record, states, |state, log, claim| {
            let (start, units) = (log.now(), self.plan.units(claim.chunks));
            step(state, units.clone());
            log.on_record(|log| {
                log.ran_for(start, units.end - units.start, Span { units, ..Span::default() })
            });
        })
    }

    /// Each worker's count of each digit, and the bits in which any two keys differ.
    fn count<T: Element>(
        &self,
        workers: Workers,
        digit: Digit,
        keys: &[T],
        record: &mut impl Record,
    ) -> Result<(Vec<[u32; RADIX]>, u64)> {
        let first = keys.first().map_or(0, |key| sort_key(*key));
        let pass = || Pass { covers_input: digit.number == 0, ..self.pass(COUNT, digit) };
        let states = (0..self.plan.workers).map(|_| (Box::new([[0; RADIX]; 4]), 0));
        let counted = self.drive(workers, pass, states, record, &|(counts, differing), items| {
            *differing |= digit.count(&keys[items.start as usize..items.end as usize], first, counts);
        })?;
        let sum = |counts: &[[u32; RADIX]; 4]| {
            std::array::from_fn(|digit| counts.iter().map(|own| own[digit]).sum())
        };
        Ok((
            counted.iter().map(|(counts, _)| sum(counts)).collect(),
            counted.iter().fold(0, |all, (_, own)| all | own),
        ))
    }

    /// `indices` are where the keys came from, unless that is where they are, and their next array.
    fn scatter<T: Element>(
        &self,
        workers: Workers,
        (digit, counts): (Digit, &[[u32; RADIX]]),
        (from, mut to): (&[T], &mut [T]),
        indices: Option<(Option<&[u32]>, &mut [u32])>,
        record: &mut impl Record,
    ) -> Result<()> {
        let (origins, mut indices) = indices.unzip();
        let mut bins =
            Vec::from_iter(counts.iter().map(|_| Bins::new(digit, origins, self.digits.is_unstable)));
        // The exclusive scan of the counts, digit by digit and within a digit worker by worker.
        let (mut first_places, mut place) = (Vec::new(), 0);
        for own in 0..1 << digit.bits {
            first_places.push(place);
            for (bins, count) in bins.iter_mut().zip(counts.iter().map(|counts| counts[own])) {
                let indices = indices.as_mut().and_then(|all| all.split_off_mut(..count as usize));
                bins.add(
                    place,
                    to.split_off_mut(..count as usize).unwrap_or_default(),
                    indices.unwrap_or_default(),
                );
                place += count;
            }
        }
        let plan = &self.plan;
        let watched =
            record.live().map_or(0..0, |_| Track::watched(plan.count, plan.units(plan.block(0)).end));
        let states = bins
            .into_iter()
            .enumerate()
            .map(|(worker, bins)| (bins, plan.units(plan.block(worker)).end, Vec::new()));
        let moved =
            self.drive(workers, || self.pass(MOVE, digit), states, record, &|(bins, end, places), items| {
                let [first, last] =
                    [watched.start, watched.end].map(|edge| edge.clamp(items.start, items.end));
                bins.take(from, items.start..first);
                for item in first..last {
                    places.push(bins.next_place(from[item as usize]));
                    bins.take(from, item..item + 1);
                }
                bins.take(from, last..items.end);
                if items.end == *end {
                    bins.flush_all();
                }
            })?;
        if let Some(live) = record.live() {
            let keys = &from[watched.start as usize..watched.end as usize];
            live.track(Track::INPUT, watched.start, keys.iter().copied());
            live.track(Track::DIGIT, watched.start, keys.iter().map(|key| digit.of(*key) as u32));
            live.track(Track::PLACE, watched.start, moved.iter().flat_map(|(_, _, places)| places).copied());
            live.track(Track::FIRST_PLACE, 0, first_places.into_iter().chain([place]));
        }
        Ok(())
    }
}
