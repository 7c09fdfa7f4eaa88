//! Reducers in WGSL: the built-in operators, and users' own.

use super::binning::write_binning;
use super::reflect::Fields;
use super::shader::{Shader, wgsl};
use crate::op::own::PART;
use crate::op::{Arithmetic, ElementType, Form, JoinKind, Layout, Number, Operation, nans, with_element};
use crate::{Error, Result};

/// A reducer for [`Gpu::teams`](crate::Gpu::teams), written in WGSL.
#[derive(Clone, Debug)]
pub struct WgslReducer {
    /// Defines `Value`, `identity`, `join`, `finish`, and the conversions to and from words.
    pub(super) shader: Shader,
    pub(crate) layout: Layout,
    /// The words of an input item, for a built-in operator.
    pub(super) item_words: u64,
    pub(crate) commutes: bool,
    pub(crate) is_array: bool,
    /// What a `Value` takes in workgroup memory, padding included.
    pub(crate) padded_bytes: u64,
    /// What its totals are, if they are counts that its values only add to.
    pub(super) counts: Option<Layout>,
    /// The words that follow those of `layout` in a value, and that outputs leave out.
    pub(crate) flag_words: u64,
    /// For a single-pass scan that does not store each prefix at its item's place: WGSL that defines `scan_tile`.
    pub(crate) own_tile: Option<&'static str>,
}

impl WgslReducer {
    /// A reducer from source that declares a type `Value`, `fn identity() -> Value`,
    /// `fn join(earlier: Value, later: Value) -> Value` and, if it likes,
    /// `fn finish(total: Value) -> Value`.
    ///
    /// `Value` may be a number, a vector, an array or a struct. The reducer is taken not to commute.
    pub fn new(source: &str) -> Result<Self> {
        let mut shader = Shader::default();
        shader.user_text("reducer", source);
        Self::completed(shader, false, false)
    }

    /// Adds numbers of one type, which is also the body's `Value`.
    pub fn sum(element: ElementType) -> Result<Self> {
        let mut shader = Shader::default();
        shader.line(format_args!("alias Value = {element};"));
        shader.line("fn identity() -> Value { return Value(0); }");
        shader.line("fn join(earlier: Value, later: Value) -> Value { return earlier + later; }");
        Self::completed(shader, true, false)
    }

    /// Says that the operands of `join` may be swapped, which saves a tree for each league rank.
    pub fn commutative(self) -> Self {
        Self { commutes: true, ..self }
    }

    /// A run's operator, which reads items.
    pub(crate) fn built_in(operation: &Operation) -> Result<Self> {
        let mut shader = Shader::default();
        if let Some(program) = &operation.own {
            let [text, wrappers] = program.for_kernels();
            shader.user_text(PART, &text).line(wrappers);
        } else {
            write_type(&mut shader, operation.element);
            write_operator(&mut shader, operation);
        }
        let reducer = Self::completed(shader, operation.commutes(), true)?;
        Ok(Self { layout: operation.layout(), is_array: operation.is_array(), ..reducer })
    }

    /// For a histogram that is counted with atomics: its values give each item its bin.
    pub(crate) fn binning(operation: &Operation) -> Result<Self> {
        let mut shader = Shader::default();
        write_type(&mut shader, operation.element);
        write_binning(&mut shader, &operation.edges, operation.element);
        Ok(Self { counts: Some(operation.layout()), ..Self::completed(shader, true, true)? })
    }

    /// Counts items of type `element`. `write` adds a `lift` that says how often each one counts.
    pub(crate) fn counting(element: ElementType, write: impl FnOnce(&mut Shader)) -> Result<Self> {
        let mut shader = Shader::default();
        write_type(&mut shader, element);
        write(shader.file(wgsl!("op/counting")));
        Self::completed(shader, true, true)
    }

    /// Pairs each value with flags that stop a carry. `write` adds a `lift` that sets them, in which this
    /// reducer's own names begin with `inner_`.
    pub(crate) fn flagged(self, write: impl FnOnce(&mut Shader)) -> Result<Self> {
        const NAMES: &str = "Value identity join lift finish hook_stored hook_held WORDS Words to_words from_words \
                             to_held_words from_held_words ItemWords item_from_words";
        let Self { mut shader, layout, is_array, .. } = self;
        shader.rename(&Vec::from_iter(NAMES.split(' ')), "inner_");
        write(shader.file(wgsl!("op/flagged")));
        Ok(Self { layout, is_array, flag_words: 1, ..Self::completed(shader, false, true)? })
    }

