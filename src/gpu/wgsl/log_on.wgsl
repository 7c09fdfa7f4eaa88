// The device's own record of a pass. journal.rs reads this layout. Another file says what a time is.

@group(0) @binding(6) var<storage, read_write> journal: array<atomic<u32>>;

const JOURNAL_HEADER = 8u;
// An entry with no values is one sector of memory.
const JOURNAL_FIELDS = 8u;

// Where this invocation logs its workgroup, or 0.
var<private> log_entry: u32;

fn log_start(group: u32) {
    if own_rank != 0u { return; }
    var number = params.first_group + group;
    if params.logged_every > 1u {
        if number % params.logged_every != 0u { return; }
        number /= params.logged_every;
    }
    log_entry = JOURNAL_HEADER + number * params.entry_words;
    let time = log_start_time();
    atomicStore(&journal[log_entry + 1u], time.x);
    atomicStore(&journal[log_entry + 2u], time.y);
    atomicStore(&journal[log_entry + 3u], log_read_unit());
}

// All call it, and rank 0's arguments count.
fn log_finish(partial: Value, prefix: Value, look_back: vec2<u32>) {
    workgroupBarrier();
    if log_entry == 0u { return; }
    atomicStore(&journal[log_entry + 4u], log_end_time());
    atomicAdd(&journal[log_entry], 1u);
    if params.entry_words == JOURNAL_FIELDS { return; }
    atomicStore(&journal[log_entry + 8u], look_back.x);
    atomicStore(&journal[log_entry + 9u], look_back.y);
    let partial_words = to_words(partial);
    let prefix_words = to_words(prefix);
    atomicStore(&journal[log_entry + 10u + $wordu], partial_words[$word]);
    atomicStore(&journal[log_entry + 10u + WORDS + $wordu], prefix_words[$word]);
}

fn log_last_arrival(group: u32) {
    atomicStore(&journal[1], group + 1u);
}
