//! Relative costs of items, from a table or an array.

use std::path::Path;

use super::npy::Npy;
use super::table::{Column, Hints, Table};
use super::{Array, file};
use crate::op::{ElementType, Number};
use crate::text::grouped;
use crate::{Control, Error, Result, host};

const NAMES: [&str; 3] = ["cost", "costs", "time"];
/// `--decimal` is for the data, so it cannot settle a cost.
const DECIMAL_ADVICE: &str = "save the costs as one column, with decimal points and no thousands separators";

/// The cost of each item: finite, not negative, and not all zero.
pub fn read_costs(path: &Path, control: &Control) -> Result<Vec<f64>> {
    control.begin("Reading", 1);
    let array = if file::is_npy(path) { from_array(path, control) } else { from_table(path, control) }?;
    host::reserve("the costs", array.bytes().len() as u64)?;
    match bytemuck::pod_collect_to_vec::<_, f64>(array.bytes()) {
        costs if costs.iter().any(|cost| *cost != 0.0) => Ok(costs),
        costs if costs.is_empty() => Err(Error::file(path, "it holds no costs")),
        _ => Err(Error::file(path, "every cost is zero")),
    }
}

fn check(cost: Number) -> Result<(), String> {
    match cost.to_f64() {
        cost if !cost.is_finite() => Err(format!("the cost {cost} is not finite")),
        cost @ ..0.0 => Err(format!("the cost {cost} is negative")),
        _ => Ok(()),
    }
}

fn from_array(path: &Path, control: &Control) -> Result<Array> {
    let array = Npy::open(path)?.read(ElementType::F64, control)?;
    let refusal = |index, reason| Error::file(path, format!("index {}: {reason}", grouped(index as u64)));
    (0..array.len()).try_for_each(|index| check(array.get(index)).map_err(|it| refusal(index, it)))?;
    Ok(array)
}

fn from_table(path: &Path, control: &Control) -> Result<Array> {
    let text = file::read_text(path)?;
    let table = Table::new(path, &text, Hints { names: &NAMES, decimal: None }, control)?;
    let mut column = Column::new(&table, cost_column(&table)?, DECIMAL_ADVICE)?;
    let costs = column.read(|_| ElementType::F64, check, control)?;
    match table.layout.title_like_data().or(column.first_gap) {
        Some(line) => Err(table.refusal_at(line, "the cost is missing, which would shift every later item")),
        None => Ok(costs),
    }
}

fn cost_column(table: &Table) -> Result<usize> {
    // "time" may as well be the time of day, but text under "cost" is a mistake to report.
    let numbers = table.number_columns();
    let named = |name| table.column_like(name).filter(|column| name != "time" || numbers.contains(column));
    if let Some(column) = NAMES.into_iter().find_map(named) {
        return Ok(column);
    }
    let is_index = |column| table.counts_rows(column);
    match table.candidates()?[..] {
        [only] if !table.is_single_column() && table.layout.data().count() > 2 && is_index(only) => {
            Err(table.refusal("its only column of plain numbers counts the rows; name the costs \"cost\""))
        }
        [only] => Ok(only),
        [first, second] if is_index(first) != is_index(second) => {
            Ok(if is_index(first) { second } else { first })
        }
        ref several => {
            let names = table.listed(several);
            Err(table.refusal(format!("several columns hold numbers ({names}); name one of them \"cost\"")))
        }
    }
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
