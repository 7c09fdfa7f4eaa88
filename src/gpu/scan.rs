//! The hierarchical and single-pass scans.

use super::array::{Binding, pieces};
use super::capture::{LevelsKept, Logs};
use super::packs::{Reads, write_loads, write_stores};
use super::program::{Params, Pass, Prepared, Slot};
use super::shader::{Shader, wgsl};
use super::{DeviceArray, Extras, Gpu, WgslReducer, hook};
use crate::Result;
use crate::plan::{GpuScanPlan, Pyramid, SCAN_LANES, ScanMethod, Space};
use crate::trace::{Phase, Running};

/// Rounds of the hierarchical scan whose loads are in flight together.
const BATCH: u64 = 8;
/// Fruitless looks at a tile before its total is computed again.
const MOST_SPINS: u64 = 16;
const CACHE_LINE_WORDS: u64 = 32;
/// Padding makes a tile's slot at most this fraction of its output.
const TILE_TO_SLOT: u64 = 128;

/// One scan's shaders, before any device is involved.
#[derive(Clone, Copy)]
pub(super) struct Composer<'a> {
    pub plan: &'a GpuScanPlan,
    pub reducer: &'a WgslReducer,
    pub extras: &'a Extras,
}

impl Composer<'_> {
    fn start(&self, pack: u64, reads: Reads, exclusive: bool) -> Shader {
        let mut shader = self.extras.shader(self.reducer, &self.plan.group);
        // Only a block of items can lose its carry, and not a block of a level above them.
        let carry = hook::CARRY.under(self.extras.fault().filter(|_| reads != Reads::Values));
        shader.flag("EXCLUSIVE", exclusive).file(carry);
        write_loads(&mut shader, self.reducer, pack, reads, self.extras);
        write_stores(&mut shader, self.reducer, pack);
        shader
    }

    pub fn level(&self, pyramid: &Pyramid, number: usize) -> Shader {
        let (plan, per_thread) = (self.plan, pyramid.levels[number].per_thread);
        let reads = match number {
            0 if plan.in_place => Reads::ItemsInPlace { paid: self.extras.pays() },
            0 => Reads::Items { paid: self.extras.pays() },
            _ => Reads::Values,
        };
        // Where the network goes through workgroup memory, its barriers hide no load anyway.
        let batch =
            if plan.group.cluster < SCAN_LANES { 1 } else { per_thread.div_ceil(SCAN_LANES).min(BATCH) };
        // The final step takes whole rounds, so that its kernel serves many lengths.
        let per_thread =
            if number == pyramid.top() { per_thread.next_multiple_of(SCAN_LANES) } else { per_thread };
        let mut shader = self.start(1, reads, plan.exclusive && number == 0);
        shader.number("PER_THREAD", per_thread).number("BATCH", batch).marker("$batch", batch);
        shader.flag("COMMUTES", plan.cargo.commutes).file(wgsl!("hierarchical"));
        shader
    }

    pub fn single_pass(&self, rounds: u64, withhold: bool) -> Shader {
        let mut shader = self.start(
            self.plan.cargo.pack(),
            Reads::Items { paid: self.extras.pays() },
            self.plan.exclusive,
        );
        shader.number("ROUNDS", rounds).marker("$round", rounds).number("MOST_SPINS", MOST_SPINS);
        shader.number(
            "SLOT_WORDS",
            self.slot_words(rounds * self.plan.group.invocations() * self.plan.cargo.pack()),
        );
        shader.flag("WITHHOLD", withhold).file(wgsl!("mailbox")).file(wgsl!("single_pass"));
        shader
    }

    /// Each tile posts to a cache line of its own, since looks and posts that share one queue up.
    fn slot_words(&self, tile: u64) -> u64 {
        let words = self.reducer.words();
        (tile * words / TILE_TO_SLOT).min(CACHE_LINE_WORDS).max(2 * words)
    }
}

/// A scan in place reads `output`. If it is given an `input` too, each run starts by copying that.
pub fn prepare_scan<'a>(
    gpu: &'a Gpu,
    plan: &GpuScanPlan,
    reducer: &WgslReducer,
    (input, output): (Option<&DeviceArray>, &DeviceArray),
    extras: &Extras,
) -> Result<Prepared<'a>> {
    let composer = Composer { plan, reducer, extras };
    let mut prepared = Prepared::new(gpu, reducer, plan.cargo.length, extras);
    if let Some(input) = input.filter(|_| plan.in_place) {
        prepared.restores = input.pieces.iter().cloned().zip(output.pieces.iter().cloned()).collect();
    }
    let data = (&input.unwrap_or(output).pieces[..], &output.pieces[..]);
    match &plan.method {
        ScanMethod::Hierarchical(pyramid) => hierarchical(&mut prepared, composer, pyramid, data)?,
        &ScanMethod::SinglePass { rounds, tile, withhold } => {
            single_pass(&mut prepared, composer, (composer.single_pass(rounds, withhold), tile), data)?;
        }
    }
    Ok(prepared)
}

