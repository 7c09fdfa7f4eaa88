// What a kernel that looks back keeps. It must define `total_of_tile`, for a tile that is late.

const NO_TILE = 0xffffffffu;

var<workgroup> own_tile: u32;
var<workgroup> stalled_at: u32;
var<workgroup> tile_before: Value;

// Distance and fallbacks, on rank 0.
var<private> looked: vec2<u32>;

// Tickets number the tiles in the order that they start, so all earlier tiles have started.
fn take_tile() -> u32 {
    if own_rank == 0u { own_tile = draw_ticket(); }
    return workgroupUniformLoad(&own_tile);
}
