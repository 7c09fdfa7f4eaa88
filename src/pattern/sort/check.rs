//! Checks a sort with comparisons alone: its order, that no key was lost or made, and that ties kept their order.

use std::cmp::Ordering;
use std::collections::HashMap;

use crate::data::{Array, Output, mix};
use crate::op::{ElementType, Layout, Number, Operation};
use crate::pattern::{Finished, Finisher, Written};
use crate::text::grouped;
use crate::trace::{Trace, Track};
use crate::verify::{Cause, Finding, verify_moves};
use crate::{Control, Result};

const STEP: usize = 1 << 16;

pub struct Sorted {
    pub length: u64,
    pub argsort: bool,
}

/// -0 ties with 0, and NaNs tie with each other, after everything else.
fn compare(a: Number, b: Number) -> Ordering {
    let (x, y) = (a.to_f64(), b.to_f64());
    match a.to_integer().zip(b.to_integer()) {
        Some((a, b)) => a.cmp(&b),
        None => x.partial_cmp(&y).unwrap_or_else(|| x.is_nan().cmp(&y.is_nan())),
    }
}

fn at(place: usize, complaint: String) -> Option<Finding> {
    let sentence = format!("Output {} {complaint}.", grouped(place as u64));
    Some(Finding { index: Some(place as u64), ..Finding::new(sentence) })
}

impl Finisher for Sorted {
    fn room(&self, operation: &Operation) -> (Layout, u64) {
        (Layout::plain(if self.argsort { ElementType::U32 } else { operation.element }), self.length)
    }

    fn finish(&self, run: Written, control: &Control) -> Result<Finished> {
        let Written { input, missing_rows, mut output, trace, .. } = run;
        control.begin("Verifying", self.length);
        let finding = self.first_flaw(input, &output, control)?;
        let finding = finding.map(|found| match trace.as_deref().and_then(first_swap) {
            Some(swap) => Finding {
                index: found.index,
                sentence: format!("{} {}", found.sentence, swap.sentence),
                ..swap
            },
            None => found,
        });
        if self.argsort && !missing_rows.positions().is_empty() {
            let indices: &mut [u32] = bytemuck::cast_slice_mut(output.bytes_mut());
            indices.iter_mut().for_each(|index| *index = missing_rows.position_of(*index as usize) as u32);
        }
        let sound = "The keys ascend, none is lost, and equal ones kept their order.";
        let verdict = verify_moves(finding, self.length.into(), trace.as_deref(), sound);
        Ok(Finished { result: self.length.into(), verdict, output })
    }
}

impl Sorted {
    fn first_flaw(&self, input: &Array, output: &Output, control: &Control) -> Result<Option<Finding>> {
        let (mut previous, mut fingerprint) = (None::<(Number, u64)>, 0u64);
        // Only zeros and NaNs can tie and yet be told apart.
        let mut ties = [false, true].map(|is_nan| {
            let is_alike =
                move |key: &Number| if is_nan { key.to_f64().is_nan() } else { key.to_f64() == 0.0 };
            (0..input.len()).map(|item| input.get(item)).filter(is_alike)
        });
        for place in 0..input.len() {
            if place.is_multiple_of(STEP) {
                control.advance(STEP as u64)?;
            }
            let own = output.number(place, 0);
            if self.argsort && own.raw() >= self.length {
                return Ok(at(place, format!("is {own}, which is the index of no key")));
            }
            let (key, index) =
                if self.argsort { (input.get(own.raw() as usize), own.raw()) } else { (own, place as u64) };
            match previous
                .replace((key, index))
                .map(|(last, last_index)| (compare(last, key), last, last_index))
            {
                Some((Ordering::Greater, last, _)) => {
                    return Ok(at(
                        place,
                        format!("has the key {key}, which belongs before the {last} that it follows"),
                    ));
                }
                // Rising indices among ties also show that no index comes twice.
                Some((Ordering::Equal, _, last)) if last >= index => {
                    return Ok(at(
                        place,
                        format!("is index {index}, and follows index {last} with the same key"),
                    ));
                }
                _ => {}
            }
            if self.argsort {
                continue;
            }
            let is_nan = key.to_f64().is_nan();
            if (is_nan || key.to_f64() == 0.0)
                && ties[usize::from(is_nan)].next().map(Number::raw) != Some(key.raw())
            {
                return Ok(at(
                    place,
                    format!("has a {key} out of its order among the keys that it ties with"),
                ));
            }
            fingerprint = fingerprint.wrapping_add(mix(key.raw())).wrapping_sub(mix(input.get(place).raw()));
        }
        let lost = Finding::new("The keys ascend, but are not those of the input.".to_owned());
        Ok((fingerprint != 0).then(|| lost.because((Cause::LostWork, ""))))
    }
}

/// The first two recorded keys that had the same digit, and changed their order.
fn first_swap(trace: &Trace) -> Option<Finding> {
    trace.tracks(Track::PLACE).find_map(|places| {
        let (digits, mut latest) = (trace.track_in(Track::DIGIT, places.pass)?, HashMap::new());
        places.indices().find_map(|item| {
            let place = places.count(item)?;
            let (earlier, _) = latest.insert(digits.count(item)?, (item, place)).filter(|(_, other)| *other > place)?;
            let (pass, [first, second]) = (&trace.passes[places.pass], [earlier, item].map(grouped));
            let sentence = format!(
                "In \"{}\", the keys at {first} and {second} had the same digit and changed their order, so the move is not stable.",
                pass.name
            );
            Some(Finding::new(sentence).in_unit(trace, places.pass, pass.space.unit_of(item)?))
        })
    })
}
