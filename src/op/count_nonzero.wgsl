// The count is an integer, whatever the items' type.

alias PartItem = Bits;
alias Part = Bits;

fn part_identity() -> Part { return Bits(0); }
fn part_lift(item: Bits, index: u32) -> Part { return select(Bits(1), Bits(0), is_zero(item)); }
fn part_join(a: Part, b: Part) -> Part { return a + b; }
