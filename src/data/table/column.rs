//! One column as numbers, with a note on each decision that changed what was read.

use std::path::Path;

use super::Table;
use super::layout::{COMMAS, Hints, SEMICOLONS};
use super::notation::{self, Notation};
use super::rows::Row;
use crate::data::{Array, Decimal, Wanted, parse};
use crate::op::{ElementType, Number};
use crate::text::{counted, quoted};
use crate::{Control, Result};

const TOTALS: [&str; 10] =
    ["total", "totals", "subtotal", "sum", "summe", "gesamt", "somme", "totaal", "totale", "suma"];
/// Rows that may follow a total.
const STATISTICS: [&str; 7] = ["average", "mean", "median", "count", "min", "max", "stdev"];

fn is_labelled(row: &Row, labels: &[&str]) -> bool {
    let label = row.filled().find(|cell| cell.starts_with(char::is_alphabetic)).unwrap_or_default();
    let mut words = label.trim_end_matches([':', ' ']).split(' ');
    // "Grand total" and "Total rain" are labels, and a sentence is not.
    words.clone().nth(2).is_none()
        && words.any(|word| labels.iter().any(|known| word.eq_ignore_ascii_case(known)))
}

pub(super) fn is_summary(row: &Row) -> bool {
    is_labelled(row, &TOTALS) || is_labelled(row, &STATISTICS)
}

/// Where a table's rows of totals are.
#[derive(Default)]
struct Totals {
    /// The line of a total that only other statistics follow.
    closing: Option<u64>,
    /// The line of the first total that data follows.
    inner: Option<u64>,
}

impl Totals {
    fn see(&mut self, row: &Row) {
        if is_labelled(row, &TOTALS) {
            self.closing.get_or_insert(row.line);
        } else if self.closing.is_some() && !is_labelled(row, &STATISTICS) {
            (self.inner, self.closing) = (self.inner.or(self.closing), None);
        }
    }
}

/// A column whose cells have all been checked.
pub(super) struct Column<'t> {
    table: &'t Table<'t>,
    index: usize,
    decimal: Decimal,
    /// The first line past the data.
    end: u64,
    natural: ElementType,
    pub len: u64,
    /// The line of the first empty cell.
    pub first_gap: Option<u64>,
    notes: Vec<String>,
}

impl<'t> Column<'t> {
    pub fn survey(
        table: &'t Table<'t>,
        index: usize,
        given: Option<Decimal>,
        control: &Control,
    ) -> Result<Self> {
        let mut notes = Vec::new();
        let end = end_of_data(table, &mut notes, control)?;
        let (mut notation, mut len, mut empty, mut first_gap) = (Notation::new(given), 0, 0, None);
        let comments = table.visit_rows(control, |row| {
            if row.line >= end {
                return Ok(());
            }
            // In a single column, an empty cell is saved as a blank line.
            let blanks = if table.is_single_column() && len > 0 { row.blanks_before } else { 0 };
            let cell = row.cell(index);
            if blanks > 0 || cell.is_empty() {
                empty += blanks.max(1);
                first_gap.get_or_insert(row.line - blanks);
            }
            if !cell.is_empty() {
                len += 1;
                notation.see(cell, row.line)?;
            }
            Ok(())
        })?;
        let decimal = settle_decimal(table, &notation, &mut notes)?;
        notes.extend(notation.note(decimal));
        let skipped =
            [(empty, "empty cell"), (comments, "comment")].into_iter().filter(|(count, _)| *count > 0);
        notes.extend(skipped.map(|(count, noun)| format!("Skipped {}.", counted(count, noun))));
        Ok(Self { table, index, decimal, end, natural: notation.element(decimal), len, first_gap, notes })
    }

    pub fn visit(
        &self,
        element: ElementType,
        control: &Control,
        mut visit: impl FnMut(Number) -> Result<(), String>,
    ) -> Result<()> {
        let mut buffer = String::new();
        let visited = self.table.visit_rows(control, |row| match row.cell(self.index) {
            cell if cell.is_empty() || row.line >= self.end => Ok(()),
            cell => visit(parse::number(
                notation::plain(cell, self.decimal, &mut buffer).unwrap_or(cell),
                element,
            )?),
        });
        visited.map(drop)
    }
}

/// Leaves out a closing row of totals, which would count everything twice.
fn end_of_data(table: &Table, notes: &mut Vec<String>, control: &Control) -> Result<u64> {
    let mut totals = Totals::default();
    if !table.is_single_column() {
        table.visit_rows(control, |row| {
            totals.see(row);
            Ok(())
        })?;
    }
    // A label that the very first row has is a category.
    let is_category = table.layout.data().next().is_some_and(|first| is_labelled(first, &TOTALS));
    if let Some(line) = totals.inner.or(totals.closing.filter(|_| is_category)) {
        notes.push(format!("Line {line} looks like a row of totals. It and any like it were read as data."));
    } else if let Some(line) = totals.closing {
        notes.push(format!("Left out the totals from line {line} on."));
        return Ok(line);
    }
    Ok(u64::MAX)
}

