//! Matrix Market files.

mod entries;
mod sums;

use std::cmp::Ordering;

pub use entries::read_entries;
pub use sums::{RowSums, read};

use super::file::DataFile;
use super::{missing, number};
use crate::op::{ElementType, Number};
use crate::text::{bytes, counted, grouped, quoted};
use crate::{Control, Error, Result};

const CANCEL_STEP: u64 = 1 << 14;
const BANNER: &str = "%%MatrixMarket matrix coordinate real general";

#[derive(Clone, Copy, PartialEq)]
enum Field {
    Real,
    Integer,
    Pattern,
}

#[derive(Clone, Copy, PartialEq)]
enum Symmetry {
    General,
    Symmetric,
    Skew,
}

/// What the first line says.
#[derive(Clone, Copy)]
struct Banner {
    dense: bool,
    field: Field,
    symmetry: Symmetry,
}

impl Banner {
    fn parse(line: &str) -> Result<Self, String> {
        let line = line.to_lowercase();
        let words: Vec<_> = line.trim_start_matches('%').split_whitespace().collect();
        let ["matrixmarket", "matrix", format, field, symmetry] = words[..] else {
            return Err(format!("a Matrix Market file starts with a line such as \"{BANNER}\""));
        };
        let symmetry = match symmetry {
            "general" => Symmetry::General,
            // Without imaginary parts, the two are the same.
            "symmetric" | "hermitian" => Symmetry::Symmetric,
            "skew-symmetric" => Symmetry::Skew,
            other => {
                return Err(format!(
                    "{} is not general, symmetric, skew-symmetric or hermitian",
                    quoted(other)
                ));
            }
        };
        let field = match field {
            "real" | "double" => Field::Real,
            "integer" | "unsigned-integer" => Field::Integer,
            "pattern" => Field::Pattern,
            "complex" => {
                return Err("complex matrices are not read, hermitian or not; save the real part".to_owned());
            }
            other => return Err(format!("{} is not real, integer or pattern", quoted(other))),
        };
        let dense = match format {
            "coordinate" => false,
            "array" => true,
            other => return Err(format!("{} is not coordinate or array", quoted(other))),
        };
        if field == Field::Pattern && (dense || symmetry == Symmetry::Skew) {
            return Err("a pattern has no values, so it cannot be an array or skew-symmetric".to_owned());
        }
        Ok(Self { dense, field, symmetry })
    }

    fn words_per_entry(self) -> u64 {
        u64::from(self.field != Field::Pattern) + if self.dense { 0 } else { 2 }
    }

    /// The first row that an array stores of `column`.
    fn top_of(self, column: u64) -> u64 {
        match self.symmetry {
            Symmetry::General => 0,
            Symmetry::Symmetric => column,
            Symmetry::Skew => column + 1,
        }
    }
}

/// What the line of sizes claims.
#[derive(Clone, Copy)]
struct Size {
    rows: u64,
    columns: u64,
    entries: u64,
}

impl Size {
    fn parse(line: &str, banner: Banner, file_bytes: u64) -> Result<Self, String> {
        let numbers: Option<Vec<u64>> = line.split_whitespace().map(|word| word.parse().ok()).collect();
        let (rows, columns, entries) = match (banner.dense, numbers.as_deref()) {
            (false, Some(&[rows, columns, entries])) => (rows, columns, entries),
            (true, Some(&[rows, columns])) => {
                let all = rows.saturating_mul(columns);
                let entries = match banner.symmetry {
                    Symmetry::General => all,
                    Symmetry::Symmetric => all.saturating_add(rows) / 2,
                    Symmetry::Skew => all.saturating_sub(rows) / 2,
                };
                (rows, columns, entries)
            }
            (false, _) => return Err(format!("{} should count the rows, columns and entries", quoted(line))),
            (true, _) => return Err(format!("{} should count the rows and columns", quoted(line))),
        };
        if banner.symmetry != Symmetry::General && rows != columns {
            let (rows, columns) = (grouped(rows), grouped(columns));
            return Err(format!("a symmetric matrix is square, but this one is {rows} by {columns}"));
        }
        // A word takes a digit and a space at the least.
        if entries > file_bytes / (2 * banner.words_per_entry()) {
            let (entries, size) = (counted(entries, "entry"), bytes(file_bytes));
            return Err(format!("it claims {entries}, which a file of {size} cannot hold"));
        }
        Ok(Self { rows, columns, entries })
    }
}

/// What a matrix's entries are read into.
trait Sink: Sized {
    fn new(field: Field, size: Size) -> Result<Self>;

    /// `sign` is -1 for the mirror of a skew-symmetric entry.
    fn add(&mut self, place: (usize, usize), value: Number, sign: i8) -> Result<(), String>;
}

/// The entries read so far.
struct Matrix<S> {
    banner: Banner,
    size: Size,
    sink: S,
    /// With the mirrored ones.
    stored: u64,
    entries: u64,
    /// Where an array's next entry goes, as row and column.
    next: (u64, u64),
    /// The side of the diagonal that a symmetric matrix stores.
    triangle: Option<Ordering>,
}

impl<S: Sink> Matrix<S> {
    fn empty(banner: Banner, size: Size) -> Result<Self> {
        let (sink, next) = (S::new(banner.field, size)?, (banner.top_of(0), 0));
        Ok(Self { banner, size, sink, stored: 0, entries: 0, next, triangle: None })
    }

