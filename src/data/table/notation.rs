//! Numbers with decimal commas and thousands separators.

use crate::data::Decimal;
use crate::data::parse::{self, TypeGuess};
use crate::op::ElementType;
use crate::text::quoted;

pub const DECIMALS: [Decimal; 2] = [Decimal::Point, Decimal::Comma];
const MINUS_SIGNS: [char; 3] = ['-', '\u{2212}', '\u{2013}'];
/// Spaces of several widths and apostrophes, which separate thousands under either decimal mark.
const SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '\u{2019}'];

/// `cell` as Rust writes numbers, if it is a number under `decimal`. `buffer` holds it if it changes.
pub fn plain<'a>(cell: &'a str, decimal: Decimal, buffer: &'a mut String) -> Option<&'a str> {
    let (mark, other_mark) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    if !cell.contains(other_mark) && parse::is_number(cell) {
        return Some(cell);
    }
    let unsigned = cell.strip_prefix(MINUS_SIGNS).or(cell.strip_prefix('+')).unwrap_or(cell);
    let separates = |c: char| c == other_mark || SEPARATORS.contains(&c);
    let end = unsigned.find(|c: char| !c.is_ascii_digit() && !separates(c)).unwrap_or(unsigned.len());
    let (whole, tail) = unsigned.split_at(end);
    // ",5" and "5," are two cells, one of them empty.
    if (whole.is_empty() && !tail.starts_with('.')) || tail == "," || tail.contains(other_mark) {
        return None;
    }
    if let Some(separator) = whole.chars().find(|c| separates(*c))
        && (!is_grouped(whole, separator) || tail.contains(['e', 'E']))
    {
        return None;
    }
    buffer.clear();
    buffer.extend(cell.starts_with(MINUS_SIGNS).then_some('-'));
    buffer.extend(whole.chars().filter(char::is_ascii_digit));
    buffer.extend(tail.chars().map(|c| match c {
        _ if c == mark => '.',
        _ if MINUS_SIGNS.contains(&c) => '-',
        _ => c,
    }));
    parse::is_number(buffer).then_some(buffer)
}

fn is_grouped(whole: &str, separator: char) -> bool {
    let digits = |group: &str| group.bytes().all(|byte| byte.is_ascii_digit());
    let mut groups = whole.split(separator);
    groups
        .next()
        .is_some_and(|first| digits(first) && (1..=3).contains(&first.len()) && !first.starts_with('0'))
        && groups.all(|group| digits(group) && group.len() == 3)
}

pub fn is_number_under(cell: &str, decimal: Decimal) -> bool {
    plain(cell, decimal, &mut String::new()).is_some()
}

pub fn is_number(cell: &str) -> bool {
    DECIMALS.iter().any(|decimal| is_number_under(cell, *decimal))
}

/// The one decimal mark under which all the numbers among `cells` can be read.
pub fn shown_by<'a>(cells: impl Iterator<Item = &'a str>) -> Option<Decimal> {
    let mut possible = [true; 2];
    for fits in cells.map(|cell| DECIMALS.map(|decimal| is_number_under(cell, decimal))) {
        if fits != [false; 2] {
            possible = [possible[0] && fits[0], possible[1] && fits[1]];
        }
    }
    match possible {
        [true, false] => Some(Decimal::Point),
        [false, true] => Some(Decimal::Comma),
        _ => None,
    }
}

/// A cell to quote in a message.
pub struct Example {
    pub line: u64,
    pub quoted: String,
    pub has_comma: bool,
}

impl Example {
    fn new(cell: &str, line: u64) -> Self {
        Self { line, quoted: quoted(cell), has_comma: cell.contains(',') }
    }
}

/// A column as it reads under one decimal mark.
#[derive(Default)]
struct Reading {
    guess: TypeGuess,
    /// The first cell that this mark cannot read.
    misfit: Option<Example>,
    /// The first cell with a comma or a thousands separator, and its value.
    rewritten: Option<(String, String)>,
}

/// Watches a column go by, to learn its decimal mark and its type.
#[derive(Default)]
pub struct Notation {
    given: Option<Decimal>,
    /// In the order of [`DECIMALS`].
    readings: [Reading; 2],
    /// The first cell with a point or a comma.
    marked: Option<Example>,
    buffer: String,
}

impl Notation {
    pub fn new(given: Option<Decimal>) -> Self {
        Self { given, ..Self::default() }
    }

    pub fn see(&mut self, cell: &str, line: u64) -> Result<(), String> {
        let mut readable = false;
        for (decimal, reading) in DECIMALS.into_iter().zip(&mut self.readings) {
            if reading.misfit.is_some() || self.given.is_some_and(|given| given != decimal) {
                continue;
            }
            let Some(number) = plain(cell, decimal, &mut self.buffer) else {
                reading.misfit = Some(Example::new(cell, line));
                continue;
            };
            readable = true;
            reading.guess.see(number);
            if reading.rewritten.is_none() && number != cell && number != cell.replace(MINUS_SIGNS, "-") {
                reading.rewritten = Some((quoted(cell), number.to_owned()));
            }
        }
        if self.marked.is_none() && cell.contains(['.', ',']) {
            self.marked = Some(Example::new(cell, line));
        }
        if readable { Ok(()) } else { Err(self.complaint(cell, line)) }
    }

    fn complaint(&self, cell: &str, line: u64) -> String {
        let earlier = self
            .readings
            .iter()
            .filter_map(|reading| reading.misfit.as_ref())
            .find(|misfit| misfit.line < line);
        let why = match (self.given, earlier) {
            (Some(given), _) if is_number(cell) => format!("is not a number with a decimal {given}"),
            (_, Some(earlier)) if is_number(cell) => {
                format!("has another decimal mark than {} on line {}", earlier.quoted, earlier.line)
            }
            _ => "is not a number".to_owned(),
        };
        format!("{} {why}", quoted(cell))
    }

    /// The decimal mark, or else a cell whose value depends on which it is.
    pub fn decimal(&self) -> Result<Decimal, &Example> {
        match (self.given, &self.readings, &self.marked) {
            (Some(given), ..) => Ok(given),
            (_, [Reading { misfit: Some(_), .. }, _], _) => Ok(Decimal::Comma),
            (_, [_, Reading { misfit: None, .. }], Some(ambiguous)) => Err(ambiguous),
            _ => Ok(Decimal::Point),
        }
    }

    fn reading(&self, decimal: Decimal) -> &Reading {
        &self.readings[usize::from(decimal == Decimal::Comma)]
    }

    pub fn element(&self, decimal: Decimal) -> ElementType {
        self.reading(decimal).guess.element()
    }

    /// Shows how the column was read, unless its numbers are plain.
    pub fn note(&self, decimal: Decimal) -> Option<String> {
        let (cell, number) = self.reading(decimal).rewritten.as_ref()?;
        Some(format!("Numbers are read with a decimal {decimal}: {cell} is {number:.40}."))
    }
}
