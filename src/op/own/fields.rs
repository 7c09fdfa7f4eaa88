//! The numbers in a WGSL type, in their order of declaration.

use naga::{ArraySize, Handle, Module, Scalar, ScalarKind, Type, TypeInner};

use crate::op::ElementType;

const MOST_FIELDS: usize = 256;

#[derive(Clone, Debug)]
pub struct Field {
    /// What reaches it, such as `.sum` or `[1][0]`.
    pub path: String,
    pub element: ElementType,
    /// A `bool` is held as a `u32`.
    #[cfg_attr(not(feature = "gpu"), expect(dead_code))]
    pub is_bool: bool,
}

pub fn element_of(scalar: Scalar) -> Option<ElementType> {
    Some(match (scalar.kind, scalar.width) {
        (ScalarKind::Uint, 4) | (ScalarKind::Bool, _) => ElementType::U32,
        (ScalarKind::Sint, 4) => ElementType::I32,
        (ScalarKind::Float, 4) => ElementType::F32,
        (ScalarKind::Uint, 8) => ElementType::U64,
        (ScalarKind::Sint, 8) => ElementType::I64,
        (ScalarKind::Float, 8) => ElementType::F64,
        _ => return None,
    })
}

/// Or else what is wrong with the type as a reducer's value.
pub fn fields_of(module: &Module, whole: Handle<Type>) -> Result<Vec<Field>, String> {
    let mut fields = Vec::new();
    visit(module, whole, "", &mut fields).map(|()| fields)
}

fn visit(module: &Module, part: Handle<Type>, path: &str, fields: &mut Vec<Field>) -> Result<(), String> {
    let mut push = |scalar: Scalar, path: String| {
        let element = element_of(scalar)
            .ok_or("a reducer's Value may hold only bool, u32, i32, u64, i64, f32 and f64")?;
        if fields.len() == MOST_FIELDS {
            return Err(format!("a reducer's Value may hold at most {MOST_FIELDS} numbers"));
        }
        fields.push(Field { path, element, is_bool: scalar.kind == ScalarKind::Bool });
        Ok(())
    };
    match module.types[part].inner {
        TypeInner::Scalar(scalar) => push(scalar, path.to_owned()),
        TypeInner::Vector { size, scalar } => {
            (0..size as u8).try_for_each(|lane| push(scalar, format!("{path}[{lane}]")))
        }
        TypeInner::Matrix { columns, rows, scalar } => (0..columns as u8 * rows as u8)
            .try_for_each(|at| push(scalar, format!("{path}[{}][{}]", at / rows as u8, at % rows as u8))),
        TypeInner::Array { base, size: ArraySize::Constant(count), .. } => {
            (0..count.get()).try_for_each(|index| visit(module, base, &format!("{path}[{index}]"), fields))
        }
        TypeInner::Struct { ref members, .. } => members.iter().try_for_each(|member| {
            visit(
                module,
                member.ty,
                &format!("{path}.{}", member.name.as_deref().unwrap_or_default()),
                fields,
            )
        }),
        _ => {
            Err("a reducer's Value must be made of numbers, vectors, matrices, arrays and structs".to_owned())
        }
    }
}
