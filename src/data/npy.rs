//! NumPy's `.npy` arrays.

use std::fs::File;
use std::io::{BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::{Array, parse};
use crate::op::{ElementType, Number};
use crate::text::{bytes, grouped};
use crate::{Control, Error, Result, host};

/// NumPy itself refuses headers above 10,000 bytes.
const HEADER_LIMIT: u32 = 1 << 16;
const PROGRESS_STEP: u64 = 1 << 16;
const RECORDS: &str = "it holds records; save one field as a plain array";

/// A file whose header has been read and checked.
pub struct Npy {
    path: PathBuf,
    reader: BufReader<File>,
    kind: TypeChar,
    width: usize,
    big_endian: bool,
    /// The extents above 1, if the first index varies fastest in the file.
    fortran_shape: Option<Vec<u64>>,
    pub len: u64,
    /// The narrowest of our types that holds the file's own.
    pub element: ElementType,
}

impl Npy {
    pub fn open(path: &Path) -> Result<Self> {
        let size = host::file_size(path)?;
        Self::read_header(path, size).map_err(|reason| Error::file(path, reason))
    }

    fn read_header(path: &Path, size: u64) -> Result<Self, Box<dyn std::error::Error>> {
        let mut reader = BufReader::new(File::open(path)?);
        let mut start = [0; 12];
        if reader.read_exact(&mut start).is_err() || !start.starts_with(b"\x93NUMPY") {
            return Err("it is not a NumPy .npy file".into());
        }
        let [.., version, _, a, b, c, d] = start;
        let claimed =
            if version > 1 { u32::from_le_bytes([a, b, c, d]) } else { u16::from_le_bytes([a, b]).into() };
        if claimed > HEADER_LIMIT {
            return Err(format!("its header claims more than {}", bytes(HEADER_LIMIT.into())).into());
        }
        let mut text = Vec::new();
        reader.seek(SeekFrom::Start(if version > 1 { 12 } else { 10 }))?;
        reader.by_ref().take(claimed.into()).read_to_end(&mut text)?;
        // The parser's time doubles with each level of brackets, and a plain array needs two pairs.
        if text.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
            let has_fields = text.windows(2).any(|pair| pair == b"[(");
            return Err(
                if has_fields { RECORDS } else { "its header is damaged: it has too many brackets" }.into()
            );
        }
        reader.rewind()?;
        // The parser multiplies the extents unchecked, which panics in a debug build.
        let parse = std::panic::AssertUnwindSafe(|| NpyHeader::from_reader(&mut reader));
        let header = std::panic::catch_unwind(parse).map_err(|_| "its shape is impossibly large")?.map_err(
            |error| {
                // A syntax error goes on to quote the whole header.
                let error = error.to_string();
                format!(
                    "its header is damaged: {}",
                    error.split(" -->").next().unwrap_or_default().trim_end_matches([':', ' '])
                )
            },
        )?;

        let DType::Plain(dtype) = header.dtype() else {
            return Err(RECORDS.into());
        };
        let (kind, width) = (dtype.type_char(), dtype.size_field() as usize);
        let element = match (kind, width) {
            (TypeChar::Bool, 1) | (TypeChar::Uint, 1 | 2 | 4) => ElementType::U32,
            (TypeChar::Int, 1 | 2 | 4) => ElementType::I32,
            (TypeChar::Uint, 8) => ElementType::U64,
            (TypeChar::Int, 8) => ElementType::I64,
            (TypeChar::Float, 2 | 4) => ElementType::F32,
            (TypeChar::Float, 8) => ElementType::F64,
            _ => return Err(format!("its type {dtype} is not an integer, f16, f32 or f64").into()),
        };
        let len = header.shape().iter().fold(1u64, |len, extent| len.saturating_mul(*extent));
        let present = size.saturating_sub(reader.stream_position()?) / width as u64;
        if present < len {
            let (len, present) = (grouped(len), grouped(present));
            return Err(format!("it is cut short: {present} of its {len} values are there").into());
        }
        Ok(Self {
            path: path.to_owned(),
            reader,
            kind,
            width,
            big_endian: dtype.endianness() == Endianness::Big,
            fortran_shape: (header.order() == Order::Fortran)
                .then(|| header.shape().iter().copied().filter(|extent| *extent > 1).collect()),
            len,
            element,
        })
    }

    /// The values as `element`, with the last index varying fastest.
    pub fn read(mut self, element: ElementType, control: &Control) -> Result<Array> {
        let mut array = Array::zeroed(element, self.len)?;
        control.begin("Reading", self.len);
        for position in 0..self.len {
            if position.is_multiple_of(PROGRESS_STEP) {
                control.advance(PROGRESS_STEP)?;
            }
            let number = self.next_number().map_err(|error| Error::file(&self.path, error))?;
            let index = self.row_major(position);
            let Some(number) = parse::fit(number, element) else {
                let reason = format!("{number}, at index {index}, does not fit in {element}");
                return Err(Error::file(&self.path, reason));
            };
            array.set(index as usize, number);
        }
        Ok(array)
    }

    fn next_number(&mut self) -> std::io::Result<Number> {
        let mut bytes = [0; 8];
        self.reader.read_exact(&mut bytes[..self.width])?;
        if self.big_endian {
            bytes[..self.width].reverse();
        }
        let bits = u64::from_le_bytes(bytes);
        match (self.kind, self.width) {
            (TypeChar::Float, 2) => return Ok(Number::F32(widen_half(bits as u16))),
            (TypeChar::Bool, _) => return Ok(Number::U32((bits != 0).into())),
            _ => {}
        }
        let unused = 64 - 8 * self.width;
        let extended = (((bits << unused) as i64) >> unused) as u64;
        Ok(Number::from_raw(self.element, if self.kind == TypeChar::Int { extended } else { bits }))
    }

    fn row_major(&self, mut position: u64) -> u64 {
        let Some(shape) = &self.fortran_shape else { return position };
        shape.iter().fold(0, |index, extent| {
            let coordinate = position % extent;
            position /= extent;
            index * extent + coordinate
        })
    }
}

/// An IEEE half-precision float, exactly.
fn widen_half(bits: u16) -> f32 {
    let (exponent, fraction) = (i32::from(bits >> 10 & 0x1f), f32::from(bits & 0x3ff));
    let magnitude = match exponent {
        0 => fraction / (1 << 24) as f32,
        31 if fraction == 0.0 => f32::INFINITY,
        31 => f32::NAN,
        _ => (1024.0 + fraction) * (1 << exponent) as f32 / (1 << 25) as f32,
    };
    if bits >> 15 == 1 { -magnitude } else { magnitude }
}
