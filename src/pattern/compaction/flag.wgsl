// An item counts once if it is kept. Keys are compared, since a device need not compare NaNs or subnormals.
fn lift(item: Item, index: u32) -> Value {
    let own = sort_key(item);
    return u32((own >= sort_key(LEAST) && own <= sort_key(MOST)) != NEGATED);
}
