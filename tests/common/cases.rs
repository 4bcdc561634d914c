//! Operators' cases, written as text.
//!
//! A case is a line `OPSET NODES -> OUTPUT..`, and an indented line continues it. One node needs no output names;
//! several call their outputs `y0`, `y1` and so on. An error is `-> ! PART OF ITS MESSAGE`.

use tachy::{Handle, Status};

use super::{Model, assert_close, handles, is_literal, tensor};

pub fn check(cases: &str) {
    check_on(&handles(), cases);
}

/// Each case runs with all, one and none of its tensors as inputs. The rest are weights, which are packed or folded.
pub fn check_on(handles: &[Handle], cases: &str) {
    for case in cases.replace("\n            ", " ").lines().map(str::trim).filter(|line| !line.is_empty()) {
        let (opset, rest) = case.split_once(' ').unwrap();
        let (nodes, expected) = rest.split_once(" -> ").unwrap();
        let message = expected.strip_prefix("! ");
        let expected: Vec<_> = expected.split(' ').filter(|_| message.is_none()).map(tensor).collect();
        let outputs = (0..expected.len().max(1)).map(|index| format!("y{index} ")).collect::<String>();
        let nodes = if nodes.contains(" = ") { nodes.into() } else { format!("{outputs}= {nodes}") };
        for most_inputs in [usize::MAX, 1, 0] {
            let (mut model, mut inputs, mut text) = (Model::new(opset.parse().unwrap()), Vec::new(), String::new());
            for word in nodes.split(' ') {
                if is_literal(word) && !word.contains(['=', ';']) && inputs.len() < most_inputs {
                    let name = format!("x{} ", inputs.len());
                    (model, text) = (model.inputs(&name), text + &name);
                    inputs.push(tensor(word));
                } else {
                    text = text + word + " ";
                }
            }
            let model = model.nodes(&text).outputs(&outputs);
            for handle in handles {
                let subject = format!("{case} (on {}, with {} inputs)", handle.device().name, inputs.len());
                match (model.run(handle, &inputs), message) {
                    (Ok(outputs), None) => {
                        outputs.iter().zip(&expected).for_each(|(got, want)| assert_close(got, want, 1e-4, &subject))
                    }
                    (Err(error), Some(part)) => {
                        let says = |part| error.message().contains(part);
                        assert!(says(part) && says("node \"y0\""), "{subject}: {error}");
                        assert_ne!(error.status(), Status::InternalError, "{subject}");
                    }
                    (result, _) => panic!("{subject}: {result:?}"),
                }
            }
        }
    }
}
