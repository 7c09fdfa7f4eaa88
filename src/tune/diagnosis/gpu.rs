//! Where a GPU run's time went, from when each workgroup started and ended.

use super::{Diagnosis, Loss, Shares, percent};
use crate::run::{Report, median};
use crate::spec::{Choice, RunSpec, Setting};
use crate::text::{counted, duration, grouped, significant};
use crate::trace::{Device, Event, Pass, Phase, Trace};

/// A smaller loss is not named, unless it is a second wave, which is sure and easy to mend.
const NOTABLE: f64 = 0.1;
const NOTABLE_WAVE: f64 = 0.02;
/// A run that moves its bytes at this share of a copy's speed has nothing to gain.
const AT_THE_LIMIT: f64 = 0.9;
/// Above this share of time with no workgroup running, a copy's speed is only that of its launch too.
const MOSTLY_LAUNCH: f64 = 0.35;
/// A full device is more than memory needs. This share of it hides a load's delay.
const ENOUGH: f64 = 0.25;

/// Bytes read and written in a nanosecond.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bandwidth {
    pub speed: f64,
    pub share_of_copy: Option<f64>,
}

impl Bandwidth {
    pub fn text(self) -> String {
        let (figure, unit) =
            if self.speed >= 1e3 { (self.speed / 1e3, "TB/s") } else { (self.speed, "GB/s") };
        let share =
            self.share_of_copy.map(|share| format!(", {} of a copy's", percent(share))).unwrap_or_default();
        format!("{} {unit}{share}", significant(figure, 3))
    }
}

/// One reason for the run to be slow.
struct Suspect {
    loss: Loss,
    /// The share of the run that mending it might save.
    worth: f64,
    finding: String,
    advice: &'static str,
    /// The first of these that the run has is the one to sweep, with a value to try.
    settings: Vec<(Setting, Option<Choice>)>,
}

struct Run<'a> {
    report: &'a Report,
    trace: &'a Trace,
    device: &'a Device,
    /// The longest, and its share of the run.
    pass: &'a Pass,
    weight: f64,
}

fn length(time: &std::ops::Range<u64>) -> f64 {
    time.end.saturating_sub(time.start) as f64
}

fn spans(pass: &Pass) -> impl Iterator<Item = std::ops::Range<u64>> {
    pass.lanes.iter().flat_map(|lane| (0..lane.len()).map(|at| lane.time(at)))
}

fn look_backs(pass: &Pass) -> f64 {
    let marks = pass.lanes.iter().flat_map(|lane| &lane.marks);
    marks.filter(|mark| matches!(mark.event, Event::LookBack { .. })).map(|mark| length(&mark.time)).sum()
}

