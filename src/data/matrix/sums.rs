//! A matrix as the sum and the length of each row.

use super::{CANCEL_STEP, Field, Sink, Size, read_into};
use crate::data::file::DataFile;
use crate::data::{Array, Wanted, number};
use crate::op::{ElementType, Number};
use crate::text::counted;
use crate::{Control, Error, Result, host};

/// A running sum, a length and the finished item.
const BYTES_PER_ROW: u64 = 16 + 8 + 8;

/// A matrix times a vector of ones.
pub struct RowSums {
    pub sums: Array,
    /// The stored entries of each row, once mirrored.
    pub lengths: Vec<u64>,
    pub note: String,
}

enum Sums {
    Exact(Vec<i128>),
    /// Each sum, and what rounding has taken from it.
    Compensated(Vec<[f64; 2]>),
}

impl Sums {
    fn add(&mut self, row: usize, value: Number, sign: i8) -> Result<(), String> {
        match self {
            Self::Exact(sums) => sums[row] += value.to_integer().unwrap_or(0) * i128::from(sign),
            Self::Compensated(sums) => {
                let ([sum, lost], value) = (&mut sums[row], value.to_f64() * f64::from(sign));
                let next = *sum + value;
                if next.is_finite() {
                    *lost += if sum.abs() >= value.abs() { *sum - next + value } else { value - next + *sum };
                } else if sum.is_finite() && value.is_finite() {
                    return Err(format!("the sum of row {} does not fit in f64", row + 1));
                }
                *sum = next;
            }
        }
        Ok(())
    }

    /// The sum of `row` as `element`, or else as text if that type cannot hold it.
    fn get(&self, row: usize, element: ElementType) -> Result<Number, String> {
        match self {
            Self::Exact(sums) if element.is_float() => Ok(Number::F64(sums[row] as f64)),
            Self::Exact(sums) => number::fit_integer(sums[row], element).ok_or_else(|| sums[row].to_string()),
            Self::Compensated(sums) => {
                let sum = Number::F64(sums[row][0] + sums[row][1]);
                number::fit(sum, element).ok_or_else(|| sum.to_string())
            }
        }
    }
}

struct Rows {
    sums: Sums,
    lengths: Vec<u64>,
}

impl Sink for Rows {
    fn new(field: Field, size: Size) -> Result<Self> {
        let what = format!("a matrix of {}", counted(size.rows, "row"));
        host::reserve(&what, size.rows.saturating_mul(BYTES_PER_ROW))?;
        let sums = match field {
            Field::Real => Sums::Compensated(host::zeroed(&what, size.rows)?),
            Field::Integer | Field::Pattern => Sums::Exact(host::zeroed(&what, size.rows)?),
        };
        Ok(Self { sums, lengths: host::zeroed(&what, size.rows)? })
    }

    fn add(&mut self, (row, _): (usize, usize), value: Number, sign: i8) -> Result<(), String> {
        self.lengths[row] += 1;
        self.sums.add(row, value, sign)
    }
}

pub fn read(file: DataFile, wanted: &Wanted, control: &Control) -> Result<RowSums> {
    let path = &file.path.clone();
    let matrix = read_into::<Rows>(file, control)?;
    let element = wanted.element_or(matrix.natural_type());
    let mut sums = Array::zeroed(element, matrix.size.rows)?;
    for row in 0..sums.len() {
        if (row as u64).is_multiple_of(CANCEL_STEP) {
            control.check()?;
        }
        let too_big = |sum| {
            Error::file(path, format!("row {} sums to {sum}, which does not fit in {element}", row + 1))
        };
        sums.set(row, matrix.sink.sums.get(row, element).map_err(too_big)?);
    }
    let note = matrix.note() + " Each item is the sum of a row.";
    Ok(RowSums { sums, note, lengths: matrix.sink.lengths })
}
