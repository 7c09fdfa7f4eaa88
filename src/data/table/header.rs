//! Telling titles, the header and the data apart.

use super::layout::Sample;
use super::notation::is_number;
use super::rows::{Delimiter, Row};

const YEARS: std::ops::RangeInclusive<i64> = 1800..=2200;
/// The widest step between the years of a header.
const DECADE: i64 = 10;

/// Positions among a sample's rows.
#[derive(Clone, Copy)]
pub struct Start {
    pub header: Option<usize>,
    pub data: usize,
}

impl Start {
    fn below(header: usize) -> Self {
        Self { header: Some(header), data: header + 1 }
    }
}

pub fn find(sample: &Sample, expected: &[&str]) -> Start {
    let rows = &sample.rows;
    let position = |test: &dyn Fn(&Row) -> bool| rows.iter().position(|row| !row.is_comment && test(row));
    let first_number = position(&|row| row.cells.len() == sample.width && row.filled().any(is_number));
    let columns = sample.number_columns(first_number.unwrap_or(0));
    let Some(data) = position(&|row| holds_values(sample, row, &columns)) else {
        let widest =
            (0..rows.len()).rev().max_by_key(|row| (!rows[*row].is_comment, rows[*row].filled().count()));
        return widest.map_or(Start { header: None, data: 0 }, Start::below);
    };
    let is_named = |row: &Row| !row.is_comment && spans(sample, row) && has_name(row, &columns, expected);
    let header = rows[..data]
        .iter()
        .rposition(is_named)
        .or_else(|| names_by_number(sample, &rows[data], expected).then_some(data))
        .or_else(|| below_details(sample, data))
        .or_else(|| above(sample, data, &columns))
        .or_else(|| is_header_of_numbers(sample, data, &columns).then_some(data));
    header.map_or(Start { header: None, data }, Start::below)
}

/// Whether a first row is a title such as `Rain, 2024`, which would pass for data.
pub fn is_dated_title(first: &Row, next: &Row) -> bool {
    let numbers: Vec<_> = first.filled().filter(|cell| is_number(cell)).collect();
    matches!(numbers[..], [only] if is_year(only))
        && is_name(first.cell(0))
        && (next.blanks_before > 0 || (next.reach() > 1 && next.filled().all(is_name)))
}

