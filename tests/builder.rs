//! Programs put together node by node.

mod common;

use common::{Model, random, tensor};
use tachy::AttributeValue::{self, Float, Floats, Int, Ints, Text};
use tachy::{DType, Dim, Executor, ExecutorOptions, Handle, Input, Program, ProgramBuilder, Status, Tensor};

/// With f32 inputs such as `x:batch,3`. A `?` is a free axis with no name.
fn with_inputs(inputs: &str) -> ProgramBuilder {
    let mut builder = ProgramBuilder::new(21).unwrap();
    for (name, axes) in inputs.split_whitespace().map(|input| input.split_once(':').unwrap()) {
        let dim = |axis: &str| axis.parse().map_or_else(|_| Dim::Free(axis.replace('?', "")), Dim::Fixed);
        builder.input(name, DType::F32, &Vec::from_iter(axes.split(',').map(dim))).unwrap();
    }
    builder
}

/// Adds `OUTPUT = OPERATOR INPUT..`, where an input may be a literal, and gives the output's type and shape.
fn add(builder: &mut ProgramBuilder, text: &str, attributes: &[(&str, AttributeValue)]) -> tachy::Result<String> {
    let [output, "=", op_type, inputs @ ..] = &Vec::from_iter(text.split(' '))[..] else { panic!("{text}") };
    for literal in inputs.iter().filter(|input| common::is_literal(input)) {
        // It may be there already.
        let _ = builder.constant(literal, &tensor(literal));
    }
    builder.node(op_type, inputs, &[output], attributes)?;
    Ok(builder.describe(output)?.to_string())
}

fn predict(handle: &Handle, program: &Program, inputs: &[Tensor]) -> Vec<Tensor> {
    let mut executor = Executor::new(handle, program, &ExecutorOptions::default()).unwrap();
    executor.predict(&Vec::from_iter(inputs.iter().map(Input::from))).unwrap().outputs
}

#[track_caller]
fn refused<T>(result: tachy::Result<T>, status: Status, cause: &str) {
    let error = result.err().expect("it must be refused");
    assert!(error.status() == status && error.message().contains(cause), "{error:?}");
}

#[test]
fn a_built_network_gives_the_bits_of_its_onnx_file() {
    let mut b = with_inputs("x:batch,3,height,width");
    let filter = random(&[5, 3, 3, 3], 1);
    b.constant("w", &filter).unwrap();
    add(&mut b, "c = Conv x w", &[("auto_pad", Text("SAME_UPPER")), ("strides", Ints(&[2, 1]))]).unwrap();
    add(&mut b, "l = LeakyRelu c", &[("alpha", Float(0.0))]).unwrap();
    add(&mut b, "r = Clip l  0.5", &[]).unwrap();
    add(&mut b, "m = ReduceMean r [2,3]", &[("keepdims", Int(0))]).unwrap();
    add(&mut b, "f = Constant", &[("value_floats", Floats(&[1.0, 2.0, 3.0, 4.0, 5.0]))]).unwrap();
    add(&mut b, "t = ConstantOfShape [5]", &[("value", AttributeValue::Tensor(&tensor("[0.25]")))]).unwrap();
    add(&mut b, "y = Sum m f t", &[]).unwrap();
    ["y", "r"].into_iter().for_each(|name| b.output(name).unwrap());
    let nodes = "c = Conv x w auto_pad=SAME_UPPER strides=[2,1]; l = LeakyRelu c alpha=0.0; r = Clip l _ 0.5
        m = ReduceMean r [2,3] keepdims=0; y = Sum m [1.0,2,3,4,5] 0.25";
    let written = Model::new(21).inputs("x").weight("w", &filter).nodes(nodes).outputs("y r");
    for handle in common::handles() {
        let (built, saved) =
            (b.build(&handle).unwrap(), Program::from_bytes(&handle, &b.to_onnx().unwrap(), None).unwrap());
        let declared = |program: &Program| {
            Vec::from_iter(program.inputs().iter().chain(program.outputs()).map(|port| port.to_string()))
        };
        assert_eq!(declared(&built), ["f32[batch, 3, height, width]", "f32[batch, 5]", "f32[batch, 5, ?, width]"]);
        assert_eq!(declared(&built), declared(&saved));
        for dims in [[1, 3, 4, 4], [2, 3, 7, 5]] {
            let inputs = [random(&dims, 2)];
            let bytes = |outputs: Vec<Tensor>| Vec::from_iter(outputs.iter().map(|output| output.bytes().to_vec()));
            let expected = bytes(written.run(&handle, &inputs).unwrap());
            assert_eq!(bytes(predict(&handle, &built, &inputs)), expected);
            assert_eq!(bytes(predict(&handle, &saved, &inputs)), expected);
        }
    }
}

