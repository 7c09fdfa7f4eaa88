alias PartItem = Bits;
alias Part = Bits;

fn part_identity() -> Part { return Bits(0); }
fn part_lift(item: Bits, index: u32) -> Part { return item; }
fn part_join(a: Part, b: Part) -> Part { return plus(a, b); }
