// The race is pinned to one outcome: rank 0 reads before any teammate has written, and finds the identity.
fn hook_share(share: Value) -> Value { return pick(identity(), share, single_per_team()); }