impl Run<'_> {
    fn spec(&self) -> Option<&RunSpec> {
        self.report.spec.as_ref()
    }

    /// How many of a pass's logged workgroups there was room for.
    fn room(&self, pass: &Pass) -> f64 {
        let all_fitted = pass.crowd.peak == pass.span_count() as u64;
        let known =
            self.device.resident.filter(|_| all_fitted).map_or(0, |resident| resident / pass.sampled_every);
        known.max(pass.crowd.peak).max(1) as f64
    }

    /// Of the time of every place that the device has for a workgroup.
    fn shares(&self) -> Shares {
        let (mut active, mut work, mut barriers) = (0.0, 0.0, 0.0);
        for pass in &self.trace.passes {
            let (all, waits) = (spans(pass).map(|time| length(&time)).sum::<f64>(), look_backs(pass));
            active += pass.crowd.active().map_or(0.0, |time| length(&time));
            (work, barriers) = (
                work + (all - waits).max(0.0) / self.room(pass),
                barriers + waits.min(all) / self.room(pass),
            );
        }
        let total = (self.trace.end as f64).max(active);
        let [active, work, barriers] = [active, work, barriers].map(|time| time / total);
        Shares { work, barriers, scheduling: 1.0 - active, idle: (active - work - barriers).max(0.0) }
    }

    fn small_passes(&self, empty: f64) -> Suspect {
        let (passes, time) = (self.trace.passes.len() as u64, duration(self.trace.end as f64));
        let (advice, settings) = match self.report.plan.levels {
            Some(_) if passes > 1 => (
                "More entries for each thread give fewer levels, and a single-pass scan has one.",
                vec![(Setting::PerThread, None)],
            ),
            _ if passes > 1 => {
                ("Fewer passes would help, or more data in each.", vec![(Setting::Ending, None)])
            }
            _ => (
                "No setting helps with that. Give each launch more data, or run so little on the CPU.",
                vec![(Setting::Length, None)],
            ),
        };
        let subject = if passes > 1 {
            format!("The {passes} passes are too small to pay for their launches")
        } else {
            "The pass is too small to pay for its launch".to_owned()
        };
        let finding =
            format!("{subject}: for {} of the run's {time}, no workgroup is running.", percent(empty));
        Suspect { loss: Loss::SmallPasses, worth: empty, finding, advice, settings }
    }

    fn few_workgroups(&self) -> Option<Suspect> {
        let (count, resident) = (self.pass.space.count, self.device.resident?);
        let (spec, plan, fill) = (self.spec(), &self.report.plan, count as f64 / resident.max(1) as f64);
        let given = |setting: Setting| spec.is_some_and(|spec| setting.get(spec) != Choice::Auto);
        let settings = match () {
            () if given(Setting::WorkgroupCap) && plan.league.or(plan.chunks) > Some(count)
                || given(Setting::WorkgroupCap) && !given(Setting::Chunk) && plan.league.is_none() =>
            {
                vec![(Setting::WorkgroupCap, Some(Choice::Auto))]
            }
            () if given(Setting::Chunk) => vec![(Setting::Chunk, Some(Choice::Auto))],
            () => vec![
                (Setting::League, Some(Choice::Count(resident))),
                (Setting::PerThread, None),
                (Setting::Length, None),
            ],
        };
        Some(Suspect {
            loss: Loss::FewWorkgroups,
            worth: self.weight * (1.0 - fill / ENOUGH),
            finding: format!(
                "There are too few workgroups to fill the device: {}, where {} would fit at once.",
                grouped(count),
                grouped(resident)
            ),
            advice: "Cut the work into more workgroups.",
            settings,
        })
    }

    /// The end of the pass, when under half as many are running as at its peak.
    fn tail(&self) -> Option<Suspect> {
        let (pass, crowd) = (self.pass, &self.pass.crowd);
        let (active, from) = (crowd.active()?, crowd.thins_below(crowd.peak.div_ceil(2))?);
        let tail = Some(length(&(from..active.end))).filter(|tail| *tail > 0.0 && pass.sampled_every == 1)?;
        let fill = spans(pass).map(|time| length(&(time.start.max(from)..time.end))).sum::<f64>()
            / tail
            / crowd.peak as f64;
        let (share, last) = (tail / length(&pass.time).max(1.0), spans(pass).max_by_key(|time| time.end)?);
        let usual = median(spans(pass).map(|time| length(&time)).collect());
        let emptiness =
            format!("the device is {} full for the last {} of the pass", percent(fill), percent(share));
        let (count, peak, worth) = (pass.space.count, crowd.peak, self.weight * share * (1.0 - fill));
        if count > peak && last.start >= crowd.first_end() && length(&last) <= 1.5 * usual {
            let rest = if count < 2 * peak {
                format!("The other {}", grouped(count - peak))
            } else {
                "The last few".to_owned()
            };
            return Some(Suspect {
                loss: Loss::ThinWave,
                worth,
                finding: format!(
                    "A thin last wave: {} fit at once. {rest} start when those end, and {emptiness}.",
                    counted(peak, "workgroup")
                ),
                advice: "Use no more workgroups than fit.",
                settings: vec![(Setting::WorkgroupCap, Some(Choice::Count(peak))), (Setting::TeamSize, None)],
            });
        }
        let plan = &self.report.plan;
        let finer = plan
            .chunk
            .filter(|chunk| *chunk >= 1 << 14)
            .map(|chunk| Choice::Count(1 << (chunk / 16).ilog2()));
        let more = plan
            .league
            .zip(plan.row)
            .filter(|(_, row)| *row >= 1 << 14)
            .map(|(league, _)| Choice::Count(league.saturating_mul(16)));
        // Joining the partials is no part of a workgroup's own share.
        let marks = pass.lanes.iter().flat_map(|lane| &lane.marks);
        let finish = marks.filter(|mark| matches!(mark.event, Event::Phase(Phase::Finish)));
        (length(&last) - finish.map(|mark| length(&mark.time)).sum::<f64>() > 1.15 * usual).then(|| Suspect {
            loss: Loss::UnevenWorkgroups,
            worth,
            finding: format!(
                "The workgroups are uneven: the last takes {} and a usual one {}, so {emptiness}.",
                duration(length(&last)),
                duration(usual)
            ),
            advice: "Smaller pieces are dealt round the workgroups, which evens them out.",
            settings: vec![(Setting::Chunk, finer), (Setting::League, more), (Setting::TeamSize, None)],
        })
    }

    fn waiting(&self) -> Suspect {
        let share = look_backs(self.pass) / spans(self.pass).map(|time| length(&time)).sum::<f64>().max(1.0);
        Suspect {
            loss: Loss::LookBack,
            worth: self.weight * share,
            finding: format!("Tiles wait on their look-backs for {} of their time.", percent(share)),
            advice: "Larger teams make larger tiles, and so fewer look-backs.",
            settings: vec![(
                Setting::TeamSize,
                self.report.plan.team_size.filter(|size| *size < 256).map(|_| Choice::Auto),
            )],
        }
    }

    fn wide_teams(&self) -> Option<Suspect> {
        let (plan, spec) = (&self.report.plan, self.spec()?);
        let (row, lanes) = (plan.row.or(plan.chunk)?, plan.vector_length.unwrap_or(1).max(1));
        // A team shares the cost of a row of one item.
        let width = plan.team_size.filter(|_| row > 1 || plan.rounds.is_none())?.saturating_mul(lanes);
        let narrower = Some((row.min(1 << 20).next_power_of_two().max(32) / lanes).max(2))
            .filter(|size| Some(*size) < plan.team_size);
        (row < width && spec.uses(Setting::TeamSize)).then(|| Suspect {
            loss: Loss::WideTeams,
            worth: self.weight * (1.0 - row as f64 / width as f64),
            finding: format!(
                "The teams are wider than their rows: {} share {}, so most have nothing to do.",
                counted(width, "invocation"),
                counted(row, "item")
            ),
            advice: "Use narrower teams, or longer rows.",
            settings: vec![
                if narrower.is_some() {
                    (Setting::TeamSize, narrower.map(Choice::Count))
                } else {
                    (Setting::League, None)
                },
                (Setting::Chunk, None),
            ],
        })
    }
}

