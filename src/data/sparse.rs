//! Where a sparse matrix's entries lie, and the vector that it multiplies.

use std::path::Path;

use super::{Array, Opened, Shaping, Source, Wanted, mix, number};
use crate::error::{refuse, within};
use crate::named::named_enum;
use crate::op::{ElementType, Number};
use crate::text::{counted, grouped};
use crate::{Control, Error, Result, host};

/// Positions on the merged list of row ends and entries fit in 31 bits.
const MOST: u64 = (1 << 30) - 1;
const MEAN_LENGTH: u64 = 16;

named_enum! {
    /// The rows of a matrix that is made up.
    pub enum RowLengths as "row lengths" {
        /// Every row is as long
        Even = "even",
        /// Most rows are short, and the row of rank k has 1/k of the longest's entries
        PowerLaw = "power-law",
        /// One row has half of all the entries
        #[default]
        OneHeavy = "one-heavy",
    }
}

/// Compressed rows, less their values.
#[derive(Debug)]
pub struct Rows {
    /// How many columns there are.
    pub width: u64,
    /// Each row's first entry, and then the count of all.
    pub starts: Vec<u32>,
    pub columns: Vec<u32>,
}

#[derive(Debug)]
pub struct Sparse {
    pub rows: Rows,
    pub vector: Array,
}

pub fn check_size(rows: u64, columns: u64, entries: u64) -> Result<()> {
    let counts =
        [("the count of rows", rows), ("the count of columns", columns), ("the count of entries", entries)];
    counts
        .into_iter()
        .try_for_each(|(what, count)| within(what, count, 0..=MOST, "indices have 32 bits").map(drop))
}

impl Rows {
    /// A square matrix of `entries`, with its columns drawn at random.
    fn made_up(entries: u64, lengths: RowLengths) -> Result<Self> {
        let count = entries.div_ceil(MEAN_LENGTH).max(entries.div_ceil(4).min(MEAN_LENGTH)).max(1);
        check_size(count, count, entries)?;
        host::reserve("the matrix", 4 * (entries + count))?;
        let weight = |row: u64| match lengths {
            RowLengths::Even => 1.0,
            // A large prime step scatters the ranks.
            RowLengths::PowerLaw => 1.0 / ((row + count / 2) * 2_147_483_647 % count + 1) as f64,
            RowLengths::OneHeavy if row == count / 3 => (count - 1).max(1) as f64,
            RowLengths::OneHeavy => 1.0,
        };
        let (mut starts, mut columns) =
            (host::zeroed("the matrix", count + 1)?, host::zeroed("the matrix", entries)?);
        let (total, mut so_far) = ((0..count).map(weight).sum::<f64>(), 0.0);
        for row in 0..count {
            so_far += weight(row);
            starts[row as usize + 1] = (so_far / total * entries as f64).round() as u32;
        }
        (0..).zip(&mut columns).for_each(|(entry, column)| *column = (mix(entry) % count) as u32);
        Ok(Self { width: count, starts, columns })
    }

    /// The entries of a 2-D array that are not zero.
    fn of_dense(mut array: Array, height: u64, width: u64) -> Result<(Self, Array)> {
        check_size(height, width, array.len() as u64)?;
        let (mut starts, mut columns) = (host::zeroed("the matrix", height + 1)?, Vec::new());
        for row in 0..height as usize {
            for column in 0..width as usize {
                let value = array.get(row * width as usize + column);
                if value.to_f64() != 0.0 {
                    array.set(columns.len(), value);
                    host::grow("the matrix", &mut columns, 1)?;
                    columns.push(column as u32);
                }
            }
            starts[row + 1] = columns.len() as u32;
        }
        array.truncate(columns.len());
        Ok((Self { width, starts, columns }, array))
    }
}

impl Sparse {
    /// The matrix that `opened` holds or, failing that, one whose entries are its numbers.
    pub(super) fn open(
        mut opened: Opened,
        (vector, lengths): (Option<&Path>, RowLengths),
        wanted: &Wanted,
        control: &Control,
    ) -> Result<(Opened, Self)> {
        if !opened.gaps.positions().is_empty() {
            refuse!("a matrix cannot skip missing values; leave their entries out of the file");
        }
        let mut notes = std::mem::take(&mut opened.notes);
        let rows = match (opened.rows.take(), opened.shape.as_deref()) {
            (Some(rows), _) => rows,
            (None, Some(&[height, width])) => {
                let (rows, entries) = Rows::of_dense(opened.load(control)?, height, width)?;
                let count = counted(entries.len() as u64, "entry");
                notes.push(format!("The array is a matrix with {count} other than zero."));
                opened = Opened::ready(entries, wanted)?;
                rows
            }
            (None, _) => {
                let rows = Rows::made_up(opened.length, lengths)?;
                let side = grouped(rows.width);
                notes.push(format!("The numbers are the entries of a made-up matrix of {side} by {side}, with random columns."));
                rows
            }
        };
        let vector = match vector {
            Some(path) => read_vector(path, rows.width, wanted, control)?,
            None => {
                let mut ones = Array::zeroed(opened.element, rows.width)?;
                (0..ones.len()).for_each(|index| ones.set(index, Number::U32(1)));
                ones
            }
        };
        // A matrix of integers gives way to a vector of fractions.
        if wanted.element.is_none() && vector.element().is_float() && !opened.element.is_float() {
            let element = wanted.element_or(ElementType::F64);
            opened = Opened::ready(opened.load(control)?.converted(element)?, wanted)?;
        }
        let vector = fitted(vector, opened.element)?;
        opened.notes = notes;
        Ok((opened, Self { rows, vector }))
    }
}

fn read_vector(path: &Path, width: u64, wanted: &Wanted, control: &Control) -> Result<Array> {
    let opened =
        Source::named(path).open(&Wanted { shaping: Shaping::Flat, ..wanted.clone() }, false, control)?;
    if opened.length != width {
        let (numbers, columns) = (counted(opened.length, "number"), counted(width, "column"));
        return Err(Error::file(path, format!("the vector has {numbers}, and the matrix has {columns}")));
    }
    opened.load(control)
}

fn fitted(vector: Array, element: ElementType) -> Result<Array> {
    match (0..vector.len()).find(|index| number::fit(vector.get(*index), element).is_none()) {
        Some(index) => refuse!(
            "the vector's {}, at index {index}, does not fit in the matrix's {element}; give --type f64",
            vector.get(index)
        ),
        None => vector.converted(element),
    }
}
