// An invocation folds consecutive items, and stores each segment that lies wholly among them. Only one that
// began earlier must wait for the scan. After the bits, `head_bits` has the count of heads before each word of them.

@group(0) @binding(2) var<storage, read_write> output: array<u32>;

const OUTPUT_WORDS = WORDS - 1u;

// The number of the segment that ends next.
var<private> next_segment: u32;
// The totals that lack their carry, the later first. There are two only where a fault lets it cross a head.
var<private> fronts: array<Value, 2>;
var<private> front_count: u32;

fn store_segment(total: Value, segment: u32) {
    let words = to_words(finish(total));
    if $wordu < OUTPUT_WORDS { output[segment * OUTPUT_WORDS + $wordu] = words[$word]; }
}

fn segment_of(index: u32) -> u32 {
    return head_bits[HEAD_WORDS + index / 32u] + countOneBits(head_bits[index / 32u] << (31u - index % 32u)) - 1u;
}

// A bit for each of the 32 items from `first` that ends a segment.
fn ends_from(first: u32) -> u32 {
    let shift = first % 32u;
    let bits = ((head_bits[first / 32u] >> shift) >> 1u) | (head_bits[first / 32u + 1u] << (31u - shift));
    return select(0u, bits, first < LENGTH);
}

fn values_from(pack: InPack, first: u32) -> Values {
    var values = values_of(pack, first);
    values[$item] = pick(hook_identity(), values[$item], first + $itemu < LENGTH);
    return values;
}

fn end_segment(total: Value) {
    if total.heads == STOPS {
        store_segment(total, next_segment);
    } else {
        fronts = array(total, fronts[0]);
        front_count++;
    }
    next_segment++;
}

fn fold_pack(before: Value, values: Values, ends: u32) -> Value {
    if ends % (1u << PACK) == 0u { return hook_join(before, total_of(values)); }
    var prefix = before;
    prefix = hook_join(prefix, values[$item]); if (ends & (1u << $itemu)) != 0u { end_segment(prefix); }
    return prefix;
}

fn scan_tile(tile: u32, is_last: bool) {
    // A compiler moves no load past a store, so all of them come first.
    let pack$round = fetch(tile * TILE_PACKS + own_rank * ROUNDS + $roundu);
    let first = ((params.first_group + tile) * INVOCATIONS + own_rank) * (ROUNDS * PACK);
    let ends$round = ends_from(first + $roundu * PACK / 32u * 32u) >> ($roundu * PACK % 32u);
    let first_segment = segment_of(first);
    let values$round = values_from(pack$round, first + $roundu * PACK);
    next_segment = first_segment;
    var own = hook_identity();
    own = fold_pack(own, values$round, ends$round);
    let scanned = cluster_scan(own);
    let before = hook_join(before_cluster(tile, cluster_last(scanned)), cluster_shift(scanned));
    if front_count > 0u { store_segment(hook_join(before, fronts[0]), first_segment + front_count - 1u); }
    if front_count > 1u { store_segment(hook_join(before, fronts[1]), first_segment); }
}