#[test]
fn a_product_with_its_activation_is_one_step_on_packed_weights() {
    let mut b = with_inputs("x:rows,3");
    add(&mut b, "p = Gemm x f32[2,3]{1,2,3,-1,-2,-3} [0.5,0.5]", &[("transB", Int(1))]).unwrap();
    add(&mut b, "y = Relu p", &[]).and_then(|_| b.output("y")).unwrap();
    for handle in common::handles() {
        let (program, x) = (b.build(&handle).unwrap(), tensor("f32[2,3]{1,1,1,0,0,-1}"));
        let plan = Executor::new(&handle, &program, &ExecutorOptions::default()).unwrap().plan(&[(&x).into()]).unwrap();
        assert_eq!(Vec::from_iter(plan.steps.iter().map(|step| step.nodes.join(" "))), ["p y"]);
        // One panel of 16 columns, and the bias.
        assert_eq!(program.weight_bytes(), (3 * 16 + 2) * 4);
        assert_eq!(predict(&handle, &program, &[x])[0].values::<f32>().unwrap(), [6.5, 0.0, 0.0, 3.5]);
    }
}

#[test]
fn shapes_follow_free_axes() {
    let mut b = with_inputs("x:batch,8,h,w tokens:batch,length,12 other:?,12");
    let mut shape = |text: &str, attributes: &[(&str, AttributeValue)]| add(&mut b, text, attributes).unwrap();
    assert_eq!(shape("turned = Transpose x", &[]), "f32[w, h, 8, batch]");
    assert_eq!(shape("valid = Conv x f32[4,8,3,3]", &[]), "f32[batch, 4, ?, ?]");
    assert_eq!(shape("pooled = GlobalAveragePool valid", &[]), "f32[batch, 4, 1, 1]");
    assert_eq!(
        shape("half = MaxPool x", &[("kernel_shape", Ints(&[2, 2])), ("strides", Ints(&[2, 2]))]),
        "f32[batch, 8, ?, ?]"
    );
    assert_eq!(
        shape("coarse = MaxPool x", &[("kernel_shape", Ints(&[1, 1])), ("strides", Ints(&[512, 512]))]),
        "f32[batch, 8, ?, ?]"
    );
    assert_eq!(shape("back = DepthToSpace half", &[("blocksize", Int(2))]), "f32[batch, 2, h, w]");
    assert_eq!(shape("joined = Concat x back", &[("axis", Int(1))]), "f32[batch, 10, h, w]");
    assert_eq!(shape("heads = Reshape tokens [0,0,3,-1]", &[]), "f32[batch, length, 3, 4]");
    assert_eq!(shape("sizes = Shape tokens", &[]), "i64[3]");
    assert_eq!(shape("same = Reshape heads sizes", &[]), "f32[batch, length, 12]");
    assert_eq!(shape("start = Slice tokens [0] [10] [1]", &[]), "f32[batch, ?, 12]");
    assert_eq!(shape("best = ArgMax tokens", &[("axis", Int(2))]), "i64[batch, length, 1]");
    assert!(shape("sum = Add tokens other", &[]).ends_with(", 12]"));
    assert_eq!(b.describe("other").unwrap().to_string(), "f32[?, 12]");
}

#[test]
fn a_node_that_fits_no_size_is_refused_when_it_is_added() {
    let mut b = with_inputs("x:batch,3,h,w fixed:2,3");
    let conv = add(&mut b, "y = Conv x f32[4,5,1,1]", &[]);
    let cause = "node \"y\" (Conv): an input of shape [64, 3, 64, 64] does not fit weights [4, 5, 1, 1] in 1 groups, \
                 where batch = 64, h = 64, w = 64";
    refused(conv, Status::InvalidSize, cause);
    let product = add(&mut b, "y = MatMul fixed fixed", &[]).unwrap_err();
    assert_eq!(product.message(), "node \"y\" (MatMul): shapes [2, 3] and [2, 3] cannot be multiplied");
    refused(add(&mut b, "y = Add x 1", &[]), Status::InvalidModel, "different types, f32 and i64");
    refused(add(&mut b, "y = Relu x x", &[]), Status::InvalidModel, "takes at most 1");
    refused(add(&mut b, "y = Softmax x", &[("axis", Float(1.0))]), Status::InvalidModel, "axis must be an integer");
    refused(add(&mut b, "y = Concat x x", &[]), Status::InvalidModel, "axis is missing");
    assert_eq!(add(&mut b, "y = Relu x", &[]).unwrap(), "f32[batch, 3, h, w]");
}

