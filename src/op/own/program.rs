//! From an operator's text to what runs it, or to the mistake in it.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::sync::{Arc, Mutex, PoisonError};

use naga::proc::TypeResolution;
use naga::{
    Expression, Function, Handle, Literal, Module, Scalar, ScalarKind, Span, Type, TypeInner, VectorSize,
};

use super::emitter::Emitter;
use super::fields::{Field, element_of, fields_of};
use super::instruction::{Entry, Instruction};
use super::parse::{Complaint, parse};
use super::statements::lower;
use crate::error::within;
use crate::op::{ElementType, Form, Layout};
use crate::{Error, Result, host};

/// What [`Error::Shader`] calls this text.
pub const PART: &str = "operator";
pub const MOST_BYTES: u64 = 32 << 10;
/// naga recurses over the text, which may be one long expression, and a browser's stack is small.
const MOST_SIGNS_IN_A_PAGE: u64 = 400;
const KEPT_PROGRAMS: usize = 8;

const IDENTITY: &str = "fn identity() -> Value";
const JOIN: &str = "fn join(a: Value, b: Value) -> Value";
const ITEM: &str = "fn item(x: T, index: u32) -> Value";
const FINISH: &str = "fn finish(total: Value) -> Value";

#[derive(Debug)]
pub struct Program {
    pub(super) text: String,
    /// The type of an item's numbers, and their count.
    pub element: ElementType,
    pub arity: usize,
    pub commutes: bool,
    pub fields: Vec<Field>,
    pub layout: Layout,
    /// What a value takes in a device's workgroup memory.
    pub padded_bytes: u64,
    /// Every type that it computes in.
    pub elements: Vec<ElementType>,
    pub has_loops: bool,
    /// No two programs have the same, and none has 0.
    pub(super) serial: u64,
    pub(super) instructions: Vec<Instruction>,
    pub(super) registers: Vec<u64>,
    pub(super) identity: Entry,
    pub(super) item: Entry,
    pub(super) join: Entry,
    pub(super) finish: Option<Entry>,
}

impl PartialEq for Program {
    fn eq(&self, other: &Self) -> bool {
        self.text == other.text
    }
}

pub(super) struct Mistake(u32, String);

impl Mistake {
    pub fn of(text: &str, complaint: &Complaint) -> Self {
        let Some(offset) = complaint.offsets.first() else { return Self(1, complaint.message.clone()) };
        let (line, message) = complaint.quoting(text, *offset);
        Self(line, message)
    }
}

impl From<Mistake> for Error {
    fn from(Mistake(line, message): Mistake) -> Self {
        Self::Shader { part: PART, line, message }
    }
}

impl Program {
    /// Settings hold only the text, and ask often, so the last few programs are kept.
    pub fn of(text: &str) -> Result<Arc<Self>> {
        static KEPT: Mutex<Vec<Arc<Program>>> = Mutex::new(Vec::new());
        let kept = || KEPT.lock().unwrap_or_else(PoisonError::into_inner);
        within("the operator's text", text.len() as u64, 0..=MOST_BYTES, "bytes")?;
        if let Some(program) = kept().iter().find(|program| program.text == text) {
            return Ok(Arc::clone(program));
        }
        if host::IS_PAGE {
            let signs =
                |statement: &str| statement.matches(|it: char| it.is_ascii_punctuation()).count() as u64;
            let longest = text.split(';').map(signs).max().unwrap_or(0);
            within(
                "a statement's count of signs",
                longest,
                0..=MOST_SIGNS_IN_A_PAGE,
                "the desktop program has no such limit",
            )?;
        }
        let compiled = host::with_deep_stack(|| Self::compile(text))
            .map_err(|error| Error::OutOfMemory(format!("the compiler could not start: {error}")))?
            .unwrap_or_else(|| Err(Complaint::at(Span::UNDEFINED, "the compiler failed on it")));
        let program = Arc::new(compiled.map_err(|complaint| Mistake::of(text, &complaint))?);
        let mut kept = kept();
        kept.insert(0, Arc::clone(&program));
        kept.truncate(KEPT_PROGRAMS);
        Ok(program)
    }

