//! What the items are part of: segments, or the rows of a matrix.

use std::path::PathBuf;
use std::sync::Arc;

use super::{Along, Array, Gaps, Opened, RowLengths, Segments, Sparse, Wanted};
use crate::error::refuse;
use crate::text::{counted, grouped, shape};
use crate::{Control, Result};

/// What a run asks to be made of its data.
#[derive(Clone, Debug, PartialEq)]
pub enum Shaping {
    Flat,
    Segments { cut: Cut, reverse: bool },
    Matrix { vector: Option<PathBuf>, lengths: RowLengths },
}

#[derive(Clone, Debug, PartialEq)]
pub enum Cut {
    /// All the items are one segment.
    Nowhere,
    Every(u64),
    /// A column's name, and how many of each key's characters count.
    AtKeys(String, Option<u64>),
    AlongAxis(i64),
}

#[derive(Clone, Debug, Default)]
pub enum Structure {
    #[default]
    Flat,
    Segments(Arc<Segments>, Arc<Order>),
    Matrix(Arc<Sparse>),
}

/// How the order of a run's items differs from the file's. An axis is moved last, so that its segments are
/// runs of items, and then all may be reversed.
#[derive(Debug, Default)]
pub struct Order {
    pub along: Option<Along>,
    pub is_reversed: bool,
    /// The segments with their missing items, if there are any.
    pub with_gaps: Option<Segments>,
}

impl Structure {
    #[cfg(feature = "gpu")]
    pub fn even_segments(length: u64, each: u64) -> Result<Self> {
        let lengths = (0..length.div_ceil(each)).map(|number| each.min(length - number * each));
        Ok(Self::Segments(Segments::new(length, lengths)?.into(), Arc::default()))
    }
}

impl Shaping {
    pub(super) fn key_column(&self) -> Option<(&str, Option<u64>)> {
        if let Self::Segments { cut: Cut::AtKeys(name, length), .. } = self {
            Some((name, *length))
        } else {
            None
        }
    }
}

impl Along {
    fn new(extents: Option<&[u64]>, axis: i64, numbers_per_item: u64) -> Result<Self> {
        let Some(mut shape) = extents.map(<[u64]>::to_vec) else {
            refuse!("--axis needs a .npy array; for other data, use --segments or --key-column");
        };
        if numbers_per_item > 1 && shape.pop() != Some(numbers_per_item) {
            refuse!(
                "an item takes {numbers_per_item} numbers here, so with --axis the last extent must be that"
            );
        }
        let rank = shape.len() as i64;
        if !(-rank..rank).contains(&axis) {
            refuse!(
                "there is no axis {axis}, since the array's items have {}",
                counted(rank as u64, "dimension")
            );
        }
        Ok(Self { shape, axis: axis.rem_euclid(rank) as usize })
    }

    pub fn extent(&self) -> u64 {
        self.shape[self.axis]
    }

    /// The extents of the other axes.
    pub fn others(&self) -> Vec<u64> {
        [&self.shape[..self.axis], &self.shape[self.axis + 1..]].concat()
    }

    fn stride(&self) -> u64 {
        self.shape[self.axis + 1..].iter().fold(1, |all, extent| all.saturating_mul(*extent))
    }
}

impl Order {
    fn transposes(&self) -> Option<&Along> {
        self.along.as_ref().filter(|along| along.stride() > 1 && along.extent() > 1)
    }

    pub fn is_the_files(&self) -> bool {
        !self.is_reversed && self.transposes().is_none()
    }

    /// From an item's index in the file to its index in the run, of `count`.
    fn moved(&self, count: u64) -> impl Fn(u64) -> u64 {
        let sides = self.transposes().map(|along| (along.extent(), along.stride()));
        move |index| {
            let index = sides.map_or(index, |(extent, stride)| {
                let (plane, within) = (index / (extent * stride), index % (extent * stride));
                plane * extent * stride + within % stride * extent + within / stride
            });
            if self.is_reversed { count - 1 - index } else { index }
        }
    }

    /// Puts items of `width` bytes into the run's order or, `backwards`, into the file's.
    pub fn apply(&self, bytes: &mut [u8], width: usize, backwards: bool, control: &Control) -> Result<()> {
        const STEP: u64 = 1 << 16;
        if self.transposes().is_none() {
            if self.is_reversed {
                let words: &mut [u32] = bytemuck::cast_slice_mut(bytes);
                words.reverse();
                words.chunks_mut(width / 4).for_each(<[u32]>::reverse);
            }
            return Ok(());
        }
        let (count, old) =
            ((bytes.len() / width) as u64, Array::from_slice::<u32>(bytemuck::cast_slice(bytes))?);
        let (moved, place) =
            (self.moved(count), |index: u64| index as usize * width..(index as usize + 1) * width);
        control.begin("Reordering", count);
        for index in 0..count {
            if index.is_multiple_of(STEP) {
                control.advance(STEP)?;
            }
            let (from, to) = if backwards { (moved(index), index) } else { (index, moved(index)) };
            bytes[place(to)].copy_from_slice(&old.bytes()[place(from)]);
        }
        Ok(())
    }

    /// The extent that the indices which an operator sees wrap round at.
    pub fn period(&self) -> Option<u64> {
        self.along.as_ref().filter(|_| self.with_gaps.is_none()).map(|along| along.extent().max(1))
    }

    /// The index that an operator sees for `item` of `length`: its place in the file, or along the axis.
    pub fn index_of(&self, item: u64, length: u64) -> u64 {
        let index = if self.is_reversed { length - 1 - item } else { item };
        self.period().map_or(index, |period| index % period)
    }

