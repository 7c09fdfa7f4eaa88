// The same for every tree, so that their times differ only in the first dispatch: joins `params.partials` values
// of `side` from `params.begin`, in order, and puts each workgroup's total after them.

@compute @workgroup_size(INVOCATIONS)
fn join_partials(grid: DispatchGrid, ids: Ids) {
    let group = enter(grid, ids);
    if group >= params.groups { return; }
    let first = (group * INVOCATIONS + own_rank) * PARTIALS_EACH;
    var total = hook_identity();
    for (var at = first; at < min(first + PARTIALS_EACH, params.partials); at++) {
        total = hook_join(total, load_side(params.begin + at));
    }
    total = team_reduce(total);
    if own_rank == 0u {
        if params.groups == 1u { store_outcome(total); } else { store_side(params.begin + params.partials + group, total); }
    }
}
