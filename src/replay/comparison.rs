//! Two runs in words: their names, the settings that differ, and what changed, the largest first.

use crate::run::Report;
use crate::spec::Setting;
use crate::text::{duration, grouped, significant};
use crate::tune::Diagnosis;

/// A name tells its run from the other by at most this many settings.
const NAMED_SETTINGS: usize = 2;

#[derive(Clone, Copy)]
pub struct Comparison<'a>(pub [&'a Report; 2]);

/// A setting or a figure of both runs.
pub struct Difference {
    pub name: &'static str,
    pub both: [String; 2],
}

impl Comparison<'_> {
    /// Absent if either run is of someone's own code.
    pub fn settings(self) -> Option<Vec<Difference>> {
        let (a, b) = self.0[0].spec.as_ref().zip(self.0[1].spec.as_ref())?;
        let difference = |setting: Setting| {
            let words =
                |(spec, report): (_, &Report)| match (setting.get(spec), report.plan.resolved(setting, spec))
                {
                    (given, chosen) if given != chosen => format!("{} (automatic)", chosen.in_words()),
                    _ => setting.in_words(spec),
                };
            Difference { name: setting.title(), both: [(a, self.0[0]), (b, self.0[1])].map(words) }
        };
        Some(a.differing(b).into_iter().filter(|it| a.uses(*it) || b.uses(*it)).map(difference).collect())
    }

    /// Their titles or, where those are the same, what sets them apart.
    pub fn names(self) -> [String; 2] {
        let titles = self
            .0
            .map(|report| if report.title.is_empty() { report.algorithm().title() } else { &report.title });
        let settings = self.settings().filter(|_| titles[0] == titles[1]).unwrap_or_default();
        [0, 1].map(|side| {
            let named = settings
                .iter()
                .take(NAMED_SETTINGS)
                .map(|it| format!(", {} {}", it.name.to_lowercase(), it.both[side]));
            let more = (settings.len() > NAMED_SETTINGS).then(|| ", …".to_owned());
            titles[side].to_owned() + &String::from_iter(named.chain(more))
        })
    }

    pub fn conclusion(self) -> String {
        let [a, b] = self.0.map(|report| &report.timing);
        let [(low_a, high_a), (low_b, high_b)] =
            [a, b].map(|it| (it.nanoseconds.iter().min(), it.nanoseconds.iter().max()));
        let overlaps = low_a.max(low_b) <= high_a.min(high_b) && a.nanoseconds.len() > 1;
        let doubt = if overlaps { " Their repeats overlap, so that may be noise." } else { "" };
        match a.median_ns() / b.median_ns().max(1.0) {
            ratio if (ratio - 1.0).abs() < 0.005 => "Both take the same time.".to_owned(),
            ratio @ 1.0.. => format!("B is {}× as fast as A.{doubt}", significant(ratio, 3)),
            ratio => format!("B takes {}× as long as A.{doubt}", significant(1.0 / ratio, 3)),
        }
    }

    /// The nanoseconds by which each use of a worker's time grew from A to B. They add up to the change in
    /// the run's time.
    pub fn time_moved(self) -> Vec<(&'static str, f64)> {
        let parts = |report: &Report| {
            let (shares, time) = (Diagnosis::of(report)?.shares, report.timing.median_ns());
            Some([shares.work, shares.scheduling, shares.barriers, shares.idle].map(|share| share * time))
        };
        let Some((a, b)) = parts(self.0[0]).zip(parts(self.0[1])) else { return Vec::new() };
        let names = ["Work", "Scheduling", "Barriers", "Idle"].into_iter().enumerate();
        let mut moved =
            Vec::from_iter(names.map(|(at, name)| (name, b[at] - a[at])).filter(|(_, by)| by.abs() >= 1.0));
        moved.sort_by(|a, b| b.1.abs().total_cmp(&a.1.abs()));
        moved
    }

    /// Another verdict or result comes first, then the others by their ratio, and last those that are the same.
    pub fn figures(self) -> Vec<Difference> {
        let [a, b] = self.0.map(figures);
        let weighed =
            a.into_iter().zip(b).filter(|(a, b)| a.text.is_some() || b.text.is_some()).map(|(a, b)| {
                let weight = match a.size.zip(b.size) {
                    _ if a.text == b.text => 0.0,
                    Some((a, b)) => (a - b).abs() / a.max(b),
                    None if a.text.is_some() && b.text.is_some() => f64::INFINITY,
                    None => 1.0,
                };
                (
                    weight,
                    Difference {
                        name: a.name,
                        both: [a.text, b.text].map(|text| text.unwrap_or("–".to_owned())),
                    },
                )
            });
        let mut all = Vec::from_iter(weighed);
        all.sort_by(|a, b| b.0.total_cmp(&a.0));
        all.into_iter().map(|(_, difference)| difference).collect()
    }
}

struct Figure {
    name: &'static str,
    text: Option<String>,
    size: Option<f64>,
}

fn figures(report: &Report) -> [Figure; 7] {
    let trace = report.trace.as_ref();
    let words = |name, text: String| Figure { name, text: Some(text), size: None };
    let sized =
        |name, size: Option<f64>, write: fn(f64) -> String| Figure { name, text: size.map(write), size };
    let count = |name, count: Option<u64>| {
        sized(name, count.map(|count| count as f64), |count| grouped(count as u64))
    };
    [
        words("Verdict", report.verdict.headline().to_owned()),
        // The last digits of a float follow its grouping, which is no news.
        words("Result", report.result.rounded(5)),
        sized("Time", Some(report.timing.median_ns()), duration),
        sized("Balance", trace.and_then(|trace| trace.balance()), |share| format!("{:.0}%", 100.0 * share)),
        count("Passes", trace.map(|trace| trace.passes.len() as u64)),
        count("Chunks", trace.map(|trace| trace.chunks())),
        count("Steals", trace.map(|trace| trace.steals())),
    ]
}
