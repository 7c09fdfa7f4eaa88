// A band is a cluster, whose ballots find the keys that share a digit.

fn band_ballot(holds: bool) -> u32 {
    let all = subgroupBallot(holds);
    if SUBGROUP_IS_BAND { return all.x; }
    return all[own_lane / 32u] >> (own_lane % 32u / BAND * BAND);
}

// A key's rank among those of its band with the same digit. The lanes past `present` hold padding.
fn rank_in_band(digit: u32, present: u32) -> u32 {
    let lane = own_rank % BAND;
    var peers = 0xffffffffu >> (32u - BAND);
    { let is_set = (digit & (1u << $bitu)) != 0u; peers &= band_ballot(is_set) ^ select(0xffffffffu, 0u, is_set); }
    let below = countOneBits(peers & ((1u << lane) - 1u));
    var earlier = 0u;
    if below == 0u { earlier = atomicAdd(&band_counts[own_rank / BAND * RADIX + digit], countOneBits(peers)); }
    earlier = cluster_read(earlier, own_rank - lane + firstTrailingBit(peers));
    return earlier + hook_rank(below, first_of(peers, present));
}

fn begin_ranking() {}
