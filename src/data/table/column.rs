//! One column, copied out of its table and read as numbers.

use std::path::PathBuf;

use super::Table;
use super::layout::{COMMAS, SEMICOLONS};
use super::notation::{MINUS_SIGNS, is_number, mark_shown_by, plain};
use super::split::Row;
use crate::data::missing::{is_missing, not_a_number};
use crate::data::number::{self, TypeGuess};
use crate::data::{Array, Decimal, Gaps};
use crate::op::{ElementType, Number};
use crate::text::{counted, quoted};
use crate::{Control, Error, Result, host};

const TOTALS: [&str; 10] =
    ["total", "totals", "subtotal", "sum", "summe", "gesamt", "somme", "totaal", "totale", "suma"];
/// Stands for an empty cell that is to keep its place.
const EMPTY: &str = "NA";
/// Rows that may follow a total.
const STATISTICS: [&str; 7] = ["average", "mean", "median", "count", "min", "max", "stdev"];

fn is_labelled(row: &Row, labels: &[&str]) -> bool {
    let label = row.filled().find(|cell| cell.starts_with(char::is_alphabetic)).unwrap_or_default();
    let mut words = label.trim_end_matches([':', ' ']).split(' ');
    // "Grand total" and "Total rain" are labels, and a sentence is not.
    words.clone().nth(2).is_none() && words.any(|word| labels.iter().any(|it| word.eq_ignore_ascii_case(it)))
}

pub fn is_summary(row: &Row) -> bool {
    is_labelled(row, &TOTALS) || is_labelled(row, &STATISTICS)
}

#[derive(Default)]
pub struct Column {
    path: PathBuf,
    /// Each cell on the line that it has in the file. Other lines are blank.
    text: String,
    decimal: Decimal,
    skip_missing: bool,
    /// The line from which totals were left out.
    pub totals_from: Option<u64>,
    /// The line of the first empty cell.
    pub first_gap: Option<u64>,
    pub notes: Vec<String>,
}

impl Column {
    /// `advice` says what the user can do about numbers that read two ways.
    pub fn new(table: &Table, index: usize, skip_missing: bool, advice: &str) -> Result<Self> {
        let mut column = Self { path: table.path.to_owned(), skip_missing, ..Self::default() };
        column.copy_cells(table, index)?;
        column.decimal = table.layout.hints.decimal.map_or_else(|| column.find_decimal(table, advice), Ok)?;
        Ok(column)
    }

    /// Leaves out a total that only other statistics follow, since it would count everything twice.
    fn copy_cells(&mut self, table: &Table, index: usize) -> Result<()> {
        let (mut line, mut gaps, mut comments, is_single) = (1, 0, 0, table.is_single_column());
        let (mut closing_total, mut inner_total) = (None, None);
        host::reserve("the column", table.text.len() as u64)?;
        for row in table.rows() {
            let row = row?;
            if row.is_comment {
                comments += 1;
                continue;
            } else if !is_single && is_labelled(&row, &TOTALS) {
                closing_total.get_or_insert((row.line, (self.text.len(), gaps)));
            } else if let Some((total, _)) = closing_total.take_if(|_| !is_labelled(&row, &STATISTICS)) {
                inner_total.get_or_insert(total);
            }
            let (cell, is_within) = (row.cell(index), !self.text.is_empty());
            let blanks = match is_single {
                // In a single column, an empty cell is saved as a blank line.
                true if is_within => row.blanks_before,
                false if self.skip_missing && (is_within || table.layout.header().is_some()) => {
                    row.empties_before
                }
                _ => 0,
            };
            // A line break is shown as three bytes.
            let most = 3 * (cell.len() + (row.line - line) as usize + 1);
            self.text
                .try_reserve(most)
                .map_err(|_| host::refused("the column", 2 * self.text.len() as u64))?;
            let first_blank = row.line - blanks;
            for next in line + 1..=row.line {
                self.text.push('\n');
                if self.skip_missing && (first_blank..row.line).contains(&next) {
                    self.text.push_str(EMPTY);
                }
            }
            match cell {
                "" if self.skip_missing => self.text.push_str(EMPTY),
                _ => self.text.extend(cell.chars().map(|c| if c == '\n' { '↵' } else { c })),
            }
            if !self.skip_missing && (blanks > 0 || cell.is_empty()) {
                gaps += blanks + u64::from(cell.is_empty());
                self.first_gap.get_or_insert(first_blank);
            }
            line = row.line;
        }
        // A label that the very first row has is a category.
        let is_category = table.layout.data().next().is_some_and(|first| is_labelled(first, &TOTALS));
        if let Some(line) = inner_total.or(closing_total.filter(|_| is_category).map(|(line, _)| line)) {
            self.notes.push(format!(
                "Line {line} looks like a row of totals. It and any like it were read as data."
            ));
        } else if let Some((line, (length, gaps_above))) = closing_total {
            self.notes.push(format!("Left out the totals from line {line} on."));
            self.text.truncate(length);
            (self.totals_from, self.first_gap, gaps) =
                (Some(line), self.first_gap.filter(|gap| *gap < line), gaps_above);
        }
        let skipped = [(gaps, "empty cell"), (comments, "comment")].into_iter().filter(|it| it.0 > 0);
        self.notes.extend(skipped.map(|(count, noun)| format!("Skipped {}.", counted(count, noun))));
        Ok(())
    }

