//! Each item's cost, from a table or an array.

mod columns;

use std::path::PathBuf;

use super::file::{DataFile, Format};
use super::npy::Npy;
use super::table::{Column, Hints, Table};
use super::{Array, CostUnit, Gaps};
use crate::op::{ElementType, Number};
use crate::text::{grouped, quoted};
use crate::{Control, Error, Result, host};

/// `--decimal` is for the data, so it cannot settle a cost.
const DECIMAL_ADVICE: &str = "save the costs as one column, with decimal points and no thousands separators";
const SKIP_ADVICE: &str = "use --skip-missing to leave its item out";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct CostFile {
    pub path: PathBuf,
    pub column: Option<String>,
    pub unit: Option<CostUnit>,
    pub skip_missing: bool,
    /// Whether the items come from the same rows, whose order must then stay.
    pub holds_the_data: bool,
}

#[derive(Debug)]
pub struct CostList {
    /// Finite, not negative and not all zero. One that is missing and skipped is NaN.
    pub costs: Vec<f64>,
    pub notes: Vec<String>,
}

impl CostFile {
    pub fn read(&self, control: &Control) -> Result<CostList> {
        control.begin("Reading", 1);
        let file = DataFile::open(&self.path, control)?;
        let list = match file.format {
            Format::Npy => self.read_array(file, control)?,
            Format::Matrix | Format::Table => self.read_table(&file.into_text(control)?, control)?,
        };
        if list.costs.iter().any(|cost| *cost > 0.0) {
            return Ok(list);
        }
        let has_none = list.costs.iter().all(|cost| cost.is_nan());
        Err(Error::file(&self.path, if has_none { "it holds no costs" } else { "every cost is zero" }))
    }

    fn read_array(&self, file: DataFile, control: &Control) -> Result<CostList> {
        if self.column.is_some() {
            return Err(Error::file(&self.path, "a .npy array has no columns to choose from"));
        }
        let mut gaps = Gaps::default();
        let array = Npy::open(file, control)?.read(
            ElementType::F64,
            self.skip_missing.then_some(&mut gaps),
            control,
        )?;
        let refusal = |index, why| Error::file(&self.path, format!("index {}: {why}", grouped(index as u64)));
        (0..array.len()).try_for_each(|index| check(array.get(index)).map_err(|it| refusal(index, it)))?;
        Ok(CostList { costs: with_nans(&array, &gaps)?, notes: Vec::new() })
    }

    fn read_table(&self, text: &str, control: &Control) -> Result<CostList> {
        let named = self.column.as_deref();
        let names = if named.is_some() { named.as_slice() } else { &columns::NAMES };
        let table = Table::new(&self.path, text, Hints { names, decimal: None }, control)?;
        let chosen = named
            .map_or_else(|| columns::of_costs(&table), |name| table.column_called(name, "--cost-column"))?;
        let mut column = Column::new(&table, chosen, self.skip_missing, DECIMAL_ADVICE)?;
        let (array, gaps) = column.read(|_| ElementType::F64, check, control)?;
        let missing = "the cost is missing, which would shift every later item";
        if let Some(line) = table.layout.title_like_data() {
            return Err(table.refusal_at(line, missing));
        } else if let Some(line) = column.first_gap {
            return Err(table.refusal_at(line, format!("{missing}; {SKIP_ADVICE}")));
        }
        let (mut costs, mut notes) = (with_nans(&array, &gaps)?, Vec::new());
        notes.extend(self.unit.and_then(|unit| columns::check_unit(&table, chosen, unit)));
        if named.is_none() {
            notes.extend(columns::check_for_timestamps(&table, chosen, &costs)?);
        }
        if !self.holds_the_data
            && let Some((index, order)) = columns::order_by_index(&table, chosen, costs.len(), control)?
        {
            host::reserve("the costs", array.bytes().len() as u64)?;
            costs = order.into_iter().map(|row| costs[row]).collect();
            notes.push(format!("The costs were put in the order of column {}.", quoted(table.name(index))));
        }
        Ok(CostList { costs, notes })
    }
}

fn check(cost: Number) -> Result<(), String> {
    match cost.to_f64() {
        cost if cost.is_nan() => Err(format!("the cost {cost} is not finite; {SKIP_ADVICE}")),
        cost if !cost.is_finite() => Err(format!("the cost {cost} is not finite")),
        cost @ ..0.0 => Err(format!("the cost {cost} is negative")),
        _ => Ok(()),
    }
}

