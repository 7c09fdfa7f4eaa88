fn hook_join(earlier: Value, later: Value) -> Value { return join(later, earlier); }
