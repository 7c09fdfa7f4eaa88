// The device's own record of a pass. WGSL has no clock, so workgroups draw tickets as they start and
// finish. capture.rs reads this layout.

@group(0) @binding(6) var<storage, read_write> journal: array<atomic<u32>>;

const JOURNAL_HEADER = 2u;
const JOURNAL_ENTRY = 5u + 2u * WORDS;

var<private> is_logged: bool;
var<private> start_ticket: u32;

fn log_start(group: u32) {
    is_logged = own_rank == 0u && (params.first_group + group) % params.logged_every == 0u;
    if is_logged { start_ticket = atomicAdd(&journal[0], 1u); }
}

// All call it, and rank 0's arguments count.
fn log_finish(group: u32, partial: Value, prefix: Value, look_back: vec2<u32>) {
    workgroupBarrier();
    if !is_logged { return; }
    let entry = JOURNAL_HEADER + (params.first_group + group) / params.logged_every * JOURNAL_ENTRY;
    atomicAdd(&journal[entry], 1u);
    atomicStore(&journal[entry + 1u], start_ticket);
    atomicStore(&journal[entry + 2u], atomicAdd(&journal[0], 1u));
    atomicStore(&journal[entry + 3u], look_back.x);
    atomicStore(&journal[entry + 4u], look_back.y);
    let partial_words = to_words(partial);
    let prefix_words = to_words(prefix);
    atomicStore(&journal[entry + 5u + $wordu], partial_words[$word]);
    atomicStore(&journal[entry + 5u + WORDS + $wordu], prefix_words[$word]);
}

fn log_last_arrival(group: u32) {
    atomicStore(&journal[1], group + 1u);
}
