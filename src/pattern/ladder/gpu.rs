//! One dispatch of the rung's kernel, and then as many as it takes to join the partials.

use super::plan::{BANKS, GpuPlan, PARTIALS_EACH};
use crate::Result;
use crate::gpu::{
    Arrays, Binding, ComputePass, Extras, GpuEngine, Logged, Logs, Params, Prepared, Reads, Shader, Shape,
    Slot, WgslReducer, write_loads,
};
use crate::op::Operation;
use crate::plan::Space;
use crate::spec::Rung;
use crate::trace::{Access, JoinEvent, Memory, Operands, Pass, Phase, Running, Trace};

impl GpuPlan {
    fn block(&self) -> u64 {
        self.rounds * self.group.invocations()
    }

    /// What each step of the kernel is, in the order of their numbers in `note`. None has its addresses yet.
    fn steps(&self) -> Vec<Access> {
        let step = |name: String, memory, bytes| Access { name, memory, bytes, addresses: Vec::new() };
        let (levels, bytes) = (self.group.invocations().ilog2(), self.problem.value_bytes);
        let shuffles = if self.rung == Rung::Shuffles { self.group.cluster.ilog2() } else { 0 };
        let level = |level| match level <= shuffles {
            true => step(format!("Shuffle {level}"), Memory::Registers, bytes),
            false => step(format!("Tree level {level}"), Memory::Workgroup, bytes),
        };
        let mut steps = vec![step("Load".to_owned(), Memory::Device, self.problem.item_bytes)];
        match self.rung {
            Rung::Atomic => steps.push(step("Atomic".to_owned(), Memory::Atomic, bytes)),
            _ => steps.extend((1..=levels).map(level)),
        }
        steps
    }

    fn finish_trace(&self, logged: &Logged, noted: &Binding, trace: &mut Trace) -> Result<()> {
        let (time, operands) =
            (trace.passes.last().map_or(0, |pass| pass.time.end), Operands::Workgroups { last: None });
        let operands = if self.rung == Rung::Atomic { Operands::Alone } else { operands };
        trace.joins.push(JoinEvent { time, by: 0, operands, value: logged.total.clone() });
        trace.accesses = self.steps();
        let words = logged.words(noted, 0..noted.size / 4)?;
        for (access, noted) in trace.accesses.iter_mut().zip(words.chunks(self.group.invocations() as usize))
        {
            let width = match access.memory {
                Memory::Workgroup => self.problem.padded_bytes,
                Memory::Registers => 1,
                _ => access.bytes,
            };
            access.addresses.extend(noted.iter().map(|word| Some(u64::from(word.checked_sub(1)?) * width)));
        }
        Ok(())
    }
}

impl GpuEngine for GpuPlan {
    fn reducer(&self, operation: &Operation) -> Result<WgslReducer> {
        WgslReducer::built_in(operation)
    }

    fn input(&self) -> Shape {
        Shape::of_items(&self.problem, self.problem.length.max(1))
    }

    fn output(&self) -> Option<Shape> {
        None
    }

    fn shaders(&self, reducer: &WgslReducer, extras: &Extras) -> Vec<Shader> {
        let mut shader = extras.shader(reducer, &self.group);
        write_loads(&mut shader, reducer, 1, Reads::Items { paid: false }, extras);
        shader.number("ROUNDS", self.rounds).number("STRIDE", self.stride).flag("WATCHES", extras.record);
        shader.file(include_str!("loads.wgsl"));
        let tree = match self.rung {
            Rung::Atomic => {
                match self.atomic {
                    Some(atomic) => shader.line(format_args!(
                        "fn join_to_total(value: Value) {{ {atomic}(&the_total, word_of(value)); }}"
                    )),
                    None => shader.file(include_str!("swap.wgsl")),
                };
                return vec![shader.file(include_str!("atomic.wgsl")).clone()];
            }
            Rung::Divergent => "divergent_tree",
            Rung::BankConflicts => "interleaved_tree",
            Rung::Sequential | Rung::Coarsened => "sequential_tree",
            Rung::Shuffles | Rung::Tuned => "shuffled_tree",
        };
        shader
            .number("BANKS", BANKS)
            .number("PARTIALS_EACH", PARTIALS_EACH)
            .flag("PADDED", self.is_padded)
            .line(format_args!("fn rung_tree(own: Value) {{ {tree}(own); }}"))
            .file(include_str!("trees.wgsl"))
            .file(include_str!("partials.wgsl"));
        vec![shader]
    }

    fn add_passes(&self, prepared: &mut Prepared, shaders: &[Shader], arrays: Arrays) -> Result<()> {
        let (gpu, length, invocations) = (prepared.gpu, self.problem.length, self.group.invocations());
        let (workgroups, is_atomic) = (length.div_ceil(self.block()), self.rung == Rung::Atomic);
        let noted = gpu.storage(4 * invocations * self.steps().len() as u64);
        let partials = if is_atomic { 1 } else { 2 * (workgroups + 1) };
        prepared.shared.extend([
            (Slot::Input, arrays.input.pieces[0].clone()),
            (Slot::Scratch, noted.clone()),
            (
                if is_atomic { Slot::Mailbox } else { Slot::Side },
                gpu.storage(4 * prepared.words() * partials),
            ),
        ]);
        let mut add = |pass, logs, dispatches: Vec<(&str, Params)>| {
            let capture = prepared.capture(pass, logs);
            let dispatch = |(entry, params)| {
                prepared.dispatch(&gpu.kernel(&shaders[0], entry)?, params, &capture, &[], &[])
            };
            let dispatches = dispatches.into_iter().map(dispatch).collect::<Result<_>>()?;
            prepared.passes.push(ComputePass { dispatches, capture });
            Ok::<_, crate::Error>(())
        };
        let space = Space::blocks("workgroup", workgroups, self.block(), length);
        let reduce = Pass::new("Reduce", space, Running::Accumulator, 1).covering_input();
        let last = |name| Pass::new(name, Space::blocks("workgroup", 0, 1, 0), Running::Accumulator, 1);
        let one = Params { groups: 1, ..Params::default() };
        let all = Params { groups: workgroups as u32, end: length as u32, ..one };
        let blocks = (workgroups > 0).then_some(("reduce_blocks", all));
        if is_atomic {
            add(
                reduce,
                Logs::Phases(&[Phase::Load, Phase::Write]),
                [("begin", one)].into_iter().chain(blocks).collect(),
            )?;
            add(last("Read the total"), Logs::Phases(&[]), vec![("conclude", one)])?;
        } else {
            add(reduce, Logs::Totals, blocks.into_iter().collect())?;
            // Each level's partials lie after those of the level below.
            let level = |begin: u32, partials: u32| {
                let groups = partials.div_ceil((PARTIALS_EACH * invocations) as u32).max(1);
                Params { groups, begin, partials, ..one }
            };
            let above = |below: &Params| {
                (below.groups > 1).then(|| level(below.begin + below.partials, below.groups))
            };
            let levels = std::iter::successors(Some(level(0, all.groups)), above);
            add(
                last("Join the partials"),
                Logs::Phases(&[]),
                levels.map(|own| ("join_partials", own)).collect(),
            )?;
        }
        let plan = *self;
        prepared.epilogues.push(Box::new(move |logged, trace| plan.finish_trace(&logged, &noted, trace)));
        Ok(())
    }
}