fn is_year(cell: &str) -> bool {
    cell.parse().is_ok_and(|year| YEARS.contains(&year))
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

pub fn has_name(row: &Row, columns: &[usize], names: &[&str]) -> bool {
    let mut names = names.iter().map(|name| simplified(name)).filter(|name| !name.is_empty());
    names.any(|name| columns.iter().any(|column| simplified(row.cell(*column)) == name))
}

/// Whether `row` is as wide as the data, give or take delimiters at the end.
pub fn spans(sample: &Sample, row: &Row) -> bool {
    let lacks_last = || sample.uncommented(sample.rows.len() - 1).all(|last| last.cells.last() == Some(&""));
    row.reach() <= sample.width
        && (row.cells.len() >= sample.width || (row.cells.len() + 1 == sample.width && lacks_last()))
}

fn holds_values(sample: &Sample, row: &Row, columns: &[usize]) -> bool {
    let cells = || columns.iter().map(|column| row.cell(*column)).filter(|cell| !cell.is_empty());
    // A lone "1.2.3" or "$5" is a bad value, and must not vanish as a name.
    let is_bad_value = |cell: &str| {
        marks_a_gap(cell)
            || (sample.width == 1 && cell.contains(char::is_numeric) && !cell.contains(char::is_alphabetic))
    };
    cells().any(is_number) || (cells().next().is_some() && cells().all(is_bad_value))
}

fn is_name(cell: &str) -> bool {
    cell.starts_with(char::is_alphabetic) && !marks_a_gap(cell) && !cell.split_whitespace().any(is_number)
}

/// Whether the user chose a column by a number in `row` that is too large to be a position.
fn names_by_number(sample: &Sample, row: &Row, expected: &[&str]) -> bool {
    let is_position = |name: &str| name.parse().is_ok_and(|number| (1..=sample.width).contains(&number));
    expected.iter().any(|name| is_number(name) && !is_position(name) && row.cells.contains(name))
}

/// The header below details such as `Rows,1461`, which hold numbers but lack the table's shape.
fn below_details(sample: &Sample, data: usize) -> Option<usize> {
    let is_detail = |row: &Row| {
        row.is_comment || row.cells.len() != sample.width || (row.reach() <= 2 && sample.width > 2)
    };
    let header = sample.rows.iter().position(|row| !is_detail(row)).filter(|header| *header > data)?;
    let row = &sample.rows[header];
    (row.reach() == sample.width && row.filled().all(|cell| !is_number(cell) && !marks_a_gap(cell)))
        .then_some(header)
}

/// The header among the rows above the first value. Any row between it and that value is then
/// refused as text, rather than lost.
fn above(sample: &Sample, data: usize, columns: &[usize]) -> Option<usize> {
    let rows = &sample.rows;
    let is_candidate = |index: &usize| {
        let (row, touches_data) = (&rows[*index], index + 1 == data && rows[data].blanks_before == 0);
        let names_numbers = columns.iter().any(|column| !row.cell(*column).is_empty());
        match sample.delimiter {
            _ if row.is_comment => touches_data && spans(sample, row) && names_numbers,
            _ if spans(sample, row) => names_numbers,
            // The rows below are then refused, since "5 ms" or an unquoted "1,5" has been cut in two.
            Delimiter::Spaces => touches_data && row.cells.len() == 1,
            _ => touches_data && row.reach() > 1,
        }
    };
    let merit =
        |index: usize| (spans(sample, &rows[index]), !rows[index].is_comment, rows[index].filled().count());
    let follows_title = |index: usize| {
        let row = &rows[index];
        let set_apart = row.blanks_before > 0 || (sample.width == 1 && rows[index - 1].cell(0).contains(' '));
        set_apart && columns.iter().all(|column| is_name(row.cell(*column)))
    };
    (0..data).filter(is_candidate).reduce(|best, next| {
        if merit(next) > merit(best) || (merit(next) == merit(best) && follows_title(next)) {
            next
        } else {
            best
        }
    })
}

/// Whether a first row with numbers in it is a header all the same.
fn is_header_of_numbers(sample: &Sample, first: usize, columns: &[usize]) -> bool {
    let row = &sample.rows[first];
    let labels: Option<Vec<i64>> =
        row.filled().filter(|cell| is_number(cell)).map(|cell| cell.parse().ok()).collect();
    let Some(labels) = labels.filter(|labels| !labels.is_empty()) else { return false };
    let below = || sample.uncommented(first + 1);
    if below().next().is_none() {
        return false;
    }

    let years_below = || {
        let holds_only_years = |other: &&Row| {
            row.cells.iter().zip(&other.cells).all(|(above, cell)| !is_year(above) || is_year(cell))
        };
        2 * below().filter(holds_only_years).count() > below().count()
    };
    // id,10,20
    let names_an_index = columns.first() == Some(&0) && is_name(row.cell(0)) && labels.len() > 1;
    // day,2023,2024
    let are_years = labels.iter().all(|label| YEARS.contains(label));
    let runs = || {
        labels.len() > 1 && labels.windows(2).all(|pair| (1..=DECADE).contains(&(pair[1] - pair[0]).abs()))
    };
    // ,0,1 as pandas writes it
    let has_empty_corner = row.cell(0).is_empty() && below().all(|row| !row.cell(0).is_empty());
    let counts_up = labels.iter().copied().eq(0..labels.len() as i64);
    names_an_index
        || (are_years && (runs() || has_empty_corner) && !years_below())
        || (has_empty_corner && counts_up)
}
