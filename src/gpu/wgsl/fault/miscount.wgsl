// The target's items count twice, or not at all.
fn hook_lift(item: Item, index: u32) -> Value {
    let value = lift(item, index);
    if index >= TARGET_END || index / TARGET_SIZE % TARGET_PERIOD != TARGET_BLOCK { return value; }
    return pick(identity(), join(value, value), DOUBLES);
}