    /// Such an index, with the missing items counted.
    pub fn row_of(&self, index: u64, length: u64, missing: &Gaps) -> u64 {
        let Some(rows) = &self.with_gaps else { return index };
        let row =
            self.index_of(missing.position_of(self.index_of(index, length) as usize) as u64, rows.length);
        self.along.as_ref().map_or(row, |along| row % along.extent())
    }
}

/// The lengths of some segments: `listed`, or else `count` that are `each` long but for the last.
struct Lengths {
    listed: Vec<u64>,
    each: u64,
    count: u64,
}

impl Opened {
    /// Gives the data the structure that is wanted. `leave_out` closes its gaps, once it is in the run's order.
    pub fn shaped(
        mut self,
        wanted: &Wanted,
        leave_out: impl FnOnce(Self) -> Result<(Self, Gaps)>,
        control: &Control,
    ) -> Result<(Self, Gaps, Structure)> {
        let (cut, is_reversed) = match &wanted.shaping {
            Shaping::Segments { cut, reverse } => (cut, *reverse),
            Shaping::Matrix { vector, lengths } => {
                let (opened, sparse) = Sparse::open(self, (vector.as_deref(), *lengths), wanted, control)?;
                return Ok((opened, Gaps::default(), Structure::Matrix(sparse.into())));
            }
            Shaping::Flat => {
                self.note_flattening(wanted);
                return leave_out(self).map(|(opened, gaps)| (opened, gaps, Structure::Flat));
            }
        };
        let (rows, width) = (self.length, wanted.numbers_per_item as u64);
        let along = match cut {
            Cut::AlongAxis(axis) => Some(Along::new(self.shape.as_deref(), *axis, width)?),
            _ => None,
        };
        if along.is_none() {
            self.note_flattening(wanted);
        }
        let Lengths { listed, each, count } = self.lengths(cut, along.as_ref(), width)?;
        let mut order = Order { along, is_reversed, with_gaps: None };
        let (opened, gaps) = leave_out(self.reordered(&order, wanted, control)?)?;
        let in_rows = || {
            (0..count).map(|number| if is_reversed { count - 1 - number } else { number }).map(|number| {
                listed.get(number as usize).copied().unwrap_or_else(|| each.min(rows - number * each))
            })
        };
        let mut row = 0;
        let present = in_rows().map(|length| {
            row += length;
            gaps.present_before(row) - gaps.present_before(row - length)
        });
        let segments = Segments::new(opened.length, present)?;
        order.with_gaps = (opened.length < rows).then(|| Segments::new(rows, in_rows())).transpose()?;
        Ok((opened, gaps, Structure::Segments(segments.into(), order.into())))
    }

    fn note_flattening(&mut self, wanted: &Wanted) {
        let Some(mut extents) = self.shape.clone() else { return };
        extents.pop_if(|last| wanted.numbers_per_item > 1 && *last == wanted.numbers_per_item as u64);
        if extents.iter().filter(|extent| **extent > 1).count() > 1 {
            let note = format!("The array of {} was flattened, row after row.", shape(&extents));
            self.notes.push(note + " To reduce or scan along one axis, give --axis.");
        }
    }

    fn lengths(&mut self, cut: &Cut, along: Option<&Along>, width: u64) -> Result<Lengths> {
        let even = |each, count| Ok(Lengths { listed: Vec::new(), each, count });
        match (cut, along, self.key_starts.take()) {
            (_, Some(along), _) => {
                let count = along.others().iter().fold(1, |all: u64, extent| all.saturating_mul(*extent));
                crate::host::reserve(
                    "the segments",
                    if along.extent() == 0 { count.saturating_mul(16) } else { 0 },
                )?;
                even(along.extent(), count)
            }
            (Cut::Every(each), ..) => even(*each, self.length.div_ceil(*each)),
            (Cut::AtKeys(..), _, Some(starts)) => {
                if let Some(start) = starts.iter().find(|start| !start.is_multiple_of(width)) {
                    refuse!(
                        "the key changes after number {}, inside an item of {width} numbers",
                        grouped(*start)
                    );
                }
                let ends = starts.iter().skip(1).copied().chain([self.length * width]);
                let listed =
                    Vec::from_iter(starts.iter().zip(ends).map(|(start, end)| (end - start) / width));
                Ok(Lengths { count: listed.len() as u64, listed, each: 0 })
            }
            (Cut::AtKeys(..), ..) => {
                refuse!("--key-column needs a table; for other data, use --segments or --axis")
            }
            (Cut::Nowhere | Cut::AlongAxis(_), ..) => even(self.length, 1),
        }
    }

    fn reordered(mut self, order: &Order, wanted: &Wanted, control: &Control) -> Result<Self> {
        if order.is_the_files() {
            return Ok(self);
        }
        let (mut gaps, mut notes) = (std::mem::take(&mut self.gaps), std::mem::take(&mut self.notes));
        let (width, moved) = (wanted.numbers_per_item, order.moved(self.length));
        gaps.reorder(|number| moved((number / width) as u64) as usize * width + number % width);
        let mut array = self.load(control)?;
        let bytes = width * array.element().bytes();
        order.apply(array.bytes_mut(), bytes, false, control)?;
        notes.push(format!(
            "The items were {} before the run, outside its time. The plan and the trace count them in that order.",
            if order.transposes().is_some() { "put in order along the axis" } else { "reversed" }
        ));
        let mut opened = Self::with_gaps(array, gaps, wanted)?;
        opened.notes = notes;
        Ok(opened)
    }
}
