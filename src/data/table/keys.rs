//! Where the text of a key column changes.

use std::collections::HashSet;

use super::{Column, Table};
use crate::text::{counted, quoted};
use crate::{Result, host};

const LISTED_KEYS: usize = 12;
/// Only so many keys are watched for coming back.
const REMEMBERED_KEYS: usize = 1 << 16;

impl Table<'_> {
    /// For each run of equal keys, how many of `column`'s numbers lie before it. A key is cut to `length` characters.
    pub(super) fn key_starts(
        &self,
        key: usize,
        length: Option<u64>,
        column: &Column,
        notes: &mut Vec<String>,
    ) -> Result<Vec<u64>> {
        let (mut starts, mut listed, mut seen) = (Vec::new(), Vec::new(), HashSet::new());
        let (mut cells, mut passed) = (column.cells().peekable(), 0);
        let (mut current, mut returned, mut blank) = (None::<String>, None, None);
        let (mut alike, plain) = (None, |key: &str| key.trim_end_matches(['.', ',']).to_lowercase());
        for row in self.rows() {
            let row = row?;
            let (line, text) = (row.line, row.cell(key));
            let cut = length.and_then(|length| text.char_indices().nth(length as usize));
            let text = cut.map_or(text, |(end, _)| &text[..end]);
            if column.totals_from.is_some_and(|first| line >= first) {
                break;
            } else if row.is_comment || current.as_deref() == Some(text) {
                continue;
            }
            passed += std::iter::from_fn(|| cells.next_if(|(own, _)| *own < line)).count() as u64;
            host::grow("the segments", &mut starts, 1)?;
            starts.push(if current.is_some() { passed } else { 0 });
            if seen.contains(text) {
                returned.get_or_insert_with(|| (quoted(text), line));
            } else if seen.len() < REMEMBERED_KEYS {
                seen.insert(text.to_owned());
            }
            if let Some(last) =
                current.as_deref().filter(|last| alike.is_none() && plain(last) == plain(text))
            {
                alike = Some(format!(
                    "The key {} on line {line} is nearly {}, but starts a new segment.",
                    quoted(text),
                    quoted(last)
                ));
            }
            blank = blank.or(text.is_empty().then_some(line));
            listed.extend((listed.len() < LISTED_KEYS).then(|| quoted(text)));
            current = Some(text.to_owned());
        }
        let (count, more) = (starts.len() as u64, if starts.len() > listed.len() { ", …" } else { "." });
        notes.push(format!("The key makes {}: {}{more}", counted(count, "segment"), listed.join(", ")));
        notes.extend(
            blank.map(|line| format!("The key is empty on line {line}, which counts as another key.")),
        );
        notes.extend(returned.map(|(key, line)| {
            format!(
                "The key {key} comes back on line {line}, as a new segment. To make them one, sort the table."
            )
        }));
        notes.extend(alike);
        Ok(starts)
    }
}
