//! What the recorded addresses add to a diagnosis. A wait for memory lies inside a span, and so looks like work.

use super::{Choice, Diagnosis, Loss, Setting};
use crate::run::Report;
use crate::spec::{Accumulator, MemoryModel, Rung};
use crate::trace::Memory;

pub fn added_to(found: Diagnosis, report: &Report) -> Diagnosis {
    let model = MemoryModel::default();
    let Some((_, access)) = report.trace.as_ref().and_then(|trace| trace.access(model)) else { return found };
    let turns = access.turns(model);
    let rung = |rung: Rung| (Setting::Rung, Choice::named(rung));
    let (advice, (setting, trial)) = match access.memory {
        _ if turns.count <= turns.least => return found,
        Memory::Host => (
            "Give each worker a cache line of its own.",
            (Setting::Accumulator, Choice::named(Accumulator::Padded)),
        ),
        Memory::Device => {
            ("Let neighbouring invocations load neighbouring items.", (Setting::Stride, Choice::Count(1)))
        }
        Memory::Atomic => ("Join the items within each workgroup first.", rung(Rung::Divergent)),
        Memory::Workgroup | Memory::Registers => {
            ("Let neighbouring lanes read neighbouring words.", rung(Rung::Sequential))
        }
    };
    let is_used = report.spec.as_ref().is_some_and(|spec| spec.uses(setting) && setting.get(spec) != trial);
    if !is_used {
        return found;
    }
    Diagnosis {
        loss: Some(Loss::Contention),
        finding: format!("{}. That is a model's count, and its time shows as work.", access.finding(&turns)),
        advice: advice.to_owned(),
        setting: Some(setting),
        trial: Some(trial),
        ..found
    }
}
