//! A sweep's best as code to paste: the best cell that the target can express, as it was timed.

mod c;
mod choice;
mod kokkos;
mod obstacles;
mod openmp;
mod rayon;
mod rust;
#[cfg(test)]
#[cfg(feature = "gpu")]
mod tests;
mod timed;
mod upsweep;

use std::fmt;

use self::timed::{Body, Timed};
use crate::named::named_enum;
use crate::op::Field;

const LONGEST_TITLE: usize = 80;

named_enum! {
    /// What a setting can be copied as.
    pub enum Language as "language" {
        /// C++ with a Kokkos policy
        #[default]
        Kokkos = "kokkos",
        /// C with OpenMP directives
        OpenMp = "openmp",
        /// Rust on a rayon pool
        Rayon = "rayon",
        /// Rust with this crate's launches
        Upsweep = "upsweep",
    }
}

impl Language {
    /// Its name in a sentence.
    pub fn title(self) -> &'static str {
        match self {
            Self::Kokkos => "Kokkos",
            Self::OpenMp => "OpenMP",
            Self::Rayon => "rayon",
            Self::Upsweep => "upsweep",
        }
    }
}

/// It displays as the code, after its title and caveats as comments.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Snippet {
    /// Made safe for a comment.
    pub title: String,
    /// Empty if the target can express no cell.
    pub code: String,
    /// Which cell it is, and then a sentence for each thing that differs or is left to fill in.
    pub caveats: Vec<String>,
}

/// Keeps what cannot end, continue or reorder a comment: no line break, backslash, trigraph or `*/`.
fn commentable(text: &str) -> String {
    let kept = |c: char| if c.is_alphanumeric() || ".,:;'()[]+-=_%&#^×".contains(c) { c } else { ' ' };
    let text: String = text.chars().take(LONGEST_TITLE).map(kept).collect();
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn listed<T: ToString>(numbers: impl IntoIterator<Item = T>) -> String {
    numbers.into_iter().map(|number| number.to_string()).collect::<Vec<_>>().join(", ")
}

/// "a, b or c".
fn alternatives(all: &[impl ToString]) -> String {
    match all.split_last() {
        Some((last, rest @ [_, ..])) => {
            format!("{} or {}", listed(rest.iter().map(ToString::to_string)), last.to_string())
        }
        _ => listed(all.iter().map(ToString::to_string)),
    }
}

fn lines(parts: impl IntoIterator<Item = Option<String>>) -> String {
    Vec::from_iter(parts.into_iter().flatten()).join("\n")
}

/// `head`, and then `body` indented in braces.
fn block(head: &str, body: &str) -> String {
    format!("{head} {{\n    {}\n}}", body.replace('\n', "\n    "))
}

fn shifted(number: &str, by: i128) -> String {
    match by {
        0 => number.to_owned(),
        ..0 => format!("{number} - {}", -by),
        _ => format!("{number} + {by}"),
    }
}

impl Snippet {
    fn titled(title: &str) -> Self {
        Self { title: commentable(title), ..Self::default() }
    }

    /// `language` must have no obstacle to `timed`.
    fn of(language: Language, title: &str, timed: &Timed) -> Self {
        let mut snippet = Self::titled(title);
        match language {
            Language::Kokkos => kokkos::write(timed, &mut snippet),
            Language::OpenMp => openmp::write(timed, &mut snippet),
            Language::Rayon => rayon::write(timed, &mut snippet),
            Language::Upsweep => upsweep::write(timed, &mut snippet),
        }
        if language != Language::Upsweep {
            snippet.explain_body(language, timed);
        }
        snippet
    }

    fn warn(&mut self, applies: bool, caveat: impl Into<String>) {
        self.caveats.extend(applies.then(|| caveat.into()));
    }

    /// What is left to fill in, and where the operator's results may differ from the run's.
    fn explain_body(&mut self, language: Language, timed: &Timed) {
        let formulas = timed.formulas(&rust::Rust(timed.element()));
        let is_blank = formulas.is_empty() && timed.bins().is_none();
        let value = if language == Language::Rayon { "Value" } else { "value_t" };
        let blanks = match timed.body {
            Body::Effects => "Fill in body, which is your loop's.".to_owned(),
            Body::Own { .. } => {
                format!("Fill in {value}, identity and join from your reducer, and body from your loop.")
            }
            Body::Operator => format!("Fill in {value}, identity, join and add for {}.", timed.spec.op),
        };
        self.warn(is_blank, blanks);
        if timed.body != Body::Operator {
            return;
        }
        let edges = timed.bins().map_or(0, |bins| bins - 1);
        self.warn(
            edges > 0,
            format!("`edges` has the {edges} values at which the bins are split, in rising order."),
        );
        self.warn(timed.width() > 1, format!("An item is {} numbers in a row in `items`.", timed.width()));
        let is_arithmetic = |join: &str| join.contains(" + ") || join.contains(" * ");
        let rounds = formulas.iter().any(|it| it.field == Field::Element && is_arithmetic(&it.join));
        self.warn(
            rounds && timed.element().is_float(),
            "This joins floats one by one, so it rounds otherwise than the timed run, and more on a long array.",
        );
        let overwrites = language == Language::Rayon && rayon::is_in_place(timed);
        self.warn(
            timed.is_scan() && timed.spec.in_place && !overwrites,
            "It was timed in place. This writes to `out`, which may be `items` if their types agree.",
        );
        self.warn(timed.spec.skip_missing, "The missing values were left out beforehand; this skips none.");
        self.warn(
            timed.on_gpu(),
            "These sizes were timed on upsweep's WGSL kernels, not on this library's own.",
        );
    }
}

impl fmt::Display for Snippet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut comments = [&self.title].into_iter().chain(&self.caveats).filter(|line| !line.is_empty());
        comments.try_for_each(|line| writeln!(out, "// {line}"))?;
        self.code.lines().try_for_each(|line| writeln!(out, "{line}"))
    }
}
