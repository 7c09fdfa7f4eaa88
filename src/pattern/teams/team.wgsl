// What a team's body may call. docs/library.md describes each item.

struct Member {
    league_rank: u32,
    league_size: u32,
    team_rank: u32,
    team_size: u32,
    vector_lane: u32,
    vector_length: u32,
}

const NO_SCRATCH = 0xffffffffu;

var<workgroup> small_scratch: array<u32, max(SMALL_SCRATCH_WORDS, 1u)>;
var<workgroup> broadcast_word: u32;
@group(0) @binding(7) var<storage, read_write> large_scratch: array<u32>;

var<private> own_group: u32;
var<private> scratch_used: vec2<u32>;

fn team_barrier() {
    workgroupBarrier();
    storageBarrier();
}

fn single_per_team() -> bool { return own_rank == 0u; }
fn single_per_thread() -> bool { return own_rank % VECTOR_LENGTH == 0u; }

fn team_broadcast(value: Value, source: u32) -> Value {
    return read_rank(value, source * VECTOR_LENGTH, INVOCATIONS);
}

fn team_broadcast_u32(word: u32, source: u32) -> u32 {
    if own_rank == source * VECTOR_LENGTH { broadcast_word = word; }
    return workgroupUniformLoad(&broadcast_word);
}

// Exclusive, by rank.
fn team_scan(value: Value) -> Value {
    let prefix = cluster_scan(value);
    let before = scan_clusters(cluster_last(prefix)).before;
    workgroupBarrier();
    return hook_join(before, cluster_shift(prefix));
}

// The position of the next `words` words at `level`, or NO_SCRATCH.
fn scratch_alloc(level: u32, words: u32) -> u32 {
    let used = scratch_used[level];
    if words > select(SMALL_SCRATCH_WORDS, LARGE_SCRATCH_WORDS, level == 1u) - used { return NO_SCRATCH; }
    scratch_used[level] = used + words;
    return used;
}

fn scratch_load(level: u32, position: u32) -> u32 {
    if level == 0u { return small_scratch[position]; }
    return large_scratch[own_group * LARGE_SCRATCH_WORDS + position];
}

fn scratch_store(level: u32, position: u32, word: u32) {
    if level == 0u {
        small_scratch[position] = word;
    } else {
        large_scratch[own_group * LARGE_SCRATCH_WORDS + position] = word;
    }
}
