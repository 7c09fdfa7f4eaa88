//! An OpenMP directive in C, C++ or Fortran source: what it is, and giving it another schedule.

use std::ops::Range;

use crate::format::stored::{Clause, Kind, Traits};

/// The longest line that every Fortran compiler takes, in fixed and in free form.
#[cfg(feature = "gui")]
const FORTRAN_COLUMNS: (usize, usize) = (72, 132);

#[cfg_attr(not(feature = "gui"), expect(dead_code, reason = "only the window edits one"))]
pub struct Directive {
    /// With any that continue it.
    pub lines: Range<usize>,
    /// In lower case, without its sentinels.
    text: String,
    is_fortran: bool,
}

#[cfg(capture)]
pub fn is_fortran(file: &str) -> bool {
    file.rsplit_once('.').is_some_and(|(_, extension)| extension.starts_with(['f', 'F']))
}

/// What follows `#pragma omp` or `!$omp`, and whether it is the second.
fn after_sentinel(line: &str) -> Option<(String, bool)> {
    let lower = line.to_ascii_lowercase();
    let fortran = lower
        .trim_start()
        .strip_prefix("!$omp")
        .or_else(|| lower.strip_prefix(['c', '*'])?.strip_prefix("$omp"));
    let c = || {
        lower
            .trim_start()
            .strip_prefix('#')?
            .trim_start()
            .strip_prefix("pragma")?
            .trim_start()
            .strip_prefix("omp")
    };
    fortran.map(|rest| (rest.to_owned(), true)).or_else(|| Some((c()?.to_owned(), false)))
}

/// A line up to its comment, without the space before that.
fn code(line: &str, is_fortran: bool) -> &str {
    let sentinel = line.find('$').filter(|_| is_fortran).unwrap_or(0);
    let marks: &[&str] = if is_fortran { &["!"] } else { &["//", "/*"] };
    let comment = marks.iter().filter_map(|mark| line[sentinel..].find(mark)).min();
    line[..comment.map_or(line.len(), |at| sentinel + at)].trim_end()
}

/// Where `schedule(…)` is in a line.
fn clause_in(line: &str) -> Option<Range<usize>> {
    let lower = line.to_ascii_lowercase();
    let is_clause = |at: &usize| {
        !lower[..*at].ends_with('_') && lower[at + "schedule".len()..].trim_start().starts_with('(')
    };
    let start = lower.match_indices("schedule").map(|(at, _)| at).find(is_clause)?;
    let mut depth = 0;
    let close = lower[start..].find(|character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ')' && depth == 0
    })?;
    Some(start..start + close + 1)
}

impl Directive {
    /// The one that starts at a line, if any does.
    pub fn at(lines: &[impl AsRef<str>], first: usize) -> Option<Self> {
        let line = |at: usize| lines.get(at).map(AsRef::as_ref);
        let (_, is_fortran) = after_sentinel(line(first)?)?;
        let rest = |at: usize| {
            let own = code(line(at)?, is_fortran);
            if is_fortran || at == first {
                Some(after_sentinel(own)?.0)
            } else {
                Some(own.to_ascii_lowercase())
            }
        };
        let continues = |at: usize| match is_fortran {
            true => {
                rest(at - 1).is_some_and(|it| it.ends_with('&'))
                    || rest(at).is_some_and(|it| !it.starts_with([' ', '\t', '0']))
            }
            false => line(at - 1).is_some_and(|before| before.trim_end().ends_with('\\')),
        };
        if is_fortran && first > 0 && continues(first) {
            return None;
        }
        let end = (first + 1..lines.len()).find(|at| !continues(*at)).unwrap_or(lines.len());
        Some(Self {
            lines: first..end,
            text: (first..end).filter_map(rest).collect::<Vec<_>>().join(" "),
            is_fortran,
        })
    }

    fn words(&self) -> impl Iterator<Item = &str> {
        self.text.split(|it: char| !it.is_alphanumeric() && it != '_').filter(|word| !word.is_empty())
    }

    #[cfg(capture)]
    pub fn is_parallel(&self) -> bool {
        self.words().next() == Some("parallel")
    }

    pub fn is_loop(&self) -> bool {
        self.words().find(|word| *word != "parallel").is_some_and(|word| ["for", "do"].contains(&word))
    }

