//! What a table's first rows show: its delimiter, and where its numbers are.

use std::collections::HashMap;

use super::header::{self, Start};
use super::notation::{self, is_number};
use super::rows::{Delimiter, Row, Rows};
use crate::data::Decimal;

const SAMPLE_ROWS: usize = 1000;
const SAMPLE_CELLS: usize = 1 << 18;

const TABS: Delimiter = Delimiter::Mark(b'\t');
pub const SEMICOLONS: Delimiter = Delimiter::Mark(b';');
pub const COMMAS: Delimiter = Delimiter::Mark(b',');

/// What the user has said about a table.
#[derive(Clone, Copy, Default)]
pub struct Hints<'a> {
    /// Names to expect in the header.
    pub names: &'a [&'a str],
    pub decimal: Option<Decimal>,
}

/// The first rows, as one delimiter cuts them.
pub struct Sample<'a> {
    pub delimiter: Delimiter,
    pub rows: Vec<Row<'a>>,
    /// The usual number of cells in a row.
    pub width: usize,
    /// Why the sample ends early.
    pub failure: Option<String>,
}

impl<'a> Sample<'a> {
    fn take(text: &'a str, delimiter: Delimiter, from_line: u64) -> Self {
        let (mut reader, mut row) = (Rows::new(text, delimiter), Row::default());
        let (mut rows, mut cells, mut failure) = (Vec::new(), 0, None);
        while rows.len() < SAMPLE_ROWS && cells < SAMPLE_CELLS {
            match reader.read(&mut row) {
                Ok(true) if row.line < from_line => {}
                Ok(true) => {
                    cells += row.cells.len();
                    rows.push(row.clone());
                }
                ended => {
                    failure = ended.err();
                    break;
                }
            }
        }
        for row in rows.iter_mut().filter(|row| row.is_comment && delimiter == Delimiter::Spaces) {
            // NumPy writes its header as "# x y".
            row.cells.remove(0);
        }
        if let [first, next, ..] = &mut rows[..] {
            first.is_comment |= header::is_dated_title(first, next);
        }
        // Titles may fill the first half.
        let widths: Vec<_> = rows.iter().filter(|row| !row.is_comment).map(|row| row.cells.len()).collect();
        let mut counts = HashMap::new();
        for width in &widths[widths.len() / 2..] {
            *counts.entry(*width).or_insert(0) += 1;
        }
        let width = counts.into_iter().max_by_key(|&(width, count)| (count, width)).map_or(1, |most| most.0);
        Self { delimiter, rows, width, failure }
    }

    pub fn uncommented(&self, from: usize) -> impl Iterator<Item = &Row<'a>> {
        self.rows.iter().skip(from).filter(|row| !row.is_comment)
    }

    /// The columns that hold no more text than numbers, in the rows `from` on.
    pub fn number_columns(&self, from: usize) -> Vec<usize> {
        let mut tallies = vec![(0, 0); self.width];
        for row in self.uncommented(from) {
            for ((numbers, texts), cell) in tallies.iter_mut().zip(&row.cells) {
                if is_number(cell) {
                    *numbers += 1;
                } else if !cell.is_empty() && !header::marks_a_gap(cell) {
                    *texts += 1;
                }
            }
        }
        (0..self.width).filter(|column| tallies[*column].0 >= tallies[*column].1.max(1)).collect()
    }

    /// Whether `row` shows the marks of being cut in the wrong places.
    fn is_torn(&self, row: &Row) -> bool {
        row.cells.iter().any(|cell| {
            cell.starts_with('"')
                || cell.matches('"').count() % 2 == 1
                || (self.delimiter == Delimiter::Spaces && cell.ends_with([',', ';']))
        })
    }

    fn is_regular(&self, row: &Row, hints: Hints) -> bool {
        match (self.delimiter, hints.decimal) {
            (Delimiter::Absent, Some(given)) => notation::is_number_under(row.cell(0), given),
            (Delimiter::Absent, None) => is_number(row.cell(0)),
            _ => row.cells.len() == self.width && !self.is_torn(row),
        }
    }
}

/// How well a delimiter explains a sample. Earlier fields count for more.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fit {
    /// Tabs and semicolons are rarely there by chance, and commas and spaces often are.
    rare_mark_between_numbers: bool,
    has_expected_name: bool,
    has_header_over_numbers: bool,
    has_header: bool,
    rows: usize,
    has_numbers: bool,
    only_numbers: bool,
}

