// One level of the hierarchical scan. A thread is 32 lanes, which take its PER_THREAD entries 32 at
// a time, with BATCH loads in flight. `side` is the level above.

const LANES = 32u;

fn last_lane(value: Value) -> Value {
    return read_rank(value, own_rank | (LANES - 1u), LANES);
}

// The upper half of each group of 2 × half lanes takes in the last of its lower half.
fn scan_step(value: Value, half: u32) -> Value {
    let pivot = read_rank(value, (own_rank & ~(2u * half - 1u)) + half - 1u, 2u * half);
    return pick(value, hook_join(pivot, value), (own_rank & half) != 0u);
}

fn scan_lanes(value: Value) -> Value {
    return scan_step(scan_step(scan_step(scan_step(scan_step(value, 1u), 2u), 4u), 8u), 16u);
}

struct Block {
    thread: u32,
    // The caller's own first entry, and the end of its thread's entries.
    first: u32,
    end: u32,
}

fn block_of(group: u32) -> Block {
    let thread = group * (INVOCATIONS / LANES) + own_rank / LANES;
    let begin = thread * PER_THREAD;
    return Block(thread, begin + own_rank % LANES, select(0u, min(begin + PER_THREAD, params.end), thread < params.threads));
}

fn entry(pack: InPack, position: u32, block: Block) -> Value {
    return clipped(pack, position, 0u, block.end)[0];
}

// Lanes may keep totals of their own only if order does not matter.
fn gathered(value: Value) -> Value {
    if COMMUTES { return value; }
    return last_lane(scan_lanes(value));
}

@compute @workgroup_size(INVOCATIONS)
fn go_up(grid: DispatchGrid, ids: Ids) {
    let group = enter(grid, ids);
    if group >= params.groups { return; }
    log_start(group);
    let block = block_of(group);
    var total = hook_identity();
    for (var done = 0u; done < PER_THREAD; done += BATCH * LANES) {
        let position$batch = block.first + done + $batchu * LANES;
        let pack$batch = fetch(position$batch);
        total = hook_join(total, gathered(entry(pack$batch, position$batch, block)));
    }
    log_phase(0u);
    if COMMUTES { total = scan_lanes(total); }
    if own_rank % LANES == LANES - 1u && block.thread < params.threads {
        store_side(params.first_thread + block.thread, total);
    }
    log_finish(hook_identity(), hook_identity(), vec2(0u));
}

// Scans 32 entries from `carry`, and returns the next carry.
fn scan_round(pack: InPack, position: u32, block: Block, carry: Value) -> Value {
    let prefix = hook_join(carry, scan_lanes(entry(pack, position, block)));
    var shown = prefix;
    if EXCLUSIVE {
        let is_first = own_rank % LANES == 0u;
        shown = pick(read_rank(prefix, own_rank - u32(!is_first), LANES), carry, is_first);
    }
    if position < block.end { store_pack(position, Values(shown)); }
    return last_lane(prefix);
}

@compute @workgroup_size(INVOCATIONS)
fn come_down(grid: DispatchGrid, ids: Ids) {
    let group = enter(grid, ids);
    if group >= params.groups { return; }
    log_start(group);
    let block = block_of(group);
    let thread = params.first_thread + block.thread;
    let ends_scan = params.is_last_piece == 1u && block.thread + 1u == params.threads
        && (last_position() - block.thread * PER_THREAD) % LANES == own_rank % LANES;
    // Read first, since a scan in place overwrites it.
    var item = hook_identity();
    if ends_scan { item = last_item(); }
    var carry = hook_carry(pick(hook_identity(), load_side(max(thread, 1u) - 1u), thread > 0u), thread);
    for (var done = 0u; done < PER_THREAD; done += BATCH * LANES) {
        let position$batch = block.first + done + $batchu * LANES;
        let pack$batch = fetch(position$batch);
        carry = scan_round(pack$batch, position$batch, block, carry);
    }
    if ends_scan { store_total(item); }
    log_finish(hook_identity(), hook_identity(), vec2(0u));
}
