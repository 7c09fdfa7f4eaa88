//! A spec's policy as code to paste, with what the other library means differently.

mod kokkos;
mod openmp;
mod rayon;
mod upsweep;

use std::fmt;

use crate::named::named_enum;
use crate::pattern::LoopKind;
use crate::plan::Plan;
use crate::spec::{Backend, Join, RunSpec, Setting};

const LONGEST_TITLE: usize = 80;

named_enum! {
    /// What a setting can be copied as.
    pub enum Language as "language" {
        /// C++ with a Kokkos policy
        #[default]
        Kokkos = "kokkos",
        /// C with an OpenMP directive
        OpenMp = "openmp",
        /// Rust with a rayon iterator
        Rayon = "rayon",
        /// Rust with this crate's launches
        Upsweep = "upsweep",
    }
}

#[cfg(feature = "gui")]
impl Language {
    /// Its name in the window.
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
    /// `n`, `league`, `body` and the like stand for the reader's own.
    pub code: String,
    /// A sentence for each thing that differs or has no equivalent.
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

impl Snippet {
    /// `plan` is that of `spec`, and gives the numbers that were automatic.
    pub fn of(language: Language, title: &str, spec: &RunSpec, plan: &Plan) -> Self {
        let mut writer = Writer { spec, plan, gpu: spec.backend == Backend::Gpu, caveats: Vec::new() };
        let code = match language {
            _ if spec.algorithm.is_network() => {
                writer.warn(true, format!("{} is a fixed circuit, with no policy to copy.", spec.algorithm));
                String::new()
            }
            Language::Kokkos => writer.kokkos(),
            Language::OpenMp => writer.openmp(),
            Language::Rayon => writer.rayon(),
            Language::Upsweep if writer.gpu => writer.upsweep_on_gpu(),
            Language::Upsweep => writer.upsweep(),
        };
        Self { title: commentable(title), code, caveats: writer.caveats }
    }
}

impl fmt::Display for Snippet {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut comments = [&self.title].into_iter().chain(&self.caveats).filter(|line| !line.is_empty());
        comments.try_for_each(|line| writeln!(out, "// {line}"))?;
        writeln!(out, "{}", self.code)
    }
}

struct Writer<'a> {
    spec: &'a RunSpec,
    plan: &'a Plan,
    gpu: bool,
    caveats: Vec<String>,
}

impl Writer<'_> {
    fn warn(&mut self, applies: bool, caveat: impl Into<String>) {
        self.caveats.extend(applies.then(|| caveat.into()));
    }

    fn kind(&self) -> LoopKind {
        self.spec.algorithm.about().kind
    }

    fn is(&self, kind: LoopKind) -> bool {
        self.kind() == kind
    }

    fn chunk(&self) -> u64 {
        self.spec.chunk.or(self.plan.chunk).unwrap_or(1)
    }

    fn threads(&self) -> u64 {
        self.spec.threads.or(self.plan.threads).unwrap_or(1)
    }

    fn team_size(&self) -> u64 {
        self.spec.team_size.or(self.plan.team_size).unwrap_or(1)
    }

    /// What a flat loop counts up to.
    fn units(&self) -> &'static str {
        match self.kind() {
            LoopKind::Teams => "league",
            LoopKind::Tiles => "tiles",
            LoopKind::Range | LoopKind::Scan | LoopKind::Circuit => "n",
        }
    }

    fn is_ordered(&self) -> bool {
        self.spec.uses(Setting::Join) && (self.spec.join == Join::Ordered || !self.spec.op.commutes())
    }

    /// The first index and the one past the last, in each dimension.
    fn bounds(&self) -> Vec<(i128, i128)> {
        let lower = self.spec.lower_bounds.iter().copied().chain(std::iter::repeat(0)).map(i128::from);
        lower.zip(&self.plan.extents).map(|(low, extent)| (low, low + i128::from(*extent))).collect()
    }

    /// For libraries that have only flat loops.
    fn warn_of_shapes(&mut self, library: &str) {
        let (tile, team) = (crate::text::shape(&self.plan.tile), self.team_size());
        self.warn(self.is(LoopKind::Tiles), format!("The body must loop over tile i, of {tile}."));
        let teams = self.is(LoopKind::Teams) && team > 1;
        self.warn(teams, format!("A {library} loop has no teams of {team}: one thread takes a whole row."));
    }
}
