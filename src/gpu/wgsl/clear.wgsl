// Zeroes a buffer from within a pass, which costs less than a transfer command and its barriers.

@group(0) @binding(0) var<storage, read_write> words: array<u32>;

@compute @workgroup_size(INVOCATIONS)
fn clear(
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) rank: u32,
) {
    let first = (group.y * grid.x + group.x) * INVOCATIONS * STORES + rank;
    let position$store = first + $storeu * INVOCATIONS;
    if position$store < arrayLength(&words) { words[position$store] = 0u; }
}
