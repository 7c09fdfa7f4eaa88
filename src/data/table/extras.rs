//! Row names and a row of units, which are neither header nor data.
//!
//! Both are looked for once the delimiter and the header are settled, so they change neither.

use std::collections::HashSet;

use super::header::marks_a_gap;
use super::layout::Layout;
use super::notation::is_number;
use super::split::{Delimiter, Row};

/// In lower case. A word that is none of these may be a bad value, which must not vanish.
const PREFIXES: &str = "n u µ μ m c d h k g t ki mi gi nano micro milli centi kilo deg";
const UNITS: &str = "s sec second min minute h hr hour d day week yr year m meter metre in inch inche ft feet \
    mi mile mph kph kt knot g gram t tonne lb oz l liter litre mol k c f celsius fahrenheit kelvin deg degree \
    rad a amp v volt w watt wh j cal n pa bar psi hz rpm ohm db b bit byte cycle count unit percent ppm ppb \
    usd eur gbp dollar euro";

fn is_unit(cell: &str) -> bool {
    let is_listed = |word: &str| {
        UNITS.split(' ').any(|unit| word == unit || (unit.len() > 1 && word.strip_suffix('s') == Some(unit)))
    };
    let word = cell.trim_end_matches(['2', '3']).to_lowercase();
    cell.starts_with(['(', '['])
        || cell.contains(['/', '%', '‰', '°', '^', '²', '³', '·', '$', '€', '£'])
        || word.split([' ', '_']).all(|word| {
            is_listed(word) || PREFIXES.split(' ').filter_map(|it| word.strip_prefix(it)).any(is_listed)
        })
}

/// Whether a cell is a number gone wrong, such as `5 ms`, `$5` or `n/a`.
fn is_bad_value(cell: &str) -> bool {
    let first = cell.trim_start_matches(|c: char| !c.is_alphanumeric());
    is_number(cell)
        || (marks_a_gap(cell) && cell != "-")
        || (first.starts_with(char::is_numeric) && !first.starts_with("1/"))
}

impl Layout<'_> {
    /// R's `write.table` gives the column of row names no cell in the header.
    pub(super) fn find_row_names(&mut self) {
        let Some(above) = self.first_data.checked_sub(1) else { return };
        let (header, rows) = (&self.rows[above], Vec::from_iter(self.data()));
        let Some(first) = rows.first() else { return };
        let mut names = HashSet::new();
        let has_shape = !header.is_comment
            && first.blanks_before == 0
            && self.header().is_none_or(|found| found.line == header.line)
            && rows.iter().any(|row| row.reach() == self.width)
            && [header.cells.len(), header.filled().count()] == [self.width - 1; 2]
            && self.number_columns.iter().any(|column| *column > 0)
            && rows.iter().all(|row| row.cells.len() == self.width && names.insert(row.cell(0)));
        // Without R's quotes, the extra cell may come from an unquoted 1,5 or a title may pass for names.
        let is_plain = || {
            !header.filled().any(is_number)
                && !rows.iter().all(|row| self.may_cut_a_number(row))
                && names.iter().all(|name| name.parse::<u64>().is_ok() || !is_number(name))
        };
        if has_shape && ((header.starts_with_quote && first.starts_with_quote) || is_plain()) {
            self.rows[above].cells.insert(0, "");
            self.number_columns.retain(|column| *column > 0);
            (self.header, self.has_row_names) = (Some(above), true);
        }
    }

    fn may_cut_a_number(&self, row: &Row) -> bool {
        let between = match self.delimiter {
            Delimiter::Mark(b',') => ',',
            Delimiter::Spaces => ' ',
            Delimiter::Mark(_) | Delimiter::Absent => return false,
        };
        row.cells.windows(2).any(|pair| {
            let before = pair[0].rsplit(' ').next().unwrap_or_default();
            is_number(&format!("{before}{between}{}", pair[1].split(' ').next().unwrap_or_default()))
        })
    }

    /// The row below the header holds units if it has no value, and does not look like a row gone wrong.
    pub(super) fn find_units(&mut self) {
        let (Some(row), Some(_)) = (self.rows.get(self.first_data), self.header) else { return };
        let columns = self.number_columns_from(self.first_data + 1);
        // Spaces cannot show which cells are empty.
        let cells: Vec<_> = match row.cells.len() == self.width {
            true => columns.iter().map(|column| row.cell(*column)).filter(|cell| !cell.is_empty()).collect(),
            false => row.filled().collect(),
        };
        // Plain counts have a dash for a unit. Beside a label, that would be a gap in the data.
        let are_dashes = self.width > 1 && row.filled().all(|cell| cell == "-");
        let is_labelled = |row: &Row| !row.cell(0).is_empty();
        let lacks_label = !is_labelled(row)
            && !columns.contains(&0)
            && self.rows_from(self.first_data + 1).all(is_labelled);
        let words = HashSet::<_>::from_iter(cells.iter().filter(|cell| **cell != "-"));
        let is_units = !row.filled().any(is_bad_value)
            && (are_dashes
                || words.len() > usize::from(!lacks_label)
                || words.iter().any(|word| is_unit(word)));
        if is_units && !row.is_comment && !columns.is_empty() {
            self.first_data += 1;
            self.number_columns = columns;
            self.number_columns.retain(|column| *column > 0 || !self.has_row_names);
            self.has_units = true;
        }
    }
}
