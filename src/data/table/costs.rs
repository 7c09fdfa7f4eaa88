//! Relative costs of items, from a table or an array.

use std::path::Path;

use super::Table;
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
    let table = Table::open(path)?;
    let mut costs = Vec::new();
    table.cells(cost_column(&table, control)?, control, |cell, _, _| {
        if cell.is_empty() {
            return Err("the cost is missing, which would shift every later item".to_owned());
        }
        costs.push(checked(parse::number(cell, ElementType::F64)?.to_f64())?);
        Ok(())
    })?;
    Ok(costs)
}

fn cost_column(table: &Table, control: &Control) -> Result<usize> {
    let numbers = table.number_columns()?;
    let named = NAMES.iter().find(|name| table.names.iter().any(|own| own.eq_ignore_ascii_case(name)));
    match (numbers.as_slice(), named) {
        ([] | [_], _) => return table.find_column(None),
        (_, Some(name)) => return table.find_column(Some(name)),
        ([first, second], None) => {
            let (first, second) = (table.find_column(Some(first))?, table.find_column(Some(second))?);
            match (is_index(table, first, control)?, is_index(table, second, control)?) {
                (true, false) => return Ok(second),
                (false, true) => return Ok(first),
                _ => {}
            }
        }
        _ => {}
    }
    let reason = format!("several columns hold numbers ({}); name one of them \"cost\"", numbers.join(", "));
    Err(Error::file(table.path, reason))
}

/// Whether `column` counts up from 0 or 1.
fn is_index(table: &Table, column: usize, control: &Control) -> Result<bool> {
    let (mut next, mut counts) = (None, true);
    table.cells(column, control, |cell, _, _| {
        let index = cell.parse::<u64>().ok();
        counts &= index.is_some_and(|index| next.map_or(index <= 1, |next| index == next));
        next = index.map(|index| index.saturating_add(1));
        Ok(())
    })?;
    Ok(counts)
}
