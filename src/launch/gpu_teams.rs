//! Team bodies in the user's own WGSL.

use super::recorder::{Recorder, run_on_gpu};
use crate::Result;
use crate::cpu::ScratchLevel;
use crate::gpu::{Extras, Gpu, WgslReducer};
use crate::op::{ElementType, Value};
use crate::pattern::LeaguePlan;
use crate::plan::{Plan, Problem, ScratchRequest, TeamShape};
use crate::spec::Ending;

/// A league of GPU teams, waiting for its body.
///
/// The body is WGSL that declares `fn body(member: Member, accumulator: ptr<function, Value>)`.
/// Every invocation of a workgroup runs it for each of the workgroup's league ranks. A mistake in it
/// comes back as [`Error::Shader`](crate::Error::Shader). `docs/library.md` lists what it may call.
///
/// ```no_run
/// use upsweep::{ElementType, Gpu, GpuOptions, WgslReducer};
///
/// let gpu = Gpu::open(&GpuOptions::default())?;
/// let body = "fn body(member: Member, accumulator: ptr<function, Value>) {
///     if single_per_team() { *accumulator += member.league_rank; }
/// }";
/// let sum = gpu.teams(100).team_size(32).reduce(&WgslReducer::sum(ElementType::U32)?, body)?;
/// assert_eq!(sum.to_string(), "4950");
/// # Ok::<(), upsweep::Error>(())
/// ```
#[derive(Debug)]
#[must_use = "a launch does nothing until it is given its body"]
pub struct GpuTeams<'a> {
    gpu: &'a Gpu,
    shape: TeamShape,
    cap: Option<u64>,
    ending: Ending,
    buffers: Vec<&'a wgpu::Buffer>,
    recorder: Option<&'a mut Recorder>,
}

impl Gpu {
    /// A loop over `league` ranks, each run by a whole workgroup.
    pub fn teams(&self, league: u64) -> GpuTeams<'_> {
        let (shape, ending) = (TeamShape::new(league), Ending::default());
        GpuTeams { gpu: self, shape, cap: None, ending, buffers: Vec::new(), recorder: None }
    }

    /// The largest team with a vector length of 1, if its values fit in workgroup memory.
    pub fn max_team_size(&self) -> u64 {
        1 << self.limits().invocations.max(1).ilog2()
    }
}

impl<'a> GpuTeams<'a> {
    /// The members of a team, rounded down to a power of two and at least 2; automatic at first.
    pub fn team_size(mut self, members: u64) -> Self {
        self.shape.team_size = Some(members);
        self
    }

    /// The invocations of each member, rounded down to a power of two; 1 at first.
    pub fn vector_length(mut self, lanes: u64) -> Self {
        self.shape.vector_length = lanes;
        self
    }

    /// Reserves `per_team` + team size × `per_thread` bytes at `level`, for `scratch_alloc`.
    pub fn scratch(mut self, level: ScratchLevel, per_team: u64, per_thread: u64) -> Self {
        self.shape.scratch[level as usize] = ScratchRequest { per_team, per_thread };
        self
    }

    /// The most workgroups; each runs several league ranks if there are more.
    pub fn workgroup_cap(self, cap: u64) -> Self {
        Self { cap: Some(cap), ..self }
    }

    /// How the workgroups' partials are joined.
    pub fn ending(self, ending: Ending) -> Self {
        Self { ending, ..self }
    }

    /// Binds `buffer` as the next binding of the body's `@group(1)`, counting from 0.
    pub fn buffer(mut self, buffer: &'a wgpu::Buffer) -> Self {
        self.buffers.push(buffer);
        self
    }

    /// Records the launch into `recorder`, replacing what that held unless it keeps [all](Recorder::all).
    #[track_caller]
    pub fn record(self, recorder: &'a mut Recorder) -> Self {
        recorder.note_caller();
        Self { recorder: Some(recorder), ..self }
    }

    /// Runs `body` for its effects on the buffers. Its `Value` is `u32`.
    pub fn for_each(self, body: &str) -> Result<()> {
        self.reduce(&WgslReducer::sum(ElementType::U32)?, body).map(drop)
    }

    /// Runs `body`, and returns the join of every invocation's accumulator, after `finish`.
    pub fn reduce(self, reducer: &WgslReducer, body: &str) -> Result<Value> {
        self.run(reducer, body, None)
    }

    /// As [`reduce`](Self::reduce), leaving the result's numbers packed at the start of `result`,
    /// which needs the `COPY_DST` usage.
    pub fn reduce_into(self, reducer: &WgslReducer, body: &str, result: &wgpu::Buffer) -> Result<()> {
        self.run(reducer, body, Some(result)).map(drop)
    }

    fn run(self, reducer: &WgslReducer, body: &str, result: Option<&wgpu::Buffer>) -> Result<Value> {
        let Self { gpu, shape, cap, ending, buffers, recorder } = self;
        reducer.layout.types.iter().try_for_each(|element| gpu.limits().require(*element))?;
        // A league rank stands for one item, so that a trace can show which ranks a workgroup ran.
        let problem = Problem {
            output_bytes: 0,
            length: shape.league,
            item_bytes: 0,
            value_bytes: reducer.padded_bytes,
            padded_bytes: reducer.padded_bytes,
            is_array: reducer.is_array,
            commutes: reducer.commutes,
            shares_counts: false,
            is_packed: true,
            item_rounds: 0,
        };
        let mut notes = Vec::new();
        let plan =
            LeaguePlan { ending, ..LeaguePlan::new(&shape, (1, cap), problem, &gpu.limits(), &mut notes)? };
        gpu.guarded(|| {
            let prepared = plan.prepare_body(
                gpu,
                reducer,
                (body, &buffers),
                &Extras::recording(recorder.is_some(), gpu),
            )?;
            let value = run_on_gpu(gpu, &prepared, Plan { notes, ..plan.summary() }, recorder)?;
            result.map_or(Ok(()), |result| prepared.copy_result(result))?;
            Ok(value)
        })
    }
}
