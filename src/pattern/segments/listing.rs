//! The code pane's lines for a run in segments.

use crate::pattern::listing::{Dialect, Variant, claims};
use crate::spec::Algorithm;

const PAIRS: &str = "# a value is a pair: whether it holds a head, and x
def join(a, b):
    return b if b.head else (a.head, op(a.x, b.x))";

const BY_CHUNKS: &str = "
        front = join of the items up to the first end ~ work
        write each whole segment after that
        tail = join of the items after the last end
wait for the others ~ wait
carry = identity()
for chunk in order:
    if a segment ends in it:
        write join(carry, front); carry = identity()
    carry = join(carry, tail)
return out ~ done";

pub fn pseudocode(engine: Algorithm, is_scan: bool, variant: Variant) -> String {
    if !engine.is_scan() {
        return claims(variant).to_owned() + BY_CHUNKS;
    }
    let outputs = if is_scan { "" } else { "# only a segment's last prefix is written" };
    format!(
        "{PAIRS}\n{outputs}\n{}",
        engine.family().listing(Dialect::Pseudocode, variant).unwrap_or_default()
    )
}
