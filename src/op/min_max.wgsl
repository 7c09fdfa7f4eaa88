alias PartItem = Bits;
alias Part = vec2<Bits>;

fn part_identity() -> Part { return Part(HIGHEST, LOWEST); }
fn part_lift(item: Bits, index: u32) -> Part { return Part(item, item); }
fn part_join(a: Part, b: Part) -> Part { return Part(least(a.x, b.x), greatest(a.y, b.y)); }