    /// The cells that are not empty, each with its line.
    pub(super) fn cells(&self) -> impl Iterator<Item = (u64, &str)> {
        (1..).zip(self.text.split('\n')).filter(|(_, cell)| !cell.is_empty())
    }

    /// The mark that the first such cell shows, or else the one that the other columns show.
    fn find_decimal(&mut self, table: &Table, advice: &str) -> Result<Decimal> {
        let marked = || self.cells().filter(|(_, cell)| cell.contains(['.', ',']) && is_number(cell));
        let Some((line, cell)) = marked().next() else { return Ok(Decimal::Point) };
        if let Some(shown) = marked().find_map(|(_, cell)| mark_shown_by(cell)).or(table.layout.decimal()) {
            return Ok(shown);
        }
        // Semicolons come from the countries where a point may separate thousands.
        let (delimiter, shown) = (table.layout.delimiter, quoted(cell));
        if cell.contains(',') || delimiter == SEMICOLONS {
            let doubt = "could be a fraction or a number of thousands";
            return Err(table.refusal_at(line, format!("{shown} {doubt}; {advice}")));
        } else if delimiter != COMMAS {
            let advice = "If the point separates thousands, give --decimal comma.";
            self.notes.push(format!("{shown} is read as a fraction. {advice}"));
        }
        Ok(Decimal::Point)
    }

    /// The numbers, as the type that `choose` makes of the one that suits them. Each must pass `check`.
    /// Missing values that are skipped stand as zeros.
    pub fn read(
        &mut self,
        choose: impl FnOnce(ElementType) -> ElementType,
        check: fn(Number) -> Result<(), String>,
        control: &Control,
    ) -> Result<(Array, Gaps)> {
        let (decimal, mut types, mut note) = (self.decimal, TypeGuess::default(), None);
        let len = self.for_each_number(control, |_, cell, number| {
            types.see(number);
            if note.is_none() && number != cell && number != cell.replace(MINUS_SIGNS, "-") {
                let cell = quoted(cell);
                note = Some(format!("Numbers are read with a decimal {decimal}: {cell} is {number:.40}."));
            }
            Ok(())
        })?;
        self.notes.extend(note);
        let (mut array, mut gaps) = (Array::zeroed(choose(types.element()), len)?, Gaps::default());
        self.for_each_number(control, |position, _, number| {
            let number = number::parse(number, array.element())?;
            array.set(position, number);
            check(number)
        })?;
        if self.skip_missing {
            let mut missing = self.cells().enumerate().filter(|(_, (_, cell))| is_missing(cell));
            missing.try_for_each(|(position, _)| gaps.push(position))?;
        }
        Ok((array, gaps))
    }

    /// Visits each number by its position, as it is written and as Rust writes it. Counts the cells.
    fn for_each_number(
        &self,
        control: &Control,
        mut visit: impl FnMut(usize, &str, &str) -> Result<(), String>,
    ) -> Result<u64> {
        let mut position = 0;
        for (line, cell) in self.cells() {
            let outcome = match plain(cell, self.decimal) {
                _ if self.skip_missing && is_missing(cell) => Ok(()),
                Some(number) => visit(position, cell, &number),
                None if is_number(cell) => Err(self.other_mark(cell, line)),
                None if position == 0 && !is_missing(cell) && cell.chars().all(char::is_alphabetic) => {
                    Err(format!("{}; if it is a unit, put it in brackets", not_a_number(cell)))
                }
                None => Err(not_a_number(cell)),
            };
            outcome.map_err(|reason| Error::file(&self.path, format!("line {line}: {reason}")))?;
            control.check()?;
            position += 1;
        }
        Ok(position as u64)
    }

    fn other_mark(&self, cell: &str, line: u64) -> String {
        match self.cells().find(|(at, earlier)| *at < line && mark_shown_by(earlier).is_some()) {
            Some((at, earlier)) => {
                format!("{} has another decimal mark than {} on line {at}", quoted(cell), quoted(earlier))
            }
            None => format!("{} is not a number with a decimal {}", quoted(cell), self.decimal),
        }
    }
}