#[test]
fn an_example_size_admits_axes_that_take_only_some_sizes() {
    let weeks = |example: Option<usize>| {
        let mut b = ProgramBuilder::new(21).unwrap();
        example.into_iter().try_for_each(|size| b.example_size("days", size))?;
        b.input("x", DType::F32, &[Dim::Free("days".into())])?;
        refused(b.example_size("days", 14), Status::InvalidValue, "before an input names it");
        add(&mut b, "y = Reshape x [-1,7]", &[])
    };
    refused(weeks(None), Status::InvalidSize, "give the free axes names and example sizes");
    assert_eq!(weeks(Some(7)).unwrap(), "f32[?, 7]");
    refused(weeks(Some(0)), Status::InvalidValue, "1 or more");
    refused(weeks(Some(usize::MAX)), Status::InvalidSize, "limit");
}

#[test]
fn a_shape_that_an_input_decides_waits_for_the_prediction() {
    let mut b = with_inputs("x:6");
    b.input("shape", DType::I64, &[Dim::Fixed(2)]).unwrap();
    add(&mut b, "r = Reshape x shape", &[]).unwrap();
    assert_eq!(add(&mut b, "y = Transpose r", &[]).unwrap(), "?[...]");
    b.output("y").unwrap();
    let outputs = predict(&common::cpu(), &b.build(&common::cpu()).unwrap(), &[tensor("f32[6]"), tensor("[2,3]")]);
    common::assert_close(&outputs[0], &tensor("f32[3,2]{0,3,1,4,2,5}"), 0.0, "y");
}

#[test]
fn outputs_may_be_many_or_left_out() {
    let mut b = with_inputs("x:n,6");
    b.constant("scale", &tensor("f32[6]{1}")).unwrap();
    b.node("LayerNormalization", &["x", "scale"], &["y", "", "inverse"], &[]).unwrap();
    b.node("Split", &["y"], &["a", "b", "c"], &[("axis", Int(1)), ("num_outputs", Int(3))]).unwrap();
    assert_eq!(["inverse", "c"].map(|name| b.describe(name).unwrap().to_string()), ["f32[n, 1]", "f32[n, 2]"]);
}

#[test]
fn mistakes_in_names_are_refused_and_change_nothing() {
    refused(ProgramBuilder::new(6), Status::NotImplemented, "opsets 7 to");
    let mut b = with_inputs("x:2,3");
    refused(b.build(&common::cpu()), Status::InvalidValue, "no outputs");
    refused(b.input("x", DType::F32, &[]), Status::InvalidValue, "\"x\" is defined already");
    refused(b.input("deep", DType::F32, &vec![Dim::Fixed(1); 9]), Status::InvalidSize, "9 axes");
    refused(b.constant("", &tensor("1")), Status::InvalidValue, "must not be empty");
    refused(add(&mut b, "y = Relu z", &[]), Status::InvalidValue, "node \"y\" (Relu): nothing defines tensor \"z\"");
    refused(add(&mut b, "x = Relu x", &[]), Status::InvalidValue, "defined already");
    refused(add(&mut b, "y = relu x", &[("alpha", Float(1.0))]), Status::NotImplemented, "operator is not supported");
    refused(add(&mut b, "y = tachy.Standardize x", &[]), Status::NotImplemented, "default domain");
    let misspelt = add(&mut b, "y = ReduceMean x", &[("axis", Int(1))]);
    refused(
        misspelt,
        Status::InvalidValue,
        "no attribute \"axis\"; its attributes are [axes, keepdims, noop_with_empty_axes]",
    );
    refused(add(&mut b, "y = Relu x", &[("alpha", Float(1.0))]), Status::InvalidValue, "its attributes are []");
    refused(add(&mut b, "y = Softmax x", &[("axis", Int(1)), ("axis", Int(0))]), Status::InvalidValue, "given twice");
    refused(b.node("Split", &["x"], &["y", "y"], &[]), Status::InvalidValue, "two outputs called \"y\"");
    refused(b.node("Relu", &["x"], &[""], &[]), Status::InvalidValue, "no output");
    refused(b.output("y"), Status::InvalidValue, "nothing defines");
    add(&mut b, "y = Neg x", &[]).and_then(|_| b.output("y")).unwrap();
    refused(b.output("y"), Status::InvalidValue, "an output already");
    let outputs = predict(&common::cpu(), &b.build(&common::cpu()).unwrap(), &[tensor("f32[2,3]{2}")]);
    assert_eq!(outputs[0].values::<f32>().unwrap(), [-2.0; 6]);
}
