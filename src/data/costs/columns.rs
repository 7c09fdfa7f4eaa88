//! What the columns of a table of costs mean: the costs, an index, or timestamps.

use crate::data::CostUnit;
use crate::data::table::{Column, Table, simplified};
use crate::op::ElementType;
use crate::text::quoted;
use crate::{Control, Error, Result, host};

pub const NAMES: [&str; 3] = ["cost", "costs", TIME];
const TIME: &str = "time";
/// Names that can only mean an item's place in the loop.
const INDEX_NAMES: [&str; 6] = ["index", "idx", "i", "item", "iteration", "iter"];
/// Endings of names that mean it only if the column numbers every row once.
const NUMBERING_NAMES: [&str; 5] = ["id", "index", "job", "task", "row"];
const ADVICE: &str = "name the column of durations with --cost-column";
/// Seconds from 1970 to 2001.
const LEAST_EPOCH: f64 = 1e9;
/// Timestamps lie far from zero: they spread over less than this share of the earliest.
const MOST_SPREAD: f64 = 0.1;

fn is_index(table: &Table, column: usize) -> bool {
    table.counts_rows(column) || INDEX_NAMES.contains(&&*simplified(table.name(column)))
}

/// The column of costs, when none is named.
pub fn of_costs(table: &Table) -> Result<usize> {
    // "time" may as well be the time of day, but text under "cost" is a mistake to report.
    let numbers = table.number_columns();
    let named = |name| table.column_like(name).filter(|column| name != TIME || numbers.contains(column));
    if let Some(column) = NAMES.into_iter().find_map(named) {
        return Ok(column);
    }
    let is_index = |column| is_index(table, column);
    if let Some(time) = table.column_like(TIME).filter(|_| numbers.iter().all(|column| is_index(*column)))
        && table.layout.data().next().is_some_and(|row| row.cell(time).contains([':', '-']))
    {
        return Err(timestamps(table, time));
    }
    match table.candidates()?[..] {
        [only] if !table.is_single_column() && table.layout.data().count() > 2 && is_index(only) => {
            Err(table.refusal(format!("its only column of plain numbers counts the rows; {ADVICE}")))
        }
        [only] if !table.is_single_column() && simplified(table.name(only)).ends_with("id") => {
            let name = quoted(table.name(only));
            Err(table.refusal(format!(
                "its only column of plain numbers, {name}, seems to name the rows; {ADVICE}"
            )))
        }
        [only] => Ok(only),
        [first, second] if is_index(first) != is_index(second) => {
            Ok(if is_index(first) { second } else { first })
        }
        ref several => {
            Err(table.refusal(format!("several columns hold numbers ({}); {ADVICE}", table.listed(several))))
        }
    }
}

fn timestamps(table: &Table, column: usize) -> Error {
    table.refusal(format!("column {} seems to hold timestamps; {ADVICE}", quoted(table.name(column))))
}

/// Refuses a column that nobody named if it may say when each item ran, and not for how long.
/// Returns a note where that is only possible.
pub fn check_for_timestamps(table: &Table, column: usize, costs: &[f64]) -> Result<Option<String>> {
    let name = simplified(table.name(column));
    if name.starts_with("cost") {
        return Ok(None);
    }
    let present = || costs.iter().filter(|cost| !cost.is_nan());
    let steps = || present().zip(present().skip(1));
    let mostly_rises = 2 * steps().filter(|(a, b)| a < b).count() > steps().count().max(2);
    let rises = mostly_rises && steps().all(|(a, b)| a <= b);
    let [least, most] = [f64::min, f64::max].map(|pick| costs.iter().copied().fold(f64::NAN, pick));
    let is_narrow = least < most && most - least < MOST_SPREAD * least;
    let has_rival =
        table.number_columns().into_iter().any(|other| other != column && !is_index(table, other));
    let is_about_time = name.contains(TIME) || name.contains("stamp");
    let is_refused = match is_about_time {
        true => (is_narrow && (rises || least >= LEAST_EPOCH)) || (rises && has_rival),
        false => is_narrow && rises && least >= LEAST_EPOCH,
    };
    if is_refused {
        return Err(timestamps(table, column));
    }
    Ok((rises && is_about_time).then(|| {
        format!(
            "Column {} only rises. It is read as durations, not as timestamps.",
            quoted(table.name(column))
        )
    }))
}

/// A note if the column's name, or the row of units under it, gives another unit than `unit`.
pub fn check_unit(table: &Table, column: usize, unit: CostUnit) -> Option<String> {
    let heading =
        format!("{} {}", table.name(column), table.layout.units().map_or("", |row| row.cell(column)));
    let words = heading.to_lowercase().replace(['µ', 'μ'], "u");
    let stated = words.rsplit(|letter: char| !letter.is_alphabetic()).find(|word| !word.is_empty())?;
    let stated: CostUnit = stated.parse().ok().filter(|stated| *stated != unit)?;
    Some(format!(
        "Column {} says {stated}, but its costs are read in {unit}, as asked.",
        quoted(table.name(column))
    ))
}

/// If an index column is out of order: that column, and the row of each item.
pub fn order_by_index(
    table: &Table,
    costs: usize,
    rows: usize,
    control: &Control,
) -> Result<Option<(usize, Vec<usize>)>> {
    let name = |column| simplified(table.name(column));
    let others = || table.number_columns().into_iter().filter(|column| *column != costs);
    let named = others().find(|column| INDEX_NAMES.contains(&&*name(*column)));
    let may_number = |column: &usize| NUMBERING_NAMES.iter().any(|end| name(*column).ends_with(end));
    let first = (costs != 0).then_some(0);
    for column in named.into_iter().chain(others().filter(may_number)).chain(first) {
        let read = Column::new(table, column, false, "write it as plain whole numbers")
            .and_then(|mut cells| cells.read(|_| ElementType::I64, |_| Ok(()), control));
        let index = match read {
            Ok((index, _)) if index.len() == rows => index,
            Err(error @ (Error::Cancelled | Error::OutOfMemory(_))) => return Err(error),
            _ => continue,
        };
        let at = |row: usize| index.get(row).to_integer().unwrap_or_default();
        host::reserve("the index", (rows * size_of::<usize>()) as u64)?;
        let mut order = Vec::from_iter(0..rows);
        order.sort_unstable_by_key(|row| (at(*row), *row));
        let numbers_all =
            (0..=1).any(|first| order.iter().zip(first..).all(|(row, index)| at(*row) == index));
        if named != Some(column) && !numbers_all {
            continue;
        } else if order.is_sorted() {
            return Ok(None);
        }
        return match order.windows(2).find(|pair| at(pair[0]) == at(pair[1])) {
            None => Ok(Some((column, order))),
            Some(pair) => Err(table.refusal(format!(
                "column {} is out of order, and holds {} twice; give one row for each item",
                quoted(table.name(column)),
                at(pair[0])
            ))),
        };
    }
    Ok(None)
}
