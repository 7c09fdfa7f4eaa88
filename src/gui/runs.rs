//! Carries out a request for a run.

use crate::app::{Request, RunOutput};
use crate::run::Engine;
use crate::spec::{Backend, Clock, RunSpec};
use crate::{Control, Error, Result};

/// The CPU form of a lesson's GPU run has teams of this size, and this many threads.
const CPU_FORM_TEAM: u64 = 4;
const CPU_FORM_THREADS: u64 = 12;

pub fn perform(request: Request, engine: &mut Engine, control: &Control) -> Result<Box<RunOutput>> {
    let Request { spec, beside, may_use_cpu } = request;
    let report = match engine.execute_with(&spec, control) {
        Err(Error::Unsupported(_)) if may_use_cpu && spec.backend == Backend::Gpu => {
            let output =
                perform(Request { spec: cpu_form(spec), beside, may_use_cpu: false }, engine, control)?;
            return Ok(Box::new(RunOutput { used_cpu: true, ..*output }));
        }
        report => report?,
    };
    let other = |algorithm| RunSpec {
        algorithm,
        fault: spec.fault.filter(|fault| fault.applies_to(algorithm)),
        ..spec.clone()
    };
    let beside = beside.map(|algorithm| engine.execute_with(&other(algorithm), control)).transpose()?;
    Ok(Box::new(RunOutput { report, beside, used_cpu: false }))
}

pub fn cpu_form(spec: RunSpec) -> RunSpec {
    let (team_size, threads) = (spec.team_size.map(|size| size.min(CPU_FORM_TEAM)), Some(CPU_FORM_THREADS));
    RunSpec { backend: Backend::Cpu, clock: Clock::Simulated, team_size, threads, ..spec }
}
