//! NumPy's `.npy` arrays.

use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar};

use super::file::DataFile;
use super::{Array, Gaps, missing, number};
use crate::op::{ElementType, Number};
use crate::text::{bytes, grouped};
use crate::{Control, Error, Result};

/// NumPy itself refuses headers above 10,000 bytes.
const HEADER_LIMIT: u64 = 1 << 16;
const PROGRESS_STEP: u64 = 1 << 16;
const RECORDS: &str = "it holds records; save one field as a plain array";

/// A file whose header has been read and checked.
pub struct Npy {
    path: PathBuf,
    reader: BufReader<Box<dyn Read>>,
    kind: TypeChar,
    width: usize,
    big_endian: bool,
    /// The extents above 1, if the first index varies fastest in the file.
    fortran_shape: Option<Vec<u64>>,
    pub shape: Vec<u64>,
    pub len: u64,
    /// The narrowest of our types that holds the file's own.
    pub element: ElementType,
}

type Refusal = Box<dyn std::error::Error>;

/// The header and its size. `npyz` would trust its length and its nesting, so they are checked first.
fn read_header(reader: &mut impl Read) -> Result<(NpyHeader, u64), Refusal> {
    let mut text = vec![0; 12];
    let size = match (reader.read_exact(&mut text), text.strip_prefix(b"\x93NUMPY")) {
        (Ok(()), Some(&[0 | 1, _, a, b, ..])) => 10 + u64::from(u16::from_le_bytes([a, b])),
        (Ok(()), Some(&[_, _, a, b, c, d])) => 12 + u64::from(u32::from_le_bytes([a, b, c, d])),
        _ => return Err("it is not a NumPy .npy file".into()),
    };
    if size > 12 + HEADER_LIMIT {
        return Err(format!("its header claims more than {}", bytes(HEADER_LIMIT)).into());
    }
    reader.take(size.saturating_sub(12)).read_to_end(&mut text)?;
    // The parser's time doubles with each level of brackets, and a plain array needs two pairs.
    let dictionary = &text[if text[6] > 1 { 12 } else { 10 }..];
    if dictionary.iter().filter(|byte| b"{[(".contains(byte)).count() > 2 {
        let has_fields = dictionary.windows(2).any(|pair| pair == b"[(");
        return Err(
            if has_fields { RECORDS } else { "its header is damaged: it has too many brackets" }.into()
        );
    }
    // The parser multiplies the extents unchecked, which panics in a debug build.
    let parsed =
        std::panic::catch_unwind(|| NpyHeader::from_reader(&text[..]).map_err(|error| error.to_string()));
    let header = parsed.map_err(|_| "its shape is impossibly large")?.map_err(|error| {
        // A syntax error goes on to quote the whole header.
        let cause = error.split(" -->").next().unwrap_or_default();
        format!("its header is damaged: {}", cause.trim_end_matches([':', ' ']))
    })?;
    Ok((header, size))
}

impl Npy {
    pub fn open(file: DataFile, control: &Control) -> Result<Self> {
        let path = &file.path.clone();
        let (reader, size) = file.into_reader(control)?;
        Self::new(path, reader, size).map_err(|reason| Error::file(path, reason))
    }

    fn new(path: &Path, mut reader: BufReader<Box<dyn Read>>, size: u64) -> Result<Self, Refusal> {
        let (header, header_size) = read_header(&mut reader)?;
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
        let present = size.saturating_sub(header_size) / width as u64;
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
            shape: header.shape().to_vec(),
            len,
            element,
        })
    }

    /// The values as `element`, with the last index varying fastest. Given `gaps`, a NaN becomes one.
    pub fn read(
        mut self,
        element: ElementType,
        mut gaps: Option<&mut Gaps>,
        control: &Control,
    ) -> Result<Array> {
        let mut array = Array::zeroed(element, self.len)?;
        control.begin("Reading", self.len);
        for position in 0..self.len {
            if position.is_multiple_of(PROGRESS_STEP) {
                control.advance(PROGRESS_STEP)?;
            }
            let number = self.next_number().map_err(|error| Error::file(&self.path, error))?;
            let index = self.row_major(position);
            if let Some(gaps) = gaps.as_mut().filter(|_| number.to_f64().is_nan()) {
                gaps.push(index as usize)?;
                continue;
            }
            let Some(number) = number::fit(number, element) else {
                let advice = missing::advice_on(&number.to_string());
                let reason = format!("{number}, at index {index}, does not fit in {element}{advice}");
                return Err(Error::file(&self.path, reason));
            };
            array.set(index as usize, number);
        }
        gaps.into_iter().for_each(Gaps::sort);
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
            (TypeChar::Float, 2) => return Ok(Number::F32(half::f16::from_bits(bits as u16).to_f32())),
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
