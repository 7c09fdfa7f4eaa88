//! What the tests share.

use std::sync::{LazyLock, Mutex, PoisonError};

use serde_json::Value as Json;
use upsweep::op::Element;
use upsweep::{Algorithm, Backend, Engine, Error, Report, RunSpec, Schedule, Status};

pub const SCHEDULES: [Schedule; 6] = [
    Schedule::Static,
    Schedule::Stealing,
    Schedule::Cyclic,
    Schedule::SharedQueue,
    Schedule::Guided,
    Schedule::Rayon,
];
pub const SCANS: [Algorithm; 3] =
    [Algorithm::TwoPassScan, Algorithm::HierarchicalScan, Algorithm::SinglePassScan];

/// A spec that runs once, with some fields set.
macro_rules! spec {
    ($($field:ident: $value:expr),* $(; $base:expr)?) => {{
        #[allow(unused_variables)]
        let base = $crate::support::once();
        $(let base = $base.clone();)?
        let mut spec = base;
        $(spec.$field = $value;)*
        spec
    }};
}
pub(crate) use spec;

pub fn once() -> RunSpec {
    let mut spec = RunSpec::default();
    spec.repeat = Some(1);
    spec
}

pub fn has_gpu() -> bool {
    static FOUND: LazyLock<Result<(), String>> = LazyLock::new(|| {
        match with_engine(&spec!(backend: Backend::Gpu), |engine, spec| engine.execute_on(spec, &[1u32])) {
            Err(Error::Unsupported(reason)) => Err(reason),
            outcome => outcome.map(drop).map_err(|error| panic!("the GPU is there, but fails: {error}")),
        }
    });
    if let Err(reason) = &*FOUND {
        crate::skipping::skip(
            &format!("GPU tests in {}", std::thread::current().name().unwrap_or("?")),
            reason,
        );
    }
    FOUND.is_ok()
}

/// GPU tests share one engine for each kind of device, so that each kernel is compiled once.
fn with_engine<T>(spec: &RunSpec, run: impl FnOnce(&mut Engine, &RunSpec) -> T) -> T {
    static ENGINES: LazyLock<[Mutex<Engine>; 4]> = LazyLock::new(Default::default);
    if spec.backend == Backend::Cpu {
        return run(&mut Engine::new(), spec);
    }
    let engine = &ENGINES[2 * usize::from(spec.subgroups) + usize::from(spec.portable)];
    run(&mut engine.lock().unwrap_or_else(PoisonError::into_inner), spec)
}

pub fn try_run(spec: &RunSpec) -> upsweep::Result<Report> {
    with_engine(spec, Engine::execute)
}

fn verified(spec: &RunSpec, outcome: upsweep::Result<Report>) -> Report {
    let report = outcome.unwrap_or_else(|error| panic!("{error}\n{spec:?}"));
    assert_ne!(report.verdict().status, Status::Wrong, "{report}\n{spec:?}");
    report
}

/// Runs a spec that must verify.
pub fn run(spec: &RunSpec) -> Report {
    verified(spec, try_run(spec))
}

pub fn run_on<T: Element>(spec: &RunSpec, numbers: &[T]) -> Report {
    verified(spec, with_engine(spec, |engine, spec| engine.execute_on(spec, numbers)))
}

pub fn file(name: &str, contents: impl AsRef<[u8]>) -> (tempfile::TempDir, std::path::PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(name);
    std::fs::write(&path, contents).unwrap();
    (folder, path)
}

#[track_caller]
pub fn assert_says(message: String, words: &str) {
    assert!(message.contains(words), "{message}");
}

pub fn json(report: &Report) -> Json {
    serde_json::from_str(&report.to_json()).unwrap()
}

pub fn plan(spec: &RunSpec) -> Json {
    serde_json::to_value(with_engine(spec, Engine::plan).unwrap()).unwrap()
}

pub fn outputs(report: &Report) -> Vec<String> {
    let output = report.output().unwrap();
    (0..output.len()).map(|index| output.get(index).unwrap().to_string()).collect()
}

/// Every reduction on every backend that is there.
pub fn reductions() -> Vec<RunSpec> {
    let mut specs: Vec<_> = SCHEDULES.map(|schedule| spec!(schedule: schedule, threads: Some(3))).into();
    specs.push(spec!(algorithm: Algorithm::MdrangeReduce, threads: Some(3)));
    specs.push(spec!(algorithm: Algorithm::TeamReduce, threads: Some(4), team_size: Some(2)));
    specs.extend(on_gpu(&[Algorithm::RangeReduce, Algorithm::TeamReduce]));
    specs
}

/// Every scan on every backend that is there.
pub fn scans() -> Vec<RunSpec> {
    let on_cpu = SCANS.map(|algorithm| spec!(algorithm: algorithm, threads: Some(3)));
    on_cpu.into_iter().chain(on_gpu(&SCANS[1..])).collect()
}

/// With subgroups, and then without them under WebGPU's default limits.
pub fn on_gpu(algorithms: &[Algorithm]) -> Vec<RunSpec> {
    let both = |algorithm: &Algorithm| {
        [true, false].map(|subgroups| spec!(algorithm: *algorithm, backend: Backend::Gpu, subgroups: subgroups, portable: !subgroups))
    };
    if cfg!(feature = "gpu") && has_gpu() { algorithms.iter().flat_map(both).collect() } else { Vec::new() }
}

#[cfg(feature = "gpu")]
pub mod device {
    use std::sync::LazyLock;

    use upsweep::wgpu::util::DeviceExt;
    use upsweep::wgpu::{self, BufferUsages};
    use upsweep::{Gpu, GpuOptions};

    /// One with subgroups and one without, or none.
    pub fn gpus() -> &'static [Gpu] {
        static GPUS: LazyLock<[Gpu; 2]> = LazyLock::new(|| {
            [true, false].map(|subgroups| {
                let mut options = GpuOptions::default();
                (options.subgroups, options.portable) = (subgroups, !subgroups);
                Gpu::open(&options).unwrap()
            })
        });
        if super::has_gpu() { &*GPUS } else { &[] }
    }

    pub fn buffer(gpu: &Gpu, words: &[u32]) -> wgpu::Buffer {
        let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
        gpu.device().create_buffer_init(&wgpu::util::BufferInitDescriptor {
            label: None,
            contents: bytemuck::cast_slice(words),
            usage,
        })
    }

    pub fn read(gpu: &Gpu, buffer: &wgpu::Buffer) -> Vec<u32> {
        let (sender, receiver) = std::sync::mpsc::channel();
        wgpu::util::DownloadBuffer::read_buffer(gpu.device(), gpu.queue(), &buffer.slice(..), move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
        });
        gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
        receiver.recv().unwrap()
    }
}
