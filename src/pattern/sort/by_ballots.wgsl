// A band is a cluster, whose ballots find the keys that share a digit.

fn band_ballot(holds: bool) -> u32 {
    let all = subgroupBallot(holds);
    if SUBGROUP_IS_BAND { return all.x; }
    return all[own_lane / 32u] >> (own_lane % 32u / BAND * BAND);
}

// A key's rank among those of its band with the same digit. The band's first `present` lanes have keys.
fn rank_in_band(digit: u32, present: u32) -> u32 {
    let lane = own_rank % BAND;
    var peers = select((1u << (present % 32u)) - 1u, 0xffffffffu, present == 32u);
    { let is_set = (digit & (1u << $bitu)) != 0u; peers &= band_ballot(is_set) ^ select(0xffffffffu, 0u, is_set); }
    let below = countOneBits(peers & ((1u << lane) - 1u));
    var earlier = 0u;
    if below == 0u && lane < present { earlier = atomicAdd(&band_counts[own_rank / BAND * RADIX + digit], countOneBits(peers)); }
    earlier = cluster_read(earlier, own_rank - lane + countTrailingZeros(peers) % BAND);
    return earlier + hook_rank(below, countOneBits(peers));
}

fn begin_ranking() {}
