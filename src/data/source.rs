//! The sources of data, and how each is opened.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::file::{DataFile, Format};
use super::missing::is_missing;
use super::npy::Npy;
use super::number::{self, TypeGuess};
use super::sparse::Rows;
use super::table::{self, Request};
use super::{Array, Gaps, Generator, Shaping, matrix};
use crate::error::refuse;
use crate::named::named_enum;
use crate::op::{ElementType, Op};
use crate::text::counted;
use crate::{Control, Error, Result};

named_enum! {
    /// The mark between the whole part of a number in a table and its fraction.
    pub enum Decimal as "decimal mark" {
        /// 1,234.5
        #[default]
        Point = "point",
        /// 1.234,5
        Comma = "comma",
    }
}

/// Where a run's numbers come from.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub enum Source {
    /// Numbers typed out, between commas or spaces.
    Values(String),
    /// A `.npy` array, or a column of a CSV file.
    #[non_exhaustive]
    File {
        /// The file, which may be gzipped or a pipe. `-` is standard input. In a preset it is relative to
        /// the preset.
        path: PathBuf,
        /// The column's name, or its number from 1. It may be left out if only one holds numbers.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        column: Option<String>,
        /// The table's decimal mark. It may be left out unless every number could be read both ways.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        decimal: Option<Decimal>,
    },
    /// A Matrix Market file. Item `i` is the sum of row `i`.
    #[non_exhaustive]
    Matrix {
        /// The file, which may be gzipped or a pipe. `-` is standard input. In a preset it is relative to
        /// the preset.
        path: PathBuf,
    },
    /// Made-up data.
    #[non_exhaustive]
    Generate {
        /// The rule.
        #[serde(default)]
        kind: Generator,
        /// The number of items. If left out, it suits the other settings.
        #[serde(default, skip_serializing_if = "Option::is_none")]
        length: Option<u64>,
        /// The seed of [`Generator::Random`].
        #[serde(default = "default_seed", skip_serializing_if = "is_default_seed")]
        seed: u64,
    },
}

fn default_seed() -> u64 {
    1
}

fn is_default_seed(seed: &u64) -> bool {
    *seed == default_seed()
}

impl Default for Source {
    fn default() -> Self {
        Self::Generate { kind: Generator::default(), length: None, seed: default_seed() }
    }
}

/// What the rest of a run asks of its data.
#[derive(Clone, Debug, PartialEq)]
pub struct Wanted {
    pub element: Option<ElementType>,
    pub op: Op,
    pub numbers_per_item: usize,
    /// Those of them that make one channel.
    pub arity: usize,
    /// For a generator that names no length.
    pub length: u64,
    /// False on a GPU that has only 32-bit types.
    pub allows_64_bits: bool,
    pub shaping: Shaping,
}

impl Wanted {
    /// The type asked for, or else the data's `natural` one as far as the machine allows.
    pub(super) fn element_or(&self, natural: ElementType) -> ElementType {
        self.element.unwrap_or(match natural {
            _ if self.allows_64_bits => natural,
            ElementType::U64 => ElementType::U32,
            ElementType::I64 => ElementType::I32,
            ElementType::F64 => ElementType::F32,
            narrow => narrow,
        })
    }
}

/// A source whose type and length are known. Nothing large has been allocated unless that took
/// reading it.
pub struct Opened {
    pub element: ElementType,
    pub length: u64,
    pub notes: Vec<String>,
    /// For a matrix, the stored entries of each row once mirrored.
    pub row_lengths: Option<Vec<u64>>,
    /// The numbers that are missing, and stand as zeros.
    pub gaps: Gaps,
    /// An array's extents.
    pub(super) shape: Option<Vec<u64>>,
    /// The numbers that lie before each change of a table's key.
    pub(super) key_starts: Option<Vec<u64>>,
    /// Where the items lie, if they are a matrix's entries.
    pub(super) rows: Option<Rows>,
    contents: Contents,
}

enum Contents {
    Ready(Array),
    Npy(Npy),
    Generated { kind: Generator, seed: u64, op: Op, numbers: u64 },
}

impl Source {
    /// `length` items made by `kind`.
    pub fn generate(kind: Generator, length: u64) -> Self {
        Self::Generate { kind, length: Some(length), seed: default_seed() }
    }

    /// `length` random items from `seed`.
    pub fn random(length: u64, seed: u64) -> Self {
        Self::Generate { kind: Generator::Random, length: Some(length), seed }
    }

    /// A `.npy` array, or a column of a CSV file.
    pub fn file(path: impl Into<PathBuf>, column: Option<&str>) -> Self {
        Self::File { path: path.into(), column: column.map(str::to_owned), decimal: None }
    }

    /// The row sums of a Matrix Market file.
    pub fn matrix(path: impl Into<PathBuf>) -> Self {
        Self::Matrix { path: path.into() }
    }

    /// A matrix or a file, as the name says.
    pub(crate) fn named(path: &Path) -> Self {
        if super::file::is_named(path, "mtx") { Self::matrix(path) } else { Self::file(path, None) }
    }

    /// The file that is read, if any.
    pub(crate) fn path(&self) -> Option<&Path> {
        match self {
            Self::File { path, .. } | Self::Matrix { path } => Some(path),
            Self::Values(_) | Self::Generate { .. } => None,
        }
    }

    pub(crate) fn path_mut(&mut self) -> Option<&mut PathBuf> {
        match self {
            Self::File { path, .. } | Self::Matrix { path } => Some(path),
            Self::Values(_) | Self::Generate { .. } => None,
        }
    }

