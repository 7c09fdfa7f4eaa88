//! A schedule as the text to paste, and as a change to the loop's source.

use crate::format::Loop;
use crate::format::stored::{Clause, Kind, Traits};

/// Lines of a loop's excerpt, and what takes their place.
#[cfg(feature = "gui")]
pub struct Edit {
    pub rows: std::ops::Range<usize>,
    pub lines: Vec<String>,
}

impl Loop {
    /// `schedule(dynamic, 256)`, or the arguments of a Kokkos policy.
    pub fn pragma(&self, clause: Clause) -> String {
        if self.is_kokkos() {
            let kind = if clause.kind == Kind::Static { "Static" } else { "Dynamic" };
            let chunk = clause.chunk.map(|chunk| format!(", Kokkos::ChunkSize({chunk})")).unwrap_or_default();
            return format!("Kokkos::Schedule<Kokkos::{kind}>{chunk}");
        }
        let is_monotonic = self.has(Traits::MONOTONIC) && clause.kind != Kind::Static;
        format!("schedule({}{clause})", if is_monotonic { "monotonic: " } else { "" })
    }

    /// None if the directive is not to be seen in the excerpt.
    #[cfg(feature = "gui")]
    pub fn edit(&self, clause: Clause) -> Option<Edit> {
        let source = self.captured.as_ref()?.source.as_ref().filter(|_| !self.is_kokkos())?;
        let row = self.site.place.as_ref()?.line.checked_sub(source.first_line)? as usize;
        let directive = crate::capture::directive::Directive::at(&source.lines, row)
            .filter(|it| it.is_loop() && it.could_give(self.totals.clause, self.totals.traits))?;
        Some(Edit { lines: directive.with(&source.lines, &self.pragma(clause))?, rows: directive.lines })
    }

    /// A unified diff, for `patch -p1` or `git apply` in `folder`.
    #[cfg(feature = "gui")]
    pub fn patch(&self, clause: Clause, folder: &str) -> Option<String> {
        let (Edit { rows, lines }, source) = (self.edit(clause)?, self.captured.as_ref()?.source.as_ref()?);
        let file = std::path::Path::new(&self.site.place.as_ref()?.file);
        let file = file.strip_prefix(folder).or_else(|_| file.strip_prefix("/")).unwrap_or(file);
        let file = file
            .components()
            .collect::<std::path::PathBuf>()
            .to_string_lossy()
            .replace(char::is_control, "?");
        // With less context at one end, `patch` would look for the lines only at that end of the file.
        let context = 1.min(rows.start).min(source.lines.len() - rows.end);
        let (before, after) =
            (&source.lines[rows.start - context..rows.start], &source.lines[rows.end..rows.end + context]);
        let (first, old, new) = (
            source.first_line as usize + rows.start - context,
            rows.len() + 2 * context,
            lines.len() + 2 * context,
        );
        let parts = [(' ', before), ('-', &source.lines[rows]), ('+', &lines[..]), (' ', after)];
        let body: String = parts
            .iter()
            .flat_map(|(mark, lines)| lines.iter().map(move |line| format!("{mark}{line}\n")))
            .collect();
        Some(format!("--- a/{file}\t\n+++ b/{file}\t\n@@ -{first},{old} +{first},{new} @@\n{body}"))
    }
}
