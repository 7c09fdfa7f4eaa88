//! A table's first rows, for choosing a column.

use std::collections::HashMap;
use std::path::Path;

use super::choose::shortened;
use super::split::{Delimiter, Row};
use super::{Hints, Table};
use crate::data::{DataFile, Decimal};
use crate::text::counted;
use crate::{Control, Result};

const SHOWN_ROWS: usize = 8;

/// How a table was understood.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Preview {
    /// From the header, or else the columns' numbers from 1.
    pub names: Vec<String>,
    /// The first rows, each with a cell for every name. Long cells are cut short.
    pub rows: Vec<Vec<String>>,
    /// The columns of numbers, as a source's `column` names them.
    pub number_columns: Vec<String>,
    /// Such as "semicolons, decimal commas, 2 title lines".
    pub dialect: String,
}

pub fn preview(path: &Path) -> Result<Preview> {
    let control = Control::new();
    let text = DataFile::open(path, &control)?.into_text(&control)?;
    let table = Table::new(path, &text, Hints::default(), &control)?;
    let shown = |row: &Row| {
        (0..table.names.len()).map(|column| shortened(&row.cell(column).replace("\"\"", "\""))).collect()
    };
    Ok(Preview {
        names: table.names.iter().map(|name| shortened(name)).collect(),
        rows: table.layout.data().take(SHOWN_ROWS).map(shown).collect(),
        number_columns: keys(&table),
        dialect: dialect(&table),
    })
}

/// For each column of numbers its name, or its position where others share that name.
fn keys(table: &Table) -> Vec<String> {
    let mut uses = HashMap::new();
    for name in &table.names {
        *uses.entry(name.as_str()).or_insert(0) += 1;
    }
    let key = |column: usize| {
        let (name, position) = (&table.names[column], (column + 1).to_string());
        match uses.get(name.as_str()) {
            Some(1) => name.clone(),
            _ if uses.contains_key(position.as_str()) => format!("#{position}"),
            _ => position,
        }
    };
    table.number_columns().into_iter().map(key).collect()
}

fn dialect(table: &Table) -> String {
    let mut traits = vec![match table.layout.delimiter {
        Delimiter::Mark(b',') => "commas".to_owned(),
        Delimiter::Mark(b';') => "semicolons".to_owned(),
        Delimiter::Mark(b'\t') => "tabs".to_owned(),
        Delimiter::Mark(mark) => format!("\"{}\" between cells", char::from(mark)),
        Delimiter::Spaces => "spaces".to_owned(),
        Delimiter::Absent => "one column".to_owned(),
    }];
    if table.layout.decimal() == Some(Decimal::Comma) {
        traits.push("decimal commas".to_owned());
    }
    if table.layout.title_lines() > 0 {
        traits.push(counted(table.layout.title_lines(), "title line"));
    }
    traits.extend(table.layout.has_row_names.then(|| "row names".to_owned()));
    traits.extend(table.layout.units().map(|_| "a row of units".to_owned()));
    if table.layout.header().is_none() {
        traits.push("no header".to_owned());
    }
    traits.join(", ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_preview_shows_the_dialect_and_a_key_for_each_column_of_numbers() {
        let text = format!("Rain\nin 2024\nday;mm;mm;wind\n{}", "mon;1,5;2;3\n".repeat(20));
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&file, &text).unwrap();
        let preview = preview(file.path()).unwrap();
        assert_eq!(preview.names, ["day", "mm", "mm", "wind"]);
        assert_eq!(preview.rows, [["mon", "1,5", "2", "3"]; 8]);
        assert_eq!(preview.number_columns, ["2", "3", "wind"]);
        assert_eq!(preview.dialect, "semicolons, decimal commas, 2 title lines");
        let control = Control::new();
        let table = Table::new(file.path(), &text, Hints::default(), &control).unwrap();
        let columns = preview.number_columns.iter().map(|key| table.column_called(key, "").unwrap());
        assert!(columns.eq(1..4));
    }
}
