fn hook_carry(carry: Value, block: u32) -> Value {
    return pick(carry, identity(), block == TARGET_BLOCK && params.piece == 0u);
}
