// A text is its length, and then its first 28 letters, four to a word; see op/concat.rs.
alias PartItem = u32;
struct Part {
    length: u32,
    letters: array<u32, 7>,
}

fn part_identity() -> Part { return Part(); }

fn part_lift(item: u32, index: u32) -> Part {
    var text = Part();
    text.length = 1u;
    text.letters[0] = select(97u + item % 26u, item, item >= 33u && item < 127u);
    return text;
}

// Moves letters later by whole words. Every index is a constant, as Direct3D's FXC needs.
fn later_by_words(text: array<u32, 7>, words: u32) -> array<u32, 7> {
    var moved = text;
    if (words & 1u) != 0u { moved = array(0u, moved[0], moved[1], moved[2], moved[3], moved[4], moved[5]); }
    if (words & 2u) != 0u { moved = array(0u, 0u, moved[0], moved[1], moved[2], moved[3], moved[4]); }
    if (words & 4u) != 0u { moved = array(0u, 0u, 0u, 0u, moved[0], moved[1], moved[2]); }
    return moved;
}

// A word of letters that have moved later by `bits`, with what spills from the word before it.
fn later_by_bits(word: u32, before: u32, bits: u32) -> u32 {
    return (word << bits) | select(before >> (32u - bits), 0u, bits == 0u);
}

fn part_join(earlier: Part, later: Part) -> Part {
    let own = earlier.letters;
    let added = later_by_words(later.letters, min(earlier.length / 4u, 7u));
    let bits = 8u * (earlier.length % 4u);
    return Part(earlier.length + later.length, array(
        own[0] | later_by_bits(added[0], 0u, bits),
        own[1] | later_by_bits(added[1], added[0], bits),
        own[2] | later_by_bits(added[2], added[1], bits),
        own[3] | later_by_bits(added[3], added[2], bits),
        own[4] | later_by_bits(added[4], added[3], bits),
        own[5] | later_by_bits(added[5], added[4], bits),
        own[6] | later_by_bits(added[6], added[5], bits),
    ));
}
