//! Puts a shader together from constants and short files.
//!
//! There is one rule beyond WGSL: a line that holds a marker such as `$round` is written once for
//! each of its values. Left rolled, loops over an invocation's arrays run more than twice as slowly.

use std::fmt::{Display, Write};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::Gpu;
use crate::op::own::{Complaint, parse, tokens};
use crate::{Error, Result};

/// The text of a file in `wgsl/`.
macro_rules! wgsl {
    ($name:literal) => {
        include_str!(concat!("wgsl/", $name, ".wgsl"))
    };
}
pub(super) use wgsl;

#[derive(Clone, Debug, Default)]
pub struct Shader {
    text: String,
    markers: Vec<(&'static str, u64)>,
    /// Where the user's own texts lie.
    user_parts: Vec<(&'static str, Range<usize>)>,
    needs_subgroups: bool,
    pub(super) reads_clock: bool,
}

/// A compiled entry point.
#[derive(Clone)]
pub struct Kernel {
    pub pipeline: wgpu::ComputePipeline,
    pub used: Vec<Used>,
    pub was_dispatched: Arc<OnceLock<()>>,
}

/// A buffer that a kernel uses.
#[derive(Clone, Copy)]
pub struct Used {
    /// In the WGSL.
    pub at: naga::ResourceBinding,
    /// In the pipeline.
    pub binding: u32,
    space: naga::AddressSpace,
    least_bytes: u32,
}

impl Used {
    #[cfg_attr(not(any(windows, target_os = "linux")), expect(dead_code))]
    pub fn layout(&self) -> wgpu::BindGroupLayoutEntry {
        let ty = match self.space {
            naga::AddressSpace::Storage { access } => {
                wgpu::BufferBindingType::Storage { read_only: !access.contains(naga::StorageAccess::STORE) }
            }
            _ => wgpu::BufferBindingType::Uniform,
        };
        let ty = wgpu::BindingType::Buffer {
            ty,
            has_dynamic_offset: false,
            min_binding_size: wgpu::BufferSize::new(self.least_bytes.into()),
        };
        wgpu::BindGroupLayoutEntry {
            binding: self.binding,
            visibility: wgpu::ShaderStages::COMPUTE,
            ty,
            count: None,
        }
    }
}

impl Shader {
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The names of the built-in kernels in it.
    #[cfg(feature = "cli")]
    pub fn entries(&self) -> impl Iterator<Item = &str> {
        self.text.split("@compute").skip(1).filter_map(|rest| rest.split_once("fn ")?.1.split('(').next())
    }

    pub fn needing_subgroups(&mut self) -> &mut Self {
        self.needs_subgroups = true;
        self
    }

    /// As a browser takes it. naga refuses the first line. The second is needed since a branch that whole
    /// subgroups take together cannot be shown to be uniform.
    pub fn standard_text(&self) -> String {
        let directives = if self.needs_subgroups {
            "enable subgroups;\ndiagnostic(off, subgroup_uniformity);\n"
        } else {
            ""
        };
        format!("{directives}{}", self.text)
    }

    /// Makes `marker` count from 0 up to `count` in the files that are added from now on.
    pub fn marker(&mut self, marker: &'static str, count: u64) -> &mut Self {
        self.markers.retain(|(own, _)| *own != marker);
        self.markers.push((marker, count));
        self
    }

    pub fn number(&mut self, name: &str, value: u64) -> &mut Self {
        self.line(format_args!("const {name} = {value}u;"))
    }

    pub fn flag(&mut self, name: &str, value: bool) -> &mut Self {
        self.line(format_args!("const {name} = {value};"))
    }

    pub fn line(&mut self, line: impl Display) -> &mut Self {
        // Writing to a string cannot fail.
        let _ = writeln!(self.text, "{line}");
        self
    }

    pub fn file(&mut self, file: &str) -> &mut Self {
        for line in file.lines() {
            match self.markers.iter().copied().find(|(marker, _)| line.contains(marker)) {
                Some((marker, count)) => (0..count).for_each(|value| {
                    self.line(line.replace(marker, &value.to_string()));
                }),
                None => _ = self.line(line),
            }
        }
        self
    }

    /// Adds the user's own text, so that errors in it are reported by its own lines.
    pub fn user_text(&mut self, part: &'static str, text: &str) -> &mut Self {
        let start = self.text.len();
        self.line(text);
        self.user_parts.push((part, start..self.text.len()));
        self
    }

    /// Puts `prefix` before each of `names`, so that others can take them. A user's text has none of them.
    pub(super) fn rename(&mut self, names: &[&str], prefix: &str) {
        let own = self.text.split_off(self.user_parts.last().map_or(0, |(_, range)| range.end));
        for (_, token) in tokens(&own) {
            self.text.extend([if names.contains(&token) { prefix } else { "" }, token]);
        }
    }

    pub fn has_user_text(&self) -> bool {
        !self.user_parts.is_empty()
    }

    /// Parses and validates the shader, which needs no device.
    pub fn check(&self) -> Result<(naga::Module, naga::valid::ModuleInfo)> {
        parse(&self.text).map_err(|complaint| self.mistake(&complaint))
    }

    fn mistake(&self, complaint: &Complaint) -> Error {
        for offset in &complaint.offsets {
            if let Some((part, range)) = self.user_parts.iter().find(|(_, range)| range.contains(offset)) {
                let (line, message) = complaint.quoting(&self.text[range.clone()], offset - range.start);
                return Error::Shader { part, line, message };
            }
        }
        let message = &complaint.message;
        match self.user_parts.last() {
            Some((part, _)) => Error::Shader {
                part,
                line: 1,
                message: format!(
                    "{message}; a body is `fn body(member: Member, accumulator: ptr<function, Value>)`, and a \
                     reducer has `Value`, `fn identity() -> Value` and `fn join(a: Value, b: Value) -> Value`"
                ),
            },
            None => Error::Device(format!("a built-in kernel does not compile: {message}")),
        }
    }

    pub fn compile(&self, gpu: &Gpu, entry: &str) -> Result<Kernel> {
        let (module, info) = self.check()?;
        let position = module.entry_points.iter().position(|point| point.name == entry);
        let uses = info
            .get_entry_point(position.ok_or_else(|| Error::Device(format!("there is no kernel {entry}")))?);
        let globals = module.global_variables.iter().filter(|(handle, _)| !uses[*handle].is_empty());
        let mut used = Vec::from_iter(globals.filter_map(|(_, global)| {
            let (at, least_bytes) = (global.binding?, module.types[global.ty].inner.size(module.to_ctx()));
            Some(Used { at, binding: at.binding, space: global.space, least_bytes })
        }));
        // The built-in kernels write all workgroup memory before they read it.
        let zeroes_memory = self.has_user_text();
        let plain = || {
            let is_browser = gpu.device.adapter_info().backend == wgpu::Backend::BrowserWebGpu;
            let source = wgpu::ShaderSource::Wgsl(if is_browser {
                self.standard_text().into()
            } else {
                self.text.as_str().into()
            });
            gpu.device.create_compute_pipeline(&wgpu::ComputePipelineDescriptor {
                label: Some(entry),
                layout: None,
                module: &gpu
                    .device
                    .create_shader_module(wgpu::ShaderModuleDescriptor { label: Some(entry), source }),
                entry_point: Some(entry),
                compilation_options: wgpu::PipelineCompilationOptions {
                    zero_initialize_workgroup_memory: zeroes_memory,
                    constants: &[],
                },
                cache: None,
            })
        };
        let has_only_buffers = used.iter().all(|it| it.space != naga::AddressSpace::Handle);
        let Some(clock) = gpu.clock.filter(|_| self.reads_clock && has_only_buffers) else {
            return Ok(Kernel { pipeline: plain(), used, was_dispatched: Arc::default() });
        };
        if self.has_user_text() {
            // Only wgpu knows whether the device has all that the user's text needs.
            gpu.guarded(|| Ok(plain()))?;
        }
        // wgpu numbers a group's bindings from 0 for Vulkan, whatever their numbers in a layout.
        used.sort_by_key(|it| it.at);
        for group in used.chunk_by_mut(|a, b| a.at.group == b.at.group) {
            (0..).zip(group).for_each(|(binding, it)| it.binding = binding);
        }
        Ok(Kernel {
            pipeline: clock.compile(&gpu.device, (&module, &info), (entry, &used), zeroes_memory)?,
            used,
            was_dispatched: Arc::default(),
        })
    }
}
