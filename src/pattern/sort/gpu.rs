//! Three dispatches for each digit. No workgroup waits for another.

use super::plan::GpuPlan;
use super::scatter::Digit;
use super::{COUNT, MOVE, SCAN, pass_name, skipping_note};
use crate::Result;
use crate::gpu::hook::Hook;
use crate::gpu::{
    Arrays, Binding, ComputePass, Extras, GpuEngine, Logged, Logs, Params, Prepared, Shader, Shape, Slot,
    WgslReducer,
};
use crate::op::{Arithmetic, Number, Operation, with_element};
use crate::plan::Space;
use crate::spec::Fault;
use crate::trace::{Pass, Running, Trace, Track};

/// A key's rank among the keys of one round that share its digit. `peers` leaves out any padding.
const RANK: Hook = Hook {
    sound: "fn hook_rank(below: u32, peers: u32) -> u32 { return below; }",
    broken: &[(
        Fault::UnstableScatter,
        "fn hook_rank(below: u32, peers: u32) -> u32 { return select(below, peers - 1u - below, below < peers); }",
    )],
};

/// Where the parts of `tables` begin, in words. It mirrors `keys.wgsl`.
#[derive(Clone, Copy)]
struct Tables {
    totals: u64,
    seen: u64,
    counts: u64,
    end: u64,
}

/// A watched key's two halves, and its place.
const SEEN_WORDS: u64 = 3;

impl GpuPlan {
    fn radix(&self) -> u64 {
        1 << self.digits.bits
    }

    fn blocks(&self) -> u64 {
        self.problem.length.div_ceil(self.block)
    }

    fn watched(&self) -> std::ops::Range<u64> {
        Track::watched(self.problem.length, self.block)
    }

    fn tables(&self) -> Tables {
        let (totals, passes) = (2, u64::from(self.digits.passes()));
        let seen = totals + passes * self.radix();
        let counts = seen + passes * SEEN_WORDS * self.watched().count() as u64;
        Tables { totals, seen, counts, end: counts + self.radix() * self.blocks() }
    }

    /// The tracks of each digit that moved the keys.
    fn read_tracks(&self, logged: &Logged, tables: &Binding, trace: &mut Trace) -> Result<()> {
        let (Tables { totals, seen, counts, .. }, watched) = (self.tables(), self.watched());
        let (words, element) = (logged.words(tables, 0..counts)?, self.digits.element);
        let wide = |pair: &[u32]| u64::from(pair[0]) | u64::from(pair[1]) << 32;
        let (differing, mut moved) = (wide(&words), 0);
        let each = SEEN_WORDS as usize * watched.clone().count();
        for digit in (0..self.digits.passes()).map(|number| Digit { number, bits: self.digits.bits }) {
            if digit.of_key(differing) == 0 && (differing, digit.number) != (0, 0) {
                continue;
            }
            let (number, pass) = (digit.number as usize, 3 * digit.number as usize + 2);
            let seen = words[seen as usize + number * each..][..each].chunks(SEEN_WORDS as usize);
            let keys = seen.clone().map(|own| Number::from_raw(element, wide(own)));
            let digits = keys.clone().map(|key| with_element!(element, T => digit.of(T::cast(key))) as u32);
            let totals = words[totals as usize + (number << digit.bits)..][..1 << digit.bits].iter();
            let ends = totals.scan(0u32, |place, total| {
                *place = place.wrapping_add(*total);
                Some(*place)
            });
            trace.tracks.extend([
                Track::new(Track::INPUT, pass, watched.start, keys),
                Track::new(Track::DIGIT, pass, watched.start, digits),
                Track::new(Track::PLACE, pass, watched.start, seen.map(|own| own[2])),
                Track::new(Track::FIRST_PLACE, pass, 0, [0].into_iter().chain(ends)),
            ]);
            moved += 1;
        }
        trace.notes.extend(skipping_note(moved, self.digits.passes()));
        Ok(())
    }
}

