//! One column of a CSV file.

mod costs;

use std::path::Path;

pub use costs::read_costs;

use super::parse::{self, TypeGuess};
use super::{Array, Wanted};
use crate::text::{counted, quoted, suggest};
use crate::{Control, Error, Result, host};

/// Rows that are read to tell number columns from text.
const SAMPLE_ROWS: usize = 100;
const CANCEL_STEP: u64 = 1 << 14;

struct Table<'a> {
    path: &'a Path,
    text: String,
    delimiter: u8,
    has_header: bool,
    /// From the header, or else the columns' numbers from 1.
    names: Vec<String>,
}

impl<'a> Table<'a> {
    fn open(path: &'a Path) -> Result<Self> {
        let bytes = host::read(path, u64::MAX)?;
        if bytes.contains(&0) {
            return Err(Error::file(path, "it is not UTF-8 text; save it as CSV in UTF-8"));
        }
        let text = String::from_utf8(bytes)
            .unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned());
        let first_line = text.lines().find(|line| !line.trim().is_empty()).unwrap_or_default();
        let unquoted: String = first_line.split('"').step_by(2).collect();
        let delimiter = [b'\t', b';'].into_iter().find(|mark| unquoted.contains(char::from(*mark)));
        let delimiter = delimiter.unwrap_or(b',');
        let mut table = Self { path, text, delimiter, has_header: false, names: Vec::new() };

        let mut first = Vec::new();
        table.rows(1, |_, row| {
            first = row.iter().map(|cell| cell.trim().to_owned()).collect();
            Ok(())
        })?;
        if first.is_empty() {
            return Err(Error::file(path, "it is empty"));
        }
        // A header names its columns, so a first row with any number in it is data.
        table.has_header = !first.iter().any(|cell| parse::is_number(cell));
        let numbers = (1..=first.len()).map(|column| column.to_string());
        table.names = if table.has_header { first } else { numbers.collect() };
        Ok(table)
    }

    /// Visits up to `limit` rows below the header that are not blank, with their line numbers.
    fn rows(&self, limit: usize, mut visit: impl FnMut(u64, &csv::StringRecord) -> Result<()>) -> Result<()> {
        let mut reader = csv::ReaderBuilder::new()
            .delimiter(self.delimiter)
            .has_headers(false)
            .flexible(true)
            .from_reader(self.text.as_bytes());
        let mut row = csv::StringRecord::new();
        let (mut visited, mut header_left) = (0, self.has_header);
        let (mut line, mut counted_to) = (1, 0);
        while visited < limit
            && reader.read_record(&mut row).map_err(|error| Error::file(self.path, error))?
        {
            if row.iter().all(|cell| cell.trim().is_empty()) || std::mem::take(&mut header_left) {
                continue;
            }
            // The reader's own count lags after CRLF and blank lines.
            let bytes = self.text.as_bytes();
            let offset = row.position().map_or(0, |position| position.byte() as usize);
            let start = offset + bytes[offset..].iter().take_while(|b| b"\r\n".contains(b)).count();
            line += bytes[counted_to..start].iter().filter(|byte| **byte == b'\n').count() as u64;
            counted_to = start;
            visited += 1;
            visit(line, &row)?;
        }
        Ok(())
    }

    fn number_columns(&self) -> Result<Vec<&str>> {
        let mut votes = vec![0i64; self.names.len()];
        self.rows(SAMPLE_ROWS, |_, row| {
            for (vote, cell) in votes.iter_mut().zip(row).filter(|(_, cell)| !cell.trim().is_empty()) {
                *vote += if parse::is_number(cell.trim()) { 1 } else { -1 };
            }
            Ok(())
        })?;
        let names = self.names.iter().zip(votes);
        Ok(names.filter(|(_, vote)| *vote > 0).map(|(name, _)| name.as_str()).collect())
    }

    fn find_column(&self, wanted: Option<&str>) -> Result<usize> {
        let refuse = |reason: String| Err(Error::file(self.path, reason));
        let wanted = match wanted {
            Some(name) => name.trim(),
            None if self.names.len() == 1 => return Ok(0),
            None => match self.number_columns()?.as_slice() {
                [] => return refuse("no column holds numbers".to_owned()),
                [only] => only,
                several => {
                    return refuse(format!("choose a column of numbers: {}", several.join(", ")));
                }
            },
        };
        let columns = 0..self.names.len();
        let mut found: Vec<_> = columns.clone().filter(|c| self.names[*c] == wanted).collect();
        if found.is_empty() {
            let lowered = wanted.to_lowercase();
            found = columns.filter(|c| self.names[*c].to_lowercase() == lowered).collect();
        }
        match (found.as_slice(), wanted.parse::<usize>()) {
            ([column], _) => Ok(*column),
            ([], Ok(number)) if (1..=self.names.len()).contains(&number) => Ok(number - 1),
            ([], _) => {
                let names: Vec<_> = self.names.iter().map(String::as_str).collect();
                refuse(format!("there is no column {}; {}", quoted(wanted), suggest(wanted, &names)))
            }
            _ => refuse(format!("several columns are named {}; give its number", quoted(wanted))),
        }
    }

    /// Visits the cells of `column` with their lines and rows, refusing a row whose cells do not line
    /// up with the first.
    fn cells(
        &self,
        column: usize,
        control: &Control,
        mut visit: impl FnMut(&str, u64, &csv::StringRecord) -> Result<(), String>,
    ) -> Result<()> {
        self.rows(usize::MAX, |line, row| {
            if line.is_multiple_of(CANCEL_STEP) {
                control.check()?;
            }
            let expected = self.names.len();
            let overflows = row.iter().skip(expected).any(|cell| !cell.trim().is_empty());
            let outcome = if overflows || row.len() < expected {
                Err(format!("{}, where the first row has {expected}", counted(row.len() as u64, "cell")))
            } else {
                visit(row[column].trim(), line, row)
            };
            outcome.map_err(|reason| Error::file(self.path, format!("line {line}: {reason}")))
        })
    }
}

