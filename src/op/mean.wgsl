// A sum and a count.

alias PartItem = Bits;
alias Part = vec2<Bits>;

fn part_identity() -> Part { return Part(Bits(0), Bits(0)); }
fn part_lift(item: Bits, index: u32) -> Part { return Part(item, Bits(1)); }
fn part_join(a: Part, b: Part) -> Part { return Part(plus(a.x, b.x), a.y + b.y); }

fn divided(part: Part) -> Bits {
    let mean = bitcast<Bits>(bitcast<T>(part.x) / T(u32(part.y)));
    // All ones is a NaN.
    return select(mean, ALL_ONES, part.y == Bits(0));
}

fn finish(total: Value) -> Value {
    var out = total;
    out[$channel].x = divided(total[$channel]);
    return out;
}