impl GpuEngine for GpuPlan {
    fn reducer(&self, _: &Operation) -> Result<WgslReducer> {
        WgslReducer::counting(self.digits.element, |shader| {
            _ = shader.line("fn lift(item: Item, index: u32) -> Value { return 1u; }")
        })
    }

    fn input(&self) -> Shape {
        Shape::of_items(&self.problem, self.problem.length.max(1))
    }

    fn output(&self) -> Option<Shape> {
        Some(Shape::whole(self.problem.length, if self.digits.argsort { 4 } else { self.problem.item_bytes }))
    }

    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader> {
        let (mut shader, invocations) = (extras.shader(reducer, &self.group), self.group.invocations());
        shader
            .number("DIGIT_BITS", self.digits.bits.into())
            .number("PASSES", self.digits.passes().into())
            .number("BAND", self.band)
            .number("ROUNDS", self.rounds)
            .flag("ARGSORT", self.digits.argsort)
            .flag("SUBGROUP_IS_BAND", self.subgroup_is_band)
            .flag("WATCHES", extras.record)
            .marker("$round", self.rounds)
            .marker("$band", invocations / self.band)
            .marker("$slot", self.radix().div_ceil(self.band))
            .marker("$bit", self.digits.bits.into())
            .marker("$owned", self.radix().div_ceil(invocations))
            .file(extras.hook(&RANK))
            .file(include_str!("keys.wgsl"))
            .file(if self.group.cluster > 1 {
                include_str!("by_ballots.wgsl")
            } else {
                include_str!("by_masks.wgsl")
            })
            .file(include_str!("count.wgsl"))
            .file(include_str!("move.wgsl"));
        vec![shader]
    }

    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        let (gpu, length, output) = (prepared.gpu, self.problem.length, &arrays.output.pieces[0]);
        let spare = |width: u64| gpu.guarded(|| Ok(gpu.storage((length * width).max(8))));
        let (key, tables) = (self.problem.item_bytes, gpu.storage(4 * self.tables().end));
        let (keys, indices) = match self.digits.argsort {
            true => (spare(key)?, [output.clone(), spare(4)?]),
            false => (output.clone(), [spare(0)?, spare(0)?]),
        };
        let slots = [Slot::Input, Slot::Output, Slot::Scratch, Slot::Structure, Slot::Extra, Slot::Mailbox];
        let [first, second] = indices;
        prepared.shared.extend(slots.into_iter().zip([
            arrays.input.pieces[0].clone(),
            keys,
            spare(key)?,
            first,
            second,
            tables.clone(),
        ]));
        prepared.clears.push(Binding { size: 4 * self.tables().totals, ..tables.clone() });
        prepared.watched = self.watched();
        for digit in 0..self.digits.passes() {
            for (step, entry) in [(COUNT, "count"), (SCAN, "scan_counts"), (MOVE, "move_keys")] {
                let space = match step {
                    SCAN => Space::blocks("digit", self.radix(), 1, 0),
                    _ => Space::blocks("block", self.blocks(), self.block, length),
                };
                let (groups, pass) =
                    (space.count as u32, Pass::new(pass_name(step, digit), space, Running::Prefix, 1));
                let capture = prepared
                    .capture(Pass { covers_input: (step, digit) == (COUNT, 0), ..pass }, Logs::Phases(&[]));
                let params = Params {
                    groups,
                    end: length as u32,
                    row: self.block as u32,
                    league: self.blocks() as u32,
                    piece: digit,
                    ..Params::default()
                };
                let dispatches =
                    vec![prepared.dispatch(&gpu.kernel(&shaders[0], entry)?, params, &capture, &[], &[])?];
                prepared.passes.push(ComputePass { dispatches, capture });
            }
        }
        let plan = *self;
        prepared.epilogues.push(Box::new(move |logged, trace| plan.read_tracks(&logged, &tables, trace)));
        Ok(())
    }
}
