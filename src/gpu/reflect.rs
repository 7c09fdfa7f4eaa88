//! Turns any plain WGSL type into 32-bit words and back, so that kernels can shuffle, post and store
//! values without knowing their shape.

use naga::{Handle, Module, Type};

use super::shader::Shader;
use crate::op::ElementType;
use crate::op::own::{Field, fields_of};
use crate::{Error, Result};

#[derive(Clone, Debug, Default)]
pub struct Fields(Vec<Field>);

impl Fields {
    pub fn of(module: &Module, whole: Handle<Type>) -> Result<Self> {
        fields_of(module, whole).map(Self).map_err(Error::Invalid)
    }

    pub fn types(&self) -> Vec<ElementType> {
        self.0.iter().map(|field| field.element).collect()
    }

    pub fn words(&self) -> u64 {
        self.0.iter().map(|field| field.element.bytes() as u64 / 4).sum()
    }

    /// Each field with the position of its first word.
    fn placed(&self) -> impl Iterator<Item = (&Field, usize)> {
        self.0
            .iter()
            .scan(0, |next, field| Some((field, std::mem::replace(next, *next + field.element.bytes() / 4))))
    }

    /// Writes the type `{words}`, and `fn {function}({words}) -> {name}`.
    pub fn write_decoder(&self, shader: &mut Shader, function: &str, words: &str, name: &str) {
        shader.line(format_args!("alias {words} = array<u32, {}>;", self.words()));
        shader.line(format_args!("fn {function}(words: {words}) -> {name} {{ var out: {name};"));
        for (Field { path, element, is_bool }, word) in self.placed() {
            let bits = match element.bytes() {
                4 => format!("words[{word}]"),
                _ => format!("u64(words[{word}]) | (u64(words[{}]) << 32u)", word + 1),
            };
            let cast = if *is_bool { "bool".to_owned() } else { format!("bitcast<{element}>") };
            shader.line(format_args!("out{path} = {cast}({bits});"));
        }
        shader.line("return out; }");
    }

    /// Writes `fn to_held_words(value: Value) -> Words`.
    pub fn write_encoder(&self, shader: &mut Shader) {
        shader.line("fn to_held_words(value: Value) -> Words { var out: Words;");
        for (Field { path, element, is_bool }, word) in self.placed() {
            let cast = if *is_bool { "u32".to_owned() } else { format!("bitcast<{}>", element.counter()) };
            let bits = format!("{cast}(value{path})");
            shader.line(format_args!("out[{word}] = u32({bits} & 0xffffffff);"));
            if element.bytes() == 8 {
                shader.line(format_args!("out[{}] = u32({bits} >> 32u);", word + 1));
            }
        }
        shader.line("return out; }");
    }
}
