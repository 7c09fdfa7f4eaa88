// Without subgroups, the lanes of a band that share a digit set their bits in one word.

var<workgroup> peer_masks: array<atomic<u32>, BANDS * RADIX>;

// A key's rank among those of its band with the same digit. The lanes past `present` hold padding.
fn rank_in_band(digit: u32, present: u32) -> u32 {
    let lane = own_rank % BAND;
    let slot = own_rank / BAND * RADIX + digit;
    atomicOr(&peer_masks[slot], 1u << lane);
    workgroupBarrier();
    let peers = atomicLoad(&peer_masks[slot]);
    let earlier = atomicLoad(&band_counts[slot]);
    let below = countOneBits(peers & ((1u << lane) - 1u));
    workgroupBarrier();
    if below == 0u {
        atomicStore(&band_counts[slot], earlier + countOneBits(peers));
        atomicStore(&peer_masks[slot], 0u);
    }
    workgroupBarrier();
    return earlier + hook_rank(below, first_of(peers, present));
}

fn begin_ranking() {
    for (var slot = own_rank; slot < BANDS * RADIX; slot += INVOCATIONS) { atomicStore(&peer_masks[slot], 0u); }
}
