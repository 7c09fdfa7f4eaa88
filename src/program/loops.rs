//! What a loop's totals say, and finding a loop. Its id is its position in the outline, from 1.

use std::cmp::Reverse;
use std::path::Path;

use serde_json::{Value as Json, json};

use crate::Result;
use crate::error::refuse;
use crate::format::stored::{Kind, Traits};
use crate::format::{Loop, Outline};
use crate::text::{counted, quoted, suggest};

impl Loop {
    pub fn has(&self, traits: Traits) -> bool {
        self.totals.traits.has(traits)
    }

    /// None where only its address is known.
    pub fn name(&self) -> Option<&str> {
        let is_named =
            self.captured.as_ref().is_none_or(|site| site.label.is_some() || site.function.is_some());
        is_named.then_some(&self.site.name)
    }

    /// Kokkos labels a launch with its functor's whole type, unless it is given a name.
    pub fn short_name(&self) -> String {
        const MOST: usize = 44;
        let name = &self.site.name;
        if name.chars().count() <= MOST {
            return name.clone();
        }
        let is_word = |it: char| it.is_alphanumeric() || it == '_';
        let parts = name
            .split_inclusive("::")
            .map(|part| part.strip_suffix("::").map_or(part, |it| it.trim_end_matches(is_word)));
        let bare = Vec::from_iter(parts.flat_map(str::chars));
        match bare.len().checked_sub(MOST) {
            None | Some(0) => String::from_iter(bare),
            Some(_) if name.contains(['<', ' ']) => String::from_iter(bare[..MOST - 1].iter().chain(&['…'])),
            // A generated name ends in the part that its author wrote.
            Some(extra) => String::from_iter(['…'].iter().chain(&bare[extra + 1..])),
        }
    }

    pub fn file_name(&self) -> Option<&str> {
        self.site.place.as_ref()?.file.rsplit(['/', '\\']).next()
    }

    /// `rank.c:88`.
    pub fn short_place(&self) -> Option<String> {
        Some(format!("{}:{}", self.file_name()?, self.site.place.as_ref()?.line))
    }

    /// `relax at rank.c:88`.
    pub fn title(&self) -> String {
        let place = self.short_place().filter(|place| !self.site.name.ends_with(place));
        format!("{}{}", self.short_name(), place.map(|place| format!(" at {place}")).unwrap_or_default())
    }

    pub fn is_kokkos(&self) -> bool {
        self.captured.as_ref().is_some_and(|site| site.label.is_some())
    }

    pub fn is_tunable(&self) -> bool {
        self.has(Traits::TUNABLE)
    }

    pub fn is_static(&self) -> bool {
        self.totals.clause.is_some_and(|clause| clause.kind == Kind::Static)
    }

    /// `dynamic, 256`, or what it is if it is no loop.
    pub fn schedule(&self) -> String {
        match self.totals.clause {
            Some(clause) if self.has(Traits::VARIED) => format!("{clause}, …"),
            Some(clause) => clause.to_string(),
            None if self.has(Traits::TASKS) => "tasks".to_owned(),
            None if self.has(Traits::SECTIONS) => "sections".to_owned(),
            None if self.captured.is_some() => "region".to_owned(),
            None => "–".to_owned(),
        }
    }

    /// Threads run tasks while they seem to wait, so a region with tasks has none.
    fn balance(&self) -> Option<f64> {
        let is_known = self.totals.most_busy > 0 && !self.has(Traits::TASKS);
        is_known.then(|| (self.totals.mean_busy as f64 / self.totals.most_busy as f64).min(1.0))
    }

    /// The time that perfect balance would save.
    pub fn imbalance(&self) -> u64 {
        self.balance().map_or(0, |_| self.totals.most_busy.saturating_sub(self.totals.mean_busy))
    }

    pub fn iterations_a_launch(&self) -> Option<u64> {
        self.totals.iterations?.checked_div(self.totals.launches)
    }

    /// Whether both come from one place in one build.
    #[cfg(feature = "gui")]
    pub fn is_same_as(&self, other: &Self) -> bool {
        self.site == other.site && self.captured == other.captured
    }
}

impl Outline {
    /// The time that a loop's shares are of. A profile's threads take turns, so its wall time says little.
    pub fn span_of(&self, each: &Loop) -> u64 {
        if self.is_profile() { each.totals.most_busy } else { each.totals.time.max(each.totals.most_busy) }
    }

    /// In a profile, whichever threads have a core take all of a dynamic loop's chunks, so it has none.
    pub fn balance(&self, each: &Loop) -> Option<f64> {
        each.balance().filter(|_| !self.is_profile() || each.is_static())
    }

    /// The share of its threads' time that was work.
    pub fn work(&self, each: &Loop) -> Option<f64> {
        self.balance(each).map(|_| (each.totals.mean_busy as f64 / self.span_of(each) as f64).min(1.0))
    }

    pub fn lost(&self, each: &Loop) -> u64 {
        self.balance(each).map_or(0, |_| self.span_of(each).saturating_sub(each.totals.mean_busy))
    }

    /// The positions of the loops that ran, from the one that loses most time.
    pub fn ranked(&self) -> Vec<usize> {
        let mut order =
            Vec::from_iter((0..self.loops.len()).filter(|at| self.loops[*at].totals.launches > 0));
        order.sort_by_key(|at| Reverse((self.lost(&self.loops[*at]), self.loops[*at].totals.time)));
        order
    }

    pub fn time_in_loops(&self) -> u64 {
        self.loops.iter().fold(0, |sum, each| sum.saturating_add(each.totals.time))
    }

