//! Text cut into rows and cells.
//!
//! A CSV library would not do: it knows nothing of runs of spaces or padding before a quote, and it
//! lets a quote that is never closed swallow the rest of the file.

use std::fmt;

use crate::text::{grouped, quoted};

/// As many as a spreadsheet has.
const MOST_COLUMNS: usize = 1 << 14;
const USUAL_COLUMNS: usize = 16;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Delimiter {
    Mark(u8),
    /// Any run of spaces and tabs.
    Spaces,
    /// Each line is one cell.
    #[default]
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
pub struct Row<'a> {
    pub line: u64,
    pub blanks_before: u64,
    /// Those of the blank rows that have delimiters, such as `,,`.
    pub empties_before: u64,
    pub is_comment: bool,
    pub starts_with_quote: bool,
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

    /// The number of cells up to the last that is not empty.
    pub fn reach(&self) -> usize {
        self.cells.iter().rposition(|cell| !cell.is_empty()).map_or(0, |last| last + 1)
    }
}

/// For a message, showing where it was cut.
impl fmt::Display for Row<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&quoted(&self.cells.join(" | ")))
    }
}

/// The rows of a text, from `first_line` on.
pub struct Splitter<'a> {
    rest: &'a str,
    pub delimiter: Delimiter,
    first_line: u64,
    line: u64,
}

impl<'a> Iterator for Splitter<'a> {
    type Item = Result<Row<'a>, String>;

    fn next(&mut self) -> Option<Self::Item> {
        let (mut blanks_before, mut empties_before) = (0, 0);
        while !self.rest.is_empty() {
            let (line, is_comment) = (self.line, self.at_comment());
            let starts_with_quote = self.rest.starts_with('"');
            // This is how pandas and Python write an empty cell that is alone in its row.
            let is_empty_cell = self.delimiter == Delimiter::Absent && starts_with_quote;
            match self.read_cells() {
                Err(reason) => return Some(Err(format!("line {line}: {reason}"))),
                Ok(cells) if !is_empty_cell && cells.iter().all(|cell| cell.is_empty()) => {
                    blanks_before += 1;
                    empties_before += u64::from(cells.len() > 1);
                }
                Ok(_) if line < self.first_line => (blanks_before, empties_before) = (0, 0),
                Ok(cells) => {
                    return Some(Ok(Row {
                        line,
                        blanks_before,
                        empties_before,
                        is_comment,
                        starts_with_quote,
                        cells,
                    }));
                }
            }
        }
        None
    }
}

impl<'a> Splitter<'a> {
    pub fn new(text: &'a str, delimiter: Delimiter, first_line: u64) -> Self {
        Self { rest: text, delimiter, first_line, line: 1 }
    }

    /// `#1`, `#N/A` and `#ff0000` are cells, not comments.
    fn at_comment(&self) -> bool {
        let line = self.delimiter.unpadded(self.rest);
        line.starts_with("```")
            || (line.starts_with('#') && line.trim_start_matches('#').starts_with([' ', '\n']))
    }

    fn read_cells(&mut self) -> Result<Vec<&'a str>, String> {
        let mut cells = Vec::with_capacity(USUAL_COLUMNS);
        while cells.len() < MOST_COLUMNS {
            cells.push(self.read_cell()?.trim());
            self.rest = self.delimiter.unpadded(self.rest);
            if self.rest.is_empty() || self.rest.starts_with('\n') {
                (self.rest, self.line) = (self.rest.get(1..).unwrap_or_default(), self.line + 1);
                return Ok(cells);
            }
            self.rest = &self.rest[usize::from(self.delimiter != Delimiter::Spaces)..];
        }
        Err(format!("it has more than {} cells", grouped(MOST_COLUMNS as u64)))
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
