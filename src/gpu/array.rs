//! Arrays on the device, in pieces that each fit a binding, and copying to and from them.

use std::ops::Range;
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use wgpu::BufferUsages as Usage;

use super::Gpu;
use crate::error::refuse;
use crate::plan::Problem;
use crate::{Control, Error, Result};

/// Copies go through the host's staging memory this much at a time.
const TRANSFER_BYTES: usize = 16 << 20;
/// How long a wait for the device goes without looking at the cancel flag.
const POLL: Duration = Duration::from_millis(50);

/// Part of a buffer.
#[derive(Clone, Debug)]
pub struct Binding {
    pub buffer: wgpu::Buffer,
    pub offset: u64,
    pub size: u64,
}

impl Binding {
    pub fn whole(buffer: &wgpu::Buffer) -> Self {
        Self { buffer: buffer.clone(), offset: 0, size: buffer.size() }
    }

    pub(super) fn resource(&self) -> wgpu::BindingResource<'_> {
        wgpu::BindingResource::Buffer(wgpu::BufferBinding {
            buffer: &self.buffer,
            offset: self.offset,
            size: wgpu::BufferSize::new(self.size),
        })
    }
}

#[derive(Clone, Debug)]
pub struct DeviceArray {
    /// Never empty. Each is padded to whole packs.
    pub pieces: Vec<Binding>,
    piece_bytes: usize,
}

/// The items of each piece; an empty array has one empty piece.
pub fn pieces(length: u64, piece: u64) -> impl Iterator<Item = Range<u64>> {
    (0..length.div_ceil(piece).max(1)).map(move |number| number * piece..length.min((number + 1) * piece))
}

/// `length` items of `width` bytes, in pieces of `piece` items that are read in packs of `pack`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shape {
    pub length: u64,
    width: u64,
    piece: u64,
    pack: u64,
}

impl Shape {
    pub fn of_items(problem: &Problem, piece: u64) -> Self {
        // All pieces that hold the whole array are one shape, so its copy on the device serves every tile size.
        let piece = piece.min(problem.length.max(1));
        Self { length: problem.length, width: problem.item_bytes, piece, pack: problem.pack() }
    }

    pub fn of_values(problem: &Problem, piece: u64) -> Self {
        Self { width: problem.output_bytes, ..Self::of_items(problem, piece) }
    }

    /// For an array that is bound whole, and read one item at a time.
    pub fn whole(length: u64, width: u64) -> Self {
        Self { length, width, piece: length.max(1), pack: 1 }
    }

    pub fn bytes(self) -> u64 {
        self.length * self.width
    }

    fn padded(&self, items: &Range<u64>) -> u64 {
        (items.end - items.start).max(1).next_multiple_of(self.pack) * self.width
    }
}

impl DeviceArray {
    pub fn new(gpu: &Gpu, shape: Shape) -> Result<Self> {
        let allocate = |items| gpu.guarded(|| Ok(gpu.storage(shape.padded(&items))));
        let pieces = pieces(shape.length, shape.piece).map(allocate).collect::<Result<_>>()?;
        Ok(Self { pieces, piece_bytes: (shape.piece * shape.width) as usize })
    }

    /// The start of the caller's own buffer.
    pub fn borrowed(what: &str, buffer: &wgpu::Buffer, shape: Shape) -> Result<Self> {
        if !buffer.usage().contains(Usage::STORAGE) {
            refuse!("the {what} buffer needs the STORAGE usage");
        }
        let needed = shape.length.max(1).div_ceil(shape.pack).saturating_mul(shape.pack * shape.width);
        if buffer.size() < needed {
            refuse!(
                "the {what} buffer has {} bytes, and {} items need {needed}, as kernels move {} at a time",
                buffer.size(),
                shape.length,
                shape.pack
            );
        }
        let bind = |items: Range<u64>| Binding {
            buffer: buffer.clone(),
            offset: items.start * shape.width,
            size: shape.padded(&items),
        };
        Ok(Self {
            pieces: pieces(shape.length, shape.piece).map(bind).collect(),
            piece_bytes: (shape.piece * shape.width) as usize,
        })
    }

    /// An array of one piece, as the output for each piece of `input`.
    pub fn for_each_piece_of(&self, input: &Self) -> Self {
        Self { pieces: vec![self.pieces[0].clone(); input.pieces.len()], ..self.clone() }
    }

    pub fn upload(&self, gpu: &Gpu, data: &[u8], control: &Control) -> Result<()> {
        control.begin("Uploading", data.len() as u64);
        for (piece, data) in self.pieces.iter().zip(data.chunks(self.piece_bytes)) {
            for (number, part) in data.chunks(TRANSFER_BYTES).enumerate() {
                gpu.queue.write_buffer(&piece.buffer, piece.offset + (number * TRANSFER_BYTES) as u64, part);
                gpu.queue.submit([]);
                gpu.wait(control)?;
                control.advance(part.len() as u64)?;
            }
        }
        Ok(())
    }

