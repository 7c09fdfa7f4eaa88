// A prefix of the flags is a place in the output. A cluster's lanes take neighbouring items, one at a time, so
// a ballot scans their flags, and those that are kept are stored side by side.

@group(0) @binding(2) var<storage, read_write> output: array<Bits>;
// For each watched item, its place and then its flag.
@group(0) @binding(7) var<storage, read_write> seen: array<u32>;

// Returns how many of the cluster's items were kept.
fn move_item(item: Item, position: u32, before: u32) -> u32 {
    let index = params.first_index + position;
    let flag = select(0u, lift(item, index), position < params.end);
    let flags = cluster_ballot(flag == 1u);
    let place = before + countOneBits(flags & ((1u << (own_rank % CLUSTER)) - 1u)) + select(flag, 0u, EXCLUSIVE);
    // Only a fault's last place lies past the end.
    if flag == 1u && (EXCLUSIVE || place < arrayLength(&output)) { output[place] = item; }
    if WATCHES && position < params.end && index - params.first_watched < params.watched {
        seen[index - params.first_watched] = 2u * place + flag;
    }
    return countOneBits(flags);
}

fn scan_tile(tile: u32, is_last: bool) {
    let first = tile * TILE_PACKS + own_rank / CLUSTER * (CLUSTER * ROUNDS) + own_rank % CLUSTER;
    let position$round = first + $roundu * CLUSTER;
    let pack$round = fetch(position$round);
    var kept = 0u;
    kept += clipped(pack$round, position$round, 0u, params.end)[0];
    var place = before_cluster(tile, cluster_last(cluster_scan(kept)));
    place += move_item(items_of(pack$round)[0], position$round, place);
}
