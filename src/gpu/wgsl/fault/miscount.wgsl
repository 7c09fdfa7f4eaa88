// The victim's items count twice, or not at all.
fn lift(item: Item, index: u32) -> Value {
    let value = sound_lift(item, index);
    if index >= VICTIM_END || index / VICTIM_SIZE % VICTIM_PERIOD != VICTIM { return value; }
    return pick(identity(), join(value, value), DOUBLES);
}
