//! Numbers with decimal commas and thousands separators.

use std::borrow::Cow;

use crate::data::Decimal;

pub const MINUS_SIGNS: [char; 3] = ['-', '\u{2212}', '\u{2013}'];
/// Spaces of several widths and apostrophes, which separate thousands under either decimal mark.
const SEPARATORS: [char; 6] = [' ', '\u{a0}', '\u{2009}', '\u{202f}', '\'', '\u{2019}'];

/// `cell` as Rust writes numbers, if it is a number under `decimal`.
pub fn plain(cell: &str, decimal: Decimal) -> Option<Cow<'_, str>> {
    let (mark, other_mark) = if decimal == Decimal::Point { ('.', ',') } else { (',', '.') };
    if !cell.contains(other_mark) && cell.parse::<f64>().is_ok() {
        return Some(cell.into());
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
    let mut number = String::with_capacity(cell.len());
    number.extend(cell.starts_with(MINUS_SIGNS).then_some('-'));
    number.extend(whole.chars().filter(char::is_ascii_digit));
    number.extend(tail.chars().map(|c| {
        if c == mark {
            '.'
        } else if MINUS_SIGNS.contains(&c) {
            '-'
        } else {
            c
        }
    }));
    number.parse::<f64>().is_ok().then_some(number.into())
}

fn is_grouped(whole: &str, separator: char) -> bool {
    let fits = |(place, group): (usize, &str)| {
        let is_sized = if place == 0 { (1..=3).contains(&group.len()) } else { group.len() == 3 };
        is_sized && group.bytes().all(|byte| byte.is_ascii_digit())
    };
    !whole.starts_with('0') && whole.split(separator).enumerate().all(fits)
}

pub fn is_number(cell: &str) -> bool {
    plain(cell, Decimal::Point).or_else(|| plain(cell, Decimal::Comma)).is_some()
}

/// The decimal mark, if `cell` is a number under only one.
pub fn mark_shown_by(cell: &str) -> Option<Decimal> {
    let under = |decimal| plain(cell, decimal).map(|_| decimal);
    under(Decimal::Point).xor(under(Decimal::Comma))
}
