// A value and its index. Among ties the lowest index wins.

alias PartItem = Bits;
alias Part = vec2<Bits>;

fn standing(a: Bits) -> Bits { return select(~max_key(a), min_key(a), SEEKS_LEAST); }

fn part_identity() -> Part { return Part(select(LOWEST, HIGHEST, SEEKS_LEAST), ALL_ONES); }
fn part_lift(item: Bits, index: u32) -> Part { return Part(item, Bits(index)); }

fn part_join(a: Part, b: Part) -> Part {
    let held = standing(a.x);
    let offered = standing(b.x);
    return select(a, b, (offered < held) | ((offered == held) & (b.y < a.y)));
}
