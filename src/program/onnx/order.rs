//! Puts each node after those that it reads from. The file's order is kept where it is already valid, as it should be.

use std::collections::HashMap;

use crate::error::{Result, error};
use crate::program::{Node, ValueId};

/// Each group stands for one node of the file, is in order itself, and stays together.
pub fn sort(mut groups: Vec<Vec<Node>>) -> Result<Vec<Node>> {
    let mut producers = HashMap::<ValueId, (usize, usize)>::new();
    for (group, nodes) in groups.iter().enumerate() {
        for (position, node) in nodes.iter().enumerate() {
            producers.extend(node.outputs.iter().flatten().map(|&value| (value, (group, position))));
        }
    }
    let (mut sorted, mut entered) = (Vec::with_capacity(groups.len()), vec![false; groups.len()]);
    for root in 0..groups.len() {
        // Each group with the node and the input that it has come to. One that is sorted is empty.
        let mut path = vec![(root, 0, 0)];
        while let Some((group, position, input)) = path.pop() {
            entered[group] = true;
            let Some(node) = groups[group].get(position) else {
                sorted.extend(std::mem::take(&mut groups[group]));
                continue;
            };
            path.push(if input + 1 < node.inputs.len() {
                (group, position, input + 1)
            } else {
                (group, position + 1, 0)
            });
            let Some(&(other, at)) = node.input(input).and_then(|value| producers.get(&value)) else { continue };
            if groups[other].is_empty() || (other == group && at < position) {
                continue;
            }
            if entered[other] {
                return Err(error!(InvalidModel, "{} depends on its own output", groups[other][at]));
            }
            path.push((other, 0, 0));
        }
    }
    Ok(sorted)
}
