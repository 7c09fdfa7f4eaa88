//! The GPU engines on a user's own buffers and WGSL.

use upsweep::op::Value;
use upsweep::wgpu::util::{BufferInitDescriptor, DeviceExt, DownloadBuffer};
use upsweep::wgpu::{Buffer, BufferUsages, Device, PollType, Queue};
use upsweep::{
    Algorithm, ElementType, Ending, Error, Gpu, GpuArray, GpuOptions, GpuTeams, Op, Recorder, Result,
    ScratchLevel, WgslReducer,
};

use super::signatures;

fn _signatures<'a>(_: &'a ()) {
    signatures! {
        Gpu::open => fn(&GpuOptions) -> Result<Gpu>;
        Gpu::from_device => fn(Device, Queue) -> Gpu;
        Gpu::device => fn(&Gpu) -> &Device;
        Gpu::queue => fn(&Gpu) -> &Queue;
        Gpu::name => fn(&Gpu) -> &str;
        Gpu::is_software => fn(&Gpu) -> bool;
        Gpu::max_team_size => fn(&Gpu) -> u64;
        Gpu::array => for<'b> fn(&'b Gpu, &'b Buffer, ElementType, u64) -> GpuArray<'b>;
        Gpu::teams => fn(&Gpu, u64) -> GpuTeams<'_>;
        GpuArray::tuple => fn(GpuArray<'a>, u64) -> GpuArray<'a>;
        GpuArray::exclusive => fn(GpuArray<'a>) -> GpuArray<'a>;
        GpuArray::team_size => fn(GpuArray<'a>, u64) -> GpuArray<'a>;
        GpuArray::scan_constants => fn(GpuArray<'a>, u64, u64, u64, u64) -> GpuArray<'a>;
        GpuArray::record => fn(GpuArray<'a>, &'a mut Recorder) -> GpuArray<'a>;
        GpuArray::reduce => fn(GpuArray<'a>, Op) -> Result<Value>;
        GpuArray::reduce_into => fn(GpuArray<'a>, Op, &Buffer) -> Result<()>;
        GpuArray::scan_into => fn(GpuArray<'a>, Op, Algorithm, &Buffer) -> Result<Value>;
        GpuArray::scan_in_place => fn(GpuArray<'a>, Op) -> Result<Value>;
        GpuTeams::team_size => fn(GpuTeams<'a>, u64) -> GpuTeams<'a>;
        GpuTeams::vector_length => fn(GpuTeams<'a>, u64) -> GpuTeams<'a>;
        GpuTeams::scratch => fn(GpuTeams<'a>, ScratchLevel, u64, u64) -> GpuTeams<'a>;
        GpuTeams::workgroup_cap => fn(GpuTeams<'a>, u64) -> GpuTeams<'a>;
        GpuTeams::ending => fn(GpuTeams<'a>, Ending) -> GpuTeams<'a>;
        GpuTeams::buffer => fn(GpuTeams<'a>, &'a Buffer) -> GpuTeams<'a>;
        GpuTeams::record => fn(GpuTeams<'a>, &'a mut Recorder) -> GpuTeams<'a>;
        GpuTeams::for_each => fn(GpuTeams<'a>, &str) -> Result<()>;
        GpuTeams::reduce => fn(GpuTeams<'a>, &WgslReducer, &str) -> Result<Value>;
        GpuTeams::reduce_into => fn(GpuTeams<'a>, &WgslReducer, &str, &Buffer) -> Result<()>;
        WgslReducer::new => fn(&str) -> Result<WgslReducer>;
        WgslReducer::sum => fn(ElementType) -> Result<WgslReducer>;
        WgslReducer::commutative => fn(WgslReducer) -> WgslReducer;
    }
}

fn open() -> Option<Gpu> {
    crate::has_gpu().then(|| Gpu::open(&GpuOptions::default()).unwrap())
}

fn buffer(gpu: &Gpu, words: &[u32]) -> Buffer {
    let usage = BufferUsages::STORAGE | BufferUsages::COPY_SRC | BufferUsages::COPY_DST;
    let contents = bytemuck::cast_slice(words);
    gpu.device().create_buffer_init(&BufferInitDescriptor { label: None, contents, usage })
}

fn words(gpu: &Gpu, buffer: &Buffer) -> Vec<u32> {
    let (sender, receiver) = std::sync::mpsc::channel();
    DownloadBuffer::read_buffer(gpu.device(), gpu.queue(), &buffer.slice(..), move |bytes| {
        sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
    });
    gpu.device().poll(PollType::wait_indefinitely()).unwrap();
    receiver.recv().unwrap()
}

#[test]
fn devices() {
    let mut options = GpuOptions::default();
    assert_eq!((&options.adapter, options.subgroups, options.portable), (&None::<String>, true, false));
    let Some(gpu) = open() else { return };
    let info = gpu.device().adapter_info();
    assert_eq!(
        (gpu.name(), gpu.is_software()),
        (&*info.name, info.device_type == upsweep::wgpu::DeviceType::Cpu)
    );
    (options.adapter, options.subgroups, options.portable) = (Some("0".to_owned()), false, true);
    assert_eq!(Gpu::open(&options).unwrap().max_team_size(), 256);

    let own = Gpu::from_device(gpu.device().clone(), gpu.queue().clone());
    let items = buffer(&gpu, &[3, 1, 7, 2]);
    assert_eq!(own.array(&items, ElementType::U32, 3).reduce(Op::Sum).unwrap(), 11u32.into());
}

#[test]
fn arrays() {
    let Some(gpu) = open() else { return };
    let (items, output, mut recorder) =
        (buffer(&gpu, &[3, 1, 7, 2]), buffer(&gpu, &[9; 4]), Recorder::new(""));
    let array = |length| gpu.array(&items, ElementType::U32, length);
    assert_eq!(
        array(2).tuple(2).team_size(32).record(&mut recorder).reduce(Op::Max).unwrap().to_string(),
        "[7; 2]"
    );
    assert_eq!(recorder.report().unwrap().result().to_string(), "[7; 2]");
    array(4).reduce_into(Op::MaxLoc, &output).unwrap();
    assert_eq!(words(&gpu, &output), [7, 2, 9, 9]);
    assert_eq!(
        array(4).exclusive().scan_into(Op::Sum, Algorithm::SinglePassScan, &output).unwrap(),
        13u32.into()
    );
    assert_eq!(words(&gpu, &output), [0, 3, 4, 11]);
    assert_eq!(array(4).scan_constants(16, 4, 8, 4).scan_in_place(Op::Sum).unwrap(), 13u32.into());
    assert_eq!(words(&gpu, &items), [3, 4, 11, 13]);
}

/// Calls all that a body may, and writes what each call gave on the last member of the last team.
const EVERY_CALL: &str = "
@group(1) @binding(0) var<storage, read_write> seen: array<u32>;
fn body(member: Member, accumulator: ptr<function, Value>) {
    let near = scratch_alloc(0u, 4u);
    let far = scratch_alloc(1u, 4u);
    if single_per_thread() {
        scratch_store(0u, near + member.team_rank, 10u + member.team_rank);
        scratch_store(1u, far + member.team_rank, 20u + member.team_rank);
    }
    team_barrier();
    var values = array(
        member.league_size, member.team_size, member.vector_length,
        scratch_load(0u, near + 1u), scratch_load(1u, far + 2u), u32(scratch_alloc(0u, 1u) == NO_SCRATCH),
        team_broadcast(member.team_rank + 30u, 1u), team_broadcast_u32(member.team_rank + 40u, 2u),
        team_reduce(1u), team_scan(1u), u32(single_per_team()),
    );
    if member.league_rank == 2u && member.team_rank == 3u && member.vector_lane == 1u {
        for (var index = 0u; index < 11u; index++) { seen[index] = values[index]; }
    }
}";

#[test]
fn a_team_body_has_its_helpers() {
    let Some(gpu) = open() else { return };
    let (seen, teams) = (buffer(&gpu, &[9; 11]), gpu.teams(3).team_size(4).vector_length(2));
    let teams = teams.scratch(ScratchLevel::Small, 16, 0).scratch(ScratchLevel::Large, 0, 4);
    teams.buffer(&seen).for_each(EVERY_CALL).unwrap();
    assert_eq!(words(&gpu, &seen), [3, 4, 2, 11, 22, 1, 31, 42, 8, 7, 0]);
}

#[test]
fn teams_reduce() {
    let Some(gpu) = open() else { return };
    let ranks = "fn body(member: Member, accumulator: ptr<function, Value>) {
        if single_per_team() { *accumulator += member.league_rank; }
    }";
    let (sum, mut recorder) = (WgslReducer::sum(ElementType::U32).unwrap(), Recorder::new(""));
    let teams = gpu.teams(10).workgroup_cap(3).ending(Ending::SecondDispatch).record(&mut recorder);
    assert_eq!(teams.reduce(&sum, ranks).unwrap(), 45u32.into());
    assert_eq!(serde_json::json!(recorder.report().unwrap().plan())["workgroups"], 3);

    let halved = "alias Value = u32;
        fn identity() -> Value { return 0u; }
        fn join(earlier: Value, later: Value) -> Value { return earlier + later; }
        fn finish(total: Value) -> Value { return total / 2u; }";
    let result = buffer(&gpu, &[9; 2]);
    gpu.teams(10).reduce_into(&WgslReducer::new(halved).unwrap().commutative(), ranks, &result).unwrap();
    assert_eq!(words(&gpu, &result), [22, 9]);
}

#[test]
fn a_mistake_in_wgsl_has_its_line() {
    let error =
        WgslReducer::new("alias Value = u32;\nfn identity() -> Value { return missing; }").unwrap_err();
    let Error::Shader { part, line, message, .. } = error else { panic!("{error:?}") };
    let (part, line, message): (&'static str, u32, String) = (part, line, message);
    assert!((part, line) == ("reducer", 2) && message.contains("missing"), "{part}, line {line}: {message}");
}
