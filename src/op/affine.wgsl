// The map ax + b as (a, b).

alias PartItem = vec2<Bits>;
alias Part = vec2<Bits>;

fn part_identity() -> Part { return Part(ONE, Bits(0)); }
fn part_lift(item: Part, index: u32) -> Part { return item; }
fn part_join(a: Part, b: Part) -> Part { return Part(times(a.x, b.x), plus(times(a.y, b.x), b.y)); }
