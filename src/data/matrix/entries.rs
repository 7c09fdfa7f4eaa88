//! A matrix as its entries, row after row.

use super::{CANCEL_STEP, Field, Sink, Size, read_into};
use crate::data::file::DataFile;
use crate::data::sparse::{Rows, check_size};
use crate::data::{Array, Wanted, number};
use crate::op::{ElementType, Number};
use crate::{Control, Error, Result, host};

/// As the file lists it. An integer's sign is apart, since its mirror may not fit its type.
struct Entry {
    row: u32,
    column: u32,
    bits: u64,
    element: ElementType,
    sign: i8,
}

impl Entry {
    fn value(&self, element: ElementType) -> Result<Number, String> {
        let stored = Number::from_raw(self.element, self.bits);
        match stored.to_integer().filter(|_| !self.element.is_float() && !element.is_float()) {
            Some(integer) => {
                let signed = integer * i128::from(self.sign);
                number::fit_integer(signed, element).ok_or_else(|| signed.to_string())
            }
            None => {
                let signed = Number::F64(stored.to_f64() * f64::from(self.sign));
                number::fit(signed, element).ok_or_else(|| signed.to_string())
            }
        }
    }
}

impl Sink for Vec<Entry> {
    fn new(_: Field, size: Size) -> Result<Self> {
        check_size(size.rows, size.columns, size.entries).map(|()| Self::new())
    }

    fn add(&mut self, (row, column): (usize, usize), value: Number, sign: i8) -> Result<(), String> {
        host::grow("the entries", self, 1).map_err(|error| error.to_string())?;
        self.push(Entry {
            row: row as u32,
            column: column as u32,
            bits: value.raw(),
            element: value.element(),
            sign,
        });
        Ok(())
    }
}

/// The values, where they lie, and a note. A row keeps the file's order, and an entry that is listed twice counts twice.
pub fn read_entries(file: DataFile, wanted: &Wanted, control: &Control) -> Result<(Array, Rows, String)> {
    let path = &file.path.clone();
    let matrix = read_into::<Vec<Entry>>(file, control)?;
    let (entries, size) = (&matrix.sink, matrix.size);
    check_size(size.rows, size.columns, matrix.stored)?;
    host::reserve("the matrix", 4 * (size.rows + matrix.stored))?;
    // Each row's start is counted two places on, and then moves back as the row is filled.
    let mut starts: Vec<u32> = host::zeroed("the matrix", size.rows + 2)?;
    entries.iter().for_each(|entry| starts[entry.row as usize + 2] += 1);
    (1..starts.len()).for_each(|row| starts[row] += starts[row - 1]);

    let element = wanted.element_or(matrix.natural_type());
    let (mut values, mut columns) =
        (Array::zeroed(element, matrix.stored)?, host::zeroed("the matrix", matrix.stored)?);
    for (number, entry) in (0u64..).zip(entries) {
        if number.is_multiple_of(CANCEL_STEP) {
            control.check()?;
        }
        let unfit = |value| {
            let (row, column) = (entry.row + 1, entry.column + 1);
            Error::file(path, format!("{value}, in row {row} and column {column}, does not fit in {element}"))
        };
        let place = &mut starts[entry.row as usize + 1];
        values.set(*place as usize, entry.value(element).map_err(unfit)?);
        columns[*place as usize] = entry.column;
        *place += 1;
    }
    starts.pop();
    Ok((values, Rows { width: size.columns, starts, columns }, matrix.note()))
}
