//! The values of the figures that a lesson quotes.

use crate::format::Recording;
use crate::run::Report;
use crate::spec::{Figure, MemoryModel, Quote, pieces};
use crate::text::{duration, grouped, significant};
use crate::trace::{Operands, Trace};
use crate::tune::{Diagnosis, Loss, Sweep, WorkAndSpan};
use crate::verify::{Outcome, Status};

const DIGITS: usize = 9;
const QUOTED_OUTPUTS: usize = 16;
pub const ABSENT: &str = "(not in this run)";

/// A run, and whatever its step shows beside it.
#[derive(Clone, Copy)]
pub struct Facts<'a> {
    pub report: &'a Report,
    pub beside: Option<&'a Report>,
    pub sweep: Option<&'a Sweep>,
    pub program: Option<&'a Recording>,
    pub memory: MemoryModel,
}

/// A lesson's text with its figures filled in: runs of words, and whether each is code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Prose(pub Vec<(String, bool)>);

impl std::fmt::Display for Prose {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.0.iter().try_for_each(|(text, _)| out.write_str(text))
    }
}

impl Facts<'_> {
    /// Absent if this kind of run has no such figure.
    pub fn get(self, Quote { figure, index, beside }: Quote) -> Option<String> {
        let report = if beside { self.beside? } else { self.report };
        let (trace, plan, verdict) = (report.trace.as_ref(), &report.plan, &report.verdict);
        let output = |index| Some(report.output.as_ref()?.get(index)?.rounded(DIGITS));
        let (bounds, access) = (|| WorkAndSpan::of(trace?).ok(), || Some(trace?.access(self.memory)?.1));
        // A network's work and span count joins.
        let amount = |own| if plan.operations.is_some() { significant(own, DIGITS) } else { duration(own) };
        let resident = || {
            let pass = trace.filter(|trace| trace.device.is_some())?.longest_pass()?;
            Some(pass.crowd.peak * pass.sampled_every).filter(|peak| *peak > 0)
        };
        Some(match figure {
            Figure::Result => report.result.rounded(DIGITS),
            Figure::Reference => verdict.reference.rounded(DIGITS),
            Figure::Verdict => match verdict.status {
                Status::Wrong => "wrong",
                Status::Inconclusive => "inconclusive",
                Status::Exact | Status::Rounding | Status::Unchecked => "correct",
            }
            .to_owned(),
            Figure::Explanation => verdict.explanation.clone(),
            Figure::WrongIndex => grouped(verdict.first_wrong_index?),
            Figure::Output => output(index as usize)?,
            Figure::Outputs => {
                let all = Some(Vec::from_iter((0..QUOTED_OUTPUTS).map_while(output)))
                    .filter(|all| !all.is_empty())?;
                let more = if output(QUOTED_OUTPUTS).is_some() { "…" } else { "" };
                all.join(if all.iter().any(|own| own.contains(' ')) { "; " } else { ", " }) + more
            }
            Figure::Operations => grouped(plan.operations?),
            Figure::Steps => grouped(plan.steps?),
            Figure::Time => duration(report.timing.median_ns()),
            Figure::Balance => format!("{:.0}%", 100.0 * trace?.balance()?),
            Figure::Loss => match Diagnosis::of(report)?.loss {
                None => "nowhere",
                Some(
                    Loss::Imbalance
                    | Loss::IdleThreads
                    | Loss::Oversubscription
                    | Loss::FewWorkgroups
                    | Loss::ThinWave
                    | Loss::UnevenWorkgroups
                    | Loss::WideTeams,
                ) => "idling",
                Some(Loss::SchedulingOverhead | Loss::Launch | Loss::SmallPasses) => "scheduling",
                Some(Loss::BarrierWaits | Loss::LookBack) => "barriers",
                Some(Loss::MemoryLimit | Loss::Contention) => "memory",
            }
            .to_owned(),
            Figure::Busiest => trace?
                .lane_name((0..trace?.lane_count()).max_by_key(|lane| trace.map(|trace| trace.busy(*lane)))?),
            Figure::Chunks => grouped(trace?.chunks()),
            Figure::Steals => grouped(trace?.steals()),
            Figure::FirstStolen => grouped(first_stolen(trace?)?),
            Figure::Passes => grouped(trace?.passes.len() as u64),
            Figure::Entries => grouped(trace?.levels.get(index as usize)?.entries),
            Figure::TeamSize => grouped(plan.team_size?),
            Figure::Subgroups => grouped(trace?.workgroup.as_ref()?.subgroups.len() as u64),
            Figure::Workgroups => grouped(plan.workgroups?),
            Figure::LastToArrive => match trace?.joins.last()?.operands {
                Operands::Workgroups { last } => grouped(last?),
                _ => return None,
            },
            Figure::Faster => {
                let both = [self.report, self.beside?].into_iter();
                both.min_by(|a, b| a.timing.median_ns().total_cmp(&b.timing.median_ns()))?
                    .spec
                    .as_ref()?
                    .algorithm
                    .title()
                    .to_owned()
            }
            Figure::Threads => grouped(plan.threads?),
            Figure::Chunk => grouped(plan.chunk?),
            Figure::Work => amount(bounds()?.work),
            Figure::Span => amount(bounds()?.span),
            Figure::Parallelism => significant(bounds()?.parallelism(), 3),
            Figure::SpeedUp => {
                let time = trace.filter(|trace| trace.network.is_none())?.end;
                significant(bounds()?.work / time as f64, 3)
            }
            Figure::Turns => grouped(access()?.turns(self.memory).count),
            Figure::ActiveLanes => grouped(access()?.turns(self.memory).active()),
            Figure::BusySubgroups => grouped(access()?.busy_subgroups(self.memory)),
            Figure::Resident => grouped(resident()?),
            Figure::Waves => grouped(trace?.longest_pass()?.space.count.div_ceil(resident()?)),
            Figure::Adapter => self.sweep.map_or(&report.timing.adapter, |sweep| &sweep.adapter).clone()?,
            Figure::Fault => report.spec.as_ref()?.fault.map_or("none".to_owned(), |fault| fault.to_string()),
            Figure::Laws => {
                let laws = Some(&verdict.laws).filter(|laws| !laws.is_empty())?;
                if laws.iter().any(|law| law.outcome == Outcome::Broken) { "broken" } else { "kept" }
                    .to_owned()
            }
            Figure::Segments => grouped(plan.segments?),
            Figure::Cell => duration(self.sweep?.cells.get(index as usize)?.time?.median),
            Figure::Fastest => {
                Vec::from_iter(self.sweep?.best_cell()?.options.iter().map(ToString::to_string)).join(", ")
            }
            Figure::WorstLoop => {
                let outline = self.program?.outline();
                outline.loops[*outline.ranked().first()?].site.name.clone()
            }
        })
    }

    pub fn fill(self, text: &str) -> Prose {
        let value =
            |name: &str| name.parse().ok().and_then(|quote| self.get(quote)).unwrap_or(ABSENT.to_owned());
        let pieces = pieces(text).into_iter().filter(|piece| !piece.text.is_empty());
        Prose(
            pieces
                .map(|it| (if it.is_figure { value(it.text) } else { it.text.to_owned() }, it.is_code))
                .collect(),
        )
    }
}

fn first_stolen(trace: &Trace) -> Option<u64> {
    let pass = trace.joined_pass()?;
    let firsts = pass
        .lanes
        .iter()
        .filter_map(|lane| Some(lane.span((0..lane.len()).find(|at| lane.stolen_from(*at).is_some())?)));
    Some(pass.numbered(&firsts.min_by_key(|span| span.time.start)?.units).1)
}