pub struct Layout<'a> {
    pub sample: Sample<'a>,
    pub start: Start,
    pub number_columns: Vec<usize>,
}

impl<'a> Layout<'a> {
    pub fn of(text: &'a str, hints: Hints) -> Self {
        if let Some(mark) = declared_mark(text) {
            return Self::under(Sample::take(text, Delimiter::Mark(mark), 2), hints);
        }
        // Of two that fit equally well, the later wins.
        let delimiters = match hints.decimal {
            Some(Decimal::Comma) => [COMMAS, Delimiter::Spaces, Delimiter::Absent, SEMICOLONS, TABS],
            Some(Decimal::Point) => [Delimiter::Spaces, COMMAS, Delimiter::Absent, SEMICOLONS, TABS],
            None => [Delimiter::Absent, Delimiter::Spaces, COMMAS, SEMICOLONS, TABS],
        };
        let samples = delimiters.into_iter().map(|delimiter| Sample::take(text, delimiter, 1));
        let best = samples
            .filter(|sample| sample.width > 1 || sample.delimiter == Delimiter::Absent)
            .map(|sample| Self::under(sample, hints))
            .max_by_key(|layout| layout.fit(hints));
        best.filter(|layout| hints.decimal.is_some() || !layout.hides_short_rows())
            .unwrap_or_else(|| Self::under(Sample::take(text, COMMAS, 1), hints))
    }

    /// Whether a header such as `x,y` is taken for one name, only because rows below it lack cells.
    fn hides_short_rows(&self) -> bool {
        let lists_names =
            |row: &Row| row.cell(0).split(',').skip(1).any(|name| name.starts_with(char::is_alphabetic));
        self.sample.delimiter == Delimiter::Absent
            && self.header().is_some_and(|row| !row.is_comment && lists_names(row))
    }

    fn under(sample: Sample<'a>, hints: Hints) -> Self {
        let start = header::find(&sample, hints.names);
        Self { number_columns: sample.number_columns(start.data), sample, start }
    }

    pub fn header(&self) -> Option<&Row<'a>> {
        self.sample.rows.get(self.start.header?)
    }

    pub fn data(&self) -> impl Iterator<Item = &Row<'a>> {
        self.sample.uncommented(self.start.data)
    }

    /// The decimal mark that the columns of numbers agree on.
    pub fn decimal(&self) -> Option<Decimal> {
        notation::shown_by(
            self.data().flat_map(|row| {
                self.number_columns.iter().map_while(|column| row.cells.get(*column).copied())
            }),
        )
    }

    fn fit(&self, hints: Hints) -> Fit {
        let (sample, has_numbers) = (&self.sample, !self.number_columns.is_empty());
        let regular = self.data().filter(|row| sample.is_regular(row, hints)).count();
        let header =
            self.header().filter(|row| regular > 0 && header::spans(sample, row) && !sample.is_torn(row));
        let rows = regular + usize::from(header.is_some_and(|row| !row.is_comment));
        let explains_most = 2 * rows > sample.uncommented(0).count();
        // Any line can head a single column, and many a title has as many words as a row has cells.
        let splits = explains_most && header.is_some() && sample.delimiter != Delimiter::Absent;
        Fit {
            rare_mark_between_numbers: [TABS, SEMICOLONS].contains(&sample.delimiter)
                && has_numbers
                && explains_most,
            has_expected_name: self
                .header()
                .is_some_and(|row| header::has_name(row, &self.number_columns, hints.names)),
            has_header_over_numbers: splits && has_numbers,
            has_header: splits && sample.delimiter != Delimiter::Spaces,
            rows,
            has_numbers,
            only_numbers: self.data().all(|row| row.filled().all(is_number)),
        }
    }
}

/// Excel's first line, as in `sep=;`.
fn declared_mark(text: &str) -> Option<u8> {
    let (key, rest) = text.lines().next()?.trim_matches('"').split_once('=')?;
    let mark = rest.bytes().next().filter(|mark| mark.is_ascii() && !mark.is_ascii_alphanumeric())?;
    (key.eq_ignore_ascii_case("sep") && rest.trim_end_matches([char::from(mark), ' ']).is_empty())
        .then_some(mark)
}
