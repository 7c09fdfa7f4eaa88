// A value and its index. Among ties the lowest index wins.

alias PartItem = Bits;
alias Part = vec2<Bits>;

fn part_identity() -> Part { return Part(HIGHEST, ALL_ONES); }
fn part_lift(item: Bits, index: u32) -> Part { return Part(item, Bits(index)); }

fn part_join(a: Part, b: Part) -> Part {
    let held = min_key(a.x);
    let offered = min_key(b.x);
    return select(a, b, (offered < held) | ((offered == held) & (b.y < a.y)));
}
