// A cluster is CLUSTER consecutive ranks that are sure to share a subgroup. Ranks come from the
// subgroup built-ins, because nothing ties those to local_invocation_index.

struct Ids {
    @builtin(subgroup_id) subgroup: u32,
    @builtin(subgroup_size) width: u32,
    @builtin(subgroup_invocation_id) lane: u32,
}

var<private> own_rank: u32;
var<private> own_lane: u32;

fn take_ranks(ids: Ids) {
    own_rank = ids.subgroup * ids.width + ids.lane;
    own_lane = ids.lane;
}

// The value of the rank `source`, which is in the caller's cluster.
fn cluster_read(value: Value, source: u32) -> Value {
    var words = to_held_words(value);
    words[$word] = subgroupShuffle(words[$word], source - (own_rank - own_lane));
    return from_held_words(words);
}

// The value `distance` ranks below, or anything if that lies outside the cluster.
fn cluster_below(value: Value, distance: u32) -> Value {
    var words = to_held_words(value);
    words[$word] = subgroupShuffleUp(words[$word], distance);
    return from_held_words(words);
}

fn cluster_above(value: Value, distance: u32) -> Value {
    var words = to_held_words(value);
    words[$word] = subgroupShuffleDown(words[$word], distance);
    return from_held_words(words);
}

// For the first cluster alone: its lowest rank where `holds`, or else 32.
fn first_rank_where(holds: bool) -> u32 {
    return countTrailingZeros(subgroupBallot(holds).x);
}

// A bit for each of the cluster's ranks where `holds`.
fn cluster_ballot(holds: bool) -> u32 {
    let all = subgroupBallot(holds);
    let pair = select(all.xy, all.zw, own_lane >= 64u);
    let word = select(pair.x, pair.y, (own_lane & 32u) != 0u);
    return (word >> (own_lane % 32u / CLUSTER * CLUSTER)) & (0xffffffffu >> (32u - CLUSTER));
}
