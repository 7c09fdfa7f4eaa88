//! Which column is meant.

use super::Table;
use super::column::is_summary;
use super::header::simplified;
use crate::Result;
use crate::text::{quoted, suggest};

/// The most names that a message lists, and that it looks through for a likely one.
const LISTED_NAMES: usize = 20;
const SUGGESTED_NAMES: usize = 100;
const SHOWN_CHARACTERS: usize = 40;

/// One line of a cell, short enough to show.
pub fn shortened(cell: &str) -> String {
    let shown = cell.chars().take(SHOWN_CHARACTERS).map(|c| if c.is_control() { ' ' } else { c });
    shown.chain(cell.chars().nth(SHOWN_CHARACTERS).map(|_| '…')).collect()
}

impl Table<'_> {
    pub fn number_columns(&self) -> Vec<usize> {
        self.layout.number_columns.iter().copied().filter(|column| *column < self.names.len()).collect()
    }

    pub fn name(&self, column: usize) -> &str {
        &self.names[column]
    }

    pub fn listed(&self, columns: &[usize]) -> String {
        let names = columns.iter().take(LISTED_NAMES).map(|column| shortened(&self.names[*column]));
        Vec::from_iter(names).join(", ") + if columns.len() > LISTED_NAMES { ", …" } else { "" }
    }

    /// The columns that could be meant when none is named. There is at least one.
    pub fn candidates(&self) -> Result<Vec<usize>> {
        let columns = if self.is_single_column() { vec![0] } else { self.number_columns() };
        if columns.len() != 1 {
            // Rows that do not line up are the likelier cause.
            self.rows().try_for_each(|row| row.map(drop))?;
        }
        match self.layout.data().next() {
            _ if !columns.is_empty() => Ok(columns),
            None => Err(self.refusal("it has no rows below its header")),
            Some(row) => {
                Err(self.refusal(format!("no column holds plain numbers; line {} is {row}", row.line)))
            }
        }
    }

    pub(super) fn only_column(&self, key: Option<usize>, more_advice: &str) -> Result<usize> {
        let mut columns = self.candidates()?;
        if columns.len() > 1 {
            columns.retain(|column| Some(*column) != key);
        }
        let [only] = columns[..] else {
            let names = self.listed(&columns);
            return Err(self.refusal(format!(
                "choose a column of numbers: {names}. Name it with --column.{more_advice}"
            )));
        };
        Ok(only)
    }

    /// The first column whose name is `name`, but for its case, spaces and punctuation.
    pub fn column_like(&self, name: &str) -> Option<usize> {
        self.names.iter().position(|own| simplified(own) == name)
    }

    /// A column by its name, by its number from 1, or as `#2` where a name is such a number.
    pub fn column_called(&self, wanted: &str, option: &str) -> Result<usize> {
        let (wanted, count) = (wanted.trim(), self.names.len());
        let position =
            wanted.trim_start_matches('#').parse().ok().filter(|number| (1..=count).contains(number));
        let forms: [fn(&str) -> String; 3] = [str::to_owned, str::to_lowercase, simplified];
        for form in forms {
            let name = form(wanted);
            let mut found =
                (0..count).filter(|column| !name.is_empty() && form(&self.names[*column]) == name);
            match (found.next(), found.next(), position) {
                (Some(only), None, _) => return Ok(only),
                (_, _, Some(number)) => return Ok(number - 1),
                (Some(_), Some(_), None) => {
                    let name = quoted(wanted);
                    return Err(
                        self.refusal(format!("several columns are named {name}; give {option} its number"))
                    );
                }
                (None, _, None) => {}
            }
        }
        let names: Vec<_> = self.names.iter().map(|name| shortened(name)).collect();
        let advice = match self.layout.header() {
            Some(_) if count <= SUGGESTED_NAMES => {
                suggest(wanted, &Vec::from_iter(names.iter().map(String::as_str)))
            }
            Some(_) => format!("give a name or a number from 1 to {count}"),
            None => format!("no header was found, so give a number from 1 to {count}"),
        };
        Err(self.refusal(format!("there is no column {}; {advice}", quoted(wanted))))
    }

    /// Whether the first rows of `column` count up from 0 or 1.
    pub fn counts_rows(&self, column: usize) -> bool {
        let rows = || self.layout.data().filter(|row| !is_summary(row));
        (0..=1u64).any(|first| rows().zip(first..).all(|(row, index)| row.cell(column).parse() == Ok(index)))
    }
}