    pub(crate) fn words(&self) -> u64 {
        self.layout.bytes() as u64 / 4 + self.flag_words
    }

    fn completed(mut shader: Shader, commutes: bool, reads_items: bool) -> Result<Self> {
        let (module, _) = shader.check()?;
        let function =
            |name: &str| module.functions.iter().map(|(_, f)| f).find(|f| f.name.as_deref() == Some(name));
        let value = function("join").and(function("identity")).and_then(|identity| identity.result.as_ref());
        let Some(value) = value.map(|result| result.ty) else {
            let message =
                "it must declare `fn identity() -> Value` and `fn join(a: Value, b: Value) -> Value`";
            return Err(Error::Shader { part: "reducer", line: 1, message: message.to_owned() });
        };
        let fields = Fields::of(&module, value)?;
        shader.number("WORDS", fields.words()).marker("$word", fields.words());
        fields.write_encoder(&mut shader);
        fields.write_decoder(&mut shader, "from_held_words", "Words", "Value");
        if function("hook_stored").is_none() {
            shader.line("fn hook_stored(value: Value) -> Value { return value; }");
            shader.line("fn hook_held(value: Value) -> Value { return value; }");
        }
        shader.line("fn to_words(value: Value) -> Words { return to_held_words(hook_stored(value)); }");
        shader.line("fn from_words(words: Words) -> Value { return hook_held(from_held_words(words)); }");
        if function("finish").is_none() {
            shader.line("fn finish(total: Value) -> Value { return total; }");
        }
        let item = function("lift").and_then(|lift| lift.arguments.first());
        let item = item.filter(|_| reads_items).map(|item| Fields::of(&module, item.ty)).transpose()?;
        item.iter().for_each(|item| item.write_decoder(&mut shader, "item_from_words", "ItemWords", "Item"));

        let (types, inner) = (fields.types(), &module.types[value].inner);
        Ok(Self {
            shader,
            layout: Layout { form: if types.len() == 1 { Form::Plain } else { Form::List }, types },
            item_words: item.map_or(0, |item| item.words()),
            commutes,
            is_array: matches!(inner, naga::TypeInner::Array { .. }),
            padded_bytes: u64::from(inner.size(module.to_ctx())).next_multiple_of(4).max(4 * fields.words()),
            counts: None,
            flag_words: 0,
            own_tile: None,
        })
    }
}

pub fn literal(number: Number) -> String {
    format!("{:#x}{}", number.raw(), if number.element().bytes() == 4 { "u" } else { "lu" })
}

fn write_type(shader: &mut Shader, element: ElementType) {
    let bits = element.counter();
    let sign = if element == bits { 0 } else { 1 << (8 * element.bytes() - 1) };
    let [one, lowest, highest] =
        with_element!(element, T => [T::ONE, T::LOWEST, T::HIGHEST].map(Number::from));
    let nans = with_element!(element, T => nans::<T>());
    let [flip, all_ones, nans] = [sign, u64::MAX, nans].map(|raw| Number::from_raw(bits, raw));
    shader.line(format_args!("alias T = {element};\nalias Bits = {bits};"));
    let width = 8 * element.bytes() as u64;
    shader.line(format_args!("alias Signed = i{width};")).number("SIGN_PLACE", width - 1);
    for (name, value) in [
        ("ONE", one),
        ("LOWEST", lowest),
        ("HIGHEST", highest),
        ("FLIP", flip),
        ("ALL_ONES", all_ones),
        ("NANS", nans),
    ] {
        shader.line(format_args!("const {name} = {};", literal(value)));
    }
    shader
        .file(if element.is_float() { wgsl!("op/float") } else { wgsl!("op/integer") })
        .file(wgsl!("op/common"));
}

fn write_operator(shader: &mut Shader, operation: &Operation) {
    let channels = operation.channels as u64;
    shader.number("CHANNELS", channels).marker("$channel", channels);
    let source = operation.op.definition().wgsl;
    if operation.op.has_bins() {
        let count = operation.edges.len() as u64;
        let edges: String = operation.edges.iter().map(|edge| literal(*edge) + ", ").collect();
        // An array cannot be empty.
        shader.line(format_args!("const EDGES = array({edges}ALL_ONES);"));
        shader.number("BINS", count + 1).marker("$bin", count + 1).marker("$edge", count).file(source);
    } else {
        shader.file(source).file(wgsl!("op/channels"));
        shader.file(if matches!(operation.op.definition().join, JoinKind::Selects) {
            wgsl!("op/keyed")
        } else {
            ""
        });
    }
}
