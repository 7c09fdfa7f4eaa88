//! Telling titles, the header and the data apart.

use super::layout::Layout;
use super::notation::is_number;
use super::split::{Delimiter, Row};

const YEARS: std::ops::RangeInclusive<i64> = 1800..=2200;
/// The widest step between the years of a header.
const DECADE: u64 = 10;

fn is_year(cell: &str) -> bool {
    cell.parse().is_ok_and(|year| YEARS.contains(&year))
}

fn is_name(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && !marks_a_gap(cell) && !cell.split_whitespace().any(is_number)
}

/// What people and programs write where a number is missing.
pub fn marks_a_gap(cell: &str) -> bool {
    const MARKS: [&str; 9] = ["n/a", "na", "#n/a", "null", "none", "missing", "-", "--", "?"];
    MARKS.iter().any(|mark| cell.eq_ignore_ascii_case(mark))
        || (cell.starts_with('#') && cell.ends_with(['!', '?']))
}

/// A name without its case, spaces and punctuation.
pub fn simplified(name: &str) -> String {
    name.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect()
}

/// Whether a first row is a title such as `Rain, 2024`, which would pass for data.
pub fn is_dated_title(first: &Row, next: &Row) -> bool {
    let numbers: Vec<_> = first.filled().filter(|cell| is_number(cell)).collect();
    matches!(numbers[..], [only] if is_year(only))
        && is_name(first.cell(0))
        && (next.blanks_before > 0 || (next.reach() > 1 && next.filled().all(is_name)))
}

