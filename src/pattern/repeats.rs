//! From how a run groups its joins to what it says of its bits.

use crate::op::{Glyph, Operation};
use crate::plan::{Dependence, Plan};
use crate::spec::{RunSpec, Setting};

/// Fewer items than this are added from left to right by every scan.
const LEAST_REGROUPED: u64 = 3;

/// Settles what `plan` depends on, and adds the notes that say so.
pub fn say_what_repeats(spec: &RunSpec, operation: &Operation, plan: &mut Plan) {
    if spec.is_simulated() {
        plan.depends_on = plan.depends_on.map(Dependence::in_fixed_turns);
    }
    if !operation.rounds() || plan.depends_on == Some(Dependence::Nothing) && !spec.uses(Setting::Op) {
        // A fault or a broken law strikes whatever the grouping puts in its way.
        if spec.fault.is_none() && operation.own.is_none() {
            plan.depends_on = Some(Dependence::Nothing);
        }
        return;
    }
    let is_scan = spec.algorithm.is_scan();
    let subject = if is_scan { "The rounded outputs" } else { "The rounded result" };
    let sentence = plan.depends_on.map(|dependence| dependence.sentence(subject));
    // The textbook's kernels have no ordered join.
    let own = |all: String| all.split_once(", unless").map_or(all.clone(), |(claim, _)| format!("{claim}."));
    plan.notes.extend(if spec.is_on_ladder() { sentence.map(own) } else { sentence });
    let adds = spec.op.glyph() == Glyph::Plus;
    if is_scan && adds && operation.own.is_none() && plan.length > LEAST_REGROUPED {
        plan.notes
            .push("Rounding can make a running sum fall, even where every item is positive.".to_owned());
    }
}
