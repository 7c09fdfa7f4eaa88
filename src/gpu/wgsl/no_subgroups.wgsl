// Without subgroups a cluster is one invocation, and everything goes through workgroup memory.

struct Ids {
    @builtin(local_invocation_index) rank: u32,
}

var<private> own_rank: u32;

fn take_ranks(ids: Ids) {
    own_rank = ids.rank;
}

fn cluster_read(value: Value, source: u32) -> Value { return value; }
fn cluster_below(value: Value, distance: u32) -> Value { return value; }
fn cluster_above(value: Value, distance: u32) -> Value { return value; }
fn first_rank_where(holds: bool) -> u32 { return select(32u, 0u, holds); }
fn cluster_ballot(holds: bool) -> u32 { return u32(holds); }
