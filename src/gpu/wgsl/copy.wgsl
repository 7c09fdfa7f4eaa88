// Copies the second half of a buffer over its first.

@group(0) @binding(0) var<storage, read_write> packs: array<vec4<u32>>;

@compute @workgroup_size(INVOCATIONS)
fn copy_half(@builtin(workgroup_id) group: vec3<u32>, @builtin(local_invocation_index) rank: u32) {
    let first = group.x * INVOCATIONS * LOADS + rank;
    let pack$load = packs[arrayLength(&packs) / 2u + first + $loadu * INVOCATIONS];
    packs[first + $loadu * INVOCATIONS] = pack$load;
}