    fn compile(text: &str) -> Result<Self, Complaint> {
        static SERIALS: AtomicU64 = AtomicU64::new(1);
        let (module, info) = parse(text)?;
        refuse_state(&module)?;
        let missing = |form: &str| Complaint::at(Span::UNDEFINED, format!("it must declare `{form}`"));
        let find = |name, form| Declared::find(&module, name, form);
        let [identity, join, item] = [("identity", IDENTITY), ("join", JOIN), ("item", ITEM)]
            .map(|(name, form)| find(name, form).ok_or_else(|| missing(form)));
        let (identity, join, item, finish) = (identity?, join?, item?, find("finish", FINISH));
        let value = identity.function.result.as_ref().ok_or_else(|| identity.misdeclared())?.ty;
        let place = Some(module.types.get_span(value)).filter(Span::is_defined).unwrap_or(identity.span);
        let fields = fields_of(&module, value).map_err(|reason| Complaint::at(place, reason))?;
        for (own, count) in [(&identity, 0), (&join, 2)].into_iter().chain(finish.iter().map(|own| (own, 1)))
        {
            let arguments = &own.function.arguments;
            own.require(
                value,
                arguments.len() == count && arguments.iter().all(|it| is_same(&module, it.ty, value)),
            )?;
        }
        let (element, arity) = item.item_type(value)?;

        let mut code = Emitter::default();
        let entries = lower(&module, &info, &mut code)?;
        fields.iter().map(|field| field.element).chain([element]).for_each(|element| code.note(element));
        let (entry, types) =
            (|own: &Declared| entries[own.handle.index()].clone(), fields.iter().map(|it| it.element));
        let layout =
            Layout { form: if fields.len() == 1 { Form::Plain } else { Form::List }, types: types.collect() };
        let padded_bytes = module.types[value].inner.size(module.to_ctx()) as usize;
        Ok(Self {
            text: text.to_owned(),
            element,
            arity,
            commutes: claims_to_commute(&module)?,
            padded_bytes: padded_bytes.max(layout.bytes()).next_multiple_of(4) as u64,
            fields,
            layout,
            has_loops: code.instructions.iter().any(|own| matches!(own, Instruction::Repeat { .. })),
            elements: code.elements,
            serial: SERIALS.fetch_add(1, Relaxed),
            instructions: code.instructions,
            registers: code.registers,
            identity: entry(&identity),
            item: entry(&item),
            join: entry(&join),
            finish: finish.as_ref().map(entry),
        })
    }

    /// `count`, `m[0][1]`, or nothing if the value is one number.
    pub fn name_of(&self, slot: usize) -> &str {
        self.fields[slot].path.trim_start_matches('.')
    }
}

fn is_same(module: &Module, a: Handle<Type>, b: Handle<Type>) -> bool {
    module.compare_types(&TypeResolution::Handle(a), &TypeResolution::Handle(b))
}

/// One of the functions that make an operator.
struct Declared<'a> {
    module: &'a Module,
    handle: Handle<Function>,
    function: &'a Function,
    span: Span,
    form: &'static str,
}

impl<'a> Declared<'a> {
    fn find(module: &'a Module, name: &str, form: &'static str) -> Option<Self> {
        let (handle, function) =
            module.functions.iter().find(|(_, own)| own.name.as_deref() == Some(name))?;
        Some(Self { module, handle, function, span: module.functions.get_span(handle), form })
    }

    fn misdeclared(&self) -> Complaint {
        Complaint::at(self.span, format!("this must be `{}`", self.form))
    }

    fn require(&self, value: Handle<Type>, has_its_arguments: bool) -> Result<(), Complaint> {
        let returns_it =
            self.function.result.as_ref().is_some_and(|result| is_same(self.module, result.ty, value));
        if has_its_arguments && returns_it { Ok(()) } else { Err(self.misdeclared()) }
    }

    fn item_type(&self, value: Handle<Type>) -> Result<(ElementType, usize), Complaint> {
        let types =
            Vec::from_iter(self.function.arguments.iter().map(|own| &self.module.types[own.ty].inner));
        self.require(value, matches!(types[..], [_, TypeInner::Scalar(Scalar::U32)]))?;
        let numbers = match *types[0] {
            TypeInner::Scalar(scalar) => Some((scalar, 1)),
            TypeInner::Vector { size: size @ (VectorSize::Bi | VectorSize::Quad), scalar } => {
                Some((scalar, size as usize))
            }
            _ => None,
        };
        let numbers = numbers.filter(|(scalar, _)| scalar.kind != ScalarKind::Bool);
        numbers.and_then(|(scalar, arity)| Some((element_of(scalar)?, arity))).ok_or_else(|| {
            Complaint::at(
                self.span,
                "an item must be u32, i32, u64, i64, f32 or f64, or a vec2 or vec4 of one of them",
            )
        })
    }
}

/// A value must follow from its operands alone, or no law could be tried.
fn refuse_state(module: &Module) -> Result<(), Complaint> {
    let variables =
        module.global_variables.iter().map(|(handle, _)| module.global_variables.get_span(handle));
    let overrides = module.overrides.iter().map(|(handle, _)| module.overrides.get_span(handle));
    if let Some(span) = variables.chain(overrides).next() {
        return Err(Complaint::at(span, "an operator has no variables outside its functions; use `const`"));
    }
    let Some(point) = module.entry_points.first() else { return Ok(()) };
    let span = point.function.body.span_iter().next().map_or(Span::UNDEFINED, |(_, span)| *span);
    Err(Complaint::at(
        span,
        format!("`{}` is an entry point, and upsweep supplies the kernel itself", point.name),
    ))
}

fn claims_to_commute(module: &Module) -> Result<bool, Complaint> {
    let Some((handle, claim)) =
        module.constants.iter().find(|(_, own)| own.name.as_deref() == Some("COMMUTES"))
    else {
        return Ok(false);
    };
    match module.global_expressions[claim.init] {
        Expression::Literal(Literal::Bool(commutes)) => Ok(commutes),
        _ => Err(Complaint::at(module.constants.get_span(handle), "COMMUTES must be true or false")),
    }
}
