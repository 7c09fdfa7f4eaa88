//! Relative costs of items, from a table or an array.

use std::path::Path;

use super::column::{Column, is_summary};
use super::layout::Hints;
use super::{Table, header};
use crate::data::npy::Npy;
use crate::data::parse;
use crate::op::ElementType;
use crate::text::grouped;
use crate::{Control, Error, Result, host};

const NAMES: [&str; 3] = ["cost", "costs", "time"];

/// The cost of each item: finite, not negative, and not all zero.
pub fn read_costs(path: &Path, control: &Control) -> Result<Vec<f64>> {
    control.begin("Reading", 1);
    let costs = if host::has_extension(path, "npy") {
        from_array(path, control)?
    } else {
        from_table(path, control)?
    };
    if costs.is_empty() {
        return Err(Error::file(path, "it holds no costs"));
    }
    if costs.iter().all(|cost| *cost == 0.0) {
        return Err(Error::file(path, "every cost is zero"));
    }
    Ok(costs)
}

fn checked(cost: f64) -> Result<f64, String> {
    match cost {
        _ if !cost.is_finite() => Err(format!("the cost {cost} is not finite")),
        ..0.0 => Err(format!("the cost {cost} is negative")),
        _ => Ok(cost),
    }
}

fn from_array(path: &Path, control: &Control) -> Result<Vec<f64>> {
    let array = Npy::open(path)?.read(ElementType::F64, control)?;
    host::reserve("the costs", array.bytes().len() as u64)?;
    let cost = |index| {
        let refused = |reason| Error::file(path, format!("index {}: {reason}", grouped(index as u64)));
        checked(array.get(index).to_f64()).map_err(refused)
    };
    (0..array.len()).map(cost).collect()
}

fn from_table(path: &Path, control: &Control) -> Result<Vec<f64>> {
    let text = parse::read_text(path)?;
    let mut table = Table::new(path, &text, Hints { names: &NAMES, decimal: None })?;
    table.decimal_advice = "save the costs as one column, with decimal points and no thousands separators";
    let column = Column::survey(&table, cost_column(&table, control)?, None, control)?;
    // With no header, a first row that lacks its cost passes for a title.
    let (layout, sample) = (&table.layout, &table.layout.sample);
    let above =
        sample.rows[..layout.start.data].last().filter(|row| layout.header().is_none() && !row.is_comment);
    let lost = above.filter(|row| row.cells.len() == sample.width).map(|row| row.line);
    if let Some(line) = lost.or(column.first_gap) {
        return Err(
            table.refusal(format!("line {line}: the cost is missing, which would shift every later item"))
        );
    }
    host::reserve("the costs", column.len * size_of::<f64>() as u64)?;
    let mut costs = Vec::with_capacity(column.len as usize);
    column.visit(ElementType::F64, control, |cost| checked(cost.to_f64()).map(|cost| costs.push(cost)))?;
    Ok(costs)
}

fn cost_column(table: &Table, control: &Control) -> Result<usize> {
    let named = |name: &&str| table.names.iter().position(|own| header::simplified(own) == *name);
    let numbers = table.number_columns();
    // "time" may as well be the time of day, but text under "cost" is a mistake to report.
    let chosen = NAMES
        .iter()
        .find_map(|name| named(name).filter(|column| *name != "time" || numbers.contains(column)));
    if let Some(column) = chosen {
        return Ok(column);
    }
    let several = match table.only_column(control)? {
        Ok(only) if !table.is_single_column() && table.layout.data().count() > 2 && is_index(table, only) => {
            return Err(
                table.refusal("its only column of plain numbers counts the rows; name the costs \"cost\"")
            );
        }
        Ok(only) => return Ok(only),
        Err(several) => several,
    };
    match several[..] {
        [first, second] if is_index(table, first) != is_index(table, second) => {
            Ok(if is_index(table, first) { second } else { first })
        }
        _ => Err(table.refusal(format!(
            "several columns hold numbers ({}); name one of them \"cost\"",
            table.listed(&several)
        ))),
    }
}

/// Whether the first rows of `column` count up from 0 or 1.
fn is_index(table: &Table, column: usize) -> bool {
    let cells =
        || table.layout.data().filter(|row| !is_summary(row)).map(|row| row.cell(column).parse::<u64>().ok());
    (0..=1).any(|first| cells().zip(first..).all(|(cell, index)| cell == Some(index)))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn costs(name: &str, contents: &[u8]) -> Result<Vec<f64>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), contents).unwrap();
        read_costs(&folder.path().join(name), &Control::new())
    }

    #[test]
    fn costs_that_read_two_ways_get_advice_that_can_be_followed() {
        let refusal = costs("a.csv", b"i;cost\n0;1,234\n1;2,500\n").unwrap_err().to_string();
        assert!(refusal.contains("line 2") && refusal.contains("as one column"), "{refusal}");
        assert_eq!(costs("a.csv", b"cost\n1.234\n2.500\n").unwrap(), [1.234, 2.5]);
    }

    #[test]
    fn the_column_of_costs_is_found() {
        for text in [
            "5\n0\n2.5\n",
            "name;µs\na;5\nb;0\nc;2,5\nTotal;7,5\n",
            "size,TIME,hits\n7,5,1\n7,0,1\n7,2.5,1\n",
            "time,ms\n09:00,5\n09:01,0\n09:02,2.5\n",
            "0 5\n1 0\n2 2.5\n",
            "ms,item\n5,1\n0,2\n2.5,3\n",
        ] {
            assert_eq!(costs("a.csv", text.as_bytes()).unwrap(), [5.0, 0.0, 2.5], "{text:?}");
        }
        let header = b"\x93NUMPY\x01\x00\x3a\x00{'descr': '|u1', 'fortran_order': False, 'shape': (2,), }\n";
        assert_eq!(costs("a.npy", &[header, &[5, 1][..]].concat()).unwrap(), [5.0, 1.0]);
    }

    #[test]
    fn bad_costs_are_refused_with_their_cause() {
        for (text, cause) in [
            ("", "it is empty"),
            ("cost\n", "no costs"),
            ("0\n0\n", "every cost is zero"),
            ("1\n-2\n", "line 2: the cost -2 is negative"),
            ("1\nNaN\n", "line 2: the cost NaN is not finite"),
            ("1\n\n2\n", "line 2: the cost is missing"),
            ("i,cost\n0,1\n1,\n2,3\n", "line 3: the cost is missing"),
            ("a,\nb,2\nc,5\n", "line 1: the cost is missing"),
            ("i,cost\n0,1 ms\n1,2 ms\n", "line 2: \"1 ms\" is not a number"),
            ("i,took\n0,1 ms\n1,2 ms\n2,3 ms\n", "counts the rows"),
            ("a,b\n5,1\n7,3\n", "several columns hold numbers (a, b)"),
        ] {
            let message = costs("a.csv", text.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{text:?}: {message}");
        }
    }
}
