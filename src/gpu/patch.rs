//! Swaps the calls to the placeholders in `wgsl/log_clock.wgsl` for the device's own instructions.

use rspirv::binary::{Assemble, ParseState};
use rspirv::dr::{Builder, Instruction, Operand};
use rspirv::spirv::{BuiltIn, Capability, Decoration, Op as Opcode, Scope, StorageClass};

pub fn with_clock(words: &[u32], names_units: bool) -> Result<Vec<u32>, ParseState> {
    let mut builder = Builder::new_from_module(rspirv::dr::load_words(words)?);
    let [read_clock, read_unit] = ["log_read_clock", "log_read_unit"].map(|name| {
        let mut names = builder.module_ref().debug_names.iter().filter(|it| it.class.opcode == Opcode::Name);
        names
            .find(|it| it.operands[1] == Operand::LiteralString(name.to_owned()))
            .map(|it| it.operands[0].clone())
    });
    let word = builder.type_int(32, 0);
    let scope = builder.constant_bit32(word, Scope::Device as u32);
    builder.capability(Capability::ShaderClockKHR);
    builder.extension("SPV_KHR_shader_clock");
    let unit = names_units.then(|| {
        builder.capability(Capability::ShaderSMBuiltinsNV);
        builder.extension("SPV_NV_shader_sm_builtins");
        let pointer = builder.type_pointer(None, StorageClass::Input, word);
        let variable = builder.variable(pointer, None, StorageClass::Input, None);
        builder.decorate(variable, Decoration::BuiltIn, [Operand::BuiltIn(BuiltIn::SMIDNV)]);
        Operand::IdRef(variable)
    });
    let mut module = builder.module();
    module.entry_points.iter_mut().for_each(|entry| entry.operands.extend(unit.clone()));
    let blocks = module.functions.iter_mut().flat_map(|function| &mut function.blocks);
    for call in
        blocks.flat_map(|block| &mut block.instructions).filter(|it| it.class.opcode == Opcode::FunctionCall)
    {
        let (opcode, operand) = match (call.operands.first(), &unit) {
            (callee, _) if callee == read_clock.as_ref() => (Opcode::ReadClockKHR, Operand::IdScope(scope)),
            (callee, Some(unit)) if callee == read_unit.as_ref() => (Opcode::Load, unit.clone()),
            _ => continue,
        };
        *call = Instruction::new(opcode, call.result_type, call.result_id, vec![operand]);
    }
    Ok(module.assemble())
}
