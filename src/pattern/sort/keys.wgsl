// Where a sort's keys and counts lie. `params.piece` is the digit's number, `params.row` the keys in a block and
// `params.league` the count of blocks.

const RADIX = 1u << DIGIT_BITS;
const BANDS = INVOCATIONS / BAND;
const TILE = INVOCATIONS * ROUNDS;
// An invocation looks after this many consecutive digits, if there are enough to go round.
const OWNED = max(RADIX / INVOCATIONS, 1u);

@group(0) @binding(1) var<storage, read> input: array<Bits>;
// The last move goes to `keys` and `indices`, and those before it take turns with the spares.
@group(0) @binding(2) var<storage, read_write> keys: array<Bits>;
@group(0) @binding(7) var<storage, read_write> spare_keys: array<Bits>;
@group(0) @binding(9) var<storage, read_write> indices: array<u32>;
@group(0) @binding(10) var<storage, read_write> spare_indices: array<u32>;
// The bits in which keys differ, each pass's total of each digit, the watched keys, and each block's counts.
@group(0) @binding(5) var<storage, read_write> tables: array<atomic<u32>>;

var<workgroup> band_counts: array<atomic<u32>, BANDS * RADIX>;
var<workgroup> route_of_group: Route;

fn total_at(digit: u32) -> u32 { return 2u + params.piece * RADIX + digit; }
fn seen_at(number: u32, item: u32) -> u32 { return 2u + PASSES * RADIX + 3u * (number * params.watched + item); }
fn count_at(digit: u32, block: u32) -> u32 { return seen_at(PASSES, 0u) + digit * params.league + block; }

// In two shifts, since one by 32 is not defined for 32 bits.
fn halves_of(bits: Bits) -> vec2<u32> { return vec2(u32(bits & Bits(0xffffffffu)), u32((bits >> 16u) >> 16u)); }

fn digit_at(bits: Bits, number: u32) -> u32 { return u32((bits >> (number * DIGIT_BITS)) & Bits(RADIX - 1u)); }
fn digit_of(own: Bits) -> u32 { return digit_at(sort_key(own), params.piece); }

const FROM_INPUT = 0u;
const FROM_KEYS = 1u;
const FROM_SPARE = 2u;

struct Route {
    // Zero if every key has the same digit here.
    moves: u32,
    source: u32,
    to_spare: u32,
}

// Valid once the first digit has been counted.
fn route() -> Route {
    if own_rank == 0u {
        let differing = Bits(atomicLoad(&tables[0])) | ((Bits(atomicLoad(&tables[1])) << 16u) << 16u);
        var earlier = 0u;
        var later = 0u;
        for (var number = 0u; number < PASSES; number++) {
            let differs = u32(digit_at(differing, number) != 0u);
            earlier += select(0u, differs, number < params.piece);
            later += select(0u, differs, number > params.piece);
        }
        let moves = digit_at(differing, params.piece) != 0u || (differing == Bits(0) && params.piece == 0u);
        route_of_group = Route(u32(moves), select(FROM_SPARE - later % 2u, FROM_INPUT, earlier == 0u), later % 2u);
    }
    return workgroupUniformLoad(&route_of_group);
}

alias Held = array<Bits, ROUNDS>;

// ROUNDS keys, `stride` apart. Past the end, it repeats the last.
fn load_keys(source: u32, first: u32, stride: u32) -> Held {
    var held: Held;
    let position$round = min(first + $roundu * stride, params.end - 1u);
    if source == FROM_INPUT {
        held[$round] = input[position$round];
    } else if source == FROM_KEYS {
        held[$round] = keys[position$round];
    } else {
        held[$round] = spare_keys[position$round];
    }
    return held;
}

fn clear_band_counts() {
    if RADIX >= BAND || own_rank < BANDS * RADIX { atomicStore(&band_counts[own_rank + $slotu * INVOCATIONS], 0u); }
}

// The exclusive scan of a count from each invocation, and their total.
fn scan_group(count: u32) -> Scanned {
    let prefix = cluster_scan(count);
    let clusters = scan_clusters(cluster_last(prefix));
    workgroupBarrier();
    return Scanned(clusters.before + prefix - count, clusters.total);
}

// How many of the first `count` lanes are among `lanes`.
fn first_of(lanes: u32, count: u32) -> u32 { return countOneBits(extractBits(lanes, 0u, count)); }