    pub(crate) fn open(&self, wanted: &Wanted, skip_missing: bool, control: &Control) -> Result<Opened> {
        control.begin("Reading", 1);
        match self {
            Self::Values(text) => typed_values(text, wanted, skip_missing),
            Self::File { path, column, decimal } => {
                let file = DataFile::open(path, control)?;
                match (file.format, column.as_deref()) {
                    (Format::Npy, Some(_)) => {
                        Err(Error::file(path, "a .npy array has no columns to choose from"))
                    }
                    (Format::Npy, None) => {
                        open_array(Npy::open(file, control)?, wanted, skip_missing, control)
                    }
                    (Format::Matrix, None) => open_matrix(file, wanted, control),
                    (Format::Matrix | Format::Table, name) => table::read_column(
                        file,
                        Request { name, decimal: *decimal, skip_missing },
                        wanted,
                        control,
                    ),
                }
            }
            Self::Matrix { path } => open_matrix(DataFile::open(path, control)?, wanted, control),
            &Self::Generate { kind, length, seed } => {
                let (op, length) = (wanted.op, length.unwrap_or(wanted.length));
                let element = wanted.element_or(match kind {
                    Generator::Random => op.random_type(),
                    Generator::Ones | Generator::Iota => ElementType::I64,
                    Generator::Bits => ElementType::U32,
                });
                let numbers = length.saturating_mul(wanted.numbers_per_item as u64);
                Ok(Opened::new(element, length, Contents::Generated { kind, seed, op, numbers }))
            }
        }
    }
}

impl Opened {
    fn new(element: ElementType, length: u64, contents: Contents) -> Self {
        let (notes, row_lengths, gaps, shape, key_starts, rows) = Default::default();
        Self { element, length, notes, row_lengths, gaps, shape, key_starts, rows, contents }
    }

    pub fn ready(array: Array, wanted: &Wanted) -> Result<Self> {
        let (element, length) = (array.element(), items(array.len() as u64, wanted)?);
        Ok(Self::new(element, length, Contents::Ready(array)))
    }

    pub fn of_numbers(array: Array, wanted: &Wanted, skip_missing: bool) -> Result<Self> {
        let (mut gaps, searched) = (Gaps::default(), if skip_missing { array.len() } else { 0 });
        (0..searched).filter(|at| array.get(*at).to_f64().is_nan()).try_for_each(|at| gaps.push(at))?;
        Self::with_gaps(array, gaps, wanted)
    }

    pub(super) fn with_gaps(array: Array, gaps: Gaps, wanted: &Wanted) -> Result<Self> {
        Ok(Self { gaps, ..Self::ready(array, wanted)? })
    }

    pub fn load(self, control: &Control) -> Result<Array> {
        match self.contents {
            Contents::Ready(array) => Ok(array),
            Contents::Npy(npy) => npy.read(self.element, None, control),
            Contents::Generated { kind, seed, op, numbers } => {
                let mut array = Array::zeroed(self.element, numbers)?;
                kind.fill(&mut array, seed, op, control)?;
                Ok(array)
            }
        }
    }
}

fn items(numbers: u64, wanted: &Wanted) -> Result<u64> {
    let width = wanted.numbers_per_item as u64;
    if !numbers.is_multiple_of(width) {
        refuse!(
            "an item takes {width} numbers with this operator and tuple size, and {} do not divide by {width}",
            counted(numbers, "number")
        );
    }
    Ok(numbers / width)
}

fn open_array(npy: Npy, wanted: &Wanted, skip_missing: bool, control: &Control) -> Result<Opened> {
    let (element, length) = (wanted.element_or(npy.element), items(npy.len, wanted)?);
    let shape = Some(npy.shape.clone());
    if !skip_missing || !npy.element.is_float() {
        return Ok(Opened { shape, ..Opened::new(element, length, Contents::Npy(npy)) });
    }
    // The length that is left is not known until all has been read.
    let mut gaps = Gaps::default();
    Ok(Opened { shape, ..Opened::with_gaps(npy.read(element, Some(&mut gaps), control)?, gaps, wanted)? })
}

fn open_matrix(file: DataFile, wanted: &Wanted, control: &Control) -> Result<Opened> {
    if matches!(wanted.shaping, Shaping::Matrix { .. }) {
        let (entries, rows, note) = matrix::read_entries(file, wanted, control)?;
        return Ok(Opened { notes: vec![note], rows: Some(rows), ..Opened::ready(entries, wanted)? });
    }
    if wanted.numbers_per_item != 1 {
        refuse!(
            "a matrix gives one number for each row, but an item takes {} with this operator and tuple size",
            wanted.numbers_per_item
        );
    }
    let matrix::RowSums { sums, lengths, note } = matrix::read(file, wanted, control)?;
    Ok(Opened { notes: vec![note], row_lengths: Some(lengths), ..Opened::ready(sums, wanted)? })
}

pub(super) fn words_of(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;()[]".contains(c)).filter(|word| !word.is_empty())
}

fn typed_values(text: &str, wanted: &Wanted, skip_missing: bool) -> Result<Opened> {
    let words = || words_of(text);
    let is_gap = |word| skip_missing && is_missing(word);
    let (mut guess, mut gaps) = (TypeGuess::default(), Gaps::default());
    words().filter(|word| !is_gap(word)).for_each(|word| guess.see(word));
    let element = wanted.element_or(guess.element());
    let mut array = Array::zeroed(element, words().count() as u64)?;
    for (position, word) in words().enumerate() {
        match number::parse(word, element) {
            _ if is_gap(word) => gaps.push(position)?,
            Ok(number) => array.set(position, number),
            Err(reason) => refuse!("value {}: {reason}", position + 1),
        }
    }
    Opened::with_gaps(array, gaps, wanted)
}
