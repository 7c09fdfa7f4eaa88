//! What a table's first rows show: its delimiter, and where its numbers are.

use std::collections::HashMap;

use super::header::{is_dated_title, marks_a_gap};
use super::notation::{is_number, mark_shown_by, plain};
use super::split::Delimiter::{self, Absent, Mark, Spaces};
use super::split::{Row, Splitter};
use crate::data::Decimal;
use crate::text::counted;

const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 1 << 18;

const TABS: Delimiter = Mark(b'\t');
pub const SEMICOLONS: Delimiter = Mark(b';');
pub const COMMAS: Delimiter = Mark(b',');

/// What the user has said about a table.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    /// Names to expect in the header.
    pub names: &'a [&'a str],
    pub decimal: Option<Decimal>,
}

/// The first rows, as one delimiter cuts them.
#[derive(Default)]
pub struct Layout<'a> {
    pub hints: Hints<'a>,
    pub delimiter: Delimiter,
    pub rows: Vec<Row<'a>>,
    /// The usual number of cells in a row.
    pub width: usize,
    /// Positions in `rows`.
    pub header: Option<usize>,
    pub first_data: usize,
    pub number_columns: Vec<usize>,
    pub has_row_names: bool,
    /// Whether the last row above the data gives its units.
    pub has_units: bool,
    /// Why the rows end early.
    failure: Option<String>,
}

impl<'a> Layout<'a> {
    /// The layout under the delimiter that explains the rows best.
    pub fn of(text: &'a str, hints: Hints<'a>) -> Result<Self, String> {
        let under = |delimiter| Self::new(Splitter::new(text, delimiter, 1), hints);
        // Of two that fit equally well, the later wins.
        let delimiters = match hints.decimal {
            Some(Decimal::Comma) => [COMMAS, Spaces, Absent, SEMICOLONS, TABS],
            Some(Decimal::Point) => [Spaces, COMMAS, Absent, SEMICOLONS, TABS],
            None => [Absent, Spaces, COMMAS, SEMICOLONS, TABS],
        };
        let mut best = match declared_mark(text) {
            Some(mark) => Self::new(Splitter::new(text, Mark(mark), 2), hints),
            None => {
                let layouts =
                    delimiters.into_iter().map(under).filter(|it| it.width > 1 || it.delimiter == Absent);
                layouts
                    .max_by_key(Self::fit)
                    .filter(|it| !it.hides_short_rows())
                    .unwrap_or_else(|| under(COMMAS))
            }
        };
        best.find_row_names();
        best.find_units();
        best.failure.take().map_or(Ok(best), Err)
    }

    fn new(mut splitter: Splitter<'a>, hints: Hints<'a>) -> Self {
        let (mut layout, mut cells) = (Self { hints, delimiter: splitter.delimiter, ..Self::default() }, 0);
        while layout.rows.len() < SAMPLE_ROWS && cells < SAMPLE_CELLS {
            let Ok(Some(mut row)) =
                splitter.next().transpose().map_err(|reason| layout.failure = Some(reason))
            else {
                break;
            };
            cells += row.cells.len();
            if row.is_comment && layout.delimiter == Spaces {
                // NumPy writes its header as "# x y".
                row.cells.remove(0);
            }
            layout.rows.push(row);
        }
        if let [first, next, ..] = &mut layout.rows[..] {
            first.is_comment |= is_dated_title(first, next);
        }
        // Titles may fill the first half.
        let mut counts = HashMap::new();
        for row in layout.rows_from(0).skip(layout.rows_from(0).count() / 2) {
            *counts.entry(row.cells.len()).or_insert(0) += 1;
        }
        layout.width =
            counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(1, |most| most.0);
        (layout.header, layout.first_data) = layout.find_header();
        Self { number_columns: layout.number_columns_from(layout.first_data), ..layout }
    }