    /// Whether a loop that ran as `clause` and `traits` say could be this one.
    pub fn could_give(&self, clause: Option<Clause>, traits: Traits) -> bool {
        let written = clause_in(&self.text).map_or("static", |at| self.text[at].trim_end_matches(')'));
        let (kind, chunk) = written.rsplit_once(',').unwrap_or((written, ""));
        let known =
            ["static", "dynamic", "guided", "auto", "runtime"].into_iter().find(|name| kind.contains(name));
        match (known, clause) {
            (_, None) => false,
            // A macro could be anything.
            (None, _) => true,
            (Some("runtime"), _) => traits.has(Traits::RUNTIME),
            (Some("auto"), Some(clause)) => matches!(clause.kind, Kind::Auto | Kind::Static),
            _ if traits.has(Traits::RUNTIME) => false,
            (Some(name), _) if traits.has(Traits::OVERRIDDEN) => name != "static",
            (Some(name), Some(clause)) => {
                name == clause.kind.name()
                    && chunk.trim().parse::<u64>().ok().zip(clause.chunk).is_none_or(|(a, b)| a == b)
            }
        }
    }

    /// Its lines with `clause` in place of their own schedule, unless that is split over lines.
    #[cfg(feature = "gui")]
    pub fn with(&self, lines: &[String], clause: &str) -> Option<Vec<String>> {
        let mut own = lines[self.lines.clone()].to_vec();
        let old = own
            .iter()
            .enumerate()
            .find_map(|(row, line)| Some((row, clause_in(code(line, self.is_fortran))?)));
        if old.is_none() && clause_in(&self.text).is_some() {
            return None;
        }
        let last = own.len() - 1;
        let end = code(&own[last], self.is_fortran).len();
        let (row, place, text) = old
            .map_or((last, end..end, format!(" {clause}")), |(row, place)| (row, place, clause.to_owned()));
        let before = own[row].clone();
        own[row].replace_range(place.clone(), &text);
        let is_fixed_form = !before.trim_start().starts_with('!');
        let columns = if is_fixed_form { FORTRAN_COLUMNS.0 } else { FORTRAN_COLUMNS.1 };
        if self.is_fortran && code(&own[row], true).len() > columns {
            let (sentinel, ending) =
                (&before[..before.find('$')? + 4], if before.ends_with('\r') { "\r" } else { "" });
            own[row] = format!(
                "{}{}{ending}",
                before[..place.start].trim_end(),
                if is_fixed_form { "" } else { " &" }
            );
            own.insert(row + 1, format!("{sentinel}& {clause}{}", &before[place.end..]));
        }
        Some(own)
    }
}

#[cfg(all(test, feature = "gui"))]
mod tests {
    use super::*;

    fn changed(source: &str) -> Option<String> {
        let lines: Vec<_> = source.split('\n').map(str::to_owned).collect();
        Some(
            Directive::at(&lines, 0)
                .filter(Directive::is_loop)?
                .with(&lines, "schedule(guided, 8)")?
                .join("\n"),
        )
    }

    #[test]
    fn a_directive_keeps_all_but_its_schedule() {
        for (before, after) in [
            ("#pragma omp for", "#pragma omp for schedule(guided, 8)"),
            (
                " # pragma omp for schedule (dynamic, f(n)) nowait\r",
                " # pragma omp for schedule(guided, 8) nowait\r",
            ),
            (
                "#pragma omp parallel for // schedule(x)\r",
                "#pragma omp parallel for schedule(guided, 8) // schedule(x)\r",
            ),
            (
                "#pragma omp parallel for \\\n  private(schedule)\nfor (;;)",
                "#pragma omp parallel for \\\n  private(schedule) schedule(guided, 8)",
            ),
            (
                "!$OMP PARALLEL DO &\n!$OMP& SCHEDULE(STATIC) ! why\ndo",
                "!$OMP PARALLEL DO &\n!$OMP& schedule(guided, 8) ! why",
            ),
        ] {
            assert_eq!(changed(before).as_deref(), Some(after));
        }
        let long = format!("C$OMP PARALLEL DO PRIVATE({})", "A,".repeat(20));
        assert_eq!(changed(&long), Some(format!("{long}\nC$OMP& schedule(guided, 8)")));
        for other in
            ["#pragma omp parallel", "!$omp end do", "for (;;)", "#pragma omp for schedule(dynamic, \\\n 4)"]
        {
            assert_eq!(changed(other), None, "{other}");
        }
    }
}