pub fn diagnose(report: &Report, trace: &Trace, device: &Device) -> Option<Diagnosis> {
    let pass = trace.longest_pass()?;
    let run = Run { report, trace, device, pass, weight: length(&pass.crowd.active()?) / trace.end as f64 };
    let speed = device.bytes.map(|bytes| bytes as f64 / report.timing.median_ns().max(1.0));
    let bandwidth = speed.map(|speed| Bandwidth {
        speed,
        share_of_copy: device.copy_speed.filter(|copy| *copy > 0.0).map(|copy| speed / copy),
    });
    let (shares, of_copy) = (run.shares(), bandwidth.and_then(|it| it.share_of_copy).unwrap_or(0.0));
    let suspects = [
        Some(run.small_passes(shares.scheduling)),
        run.few_workgroups(),
        run.tail(),
        Some(run.waiting()),
        run.wide_teams(),
    ];
    let is_second = pass.space.count < 2 * pass.crowd.peak;
    let least = |it: &Suspect| if it.loss == Loss::ThinWave && is_second { NOTABLE_WAVE } else { NOTABLE };
    let worst = suspects
        .into_iter()
        .flatten()
        .filter(|it| it.worth >= least(it))
        .max_by(|a, b| a.worth.total_cmp(&b.worth));
    let is_at_limit = of_copy >= AT_THE_LIMIT && shares.scheduling < MOSTLY_LAUNCH && !report.timing.software;
    let other = |loss, finding: &str, advice: &str| (loss, finding.to_owned(), advice.to_owned(), Vec::new());
    let (loss, finding, mut advice, settings) = match worst {
        // Reading alone outruns a copy, so a run can be near one and still lose its tail.
        Some(it) if !is_at_limit || it.loss == Loss::ThinWave => {
            (Some(it.loss), it.finding, it.advice.to_owned(), it.settings)
        }
        _ if is_at_limit => other(
            Some(Loss::MemoryLimit),
            "It is already at the memory's limit.",
            "Only moving fewer bytes would help.",
        ),
        _ => other(
            None,
            "No loss is large: the device is kept full.",
            "The time is in the workgroups' own arithmetic and loads.",
        ),
    };
    if report.timing.software {
        advice += " This is a software adapter, so a GPU may lose its time elsewhere.";
    }
    let (setting, trial) =
        settings.into_iter().find(|(setting, _)| run.spec().is_some_and(|spec| spec.uses(*setting))).unzip();
    Some(Diagnosis { shares, loss, finding, advice, setting, trial: trial.flatten(), bandwidth })
}
