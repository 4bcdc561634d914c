//! Stages made of the caller's shaders and callbacks.

mod common;

use std::sync::Arc;

use common::{Model, assert_close, cpu, handles, tensor, vulkan};
use tachy::stages::{CustomStage, PixelOptions, StageCall, StageDim};
use tachy::{DType, Dim, Executor, Handle, Input, Program, Result, Status, Tensor};

const TONE_MAP: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/tone_map.spv"));
const BEST_CLASS: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/best_class.spv"));

fn tone_map() -> CustomStage<'static> {
    let callback = |StageCall { input, output, parameters }: StageCall| {
        let exposure: f32 = bytemuck::pod_read_unaligned(parameters);
        for (to, from) in
            bytemuck::cast_slice_mut::<_, f32>(output.bytes).iter_mut().zip(bytemuck::cast_slice::<_, f32>(input.bytes))
        {
            *to = exposure * from / (1.0 + exposure * from);
        }
        Ok(())
    };
    CustomStage { spirv: Some(TONE_MAP), callback: Some(Arc::new(callback)), parameter_bytes: 4, ..Default::default() }
}

fn network(input: &str, nodes: &str) -> Program {
    Program::from_bytes(&cpu(), &Model::new(17).inputs(input).nodes(nodes).outputs("y").bytes(), None).unwrap()
}

fn before(program: &Program, stage: &CustomStage) -> Result<Program> {
    program.with_stage_before(&program.inputs()[0], stage)
}

fn after(program: &Program, stage: &CustomStage) -> Result<Program> {
    program.with_stage_after(&program.outputs()[0], stage)
}

fn run(handle: &Handle, program: &Program, x: &str, exposures: &[f32]) -> Result<Tensor> {
    let (x, parameters) = (tensor(x), exposures.iter().map(|value| Input::new(&[4], bytemuck::bytes_of(value))));
    let inputs: Vec<_> = [(&x).into()].into_iter().chain(parameters).collect();
    Ok(Executor::new(handle, program, &Default::default())?.predict(&inputs)?.outputs.remove(0))
}

#[track_caller]
fn refuses<T>(outcome: Result<T>, status: Status, cause: &str) {
    let error = outcome.err().expect("it was accepted");
    assert!(error.status() == status && error.message().contains(cause), "{error:?}");
}

#[test]
fn code_runs_before_and_after_a_network() {
    // Neither the Mul nor the transposition may be fused into a stage.
    let program = before(&network("x:f32[n,2]", "m = Mul x 4.0; y = Transpose m"), &tone_map()).unwrap();
    let program = after(&program, &tone_map()).unwrap();
    let names: Vec<_> = program.inputs().iter().chain(program.outputs()).map(|port| &port.name).collect();
    assert_eq!(names, ["x.stage", "x.stage.parameters", "y.stage.parameters", "y.stage"]);
    let columns = [[0.5f32; 100], [0.6; 100]];
    for handle in handles() {
        let found = run(&handle, &program, "f32[100,2]{0.5,1.5}", &[2.0, 0.5]).unwrap();
        assert_close(
            &found,
            &Tensor::from_slice(&[2, 100], columns.as_flattened()).unwrap(),
            1e-6,
            &handle.device().id,
        );
        assert_eq!(run(&handle, &program, "f32[0,2]", &[2.0, 0.5]).unwrap().dims(), [2, 0]);
    }
}

#[test]
fn stages_chain_with_the_built_in_ones() {
    let program = before(&network("x:f32[1,3,1,1]", "y = Neg x"), &tone_map()).unwrap();
    let program = program.with_pixel_input(&program.inputs()[0], &PixelOptions::default()).unwrap();
    for handle in handles() {
        let found = run(&handle, &program, "u8[2,2,4]{255,0,85,0}", &[3.0]).unwrap();
        assert_close(&found, &tensor("f32[1,3,1,1]{-0.75,0,-0.5}"), 1e-6, &handle.device().id);
    }
}

#[test]
fn a_stage_may_change_the_type_and_the_shape() {
    let output = Some((DType::U8, vec![StageDim::OfInput(2), StageDim::OfInput(3)]));
    let stage = CustomStage { spirv: Some(BEST_CLASS), elements_per_invocation: Some(4), output, ..Default::default() };
    let program = after(&network("x", "y = Neg x"), &stage).unwrap();
    let scores = "f32[1,3,5,20]{0,1,2}";
    refuses(run(&cpu(), &program, scores, &[]), Status::NotImplemented, "\"y.stage\" (Custom): it has only a shader");
    if let Some(handle) = vulkan() {
        assert_close(&run(&handle, &program, scores, &[]).unwrap(), &tensor("u8[5,20]{0,2,1}"), 0.0, "classes");
    }

    let callback = |call: StageCall| {
        assert_eq!((call.input.dtype, call.output.dtype, call.output.dims), (DType::U8, DType::I64, &[1][..]));
        call.output.bytes.copy_from_slice(&(call.input.dims[0] as i64).to_ne_bytes());
        if call.input.bytes.is_empty() { Err("nothing to count".into()) } else { Ok(()) }
    };
    let input = Some((DType::U8, vec![Dim::Free("length".into())]));
    let stage = CustomStage { callback: Some(Arc::new(callback)), input, ..Default::default() };
    let program = before(&network("x:i64[1]", "y = Neg x"), &stage).unwrap();
    assert_close(&run(&cpu(), &program, "u8[7]", &[]).unwrap(), &tensor("[-7]"), 0.0, "the length");
    refuses(run(&cpu(), &program, "u8[0]", &[]), Status::InvalidValue, "its callback failed: nothing to count");
    if let Some(handle) = vulkan() {
        refuses(run(&handle, &program, "u8[7]", &[]), Status::NotImplemented, "Vulkan needs a shader");
    }
    refuses(before(&network("x:i64[n]", "y = Neg x"), &stage), Status::InvalidValue, "must state its output");
    refuses(after(&program, &stage), Status::InvalidValue, "cannot state its input");
    refuses(after(&program, &CustomStage::default()), Status::InvalidValue, "neither a shader nor a callback");
    for (dim, cause) in
        [(StageDim::Fixed(2), "writes i64[2], but the model takes i64[1]"), (StageDim::OfInput(1), "no axis 1")]
    {
        let stage = CustomStage { output: Some((DType::I64, vec![dim])), ..stage.clone() };
        refuses(
            run(&cpu(), &before(&network("x:i64[1]", "y = Neg x"), &stage).unwrap(), "u8[7]", &[]),
            Status::InvalidSize,
            cause,
        );
    }
}

