// A matrix in compressed rows, with `params.league` rows and `params.end` entries.

@group(0) @binding(1) var<storage, read> values: array<Bits>;
@group(0) @binding(2) var<storage, read_write> output: array<Bits>;
// Each row's first entry, the count of entries, and then each entry's column.
@group(0) @binding(9) var<storage, read> indices: array<u32>;
@group(0) @binding(10) var<storage, read> factors: array<Bits>;

fn start_of(row: u32) -> u32 { return indices[row]; }

fn product_at(entry: u32) -> Bits { return times(values[entry], factors[indices[params.league + 1u + entry]]); }

// Of every `stride`-th entry from `first`.
fn sum_of(first: u32, end: u32, stride: u32) -> Bits {
    var sum = Bits(0);
    for (var entry = first; entry < end; entry += stride) { sum = plus(sum, product_at(entry)); }
    return sum;
}

// Valid everywhere.
fn sum_by_team(first: u32, end: u32) -> Bits {
    return team_reduce(Value(inner_Value(sum_of(first + own_rank, end, INVOCATIONS)), 0u)).inner[0];
}
