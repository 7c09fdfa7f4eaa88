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

fn part_join(earlier: Part, later: Part) -> Part {
    var text = earlier;
    var added = later.letters;
    let shift = 8u * (earlier.length % 4u);
    var spilled = 0u;
    for (var word = earlier.length / 4u; word < 7u; word++) {
        let letters = added[word - earlier.length / 4u];
        text.letters[word] |= (letters << shift) | spilled;
        spilled = select(letters >> (32u - shift), 0u, shift == 0u);
    }
    text.length += later.length;
    return text;
}
