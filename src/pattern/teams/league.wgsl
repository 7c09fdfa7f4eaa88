// A reduction: each workgroup runs `body` for its league ranks and publishes one partial.

// Looks that one invocation spends, in all, on partials that have not yet shown.
const PATIENCE = 1024u;

var<workgroup> arrival: u32;
var<workgroup> gave_up: atomic<u32>;

@compute @workgroup_size(INVOCATIONS)
fn run_league(grid: DispatchGrid, ids: Ids) {
    // A private variable is never known to be uniform, so the loop depends on a copy.
    let group = enter(grid, ids);
    own_group = group;
    log_start(group);
    var accumulator = hook_identity();
    for (var trip = 0u; trip < params.trips; trip++) {
        let offset = select(group * params.trips + trip, trip * params.groups + group, COMMUTES);
        if offset >= params.ranks { break; }
        let member = Member(
            params.first_rank + offset, params.league,
            own_rank / VECTOR_LENGTH, INVOCATIONS / VECTOR_LENGTH,
            own_rank % VECTOR_LENGTH, VECTOR_LENGTH,
        );
        scratch_used = vec2(0u);
        if COMMUTES {
            body(member, &accumulator);
        } else {
            // Joined at once, so that the order is by league rank first.
            var share = hook_identity();
            body(member, &share);
            accumulator = pick(accumulator, hook_join(accumulator, team_reduce(share)), own_rank == 0u);
        }
        if SHARES_MEMORY { team_barrier(); }
    }

    log_phase(0u);
    log_lanes(group, accumulator);
    let partial = team_reduce(accumulator);
    let slot = params.first_partial + own_group;
    if own_rank == 0u { store_side(slot, partial); }
    if LAST_CONCLUDES && own_rank == 0u {
        post(slot, TOTAL, partial);
        arrival = draw_ticket();
        atomicStore(&gave_up, 0u);
    }
    log_phase(1u);
    if LAST_CONCLUDES {
        if workgroupUniformLoad(&arrival) == params.partials - 1u { conclude_from_mailbox(); }
    }
    log_finish(partial, hook_identity(), vec2(0u));
}

// The partials that the caller joins: consecutive ones, to keep their order.
fn own_partials() -> vec2<u32> {
    let each = (params.partials + INVOCATIONS - 1u) / INVOCATIONS;
    return min(vec2(own_rank, own_rank + 1u) * each, vec2(params.partials));
}

fn take_partial(entry: MailboxEntry, slot: ptr<function, u32>, total: ptr<function, Value>) -> bool {
    if entry.flag == EMPTY { return false; }
    *total = hook_join(*total, entry.value);
    empty_slot(*slot);
    *slot += 1u;
    return true;
}

// Every partial has been posted, but WGSL does not say when it will be seen. If one stays unseen,
// the outcome is left incomplete and the host runs `conclude`. Otherwise the mailbox is left zeroed
// for the next launch.
fn conclude_from_mailbox() {
    let slots = own_partials();
    var total = hook_identity();
    var slot = slots.x;
    for (var misses = 0u; slot < slots.y && misses < PATIENCE;) {
        // Two looks in flight, since the whole device is waiting for these.
        let first = collect(slot);
        let second = collect(min(slot + 1u, slots.y - 1u));
        if !take_partial(first, &slot, &total) {
            misses++;
        } else if slot < slots.y {
            _ = take_partial(second, &slot, &total);
        }
    }
    if slot < slots.y { atomicStore(&gave_up, 1u); }
    total = team_reduce(total);
    if own_rank == 0u && atomicLoad(&gave_up) == 0u {
        store_outcome(total);
        rewind_tickets();
        log_last_arrival(own_group);
    }
}

@compute @workgroup_size(INVOCATIONS)
fn conclude(grid: DispatchGrid, ids: Ids) {
    _ = enter(grid, ids);
    let slots = own_partials();
    var total = hook_identity();
    for (var slot = slots.x; slot < slots.y; slot++) { total = hook_join(total, load_side(slot)); }
    total = team_reduce(total);
    if own_rank == 0u { store_outcome(total); }
}
