//! Turns any plain WGSL type into 32-bit words and back, so that kernels can shuffle, post and store
//! values without knowing their shape.

use naga::{ArraySize, Handle, Module, ScalarKind, Type, TypeInner};

use super::shader::Shader;
use crate::Result;
use crate::error::refuse;
use crate::op::ElementType;

const MOST_FIELDS: usize = 256;

/// The numbers in a type, in order, each with the path that reaches it.
#[derive(Clone, Debug, Default)]
pub struct Fields(Vec<(String, ElementType)>);

impl Fields {
    pub fn of(module: &Module, whole: Handle<Type>) -> Result<Self> {
        let mut fields = Self::default();
        fields.visit(module, whole, "")?;
        Ok(fields)
    }

    fn visit(&mut self, module: &Module, part: Handle<Type>, path: &str) -> Result<()> {
        match &module.types[part].inner {
            TypeInner::Scalar(scalar) => self.push(*scalar, path.to_owned()),
            TypeInner::Vector { size, scalar } => {
                (0..*size as u8).try_for_each(|lane| self.push(*scalar, format!("{path}[{lane}]")))
            }
            TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
                (0..count.get()).try_for_each(|index| self.visit(module, *base, &format!("{path}[{index}]")))
            }
            TypeInner::Struct { members, .. } => members.iter().try_for_each(|member| {
                self.visit(
                    module,
                    member.ty,
                    &format!("{path}.{}", member.name.as_deref().unwrap_or_default()),
                )
            }),
            _ => refuse!("a reducer's Value must be made of numbers, vectors, arrays and structs"),
        }
    }

    fn push(&mut self, scalar: naga::Scalar, path: String) -> Result<()> {
        let element = match (scalar.kind, scalar.width) {
            (ScalarKind::Uint, 4) => ElementType::U32,
            (ScalarKind::Sint, 4) => ElementType::I32,
            (ScalarKind::Float, 4) => ElementType::F32,
            (ScalarKind::Uint, 8) => ElementType::U64,
            (ScalarKind::Sint, 8) => ElementType::I64,
            (ScalarKind::Float, 8) => ElementType::F64,
            _ => refuse!("a reducer's Value may hold only u32, i32, u64, i64, f32 and f64"),
        };
        if self.0.len() == MOST_FIELDS {
            refuse!("a reducer's Value may hold at most {MOST_FIELDS} numbers");
        }
        self.0.push((path, element));
        Ok(())
    }

    pub fn types(&self) -> Vec<ElementType> {
        self.0.iter().map(|(_, element)| *element).collect()
    }

    pub fn words(&self) -> u64 {
        self.0.iter().map(|(_, element)| element.bytes() as u64 / 4).sum()
    }

    /// Each field with the position of its first word.
    fn placed(&self) -> impl Iterator<Item = (&str, ElementType, usize)> {
        self.0.iter().scan(0, |next, (path, element)| {
            Some((path.as_str(), *element, std::mem::replace(next, *next + element.bytes() / 4)))
        })
    }

    /// Writes the type `{words}`, and `fn {function}({words}) -> {name}`.
    pub fn write_decoder(&self, shader: &mut Shader, function: &str, words: &str, name: &str) {
        shader.line(format_args!("alias {words} = array<u32, {}>;", self.words()));
        shader.line(format_args!("fn {function}(words: {words}) -> {name} {{ var out: {name};"));
        for (path, element, word) in self.placed() {
            let bits = match element.bytes() {
                4 => format!("words[{word}]"),
                _ => format!("u64(words[{word}]) | (u64(words[{}]) << 32u)", word + 1),
            };
            shader.line(format_args!("out{path} = bitcast<{element}>({bits});"));
        }
        shader.line("return out; }");
    }

    /// Writes `fn to_words(value: Value) -> Words`.
    pub fn write_encoder(&self, shader: &mut Shader) {
        shader.line("fn to_words(value: Value) -> Words { var out: Words;");
        for (path, element, word) in self.placed() {
            let bits = format!("bitcast<{}>(value{path})", element.counter());
            shader.line(format_args!("out[{word}] = u32({bits} & 0xffffffff);"));
            if element.bytes() == 8 {
                shader.line(format_args!("out[{}] = u32({bits} >> 32u);", word + 1));
            }
        }
        shader.line("return out; }");
    }
}