fn settle_decimal(table: &Table, notation: &Notation, notes: &mut Vec<String>) -> Result<Decimal> {
    let ambiguous = match notation.decimal() {
        Ok(decimal) => return Ok(decimal),
        Err(ambiguous) => ambiguous,
    };
    let (line, cell, delimiter) = (ambiguous.line, &ambiguous.quoted, table.layout.sample.delimiter);
    match table.layout.decimal() {
        Some(decimal) => Ok(decimal),
        // Semicolons come from the countries where a point may separate thousands.
        None if ambiguous.has_comma || delimiter == SEMICOLONS => Err(table.refusal(format!(
            "line {line}: {cell} could be a fraction or a number of thousands; {}",
            table.decimal_advice
        ))),
        None if delimiter == COMMAS => Ok(Decimal::Point),
        None => {
            notes.push(format!(
                "{cell} is read as a fraction. If the point separates thousands, give --decimal comma."
            ));
            Ok(Decimal::Point)
        }
    }
}

/// What was made of the rows above the data.
fn notes_on_layout(table: &Table, decimal: Option<Decimal>) -> Vec<String> {
    let (layout, mut notes) = (&table.layout, Vec::new());
    let Some(first) = layout.header().or(layout.data().next()) else { return notes };
    let line = first.line;
    if table.title_lines() > 0 {
        notes.push(format!("Skipped {} above line {line}.", counted(table.title_lines(), "title line")));
    }
    match (layout.header(), first.filled().all(notation::is_number)) {
        (Some(_), _) if first.filled().any(notation::is_number) => {
            notes.push(format!("Line {line} is read as the header, though it holds numbers."));
        }
        (None, false) => {
            notes.push(format!("Line {line} is read as data, not as a header: {}.", first.quoted()))
        }
        _ => {}
    }
    if decimal.is_none() && may_be_decimal_commas(table) {
        notes.push(format!("The commas are read as separating columns. {COMMA_ADVICE}"));
    }
    notes
}

const COMMA_ADVICE: &str = "If each line is one number, give --decimal.";

/// Whether lines such as `1,5` were cut in two with no header to say so.
fn may_be_decimal_commas(table: &Table) -> bool {
    let layout = &table.layout;
    layout.sample.delimiter == COMMAS
        && layout.header().is_none()
        && layout.data().all(|row| notation::is_number(&row.cells.join(",")))
}

/// The first row, if with no header to go by every row may be spaced numbers such as `1,5 mon`.
fn may_be_spaced<'t>(table: &'t Table) -> Option<&'t Row<'t>> {
    let layout = &table.layout;
    let splits_a_number = |pair: &[&str]| {
        let after = pair[1].split_once(' ').map_or("", |(word, _)| word);
        let before = pair[0].rsplit(' ').next().unwrap_or_default();
        notation::is_number(&format!("{before},{after}"))
    };
    let unsure = layout.sample.delimiter == COMMAS
        && layout.header().is_none()
        && layout.data().all(|row| row.cells.windows(2).any(splits_a_number));
    layout.data().next().filter(|_| unsure)
}

/// Whether the last number is the sum of at least three before it, as a total with no label is.
fn ends_in_its_sum(array: &Array) -> bool {
    let Some(last) = array.len().checked_sub(1).filter(|last| *last >= 3) else { return false };
    let (sum, total) =
        ((0..last).map(|index| array.get(index).to_f64()).sum::<f64>(), array.get(last).to_f64());
    (sum - total).abs() < 1e-6 * total.abs()
}

/// The numbers of `column`, and notes on how they were read.
pub fn read(
    path: &Path,
    column: Option<&str>,
    decimal: Option<Decimal>,
    wanted: &Wanted,
    control: &Control,
) -> Result<(Array, Vec<String>)> {
    let text = parse::read_text(path)?;
    let table = Table::new(path, &text, Hints { names: column.as_slice(), decimal })?;
    if let Some(row) = may_be_spaced(&table).filter(|_| decimal.is_none()) {
        let (line, cells) = (row.line, quoted(&row.cells.join(",")));
        return Err(table.refusal(format!(
            "line {line}: {cells} could be cut at its commas or at its spaces; add a header, or give --decimal"
        )));
    }
    let index = match column {
        Some(name) => table.column_called(name)?,
        None => table.only_column(control)?.map_err(|several| {
            let advice =
                if may_be_decimal_commas(&table) { format!(". {COMMA_ADVICE}") } else { String::new() };
            table.refusal(format!("choose a column of numbers: {}{advice}", table.listed(&several)))
        })?,
    };
    let mut notes = notes_on_layout(&table, decimal);
    let name = quoted(&table.names[index]);
    if column.is_none() && !table.is_single_column() {
        notes.push(format!("Column {name} is the only one of numbers."));
    }
    let mut column = Column::survey(&table, index, decimal, control)?;
    if column.len == 0 {
        return Err(table.refusal(format!("column {name} holds no numbers")));
    }
    notes.append(&mut column.notes);
    let mut array = Array::zeroed(wanted.element_or(column.natural), column.len)?;
    let mut position = 0;
    column.visit(array.element(), control, |number| {
        array.set(position, number);
        position += 1;
        Ok(())
    })?;
    if column.end == u64::MAX && ends_in_its_sum(&array) {
        notes.push(
            "The last number is the sum of the others. If it is a total, label its row \"Total\".".to_owned(),
        );
    }
    Ok((array, notes))
}