/// The pieces that a level is read from, and those that it is written to.
type Data<'a> = (&'a [Binding], &'a [Binding]);

/// The levels above the data lie in compact arrays of their own. Left in place, `stride` apart,
/// each entry would take a whole memory transaction, and could not be reached across bindings.
fn hierarchical(prepared: &mut Prepared, composer: Composer, pyramid: &Pyramid, data: Data) -> Result<()> {
    let (gpu, plan, top) = (prepared.gpu, composer.plan, pyramid.top());
    let array = |entries: u64| gpu.storage(entries.max(1) * plan.cargo.value_bytes);
    let above: Vec<_> =
        pyramid.levels[1..].iter().map(|level| (array(level.entries), array(level.entries))).collect();
    let nothing = array(0);
    let threads_in_group = plan.group.invocations() / SCAN_LANES;

    let ups = (0..top).map(|number| (number, true));
    for (number, going_up) in ups.chain((0..=top).rev().map(|number| (number, false))) {
        let level = &pyramid.levels[number];
        let kernel =
            gpu.kernel(&composer.level(pyramid, number), if going_up { "go_up" } else { "come_down" })?;
        let (name, threads) = match going_up {
            true => (pyramid.up_name(number), level.whole_threads()),
            false => (pyramid.down_name(number), level.threads),
        };
        let mut phase =
            Phase::new(name, level.space("workgroup", threads, threads_in_group), Running::Prefix, 1);
        phase.covers_input = number == 0 && !going_up;
        let capture = prepared.capture(phase, Logs::Order);
        let side =
            above.get(number).map_or(&nothing, |(totals, prefixes)| if going_up { totals } else { prefixes });
        let ((inputs, outputs), piece) = match number.checked_sub(1).map(|below| &above[below]) {
            None => (data, plan.piece),
            Some((totals, prefixes)) => {
                ((std::slice::from_ref(totals), std::slice::from_ref(prefixes)), u64::from(u32::MAX))
            }
        };

        let mut dispatches = Vec::new();
        for (index, entries) in pieces(level.entries, piece).enumerate() {
            let first_thread = entries.start / level.per_thread;
            let is_last = capture.phase.covers_input && entries.end == level.entries;
            // Even an empty scan runs one thread, which writes the total.
            let own_threads =
                (threads.min(entries.end.div_ceil(level.per_thread)) - first_thread).max(is_last.into());
            let params = Params {
                groups: own_threads.div_ceil(threads_in_group) as u32,
                first_group: (first_thread / threads_in_group) as u32,
                first_index: entries.start as u32,
                end: (entries.end - entries.start) as u32,
                first_thread: first_thread as u32,
                threads: own_threads as u32,
                is_last_piece: is_last.into(),
                ..Params::default()
            };
            let slots = [(Slot::Input, &inputs[index]), (Slot::Output, &outputs[index]), (Slot::Side, side)];
            dispatches.push(prepared.dispatch(&kernel, params, &capture, &slots, &[])?);
        }
        prepared.passes.push(Pass { dispatches, capture });
    }
    prepared.levels = LevelsKept::Pyramid(pyramid.clone(), above);
    Ok(())
}

fn single_pass(
    prepared: &mut Prepared,
    composer: Composer,
    (shader, tile): (Shader, u64),
    (inputs, outputs): Data,
) -> Result<()> {
    let (gpu, plan) = (prepared.gpu, composer.plan);
    let (kernel, length) = (gpu.kernel(&shader, "scan_tiles")?, plan.cargo.length);
    let space = Space::blocks("tile", length.div_ceil(tile), tile, length);
    let capture =
        prepared.capture(Phase::new("Single pass", space, Running::Prefix, 1).covering_input(), Logs::Tiles);
    let carries = gpu.storage((inputs.len() as u64 + 1) * plan.cargo.value_bytes);
    let mut dispatches = Vec::new();
    for (index, items) in pieces(length, plan.piece).enumerate() {
        let tiles = (items.end - items.start).div_ceil(tile).max(1);
        let mailbox = prepared.mailbox(tiles, composer.slot_words(tile));
        prepared.clears.push(mailbox.clone());
        let params = Params {
            groups: tiles as u32,
            first_group: (items.start / tile) as u32,
            first_index: items.start as u32,
            end: (items.end - items.start) as u32,
            piece: index as u32,
            is_last_piece: (items.end == length).into(),
            ..Params::default()
        };
        let slots = [
            (Slot::Input, &inputs[index]),
            (Slot::Output, &outputs[index]),
            (Slot::Side, &carries),
            (Slot::Mailbox, &mailbox),
        ];
        dispatches.push(prepared.dispatch(&kernel, params, &capture, &slots, &[])?);
    }
    prepared.passes.push(Pass { dispatches, capture });
    prepared.levels = LevelsKept::Tiles(tile);
    Ok(())
}
