//! Numbers and names as people read them.

/// `1234567` as `1,234,567`.
pub fn grouped(number: u64) -> String {
    group_digits(&number.to_string())
}

/// Puts commas into the whole part of a printed number.
pub fn group_digits(printed: &str) -> String {
    let unsigned = printed.trim_start_matches('-');
    let digits = unsigned.bytes().take_while(u8::is_ascii_digit).count();
    let mut out = printed[..printed.len() - unsigned.len()].to_owned();
    for (position, character) in unsigned.char_indices() {
        if position > 0 && position < digits && (digits - position).is_multiple_of(3) {
            out.push(',');
        }
        out.push(character);
    }
    out
}

/// `1 chunk`, `2,048 chunks`.
pub fn counted(count: u64, noun: &str) -> String {
    match (count, noun.strip_suffix('y')) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{} {stem}ies", grouped(count)),
        _ if noun.ends_with("ch") => format!("{} {noun}es", grouped(count)),
        (_, None) => format!("{} {noun}s", grouped(count)),
    }
}

#[cfg(feature = "gui")]
pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect()
}

/// A half-open range, as `1,024..2,048`.
pub fn span(range: &std::ops::Range<u64>) -> String {
    format!("{}..{}", grouped(range.start), grouped(range.end))
}

/// A float rounded to `digits` significant digits, without trailing zeros.
pub fn significant(value: f64, digits: usize) -> String {
    let scientific = format!("{value:.*e}", digits.saturating_sub(1));
    let rounded: f64 = scientific.parse().unwrap_or(value);
    if rounded == 0.0 || !rounded.is_finite() || (1e-4..1e12).contains(&rounded.abs()) {
        group_digits(&rounded.to_string())
    } else {
        format!("{rounded:e}")
    }
}

/// A time in the unit that suits it.
pub fn duration(nanoseconds: f64) -> String {
    let seconds = nanoseconds / 1e9;
    // Each long unit starts at two of itself, since 90 s reads better than 1.5 min.
    let long = [("days", 86_400.0), ("h", 3600.0), ("min", 60.0)];
    match long.into_iter().find(|(_, each)| seconds >= 2.0 * each) {
        Some((unit, each)) => format!("{} {unit}", significant(seconds / each, 3)),
        None => scaled(nanoseconds, 1000.0, &["ns", "µs", "ms", "s"]),
    }
}

/// A size in the unit that suits it.
pub fn bytes(count: u64) -> String {
    scaled(count as f64, 1024.0, &["B", "KiB", "MiB", "GiB", "TiB"])
}

fn scaled(mut value: f64, step: f64, units: &[&str]) -> String {
    let mut unit = 0;
    while value >= step && unit + 1 < units.len() {
        value /= step;
        unit += 1;
    }
    format!("{} {}", significant(value, 3), units[unit])
}

/// Text from a file, cut short enough to quote in a message.
pub fn quoted(text: &str) -> String {
    let shown: String = text.chars().take(40).collect();
    let cut = if shown.len() < text.len() { "…" } else { "" };
    format!("\"{}{cut}\"", shown.escape_debug())
}

/// Spreadsheets take text that starts with a sign for a formula, and after an apostrophe for text.
pub fn inert(text: &str) -> String {
    // Some split at semicolons or tabs whatever the quotes say, which would start a new cell.
    let text = text.replace(';', ",").replace(char::is_control, " ");
    if text.trim_start().starts_with(['=', '+', '-', '@']) { format!("'{text}") } else { text }
}

/// The tail of a message about an unknown name: the likely one, or else all of them.
pub fn suggest(unknown: &str, known: &[&str]) -> String {
    let unknown = unknown.to_lowercase();
    let likeness = |name: &str| strsim::jaro_winkler(&unknown, &name.to_lowercase());
    match known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b))) {
        Some(name) if likeness(name) > 0.85 => format!("did you mean \"{name}\"?"),
        _ => format!("choose from {}", known.join(", ")),
    }
}

/// The complaint about a file whose `version` is above the `latest` that is known.
pub fn too_new(noun: &str, version: u32, latest: u32) -> Option<String> {
    (version > latest).then(|| {
        format!(
            "it is a version {version} {noun} from a newer upsweep; this one reads up to version {latest}"
        )
    })
}

/// A count as people type it: `65536`, `65,536`, `2^16` or `2^24+3`.
pub fn parse_count(text: &str) -> Result<u64, String> {
    let digits = |part: &str| {
        let mut groups = part.trim().split([',', '_']);
        // "1,5" is a list or a decimal, never fifteen.
        groups
            .clone()
            .skip(1)
            .all(|group| group.len() == 3)
            .then(|| groups.by_ref().collect::<String>().parse::<u64>().ok())?
    };
    let term = |part: &str| match part.split_once('^') {
        Some((base, power)) => digits(base)?.checked_pow(digits(power)?.try_into().ok()?),
        None => digits(part),
    };
    let count = match (text.split_once('+'), text.split_once('-')) {
        (Some((a, b)), _) => term(a).zip(term(b)).and_then(|(a, b)| a.checked_add(b)),
        (_, Some((a, b))) => term(a).zip(term(b)).and_then(|(a, b)| a.checked_sub(b)),
        _ => term(text),
    };
    count.ok_or_else(|| format!("{} is not a count such as 1000 or 2^20", quoted(text)))
}

/// `100x200`.
pub fn shape(sides: &[impl ToString]) -> String {
    sides.iter().map(ToString::to_string).collect::<Vec<_>>().join("x")
}

/// A shape such as `100x200`.
pub fn parse_sides<T: std::str::FromStr>(text: &str) -> Result<Vec<T>, String> {
    let sides = text.split(['x', 'X', '×']).map(|side| side.trim().parse().ok());
    sides.collect::<Option<_>>().ok_or_else(|| format!("{} is not a shape such as 100x200", quoted(text)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_grouped_and_scaled() {
        assert_eq!(group_digits("-1234567.12345"), "-1,234,567.12345");
        assert_eq!(group_digits("-inf"), "-inf");
        assert_eq!(significant(32763.52031, 6), "32,763.5");
        assert_eq!(significant(1.234e-9, 2), "1.2e-9");
        assert_eq!(duration(116_400.0), "116 µs");
        let long = [90e9, 296e9, 9000e9, 864e12].map(duration);
        assert_eq!(long, ["90 s", "4.93 min", "2.5 h", "10 days"]);
        assert_eq!(bytes(32 << 10), "32 KiB");
        assert_eq!([counted(2, "entry"), counted(1200, "launch")], ["2 entries", "1,200 launches"]);
    }

    #[test]
    fn counts_are_read_as_typed() {
        for (typed, count) in
            [("65,536", 65_536), ("2^24+3", 16_777_219), ("2^31 - 1", 2_147_483_647), ("0", 0)]
        {
            assert_eq!(parse_count(typed), Ok(count));
        }
        for typed in ["", "-1", "1,5", "2^64", "1.5", "ten"] {
            assert!(parse_count(typed).is_err(), "{typed}");
        }
    }
}
