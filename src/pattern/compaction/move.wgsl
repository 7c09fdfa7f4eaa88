// A prefix of the flags is a place in the output.

@group(0) @binding(2) var<storage, read_write> output: array<Bits>;
// For each watched item, its place and then its flag.
@group(0) @binding(7) var<storage, read_write> seen: array<u32>;

fn move_item(item: Item, index: u32, place: u32) {
    let flag = lift(item, index);
    // Only a fault's last place lies past the end.
    if flag == 1u && (EXCLUSIVE || place < arrayLength(&output)) { output[place] = item; }
    if WATCHES && index - params.first_watched < params.watched { seen[index - params.first_watched] = 2u * place + flag; }
}

fn store_some(position: u32, places: Values, count: u32) {
    let items = items_of(fetch(position));
    if $itemu < count { move_item(items[$item], params.first_index + position * PACK + $itemu, places[$item]); }
}
