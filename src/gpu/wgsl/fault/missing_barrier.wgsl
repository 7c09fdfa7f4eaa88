// The race is pinned to one outcome: rank 0 reads before any teammate has written, and finds the identity.
fn join_through_scratch(share: Value) -> Value {
    return sound_join_through_scratch(pick(identity(), share, single_per_team()));
}

// Each invocation takes one run of items, as a member of a CPU team does.
fn fold_striped(begin: u32, end: u32) -> Value { return fold_block(begin, end); }
