//! Text cut into rows and cells.
//!
//! A CSV library would not do: it knows nothing of runs of spaces or padding before a quote, and it
//! lets a quote that is never closed swallow the rest of the file.

use crate::text::{grouped, quoted};

/// As many as a spreadsheet has.
const MOST_COLUMNS: usize = 1 << 14;

#[derive(Clone, Copy, PartialEq)]
pub enum Delimiter {
    Mark(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// Each line is one cell.
    Absent,
}

impl Delimiter {
    fn ends_cell(self, byte: u8) -> bool {
        match self {
            _ if byte == b'\n' => true,
            Self::Mark(mark) => byte == mark,
            Self::Spaces => byte == b' ' || byte == b'\t',
            Self::Absent => false,
        }
    }

    fn unpadded(self, text: &str) -> &str {
        let pads = |byte: &u8| b" \t".contains(byte) && self != Self::Mark(*byte);
        &text[text.bytes().take_while(pads).count()..]
    }
}

/// A row that is not blank.
#[derive(Clone, Default)]
pub struct Row<'a> {
    pub line: u64,
    pub blanks_before: u64,
    pub is_comment: bool,
    /// Without padding or enclosing quotes. Quotes within are still doubled.
    pub cells: Vec<&'a str>,
}

impl<'a> Row<'a> {
    pub fn cell(&self, column: usize) -> &'a str {
        self.cells.get(column).copied().unwrap_or_default()
    }

    pub fn filled(&self) -> impl Iterator<Item = &'a str> {
        self.cells.iter().copied().filter(|cell| !cell.is_empty())
    }

    /// The row for a message, showing where it was cut.
    pub fn quoted(&self) -> String {
        quoted(&self.cells.join(" | "))
    }

    /// The number of cells up to the last that is not empty.
    pub fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

pub struct Rows<'a> {
    rest: &'a str,
    line: u64,
    delimiter: Delimiter,
}

impl<'a> Rows<'a> {
    pub fn new(text: &'a str, delimiter: Delimiter) -> Self {
        Self { rest: text, line: 1, delimiter }
    }

    pub fn bytes_left(&self) -> usize {
        self.rest.len()
    }

    /// Reads the next row that is not blank into `row`, or returns false at the end.
    pub fn read(&mut self, row: &mut Row<'a>) -> Result<bool, String> {
        row.blanks_before = 0;
        while !self.rest.is_empty() {
            (row.line, row.is_comment) = (self.line, self.at_comment());
            self.read_cells(&mut row.cells).map_err(|reason| format!("line {}: {reason}", row.line))?;
            if row.reach() > 0 {
                return Ok(true);
            }
            row.blanks_before += 1;
        }
        Ok(false)
    }

    /// `#1`, `#N/A` and `#ff0000` are cells, not comments.
    fn at_comment(&self) -> bool {
        let line = self.delimiter.unpadded(self.rest);
        let after_marks = line.trim_start_matches('#');
        line.starts_with("```") || (after_marks.len() < line.len() && after_marks.starts_with([' ', '\n']))
    }

    fn read_cells(&mut self, cells: &mut Vec<&'a str>) -> Result<(), String> {
        cells.clear();
        loop {
            if cells.len() == MOST_COLUMNS {
                return Err(format!("it has more than {} cells", grouped(MOST_COLUMNS as u64)));
            }
            cells.push(self.read_cell()?.trim());
            self.rest = self.delimiter.unpadded(self.rest);
            match self.rest.bytes().next() {
                None => return Ok(()),
                Some(b'\n') => {
                    (self.rest, self.line) = (&self.rest[1..], self.line + 1);
                    return Ok(());
                }
                Some(_) if self.delimiter == Delimiter::Spaces => {}
                Some(_) => self.rest = &self.rest[1..],
            }
        }
    }

    fn read_cell(&mut self) -> Result<&'a str, String> {
        let (text, delimiter) = (self.delimiter.unpadded(self.rest), self.delimiter);
        let end_from = |start: usize| {
            start + text[start..].bytes().take_while(|byte| !delimiter.ends_cell(*byte)).count()
        };
        let mut end = 0;
        if let Some(opened) = text.strip_prefix('"') {
            let unclosed = || "a quote is opened and never closed".to_owned();
            let inside = &opened[..closing_quote(opened).ok_or_else(unclosed)?];
            let line_breaks = inside.bytes().filter(|byte| *byte == b'\n').count() as u64;
            end = end_from(inside.len() + 2);
            if text[inside.len() + 2..end].trim().is_empty() {
                (self.rest, self.line) = (&text[end..], self.line + line_breaks);
                return Ok(inside);
            }
            // Text goes on after the quote, so on another line it opened a later cell.
            if line_breaks > 0 {
                return Err(unclosed());
            }
        }
        let (cell, rest) = text.split_at(end_from(end));
        self.rest = rest;
        Ok(cell)
    }
}

/// The first quote that is not doubled.
fn closing_quote(text: &str) -> Option<usize> {
    let mut from = 0;
    loop {
        let quote = from + text[from..].find('"')?;
        if !text[quote + 1..].starts_with('"') {
            return Some(quote);
        }
        from = quote + 2;
    }
}