    /// The rows from that position on, less the comments.
    pub fn rows_from(&self, position: usize) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().skip(position).filter(|row| !row.is_comment)
    }

    pub fn header(&self) -> Option<&Row<'a>> {
        self.rows.get(self.header?)
    }

    pub fn units(&self) -> Option<&Row<'a>> {
        self.has_units.then(|| &self.rows[self.first_data - 1])
    }

    pub fn data(&self) -> impl Iterator<Item = &Row<'a>> {
        self.rows_from(self.first_data)
    }

    /// The first row below the titles.
    pub fn first(&self) -> Option<&Row<'a>> {
        self.header().or(self.data().next())
    }

    /// The rows above the table that are not blank.
    pub fn title_lines(&self) -> u64 {
        self.header.unwrap_or(self.first_data) as u64
    }

    /// With no header, the line of a last title that may be a row of data that lacks its number.
    pub fn title_like_data(&self) -> Option<u64> {
        let title = self.rows[..self.first_data].last().filter(|_| self.header.is_none())?;
        (!title.is_comment && title.cells.len() == self.width).then_some(title.line)
    }

    /// The columns that hold no more text than numbers, in the rows from that position on.
    pub fn number_columns_from(&self, position: usize) -> Vec<usize> {
        let mut tallies = vec![(0, 0); self.width];
        for row in self.rows_from(position) {
            for ((numbers, texts), cell) in tallies.iter_mut().zip(&row.cells) {
                if is_number(cell) {
                    *numbers += 1;
                } else if !cell.is_empty() && !marks_a_gap(cell) {
                    *texts += 1;
                }
            }
        }
        (0..self.width).filter(|column| tallies[*column].0 >= tallies[*column].1.max(1)).collect()
    }

    /// The decimal mark that the columns of numbers agree on.
    pub fn decimal(&self) -> Option<Decimal> {
        let cells = self.data().flat_map(|row| self.number_columns.iter().map_while(|at| row.cells.get(*at)));
        let mut marks = cells.filter_map(|cell| mark_shown_by(cell));
        marks.next().filter(|first| marks.all(|mark| mark == *first))
    }

    /// What was made of the rows above the data.
    pub fn notes(&self) -> Vec<String> {
        let Some(first @ Row { line, .. }) = self.first() else { return Vec::new() };
        let titles = counted(self.title_lines(), "title line");
        let titles = (self.title_lines() > 0).then(|| format!("Skipped {titles} above line {line}."));
        let doubt = match self.header {
            Some(_) if first.filled().any(is_number) => {
                Some(format!("Line {line} is read as the header, though it holds numbers."))
            }
            None if !first.filled().all(is_number) => {
                Some(format!("Line {line} is read as data, not as a header: {first}."))
            }
            _ => None,
        };
        let row_names = self.has_row_names.then(|| {
            format!("Line {line} is one cell short, so the first column is read as the rows' names, as in R.")
        });
        let units =
            self.units().map(|row| format!("Skipped line {}, which is read as units: {row}.", row.line));
        [titles, doubt, row_names, units].into_iter().flatten().collect()
    }

    /// Whether `row` shows the marks of being cut in the wrong places.
    fn is_miscut(&self, row: &Row) -> bool {
        let has_stray_quote = |cell: &str| cell.starts_with('"') || cell.matches('"').count() % 2 == 1;
        row.cells
            .iter()
            .any(|cell| has_stray_quote(cell) || (self.delimiter == Spaces && cell.ends_with([',', ';'])))
    }

    /// How well the delimiter explains the rows. Earlier parts count for more.
    fn fit(&self) -> impl Ord + use<> {
        let is_regular = |row: &&Row| match (self.delimiter, self.hints.decimal) {
            (Absent, Some(given)) => plain(row.cell(0), given).is_some(),
            (Absent, None) => is_number(row.cell(0)),
            _ => row.cells.len() == self.width && !self.is_miscut(row),
        };
        let (regular, has_numbers) =
            (self.data().filter(is_regular).count(), !self.number_columns.is_empty());
        let header = self.header().filter(|row| regular > 0 && self.spans(row) && !self.is_miscut(row));
        let explained = regular + usize::from(header.is_some_and(|row| !row.is_comment));
        let explains_most = 2 * explained > self.rows_from(0).count();
        // Any line can head a single column, and many a title has as many words as a row has cells.
        let has_header = explains_most && header.is_some() && self.delimiter != Absent;
        let signs = [
            // Tabs and semicolons are rarely there by chance, and commas and spaces often are.
            [TABS, SEMICOLONS].contains(&self.delimiter) && has_numbers && explains_most,
            self.header().is_some_and(|row| self.has_expected_name(row, &self.number_columns)),
            has_header && has_numbers,
            has_header && self.delimiter != Spaces,
        ];
        (signs, (explained, [has_numbers, self.data().all(|row| row.filled().all(is_number))]))
    }

    /// Whether a header such as `x,y` is taken for one name, only because rows below it lack cells.
    fn hides_short_rows(&self) -> bool {
        let lists_names =
            |row: &Row| row.cell(0).split(',').skip(1).any(|it| it.starts_with(char::is_alphabetic));
        let is_guessed_single = self.delimiter == Absent && self.hints.decimal.is_none();
        is_guessed_single && self.header().is_some_and(|row| !row.is_comment && lists_names(row))
    }
}

/// Excel's first line, as in `sep=;`.
fn declared_mark(text: &str) -> Option<u8> {
    let (key, rest) = text.lines().next()?.trim_matches('"').split_once('=')?;
    let mark = rest.bytes().next().filter(|mark| mark.is_ascii() && !mark.is_ascii_alphanumeric())?;
    let is_all = rest.trim_end_matches([char::from(mark), ' ']).is_empty();
    (key.eq_ignore_ascii_case("sep") && is_all).then_some(mark)
}
