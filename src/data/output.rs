//! The array that a run produces.

use std::io::{self, Write};
use std::path::Path;

use npyz::WriterBuilder;

use super::Array;
use crate::error::refuse;
use crate::op::{ElementType, Form, Layout, Number, Value};
use crate::{Result, host};

/// A run's array of [`Value`]s: for a scan, one for each item.
#[derive(Clone, Debug)]
pub struct Output {
    layout: Layout,
    /// Where each number lies in a value, and then the value's size.
    offsets: Vec<usize>,
    words: Array,
    /// Its extents in a `.npy` file, if it is not a plain list.
    pub(crate) shape: Option<Vec<u64>>,
}

impl Output {
    pub(crate) fn zeroed(layout: Layout, length: u64) -> Result<Self> {
        let count = length.saturating_mul(layout.bytes() as u64 / 4);
        let offset = |slot: usize| layout.types[..slot].iter().map(|element| element.bytes()).sum();
        let offsets = (0..=layout.types.len()).map(offset).collect();
        Ok(Self { layout, offsets, words: Array::zeroed(ElementType::U32, count)?, shape: None })
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.layout
    }

    pub(crate) fn truncate(&mut self, length: usize) {
        self.words.truncate(length * self.width() / 4);
    }

    #[inline(always)]
    fn width(&self) -> usize {
        self.offsets[self.layout.types.len()]
    }

    /// The number of items.
    pub fn len(&self) -> usize {
        self.bytes().len() / self.width()
    }

    /// Whether there are no items.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// The value at `index`.
    pub fn get(&self, index: usize) -> Option<Value> {
        (index < self.len()).then(|| self.layout.read(&self.words.bytes()[index * self.width()..]))
    }

    /// Saves it as `.npy` or `.csv`, by the extension of `path`.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        Self::check_extension(path)?;
        if self.layout.form == Form::Text {
            refuse!("letters cannot be saved as an array of numbers");
        }
        let is_npy = host::has_extension(path, "npy");
        host::save(path, |out| if is_npy { self.write_npy(out) } else { self.write_csv(out) })
    }

    pub(crate) fn check_extension(path: &Path) -> Result<()> {
        host::require_extension(path, &["npy", "csv"], "an array is saved as .npy or .csv")
    }

    /// As [`zeroed`](Self::zeroed), in the memory of `old` if that fits, which saves faulting in new pages.
    pub(crate) fn zeroed_in(old: Option<Self>, layout: Layout, length: u64) -> Result<Self> {
        let fits = |old: &Self| old.layout == layout && old.len() as u64 == length && old.shape.is_none();
        let Some(mut output) = old.filter(fits) else { return Self::zeroed(layout, length) };
        output.bytes_mut().fill(0);
        Ok(output)
    }

    #[inline(always)]
    pub(crate) fn number(&self, index: usize, slot: usize) -> Number {
        Number::read(
            self.layout.types[slot],
            &self.words.bytes()[index * self.width() + self.offsets[slot]..],
        )
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        self.words.bytes()
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        self.words.bytes_mut()
    }

    fn column_names(&self) -> Vec<String> {
        let fields: &[&str] = match self.layout.form {
            Form::Located => &["value", "index"],
            Form::Extremes => &["min", "max"],
            Form::Average => &["sum", "count"],
            Form::Affine => &["a", "b"],
            Form::Plain | Form::List | Form::Text => &["value"],
        };
        let channels = self.layout.types.len() / fields.len();
        let name = |slot: usize| match (fields[slot % fields.len()], channels) {
            (field, 1) => field.to_owned(),
            (field, _) => format!("{field}{}", slot / fields.len()),
        };
        (0..self.layout.types.len()).map(name).collect()
    }

    fn write_csv(&self, out: &mut dyn Write) -> io::Result<()> {
        writeln!(out, "{}", self.column_names().join(","))?;
        let width = self.layout.types.len();
        for index in 0..self.len() {
            for slot in 0..width {
                let end = if slot + 1 == width { '\n' } else { ',' };
                write!(out, "{}{end}", self.number(index, slot))?;
            }
        }
        Ok(())
    }

    /// Values of one type make a plain array, and the others an array of records.
    fn write_npy(&self, out: &mut dyn Write) -> io::Result<()> {
        let types = &self.layout.types;
        let mut shape = self.shape.clone().unwrap_or_else(|| vec![self.len() as u64]);
        let dtype = if matches!(self.layout.form, Form::Located | Form::Average)
            || types.iter().any(|own| *own != types[0])
        {
            let field = |(name, element)| Ok(npyz::Field { name, dtype: dtype(element)? });
            let fields = self.column_names().into_iter().zip(types.iter().copied()).map(field);
            npyz::DType::Record(fields.collect::<io::Result<_>>()?)
        } else {
            shape.extend((types.len() > 1).then_some(types.len() as u64));
            dtype(types[0])?
        };
        let options = npyz::WriteOptions::new_header_only().dtype(dtype).shape(&shape);
        options.writer(&mut *out).write_header_only()?;
        out.write_all(self.words.bytes())
    }
}

fn dtype(element: ElementType) -> io::Result<npyz::DType> {
    let order = npyz::Endianness::of_machine().to_str();
    let descriptor = format!("{order}{}{}", &element.to_string()[..1], element.bytes());
    descriptor.parse().map(npyz::DType::Plain).map_err(io::Error::other)
}
