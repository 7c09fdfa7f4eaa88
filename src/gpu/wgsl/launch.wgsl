// What every kernel is told about its dispatch. Positions count items from the start of the piece.
// It mirrors `Params` in program.rs.
struct Params {
    groups: u32,
    // The number, within its pass, of this dispatch's first workgroup.
    first_group: u32,
    // The index, within the data, of the piece's first item.
    first_index: u32,
    begin: u32,
    end: u32,
    // An item's index, shifted by this, is its cell of the workload.
    cell_shift: u32,
    logged_every: u32,
    // Reductions: this dispatch's league ranks and rows, and where its partials go.
    league: u32,
    first_rank: u32,
    ranks: u32,
    trips: u32,
    row: u32,
    first_row_end: u32,
    filled_rows: u32,
    first_partial: u32,
    partials: u32,
    // Scans: this dispatch's threads, and its piece.
    first_thread: u32,
    threads: u32,
    piece: u32,
    is_last_piece: u32,
    // The words that a workgroup logs, and how many workgroups log their insides.
    entry_words: u32,
    opened_groups: u32,
    // The items whose places are recorded one by one.
    first_watched: u32,
    watched: u32,
}

struct Outcome {
    // Counting the runs that complete, rather than flagging one, saves a clear before each.
    runs: atomic<u32>,
    // The total, the total after `final`, and the identity.
    words: array<u32>,
}

@group(0) @binding(0) var<uniform> params: Params;
@group(0) @binding(3) var<storage, read_write> outcome: Outcome;
// Partials, carries between pieces, or the level above.
@group(0) @binding(4) var<storage, read_write> side: array<u32>;

// Apart from `Ids`, since a struct is uniform only if all of its fields are.
struct DispatchGrid {
    @builtin(workgroup_id) group: vec3<u32>,
    @builtin(num_workgroups) groups: vec3<u32>,
}

// Sets own_rank, and returns the workgroup's number in its dispatch.
fn enter(grid: DispatchGrid, ids: Ids) -> u32 {
    take_ranks(ids);
    log_enter();
    return grid.group.y * grid.groups.x + grid.group.x;
}

fn pick(if_false: Value, if_true: Value, condition: bool) -> Value {
    if condition { return if_true; }
    return if_false;
}

fn load_side(slot: u32) -> Value {
    var words: Words;
    words[$word] = side[slot * WORDS + $wordu];
    return from_words(words);
}

fn store_side(slot: u32, value: Value) {
    let words = to_words(value);
    side[slot * WORDS + $wordu] = words[$word];
}

fn store_outcome(total: Value) {
    let words = to_words(total);
    let finished = to_words(finish(total));
    let start = to_words(hook_identity());
    atomicAdd(&outcome.runs, 1u);
    outcome.words[$word] = words[$word];
    outcome.words[WORDS + $wordu] = finished[$word];
    outcome.words[2u * WORDS + $wordu] = start[$word];
}