    fn add_line(&mut self, line: &str) -> Result<(), String> {
        if self.entries == self.size.entries {
            return Err(format!("there is more than the {} declared", counted(self.entries, "entry")));
        }
        self.entries += 1;
        let (found, expected) = (line.split_whitespace().count() as u64, self.banner.words_per_entry());
        if found != expected {
            return Err(format!(
                "an entry takes {}, and {} has {found}",
                counted(expected, "number"),
                quoted(line)
            ));
        }
        let mut words = line.split_whitespace();
        let mut word = || words.next().unwrap_or_default();
        let (row, column) = if self.banner.dense {
            self.next_in_array()
        } else {
            (index(word(), "row", self.size.rows)?, index(word(), "column", self.size.columns)?)
        };
        self.add(row as usize, column as usize, value(word(), self.banner.field)?)
    }

    /// Arrays are stored column by column.
    fn next_in_array(&mut self) -> (u64, u64) {
        let (row, column) = self.next;
        let at_bottom = row + 1 == self.size.rows;
        self.next = if at_bottom { (self.banner.top_of(column + 1), column + 1) } else { (row + 1, column) };
        (row, column)
    }

    fn add(&mut self, row: usize, column: usize, value: Number) -> Result<(), String> {
        self.stored += 1;
        self.sink.add((row, column), value, 1)?;
        match (self.banner.symmetry, row.cmp(&column)) {
            (Symmetry::Skew, Ordering::Equal) if value.to_f64() != 0.0 => {
                Err("a skew-symmetric matrix has only zeros on its diagonal".to_owned())
            }
            (Symmetry::General, _) | (_, Ordering::Equal) => Ok(()),
            // Mirroring a matrix that is written out in full would count it twice.
            (_, side) if *self.triangle.get_or_insert(side) != side => Err("a symmetric matrix stores one \
                triangle, but this has entries in both; if it is written in full, call it general"
                .to_owned()),
            (symmetry, _) => {
                self.stored += 1;
                self.sink.add((column, row), value, if symmetry == Symmetry::Skew { -1 } else { 1 })
            }
        }
    }

    fn natural_type(&self) -> ElementType {
        if self.banner.field == Field::Real { ElementType::F64 } else { ElementType::I64 }
    }

    fn note(&self) -> String {
        format!(
            "The matrix has {}, {} and {}{}.",
            counted(self.size.rows, "row"),
            counted(self.size.columns, "column"),
            counted(self.stored, "entry"),
            if self.banner.symmetry == Symmetry::General { "" } else { " once mirrored" }
        )
    }
}

/// An index from 1, as one from 0.
fn index(word: &str, noun: &str, count: u64) -> Result<u64, String> {
    match word.parse::<u64>() {
        Ok(index) if (1..=count).contains(&index) => Ok(index - 1),
        _ => Err(format!("{noun} {} is not from 1 to {}", quoted(word), grouped(count))),
    }
}

fn value(word: &str, field: Field) -> Result<Number, String> {
    let parse = |word: &str| match field {
        Field::Pattern => Ok(Number::I64(1)),
        _ if missing::is_missing(word) && (field == Field::Integer || word.parse::<f64>().is_err()) => {
            Err(format!("{} is not a number; a matrix leaves a missing entry out", quoted(word)))
        }
        Field::Real => number::parse(word, ElementType::F64),
        Field::Integer => {
            number::parse(word, ElementType::U64).or_else(|_| number::parse(word, ElementType::I64))
        }
    };
    // Fortran writes the exponent of a double with a D.
    parse(word).or_else(|reason| parse(&word.replace(['d', 'D'], "e")).map_err(|_| reason))
}

fn read_into<S: Sink>(file: DataFile, control: &Control) -> Result<Matrix<S>> {
    let path = &file.path.clone();
    let text = file.into_text(control)?;
    let on_line = |line: u64, reason: String| Error::file(path, format!("line {line}: {reason}"));
    let mut lines = (1..).zip(text.lines().map(str::trim)).filter(|(_, line)| !line.is_empty());
    let (number, line) = lines.next().ok_or_else(|| Error::file(path, "it is empty"))?;
    let banner = Banner::parse(line).map_err(|reason| on_line(number, reason))?;

    let uncommented =
        lines.map(|(number, line)| (number, line.split_once('%').map_or(line, |parts| parts.0)));
    let mut lines = uncommented.filter(|(_, line)| !line.is_empty());
    let (mut last, line) =
        lines.next().ok_or_else(|| Error::file(path, "it ends before its line of sizes"))?;
    let size = Size::parse(line, banner, text.len() as u64).map_err(|reason| on_line(last, reason))?;
    let mut matrix = Matrix::empty(banner, size)?;
    control.begin("Reading", size.entries);
    for (number, line) in lines {
        last = number;
        matrix.add_line(line).map_err(|reason| on_line(number, reason))?;
        if matrix.entries.is_multiple_of(CANCEL_STEP) {
            control.advance(CANCEL_STEP)?;
        }
    }
    if matrix.entries < size.entries {
        let (found, declared) = (grouped(matrix.entries), counted(size.entries, "entry"));
        return Err(on_line(last, format!("it ends after {found} of its {declared}")));
    }
    Ok(matrix)
}
