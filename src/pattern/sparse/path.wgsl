// Merge path (Merrill and Garland, 2016). Row r ends at step r + its end, and the other steps are entries. The sum
// of the row that is open at a cut is a carry, which a row's end stops. `side` has the rows that end before each tile.

const TILE = INVOCATIONS * ROUNDS;

var<workgroup> products: array<Bits, TILE>;
// Counted from the tile's first entry.
var<workgroup> row_ends: array<u32, TILE>;

@compute @workgroup_size(INVOCATIONS)
fn search_path(grid: DispatchGrid, ids: Ids) {
    let group = enter(grid, ids);
    if group >= params.groups { return; }
    log_start(group);
    let cut = group * INVOCATIONS + own_rank;
    if cut < arrayLength(&side) {
        let step = cut * TILE;
        var low = min(step - min(step, params.end), params.league);
        var high = min(step, params.league);
        while low < high {
            let middle = (low + high) / 2u;
            if start_of(middle + 1u) + middle < step { low = middle + 1u; } else { high = middle; }
        }
        side[cut] = low;
    }
    log_finish(identity(), identity(), vec2(0u));
}

struct Tile {
    first_row: u32,
    // How many end in it.
    rows: u32,
    first_entry: u32,
    entries: u32,
}

fn tile_at(number: u32) -> Tile {
    let steps = min(TILE, params.league + params.end - number * TILE);
    let rows = side[number + 1u] - side[number];
    return Tile(side[number], rows, number * TILE - side[number], steps - rows);
}

fn total_of_tile(number: u32) -> Value {
    let tile = tile_at(number);
    let first = max(start_of(tile.first_row + tile.rows), tile.first_entry);
    return Value(inner_Value(sum_by_team(first, tile.first_entry + tile.entries)), u32(tile.rows > 0u));
}

// The tile's rows that end before `step`.
fn rows_before(step: u32, tile: Tile) -> u32 {
    var low = 0u;
    var high = tile.rows;
    while low < high {
        let middle = (low + high) / 2u;
        if row_ends[middle] + middle < step { low = middle + 1u; } else { high = middle; }
    }
    return low;
}

struct Walk {
    row: u32,
    entry: u32,
    sum: Bits,
    // The sum up to the first row's end, which still lacks its carry.
    front: Bits,
}

fn take_step(walk: ptr<function, Walk>, tile: Tile, first_row: u32) {
    if (*walk).row < tile.rows && row_ends[(*walk).row] <= (*walk).entry {
        if (*walk).row == first_row { (*walk).front = (*walk).sum; } else { output[tile.first_row + (*walk).row] = (*walk).sum; }
        (*walk).sum = Bits(0);
        (*walk).row++;
    } else if (*walk).entry < tile.entries {
        (*walk).sum = plus((*walk).sum, products[(*walk).entry]);
        (*walk).entry++;
    }
}

@compute @workgroup_size(INVOCATIONS)
fn walk_path(grid: DispatchGrid, ids: Ids) {
    if enter(grid, ids) >= params.groups { return; }
    let number = take_tile();
    log_start(number);
    let tile = tile_at(number);
    let slot$round = $roundu * INVOCATIONS + own_rank;
    // With no branch, all of the loads are in flight together.
    let product$round = product_at(tile.first_entry + min(slot$round, max(tile.entries, 1u) - 1u));
    if slot$round < tile.rows { row_ends[slot$round] = start_of(tile.first_row + slot$round + 1u) - tile.first_entry; }
    products[slot$round] = product$round;
    workgroupBarrier();

    let first_step = min(own_rank * ROUNDS, tile.rows + tile.entries);
    let first_row = rows_before(first_step, tile);
    var walk = Walk(first_row, first_step - first_row, Bits(0), Bits(0));
    take_step(&walk, tile, first_row); // $round
    log_phase(0u);
    let prefix = cluster_scan(Value(inner_Value(walk.sum), u32(walk.row > first_row)));
    let clusters = scan_clusters(cluster_last(prefix));
    log_phase(1u);
    let earlier = hook_carry(look_back(number, clusters.total), number);
    log_phase(2u);
    let carry = join(join(earlier, clusters.before), cluster_shift(prefix));
    if walk.row > first_row { output[tile.first_row + first_row] = plus(carry.inner[0], walk.front); }
    if own_rank == 0u && number + 1u == params.groups { store_outcome(identity()); }
    log_finish(clusters.total, join(earlier, clusters.total), looked);
}
