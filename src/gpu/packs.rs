//! Writes the WGSL that loads items and stores values, for any item and value size.

use super::shader::{Shader, wgsl};
use super::{Extras, WgslReducer, hook};

#[derive(Clone, Copy, PartialEq)]
pub enum Reads {
    /// Input items, which may each pay for a workload.
    Items { paid: bool },
    /// Input items that lie in the output buffer.
    ItemsInPlace { paid: bool },
    /// Values that a lower level stored.
    Values,
}

/// A run of words in the widest vectors that hold it with no padding.
#[derive(Clone, Copy)]
struct Packed(u64);

impl Packed {
    fn name(self) -> String {
        match self.0 {
            1 => "u32".to_owned(),
            words @ (2 | 4) => format!("vec{words}<u32>"),
            words if words.is_multiple_of(4) => format!("array<vec4<u32>, {}>", words / 4),
            words => format!("array<u32, {words}>"),
        }
    }

    /// The `words` words of `item` in a variable called `pack`, as arguments.
    fn words_of(self, item: u64, words: u64) -> String {
        (0..words).map(|word| format!("pack{}, ", self.path(item * words + word))).collect()
    }

    fn path(self, word: u64) -> String {
        match self.0 {
            1 => String::new(),
            words if words > 4 && words.is_multiple_of(4) => format!("[{}][{}]", word / 4, word % 4),
            _ => format!("[{word}]"),
        }
    }
}

/// Writes `fetch`, `values_of` and what `packs.wgsl` builds on them.
pub fn write_loads(shader: &mut Shader, reducer: &WgslReducer, pack: u64, reads: Reads, extras: &Extras) {
    let words = if reads == Reads::Values { reducer.words() } else { reducer.item_words };
    let packed = Packed(pack * words);
    shader.number("PACK", pack).marker("$item", pack).marker("$later", pack - 1);
    shader.line(format_args!("alias InPack = {};", packed.name()));
    shader.line("@group(0) @binding(1) var<storage, read> input: array<InPack>;");
    let buffer = if matches!(reads, Reads::ItemsInPlace { .. }) { "output" } else { "input" };
    shader.line(format_args!("fn fetch(position: u32) -> InPack {{ return {buffer}[position]; }}"));

    if reducer.own_tile.is_some() {
        let items: String = (0..pack)
            .map(|item| format!("item_from_words(ItemWords({})), ", packed.words_of(item, words)))
            .collect();
        shader.line(format_args!(
            "fn items_of(pack: InPack) -> array<Item, PACK> {{ return array({items}); }}"
        ));
    }
    shader.line("fn values_of(pack: InPack, index: u32) -> Values { var out: Values;");
    for item in 0..pack {
        let own = packed.words_of(item, words);
        let lifted = format!("hook_lift(item_from_words(ItemWords({own})), index + {item}u)");
        let value = match reads {
            Reads::Values => format!("from_words(Words({own}))"),
            Reads::Items { paid: false } | Reads::ItemsInPlace { paid: false } => lifted,
            Reads::Items { paid: true } | Reads::ItemsInPlace { paid: true } => {
                format!("paid({lifted}, index + {item}u)")
            }
        };
        shader.line(format_args!("out[{item}] = {value};"));
    }
    shader.line("return out; }").file(wgsl!("packs")).file(extras.hook(&hook::LIFT));
}

/// Writes `store_pack`, `store_some` for the first `count` values of a last, short pack, and
/// `stored_pack`, which reads one back. The outputs of a scan, unlike its levels above, have no flags.
pub fn write_stores(shader: &mut Shader, reducer: &WgslReducer, pack: u64, is_output: bool) {
    let has_flags = is_output && reducer.flag_words > 0;
    let (shown, flags) = if has_flags { ("as_output", "STOPS") } else { ("", "") };
    let words = reducer.words() - u64::from(has_flags);
    let packed = Packed(pack * words);
    let assignments = |target: &str, item: u64| -> String {
        let assign = |word| format!("{target}{} = words[{word}]; ", packed.path(item * words + word));
        format!(
            "{{ let words = to_words({shown}(values[{item}])); {}}}",
            (0..words).map(assign).collect::<String>()
        )
    };
    shader.line(format_args!("alias OutPack = {};", packed.name()));
    shader.line("@group(0) @binding(2) var<storage, read_write> output: array<OutPack>;");
    shader.line("fn store_pack(position: u32, values: Values) { var pack: OutPack;");
    (0..pack).for_each(|item| _ = shader.line(assignments("pack", item)));
    shader.line("output[position] = pack; }");
    shader.line("fn store_some(position: u32, values: Values, count: u32) {");
    (0..pack).for_each(|item| {
        _ = shader.line(format_args!("if count > {item}u {}", assignments("output[position]", item)))
    });
    shader.line("}");
    shader.line("fn stored_pack(position: u32) -> Values { let pack = output[position]; var out: Values;");
    for item in 0..pack {
        shader
            .line(format_args!("out[{item}] = from_words(Words({}{flags}));", packed.words_of(item, words)));
    }
    shader.line("return out; }");
}
