fn hook_identity() -> Value { return lift(item_from_words(UNLIKE_IDENTITY), 0u); }
