// Without subgroups a cluster is one invocation, and everything goes through workgroup memory.

struct Ids {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) grid: vec3<u32>,
    @builtin(local_invocation_index) rank: u32,
}

var<private> own_rank: u32;

fn enter(ids: Ids) -> u32 {
    own_rank = ids.rank;
    return ids.group.y * ids.grid.x + ids.group.x;
}

fn cluster_read(value: Value, source: u32) -> Value { return value; }
fn cluster_below(value: Value, distance: u32) -> Value { return value; }
fn cluster_above(value: Value, distance: u32) -> Value { return value; }
fn first_rank_where(holds: bool) -> u32 { return select(32u, 0u, holds); }
