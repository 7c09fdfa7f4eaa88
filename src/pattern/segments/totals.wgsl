// A segment's total is the prefix at its last item, and the count of heads so far says where it goes.

@group(0) @binding(2) var<storage, read_write> output: array<u32>;

const OUTPUT_WORDS = WORDS - 1u;

fn store_segment(total: Value) {
    let words = to_words(finish(total));
    let first = (total.heads / ONE_HEAD - 1u) * OUTPUT_WORDS;
    if $wordu < OUTPUT_WORDS { output[first + $wordu] = words[$word]; }
}

fn store_some(position: u32, prefixes: Values, count: u32) {
    let first = params.first_index + position * PACK;
    if $itemu < count && is_head(first + $itemu + 1u) { store_segment(prefixes[$item]); }
}