fn with_nans(array: &Array, gaps: &Gaps) -> Result<Vec<f64>> {
    host::reserve("the costs", array.bytes().len() as u64)?;
    let mut costs = bytemuck::pod_collect_to_vec(array.bytes());
    gaps.positions().iter().for_each(|gap| costs[*gap] = f64::NAN);
    Ok(costs)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn costs(name: &str, contents: &[u8]) -> Result<Vec<f64>> {
        let folder = tempfile::tempdir().unwrap();
        std::fs::write(folder.path().join(name), contents).unwrap();
        let file = CostFile { path: folder.path().join(name), ..CostFile::default() };
        file.read(&Control::new()).map(|list| list.costs)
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
    fn timestamps_are_not_taken_for_costs() {
        for text in [
            "time\n1700000000\n1700000002\n1700000062\n",
            "i,time\n0,1700000009.5\n1,1700000002.5\n2,1700000062.5\n",
            "job,stamp\na,1700000000000\nb,1700000002000\n",
            "time\n86400.5\n86402.5\n86402.5\n86460\n",
            "time,took\n0,2\n2,60\n62,2\n",
            "i,time\n0,09:00\n1,09:01\n2,09:05\n",
            "time\n2024-01-01T09:00\n2024-01-01T09:01\n",
        ] {
            let message = costs("a.csv", text.as_bytes()).unwrap_err().to_string();
            assert!(
                message.contains("timestamps") && message.contains("--cost-column"),
                "{text:?}: {message}"
            );
        }
        for (text, expected) in [
            ("i,time\n0,1\n1,2\n2,4\n3,8\n", [1.0, 2.0, 4.0, 8.0]),
            ("size,time\n7,2\n7,2\n7,2\n9,60\n", [2.0, 2.0, 2.0, 60.0]),
            ("time\n2e9\n2e9\n2e9\n2e9\n", [2e9; 4]),
            ("time\n2e9\n6e10\n1e9\n3e9\n", [2e9, 6e10, 1e9, 3e9]),
            ("cost\n1000\n1001\n1002\n1003\n", [1000.0, 1001.0, 1002.0, 1003.0]),
        ] {
            assert_eq!(costs("a.csv", text.as_bytes()).unwrap(), expected, "{text:?}");
        }
    }

    #[test]
    fn a_unit_in_the_file_is_held_against_the_one_given() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("a.csv");
        for (text, conflicts) in [
            ("took_ms\n5\n", true),
            ("job,time\n,µs\na,5\nb,2\n", true),
            ("time (s)\n5\n", false),
            ("items\n5\n", false),
        ] {
            std::fs::write(&path, text).unwrap();
            let file = CostFile { path: path.clone(), unit: Some(CostUnit::Seconds), ..CostFile::default() };
            let notes = file.read(&Control::new()).unwrap().notes;
            assert_eq!(
                notes.iter().any(|note| note.contains("are read in s")),
                conflicts,
                "{text:?}: {notes:?}"
            );
        }
    }

    #[test]
    fn an_index_puts_the_costs_in_order() {
        for text in [
            "index,cost\n2,7\n0,5\n1,6\n",
            "ms,Item\n7,30\n5,10\n6,20\n",
            "job,thread,cost\n3,0,7\n1,0,5\n2,1,6\nTotal,,18\n",
            "name,task_id,cost\nc,2,7\na,0,5\nb,1,6\n",
            ",cost\n2,7\n0,5\n1,6\n",
            ",i,cost\n0,2,7\n1,0,5\n2,1,6\n",
            "pid,cost\n907,5\n13,6\n412,7\n",
            "cost,rank\n5,3\n6,2\n7,1\n",
        ] {
            assert_eq!(costs("a.csv", text.as_bytes()).unwrap(), [5.0, 6.0, 7.0], "{text:?}");
        }
        let message = costs("a.csv", b"index,cost\n1,5\n0,6\n1,7\n").unwrap_err().to_string();
        assert!(message.contains("is out of order, and holds 1 twice"), "{message}");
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
            ("JobID,Elapsed\n4100101,00:00:02\n4100107,00:10:00\n", "seems to name the rows"),
            ("a,b\n5,1\n7,3\n", "several columns hold numbers (a, b)"),
        ] {
            let message = costs("a.csv", text.as_bytes()).unwrap_err().to_string();
            assert!(message.contains(cause), "{text:?}: {message}");
        }
    }
}
