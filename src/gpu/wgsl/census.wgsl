// Counts the workgroups that the device holds at once. Each lingers, and is counted only if none has yet
// left. Nobody waits for another, so it ends on any device.

struct Census {
    counted: atomic<u32>,
    has_left: atomic<u32>,
}

@group(0) @binding(0) var<storage, read_write> census: Census;

@compute @workgroup_size(INVOCATIONS)
fn take_census(@builtin(local_invocation_index) rank: u32) {
    if rank == 0u && atomicLoad(&census.has_left) == 0u {
        var state = atomicAdd(&census.counted, 1u) | 1u;
        for (var round = 0u; round < ROUNDS; round++) { state = (state ^ (state >> 7u)) * 1664525u + round; }
        atomicOr(&census.has_left, state | 1u);
    }
    workgroupBarrier();
}
