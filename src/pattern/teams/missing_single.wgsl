// Every invocation adds the whole row.
fn hook_share(share: Value) -> Value { return team_reduce(share); }
