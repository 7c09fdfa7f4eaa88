//! Two recordings, loop by loop.

use std::collections::BTreeMap;
use std::fmt;

use serde_json::{Value as Json, json};

use super::table::{MOST_ROWS, columns, noted, printable};
use crate::Result;
use crate::error::refuse;
use crate::format::{Loop, Outline, Recording};
use crate::text::{counted, duration, significant};

/// A loop that grew by less than both of these is too short to judge: a millisecond, and a share of all the
/// time in loops.
const NOTICEABLE: (f64, f64) = (1e6, 0.01);

/// A loop's positions in the two outlines. It is in at least one.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pair {
    pub before: Option<usize>,
    pub after: Option<usize>,
}

#[derive(Clone, Debug)]
pub struct Diff {
    pub before: Recording,
    pub after: Recording,
    /// From the one whose time changed most.
    pub pairs: Vec<Pair>,
    /// How much slower a loop may be, as a share.
    limit: Option<f64>,
}

type Key = fn(&Loop) -> Option<(Option<&str>, Option<&str>, u32)>;

/// The first lines of its body, which stay when lines above it are added or its directive is changed.
fn body(each: &Loop) -> Option<Vec<&str>> {
    let source = each.captured.as_ref()?.source.as_ref()?;
    let row = each.site.place.as_ref()?.line.checked_sub(source.first_line)? as usize;
    Some(source.lines.iter().skip(row + 1).take(2).map(|line| line.trim()).collect())
}

/// Rebuilding moves addresses and editing moves lines, so loops are grouped by function and file, and then
/// by less.
pub(super) fn pair_up(outlines: [&Outline; 2]) -> Vec<Pair> {
    let keys: [Key; 3] = [
        |each| Some((each.name(), each.file_name(), 0)),
        |each| Some((None, Some(each.file_name()?), each.site.place.as_ref()?.line)),
        |each| Some((each.name(), None, 0)),
    ];
    let (mut left, mut pairs) = (outlines.map(Outline::ranked), Vec::new());
    for key in keys {
        let (mut groups, mut rest) = (BTreeMap::<_, [Vec<usize>; 2]>::new(), [Vec::new(), Vec::new()]);
        for (side, outline) in outlines.into_iter().enumerate() {
            left[side]
                .sort_by_key(|at| (outline.loops[*at].site.place.as_ref().map(|place| place.line), *at));
            for at in &left[side] {
                key(&outline.loops[*at])
                    .map_or(&mut rest[side], |key| &mut groups.entry(key).or_default()[side])
                    .push(*at);
            }
        }
        for [before, mut after] in groups.into_values() {
            let is_even = before.len() == after.len();
            for old in before {
                let own = &outlines[0].loops[old];
                let find =
                    |test: &dyn Fn(&Loop) -> bool| after.iter().position(|at| test(&outlines[1].loops[*at]));
                let found = if is_even {
                    Some(0)
                } else {
                    find(&|it| body(it).is_some() && body(it) == body(own))
                        .or_else(|| find(&|it| it.site == own.site))
                };
                match found {
                    Some(found) => pairs.push(Pair { before: Some(old), after: Some(after.remove(found)) }),
                    None => rest[0].push(old),
                }
            }
            rest[1].extend(after);
        }
        left = rest;
    }
    let [gone, new] = left.map(|some| some.into_iter().map(Some));
    pairs.extend(
        gone.map(|before| Pair { before, after: None }).chain(new.map(|after| Pair { before: None, after })),
    );
    pairs
}

/// `+12%`.
pub fn change(ratio: f64) -> String {
    format!("{:+.0}%", (100.0 * (ratio - 1.0)).round() + 0.0)
}

impl Diff {
    pub fn new(before: Recording, after: Recording) -> Self {
        let mut diff = Self { pairs: Vec::new(), before, after, limit: None };
        let mut pairs = pair_up([diff.before.outline(), diff.after.outline()]);
        pairs.sort_by(|a, b| diff.growth(*b).abs().total_cmp(&diff.growth(*a).abs()));
        diff.pairs = pairs;
        diff
    }

    /// Refuses what a gate could pass without having judged anything.
    pub fn gate(self, limit: f64) -> Result<Self> {
        if self.pairs.iter().all(|pair| self.ratio(*pair).is_none()) {
            refuse!("the two recordings have no loop in common, so nothing could be judged");
        }
        if self.before.outline().is_profile() != self.after.outline().is_profile() {
            refuse!("only one of the two is a profile, so their times cannot be judged");
        }
        if let Some(warning) = self.before.warning().or_else(|| self.after.warning()) {
            refuse!("a part of a recording cannot be judged. {warning}");
        }
        Ok(Self { limit: Some(limit), ..self })
    }

    pub fn loops(&self, pair: Pair) -> [Option<&Loop>; 2] {
        [(&self.before, pair.before), (&self.after, pair.after)]
            .map(|(side, at)| side.outline().loops.get(at?))
    }

    fn times(&self, pair: Pair) -> [Option<f64>; 2] {
        self.loops(pair).map(|each| Some(each?.totals.time as f64))
    }

