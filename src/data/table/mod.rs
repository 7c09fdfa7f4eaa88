//! Tables of text, as spreadsheets, scripts and people write them.
//!
//! `split` cuts the text into cells. From the first rows, `layout` finds the delimiter and `header`
//! the names, and `extras` any row names or units. `choose` picks a column, and `column` reads it, with `notation` for each number.

mod choose;
mod column;
mod extras;
mod header;
mod keys;
mod layout;
mod notation;
#[cfg(feature = "gui")]
mod preview;
mod split;

use std::fmt::Display;
use std::path::Path;

pub use column::Column;
pub use header::simplified;
pub use layout::Hints;
use layout::{COMMAS, Layout};
use notation::is_number;
#[cfg(feature = "gui")]
pub use preview::{Preview, preview};
use split::{Row, Splitter};

use super::file::DataFile;
use super::{Array, Decimal, Opened, Wanted};
use crate::text::{counted, quoted};
use crate::{Control, Error, Result};

const PROGRESS_ROWS: u64 = 1 << 14;
const DECIMAL_ADVICE: &str = "name the decimal mark with --decimal point or --decimal comma";
const COMMA_ADVICE: &str = " If each line is one number, give --decimal.";

pub struct Table<'a> {
    path: &'a Path,
    text: &'a str,
    control: &'a Control,
    pub layout: Layout<'a>,
    /// From the header, or else the columns' numbers from 1.
    names: Vec<String>,
}

impl<'a> Table<'a> {
    pub fn new(path: &'a Path, text: &'a str, hints: Hints<'a>, control: &'a Control) -> Result<Self> {
        let layout = Layout::of(text, hints).map_err(|reason| Error::file(path, reason))?;
        let first = layout.first().ok_or_else(|| Error::file(path, "it is empty"))?;
        let name = |column: usize| match layout.header().map(|header| header.cell(column)) {
            None => (column + 1).to_string(),
            Some("") => format!("#{}", column + 1),
            Some(name) => name.replace("\"\"", "\""),
        };
        Ok(Self { path, text, control, names: (0..first.cells.len()).map(name).collect(), layout })
    }

    pub fn refusal(&self, reason: impl Display) -> Error {
        Error::file(self.path, reason)
    }

    pub fn refusal_at(&self, line: u64, reason: impl Display) -> Error {
        self.refusal(format!("line {line}: {reason}"))
    }

    pub fn is_single_column(&self) -> bool {
        self.names.len() == 1
    }

    /// Every row below the header, comments too. One that does not line up with the first is refused.
    fn rows(&self) -> impl Iterator<Item = Result<Row<'a>>> {
        let (layout, width) = (&self.layout, self.names.len());
        let (first_line, least, first) = match layout.header() {
            Some(header) => (layout.units().unwrap_or(header).line + 1, header.reach(), "the header"),
            None => (layout.first().map_or(1, |row| row.line), width, "the first row"),
        };
        self.control.begin("Reading", self.text.matches('\n').count() as u64);
        let rows = Splitter::new(self.text, layout.delimiter, first_line);
        rows.zip(1u64..).map(move |(row, count)| {
            if count.is_multiple_of(PROGRESS_ROWS) {
                self.control.advance(PROGRESS_ROWS)?;
            }
            let row = row.map_err(|reason| self.refusal(reason))?;
            let lines_up =
                (least..=width.max(layout.width)).contains(&row.cells.len()) && row.reach() <= width;
            if lines_up || row.is_comment {
                return Ok(row);
            }
            let cells = counted(row.cells.len() as u64, "cell");
            Err(self.refusal_at(row.line, format!("{cells}, where {first} has {width}")))
        })
    }

    /// Whether, with no header and no `--decimal` to go by, commas cut rows that all pass `test`.
    fn commas_in_doubt(&self, test: impl Fn(&Row) -> bool) -> bool {
        let layout = &self.layout;
        let is_unguided = layout.header().is_none() && layout.hints.decimal.is_none();
        is_unguided && layout.delimiter == COMMAS && layout.data().all(test)
    }
}

/// Whether a comma may be the decimal mark of a line such as `1,5 mon`.
fn may_be_spaced(row: &Row) -> bool {
    row.cells.windows(2).any(|pair| {
        let before = pair[0].rsplit(' ').next().unwrap_or_default();
        pair[1].split_once(' ').is_some_and(|(after, _)| is_number(&format!("{before},{after}")))
    })
}

/// Whether the last number is the sum of at least three before it, as a total with no label is.
fn ends_in_its_sum(array: &Array) -> bool {
    let Some(last) = array.len().checked_sub(1).filter(|last| *last >= 3) else { return false };
    let (sum, total) =
        ((0..last).map(|index| array.get(index).to_f64()).sum::<f64>(), array.get(last).to_f64());
    (sum - total).abs() < 1e-6 * total.abs()
}

/// What the user has said of a column.
pub struct Request<'a> {
    pub name: Option<&'a str>,
    pub decimal: Option<Decimal>,
    pub skip_missing: bool,
}

/// The numbers of a column, and a note on each decision that changed what was read.
pub fn read_column(file: DataFile, request: Request, wanted: &Wanted, control: &Control) -> Result<Opened> {
    let (Request { name, decimal, skip_missing }, path) = (request, &file.path.clone());
    let text = file.into_text(control)?;
    let (key, key_length) = wanted.shaping.key_column().unzip();
    let names = Vec::from_iter(name.into_iter().chain(key));
    let table = Table::new(path, &text, Hints { names: &names, decimal }, control)?;
    if let Some(row) = table.layout.first().filter(|_| table.commas_in_doubt(may_be_spaced)) {
        let doubt = "could be cut at its commas or at its spaces; add a header, or give --decimal";
        return Err(table.refusal_at(row.line, format!("{} {doubt}", quoted(&row.cells.join(",")))));
    }
    let mut notes = table.layout.notes();
    let may_be_one_number = table.commas_in_doubt(|row| is_number(&row.cells.join(",")));
    if may_be_one_number {
        notes.push(format!("The commas are read as separating columns.{COMMA_ADVICE}"));
    }
    let key = key.map(|key| table.column_called(key, "--key-column")).transpose()?;
    let index = match name {
        Some(name) => table.column_called(name, "--column")?,
        None => table.only_column(key, if may_be_one_number { COMMA_ADVICE } else { "" })?,
    };
    let shown = quoted(&table.names[index]);
    if name.is_none() && !table.is_single_column() {
        notes.push(format!("Column {shown} is the only one of numbers."));
    }
    let mut column = Column::new(&table, index, skip_missing, DECIMAL_ADVICE)?;
    let key_starts =
        key.map(|key| table.key_starts(key, key_length.flatten(), &column, &mut notes)).transpose()?;
    // The file's text makes room for the numbers.
    drop(table);
    drop(text);
    let (array, gaps) = column.read(|suited| wanted.element_or(suited), |_| Ok(()), control)?;
    if array.len() == 0 {
        return Err(Error::file(path, format!("column {shown} holds no numbers")));
    }
    notes.extend(column.notes);
    if column.totals_from.is_none() && gaps.positions().is_empty() && ends_in_its_sum(&array) {
        let advice = "If it is a total, label its row \"Total\".";
        notes.push(format!("The last number is the sum of the others. {advice}"));
    }
    let mut opened = Opened::with_gaps(array, gaps, wanted)?;
    (opened.notes, opened.key_starts) = (notes, key_starts);
    Ok(opened)
}