fn names_a_total(cell: &str) -> bool {
    let label = cell.trim().trim_end_matches(':');
    ["total", "totals", "sum", "grand total"].iter().any(|word| label.eq_ignore_ascii_case(word))
}

/// The names of the columns that hold numbers.
#[cfg(feature = "gui")]
pub fn number_columns(path: &Path) -> Result<Vec<String>> {
    Ok(Table::open(path)?.number_columns()?.into_iter().map(str::to_owned).collect())
}

pub fn read(
    path: &Path,
    column: Option<&str>,
    wanted: &Wanted,
    notes: &mut Vec<String>,
    control: &Control,
) -> Result<Array> {
    let table = Table::open(path)?;
    let column = table.find_column(column)?;
    let (mut filled, mut empty, mut guess) = (0, 0, TypeGuess::default());
    let mut line_of_total = None;
    table.cells(column, control, |cell, line, row| {
        line_of_total = row.iter().any(names_a_total).then_some(line);
        if cell.is_empty() {
            empty += 1;
        } else {
            filled += 1;
            guess.see(cell);
        }
        Ok(())
    })?;
    if empty > 0 {
        notes.push(format!("Skipped {}.", counted(empty, "empty cell")));
    }
    if let Some(line) = line_of_total {
        notes.push(format!("Line {line} looks like a row of totals, and was read as data."));
    }
    let element = wanted.element_or(guess.element());
    let mut array = Array::zeroed(element, filled)?;
    let mut position = 0;
    table.cells(column, control, |cell, _, _| {
        if !cell.is_empty() {
            array.set(position, parse::number(cell, element)?);
            position += 1;
        }
        Ok(())
    })?;
    Ok(array)
}