    fn growth(&self, pair: Pair) -> f64 {
        let [before, after] = self.times(pair).map(Option::unwrap_or_default);
        after - before
    }

    /// Its time after, over its time before.
    pub fn ratio(&self, pair: Pair) -> Option<f64> {
        let [before, after] = self.times(pair);
        Some(after?.max(1.0) / before?.max(1.0))
    }

    fn is_past_limit(&self, pair: Pair) -> bool {
        self.limit.zip(self.ratio(pair)).is_some_and(|(limit, ratio)| ratio > 1.0 + limit)
    }

    fn fails(&self, pair: Pair) -> bool {
        let least = NOTICEABLE.0.min(NOTICEABLE.1 * self.before.outline().time_in_loops() as f64);
        self.is_past_limit(pair) && self.growth(pair) >= least
    }

    pub fn passes(&self) -> bool {
        !self.pairs.iter().any(|pair| self.fails(*pair))
    }

    /// What else changed.
    pub fn remark(&self, pair: Pair) -> String {
        let (old, new) = match self.loops(pair) {
            [Some(old), Some(new)] => (old, new),
            [None, _] => return "new".to_owned(),
            [_, None] => return "gone".to_owned(),
        };
        let facts = |each: &Loop| {
            [each.schedule(), counted(each.totals.launches, "launch"), counted(each.totals.threads, "thread")]
        };
        let changed = facts(old)
            .into_iter()
            .zip(facts(new))
            .filter(|(old, new)| old != new)
            .map(|(old, new)| format!("{old} → {new}"));
        let verdict = self
            .is_past_limit(pair)
            .then(|| if self.fails(pair) { "TOO SLOW" } else { "too short to judge" }.to_owned());
        Vec::from_iter(verdict.into_iter().chain(changed)).join("; ")
    }

    pub fn conclusion(&self) -> String {
        let [before, after] =
            [&self.before, &self.after].map(|side| side.outline().time_in_loops().max(1) as f64);
        let all = format!(
            "All loops together went from {} to {} ({}).",
            duration(before),
            duration(after),
            change(after / before)
        );
        let Some(limit) = self.limit.map(|limit| significant(100.0 * limit, 3)) else { return all };
        match self.pairs.iter().filter(|pair| self.fails(**pair)).count() {
            0 => format!("{all} None is more than {limit}% slower."),
            1 => format!("{all} 1 loop is more than {limit}% slower."),
            count => format!("{all} {count} loops are more than {limit}% slower."),
        }
    }

    pub fn notes(&self) -> Vec<String> {
        let of = |(name, side): (&str, &Recording)| {
            let own = side.outline().notes.clone().into_iter().chain(side.warning());
            Vec::from_iter(own.map(|note| format!("{name}: {note}")))
        };
        let is_mixed = self.before.outline().is_profile() != self.after.outline().is_profile();
        let mixed =
            is_mixed.then(|| "Only one of the two is a profile, whose threads take turns.".to_owned());
        [("Before", &self.before), ("After", &self.after)].into_iter().flat_map(of).chain(mixed).collect()
    }

    pub fn json(&self) -> Json {
        let (before, after) = (self.before.outline(), self.after.outline());
        let row = |pair: &Pair| {
            let (old, new) =
                (pair.before.map(|at| before.loop_json(at)), pair.after.map(|at| after.loop_json(at)));
            let field = |name| new.as_ref().or(old.as_ref()).map(|it| it[name].clone());
            let [before_us, after_us] = self.times(*pair).map(|time| Some(time? / 1e3));
            json!({
                "name": field("name"), "file": field("file"), "line": field("line"),
                "before_us": before_us, "after_us": after_us, "ratio": self.ratio(*pair), "too_slow": self.fails(*pair),
                "before": old, "after": new,
            })
        };
        json!({
            "loops": self.pairs.iter().map(row).collect::<Json>(),
            "before_us": before.elapsed as f64 / 1e3,
            "after_us": after.elapsed as f64 / 1e3,
            "limit": self.limit,
            "passed": self.passes(),
            "summary": self.conclusion(),
            "notes": self.notes(),
        })
    }
}

impl fmt::Display for Diff {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(
            out,
            "Before   {}\nAfter    {}\n",
            self.before.outline().heading(),
            self.after.outline().heading()
        )?;
        let mut rows = vec![["Loop", "Before", "After", "Change", ""].map(str::to_owned)];
        for (_, pair) in
            self.pairs.iter().enumerate().filter(|(row, pair)| *row < MOST_ROWS || self.fails(**pair))
        {
            let [before, after] = self.times(*pair).map(|time| time.map_or("–".to_owned(), duration));
            let title = self.loops(*pair).into_iter().flatten().last().map(Loop::title).unwrap_or_default();
            rows.push([
                printable(&title),
                before,
                after,
                self.ratio(*pair).map(change).unwrap_or_default(),
                self.remark(*pair),
            ]);
        }
        write!(out, "{}", columns(&rows, 1..4))?;
        if let more @ 1.. = self.pairs.len() + 1 - rows.len() {
            writeln!(out, "and {}", counted(more as u64, "more loop"))?;
        }
        write!(out, "\n{}\n{}", self.conclusion(), noted(self.notes()))
    }
}
