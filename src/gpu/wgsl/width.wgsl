@group(0) @binding(0) var<storage, read_write> width: u32;

@compute @workgroup_size(64)
fn read_width(@builtin(subgroup_size) size: u32, @builtin(local_invocation_index) rank: u32) {
    if rank == 0u { width = size; }
}
