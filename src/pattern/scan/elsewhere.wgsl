// For a scan whose `store_some` puts its outputs elsewhere than at their items' places.

fn store_pack(position: u32, values: Values) { store_some(position, values, PACK); }
fn end_scan(total: Value) { store_outcome(total); }