    /// None if loops ran side by side, in several processes or from several threads.
    pub fn time_outside(&self) -> Option<u64> {
        self.elapsed.checked_sub(self.time_in_loops())
    }

    /// The program's time with perfect balance in every loop.
    pub fn balanced(&self) -> Option<u64> {
        let saved = self.loops.iter().map(|each| each.imbalance().min(each.totals.time));
        self.time_outside().filter(|_| !self.is_profile()).map(|_| self.elapsed - saved.sum::<u64>())
    }

    pub fn threads(&self) -> u64 {
        self.loops.iter().map(|each| each.totals.threads).max().unwrap_or(0)
    }

    /// The threads and the cores, where a loop had more of the first.
    pub fn crowding(&self) -> Option<(u64, u64)> {
        let cores = self.command.as_ref().filter(|command| !command.is_profile)?.cores;
        (self.threads() > cores).then(|| (self.threads(), cores))
    }

    /// `8 threads`, and each runtime.
    pub fn facts(&self) -> Vec<String> {
        let mut runtimes = Vec::from_iter(
            self.loops.iter().filter_map(|each| Some(each.captured.as_ref()?.runtime.clone())),
        );
        runtimes.sort_unstable();
        runtimes.dedup();
        let threads = (self.threads() > 0).then(|| counted(self.threads(), "thread"));
        threads.into_iter().chain(runtimes.into_iter().filter(|name| !name.is_empty())).collect()
    }

    /// The position of the loop that an id, `FILE:LINE` or name stands for.
    pub fn find(&self, wanted: &str) -> Result<usize> {
        let ranked = self.ranked();
        let is_at = |each: &Loop| {
            let (place, (file, line)) = (each.site.place.as_ref()?, wanted.rsplit_once(':')?);
            let is_file = Path::new(&place.file).ends_with(file.trim_start_matches("./"))
                || Path::new(file).ends_with(&place.file);
            line.parse::<u32>().ok().filter(|_| is_file)?.checked_sub(place.line)
        };
        let matching = |test: &dyn Fn(usize, &Loop) -> bool| {
            Some(Vec::from_iter(ranked.iter().copied().filter(|at| test(*at, &self.loops[*at]))))
                .filter(|it| !it.is_empty())
        };
        let found = matching(&|at, _| wanted.parse() == Ok(at + 1))
            .or_else(|| matching(&|_, each| each.site.name == wanted || is_at(each) == Some(0)))
            // People also give the line of the `for`, or leave out a namespace.
            .or_else(|| {
                matching(&|_, each| {
                    is_at(each) == Some(1) || each.site.name.ends_with(&format!("::{wanted}"))
                })
            });
        let listed = |some: &[usize]| {
            let named = some.iter().take(8).map(|at| format!("{} ({})", at + 1, self.loops[*at].title()));
            Vec::from_iter(named.chain((some.len() > 8).then(|| "…".to_owned()))).join(", ")
        };
        match found.as_deref() {
            Some([only]) => Ok(*only),
            Some(several) => {
                refuse!("{} is several loops; give one id of {}", quoted(wanted), listed(several))
            }
            None => {
                let names = Vec::from_iter(ranked.iter().map(|at| self.loops[*at].site.name.as_str()));
                let guess = Some(suggest(wanted, &names)).filter(|it| it.ends_with('?'));
                refuse!(
                    "there is no loop {}; {}",
                    quoted(wanted),
                    guess.unwrap_or_else(|| format!("choose from {}", listed(&ranked)))
                )
            }
        }
    }

    pub fn loop_json(&self, at: usize) -> Json {
        let each @ Loop { site, totals, captured } = &self.loops[at];
        json!({
            "id": at + 1,
            "name": each.name(),
            "file": site.place.as_ref().map(|place| &place.file),
            "line": site.place.as_ref().map(|place| place.line),
            "address": captured.as_ref().map(|site| site.address()),
            "runtime": captured.as_ref().map(|site| &site.runtime),
            "schedule": totals.clause.map(|clause| clause.kind),
            "chunk": totals.clause.and_then(|clause| clause.chunk),
            "threads": (totals.threads > 0).then_some(totals.threads),
            "launches": totals.launches,
            "iterations": totals.iterations,
            "chunks": totals.chunks,
            "total_us": totals.time as f64 / 1e3,
            "lost_us": self.balance(each).map(|_| self.lost(each) as f64 / 1e3),
            "balance": self.balance(each),
            "wrong": totals.wrong,
            "tunable": each.is_tunable(),
        })
    }

    pub fn loops_json(&self) -> Json {
        self.ranked().into_iter().map(|at| self.loop_json(at)).collect()
    }
}

/// The launch to show for a loop: its first that is wrong, or else the one that half of its time is spent
/// in launches as long as.
pub fn typical_launch(recording: &crate::Recording, at: usize) -> Option<usize> {
    let own = || {
        (0..recording.len()).map(|index| (index, recording.summary(index))).filter(|(_, it)| it.site == at)
    };
    own().find(|(_, launch)| launch.status == crate::Status::Wrong).map(|(index, _)| index).or_else(|| {
        let step =
            (recording.outline().loops[at].totals.launches as usize / 4096).clamp(1, own().count().max(1));
        let mut sample = Vec::from_iter(own().step_by(step).map(|(index, launch)| (launch.duration, index)));
        sample.sort_unstable();
        let mut left = sample.iter().map(|(time, _)| *time as f64).sum::<f64>() / 2.0;
        let middle = sample.iter().find(|(time, _)| {
            left -= *time as f64;
            left <= 0.0
        });
        middle.map(|(_, index)| *index)
    })
}