/// A shader as its header and then its instructions. The first word of each has the opcode in its low half.
fn disassemble(shader: &[u8]) -> Vec<Vec<u32>> {
    let words: Vec<u32> = shader.chunks(4).map(bytemuck::pod_read_unaligned).collect();
    let (mut parts, mut rest) = (vec![words[..5].to_vec()], &words[5..]);
    while let Some(first) = rest.first() {
        parts.push(rest.split_off(..(first >> 16) as usize).unwrap().to_vec());
    }
    parts
}

fn accept(spirv: &[u8]) -> Result<Program> {
    let program = Program::identity("x", None, None);
    before(&program, &CustomStage { spirv: Some(spirv), ..Default::default() })
}

#[test]
fn data_that_is_not_whole_spirv_is_refused() {
    refuses(accept(b""), Status::InvalidValue, "input \"x\": the data is not SPIR-V");
    refuses(
        accept(include_bytes!("../shaders/tests/tone_map.comp")),
        Status::InvalidValue,
        "it is text, so compile it",
    );
    for shader in [TONE_MAP, BEST_CLASS] {
        (0..shader.len()).for_each(|len| refuses(accept(&shader[..len]), Status::InvalidValue, ""));
        // At any alignment.
        accept(&[&[0], shader].concat()[1..]).unwrap();
    }
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..2000 {
        let mut damaged = BEST_CLASS.to_vec();
        damaged[rng.usize(..BEST_CLASS.len())] = rng.u8(..);
        assert!(accept(&damaged).err().is_none_or(|error| error.status() == Status::InvalidValue));
    }
}

#[test]
fn a_shader_outside_the_interface_is_refused() {
    use spirv::{Decoration, Op, StorageClass};
    // Sets a word of each instruction that has this opcode and, if one is given, that other word.
    let edited = |shader, op: Op, having: Option<(usize, u32)>, (index, word): (usize, u32)| {
        let mut parts = disassemble(shader);
        let chosen =
            |part: &&mut Vec<u32>| part[0] & 0xffff == op as u32 && having.is_none_or(|(at, known)| part[at] == known);
        parts[1..].iter_mut().filter(chosen).for_each(|part| part[index] = word);
        accept(bytemuck::cast_slice(&parts.concat()))
    };
    let push = Some((3, StorageClass::PushConstant as u32));
    let cases = [
        (edited(TONE_MAP, Op::Capability, None, (1, spirv::Capability::Int64 as u32)), "the capability Int64"),
        (edited(TONE_MAP, Op::EntryPoint, None, (1, spirv::ExecutionModel::Fragment as u32)), "no compute entry point"),
        (edited(TONE_MAP, Op::EntryPoint, None, (3, u32::from_le_bytes(*b"work"))), "named \"main\""),
        (edited(TONE_MAP, Op::MemoryModel, None, (1, 0)), "no buffer addresses"),
        (edited(TONE_MAP, Op::ExtInstImport, None, (2, u32::from_le_bytes(*b"HLSL"))), "the instruction set \"HLSL"),
        (edited(TONE_MAP, Op::Variable, push, (3, StorageClass::StorageBuffer as u32)), "a descriptor binding"),
        (edited(TONE_MAP, Op::MemberDecorate, Some((3, Decoration::Offset as u32)), (4, 12)), "push constants take 20"),
        (edited(TONE_MAP, Op::Constant, Some((3, 64)), (3, 129)), "workgroup is [129, 1, 1]"),
        (edited(BEST_CLASS, Op::SpecConstant, None, (3, 0)), "workgroup is [0, 1, 1]"),
    ];
    cases.into_iter().for_each(|(outcome, cause)| refuses(outcome, Status::InvalidValue, cause));
    edited(TONE_MAP, Op::Constant, Some((3, 64)), (3, 128)).unwrap();
    let too_shared = include_bytes!(concat!(env!("OUT_DIR"), "/too_much_shared.spv"));
    refuses(accept(too_shared), Status::InvalidValue, "it shares 16388 bytes");
    let mut newer = disassemble(TONE_MAP);
    newer[0][1] = 0x0001_0600;
    refuses(
        accept(bytemuck::cast_slice(&newer.concat())),
        Status::InvalidValue,
        "SPIR-V 1.6; compile it for Vulkan 1.2",
    );
}

#[test]
fn the_manual_has_this_shader() {
    assert!(include_str!("../docs/stages.md").contains(include_str!("../shaders/tests/tone_map.comp")));
}