    pub fn download(&self, gpu: &Gpu, data: &mut [u8], control: &Control) -> Result<()> {
        control.begin("Reading back", data.len() as u64);
        let staging = gpu.staging(data.len().clamp(4, TRANSFER_BYTES) as u64);
        for (piece, data) in self.pieces.iter().zip(data.chunks_mut(self.piece_bytes)) {
            for (number, part) in data.chunks_mut(TRANSFER_BYTES).enumerate() {
                let start = (number * TRANSFER_BYTES) as u64;
                let mut encoder = gpu.encoder();
                encoder.copy_buffer_to_buffer(
                    &piece.buffer,
                    piece.offset + start,
                    &staging,
                    0,
                    part.len() as u64,
                );
                gpu.queue.submit([encoder.finish()]);
                gpu.with_mapped(&staging, control, |bytes| part.copy_from_slice(&bytes[..part.len()]))?;
                control.advance(part.len() as u64)?;
            }
        }
        Ok(())
    }
}

impl Gpu {
    pub(super) fn buffer(&self, size: u64, usage: Usage) -> wgpu::Buffer {
        self.device.create_buffer(&wgpu::BufferDescriptor {
            label: None,
            size,
            usage,
            mapped_at_creation: false,
        })
    }

    /// Zeroed storage, of at least one word.
    pub(crate) fn storage(&self, size: u64) -> Binding {
        Binding::whole(&self.buffer(size.max(4), Usage::STORAGE | Usage::COPY_SRC | Usage::COPY_DST))
    }

    /// Storage that holds `words`, of which there is at least one.
    pub(crate) fn filled(&self, words: &[u32]) -> Binding {
        let binding = self.storage(4 * words.len() as u64);
        self.queue.write_buffer(&binding.buffer, 0, bytemuck::cast_slice(words));
        binding
    }

    /// Storage that holds `parts`, one after another.
    pub(crate) fn holding(&self, parts: &[&[u8]]) -> Result<Binding> {
        let size = parts.iter().map(|part| part.len() as u64).sum::<u64>();
        let (binding, mut offset) = (self.guarded(|| Ok(self.storage(size.max(8))))?, 0);
        for part in parts.iter().flat_map(|part| part.chunks(TRANSFER_BYTES)) {
            self.queue.write_buffer(&binding.buffer, offset, part);
            self.queue.submit([]);
            self.wait(&Control::new())?;
            offset += part.len() as u64;
        }
        Ok(binding)
    }

    pub(super) fn staging(&self, size: u64) -> wgpu::Buffer {
        self.buffer(size, Usage::MAP_READ | Usage::COPY_DST)
    }

    pub(super) fn encoder(&self) -> wgpu::CommandEncoder {
        self.device.create_command_encoder(&wgpu::CommandEncoderDescriptor::default())
    }

    /// Waits until all that was submitted has run.
    pub(crate) fn wait(&self, control: &Control) -> Result<()> {
        // A browser polls for itself, between the page's tasks.
        if crate::host::IS_PAGE {
            let done = Arc::new(OnceLock::new());
            let report = Arc::clone(&done);
            self.queue.on_submitted_work_done(move || _ = report.set(()));
            while done.get().is_none() {
                crate::host::sleep(Duration::from_millis(1));
                control.check()?;
            }
            return Ok(());
        }
        loop {
            let poll =
                || self.device.poll(wgpu::PollType::Wait { submission_index: None, timeout: Some(POLL) });
            // Polling a lost device can panic.
            let polled = std::panic::catch_unwind(std::panic::AssertUnwindSafe(poll));
            match polled.map_err(|_| Error::Device("the device stopped answering".to_owned()))? {
                Ok(_) => return Ok(()),
                Err(wgpu::PollError::Timeout) => control.check()?,
                Err(error) => return Err(Error::Device(error.to_string())),
            }
        }
    }

    pub(super) fn read(&self, source: &Binding, range: Range<u64>, control: &Control) -> Result<Vec<u8>> {
        if range.is_empty() {
            return Ok(Vec::new());
        }
        let (staging, mut encoder) = (self.staging(range.end - range.start), self.encoder());
        encoder.copy_buffer_to_buffer(
            &source.buffer,
            source.offset + range.start,
            &staging,
            0,
            staging.size(),
        );
        self.queue.submit([encoder.finish()]);
        self.read_staging(&staging, control)
    }

    pub(super) fn read_staging(&self, staging: &wgpu::Buffer, control: &Control) -> Result<Vec<u8>> {
        self.with_mapped(staging, control, <[u8]>::to_vec)
    }

    fn with_mapped<T>(
        &self,
        staging: &wgpu::Buffer,
        control: &Control,
        read: impl FnOnce(&[u8]) -> T,
    ) -> Result<T> {
        let failed = |error: &dyn std::fmt::Display| {
            Error::Device(format!("a result could not be read back: {error}"))
        };
        let mapped = Arc::new(OnceLock::new());
        let report = Arc::clone(&mapped);
        staging.map_async(wgpu::MapMode::Read, .., move |outcome| _ = report.set(outcome));
        // On a shared device, another thread's poll may be the one that runs the callback.
        while mapped.get().is_none() {
            self.wait(control)?;
            control.check()?;
        }
        mapped.wait().clone().map_err(|error| failed(&error))?;
        let contents = read(&staging.get_mapped_range(..).map_err(|error| failed(&error))?);
        staging.unmap();
        Ok(contents)
    }
}