impl Layout<'_> {
    /// The positions of the header, if there is one, and of the first row of data.
    pub(super) fn find_header(&self) -> (Option<usize>, usize) {
        let rows = &self.rows;
        let first = |test: &dyn Fn(&Row) -> bool| rows.iter().position(|row| !row.is_comment && test(row));
        let first_number = first(&|row| row.cells.len() == self.width && row.filled().any(is_number));
        let columns = &self.number_columns_from(first_number.unwrap_or(0));
        let data = first(&|row| self.holds_values(row, columns));
        let is_expected =
            |row: &Row| !row.is_comment && self.spans(row) && self.has_expected_name(row, columns);
        let header = match data {
            Some(data) => (rows[..data].iter().rposition(is_expected))
                .or_else(|| self.has_expected_number(&rows[data]).then_some(data))
                .or_else(|| self.header_below_details(data))
                .or_else(|| self.header_above(data, columns))
                .or_else(|| self.is_header_of_numbers(data, columns).then_some(data)),
            None => {
                (0..rows.len()).rev().max_by_key(|at| (!rows[*at].is_comment, rows[*at].filled().count()))
            }
        };
        (header, header.map(|header| header + 1).or(data).unwrap_or(0))
    }

    pub(super) fn has_expected_name(&self, row: &Row, columns: &[usize]) -> bool {
        let mut names = self.hints.names.iter().map(|name| simplified(name)).filter(|name| !name.is_empty());
        names.any(|name| columns.iter().any(|column| simplified(row.cell(*column)) == name))
    }

    /// Whether the user chose a column by a number in `row` that is too large to be a position.
    fn has_expected_number(&self, row: &Row) -> bool {
        let is_position = |name: &str| name.parse().is_ok_and(|number| (1..=self.width).contains(&number));
        self.hints.names.iter().any(|name| is_number(name) && !is_position(name) && row.cells.contains(name))
    }

    /// Whether `row` is as wide as the data, give or take delimiters at the end.
    pub(super) fn spans(&self, row: &Row) -> bool {
        let data_trails = self.rows_from(self.rows.len() - 1).all(|last| last.cells.last() == Some(&""));
        row.reach() <= self.width && row.cells.len() + usize::from(data_trails) >= self.width
    }

    fn holds_values(&self, row: &Row, columns: &[usize]) -> bool {
        let cells = || columns.iter().map(|column| row.cell(*column)).filter(|cell| !cell.is_empty());
        // A lone "1.2.3" or "$5" is a bad value, and must not vanish as a name.
        let is_garbled = |cell: &str| cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic);
        let is_bad_value = |cell| marks_a_gap(cell) || (self.width == 1 && is_garbled(cell));
        cells().any(is_number) || (cells().next().is_some() && cells().all(is_bad_value))
    }

    /// Details such as `Rows,1461` hold numbers, but lack the table's shape.
    fn header_below_details(&self, data: usize) -> Option<usize> {
        let is_in_table = |row: &Row| row.cells.len() == self.width && (row.reach() > 2 || self.width <= 2);
        let header = self.rows.iter().position(|row| !row.is_comment && is_in_table(row))?;
        let row = &self.rows[header];
        let is_text = row.filled().all(|cell| !is_number(cell) && !marks_a_gap(cell));
        (header > data && row.reach() == self.width && is_text).then_some(header)
    }

    /// The fullest row above the first value. Any row between it and that value is then refused as
    /// text, rather than lost.
    fn header_above(&self, data: usize, columns: &[usize]) -> Option<usize> {
        let rows = &self.rows;
        let is_candidate = |at: &usize| {
            let (row, touches_data) = (&rows[*at], at + 1 == data && rows[data].blanks_before == 0);
            let names_numbers = columns.iter().any(|column| !row.cell(*column).is_empty());
            match self.delimiter {
                _ if self.spans(row) => names_numbers && (touches_data || !row.is_comment),
                _ if row.is_comment => false,
                // The rows below are then refused, since "5 ms" or an unquoted "1,5" has been cut in two.
                Delimiter::Spaces => touches_data && row.cells.len() == 1,
                _ => touches_data && row.reach() > 1,
            }
        };
        let merit = |at: usize| (self.spans(&rows[at]), !rows[at].is_comment, rows[at].filled().count());
        let follows_title = |at: usize| {
            let is_apart =
                rows[at].blanks_before > 0 || (self.width == 1 && rows[at - 1].cell(0).contains(' '));
            is_apart && columns.iter().all(|column| is_name(rows[at].cell(*column)))
        };
        let wins =
            |next, best| merit(next) > merit(best) || (merit(next) == merit(best) && follows_title(next));
        (0..data).filter(is_candidate).reduce(|best, next| if wins(next, best) { next } else { best })
    }

    /// Whether a first row with numbers in it is a header all the same.
    fn is_header_of_numbers(&self, first: usize, columns: &[usize]) -> bool {
        let (row, below) = (&self.rows[first], Vec::from_iter(self.rows_from(first + 1)));
        let labels: Option<Vec<i64>> =
            row.filled().filter(|it| is_number(it)).map(|it| it.parse().ok()).collect();
        let Some(labels) = labels.filter(|labels| !labels.is_empty() && !below.is_empty()) else {
            return false;
        };
        // id,10,20
        let names_an_index = columns.first() == Some(&0) && is_name(row.cell(0)) && labels.len() > 1;
        // ,0,1 as pandas writes it
        let has_empty_corner = row.cell(0).is_empty() && below.iter().all(|row| !row.cell(0).is_empty());
        let counts_up = labels.iter().copied().eq(0..labels.len() as i64);
        // day,2023,2024
        let is_run =
            labels.len() > 1 && labels.windows(2).all(|it| (1..=DECADE).contains(&it[1].abs_diff(it[0])));
        let repeats_years =
            |other: &&&Row| row.cells.iter().zip(&other.cells).all(|(a, b)| !is_year(a) || is_year(b));
        let are_only_years = labels.iter().all(|label| YEARS.contains(label))
            && 2 * below.iter().filter(repeats_years).count() <= below.len();
        names_an_index || (has_empty_corner && counts_up) || (are_only_years && (is_run || has_empty_corner))
    }
}
