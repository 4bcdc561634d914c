//! Lays subgraphs into the list of nodes, and spells Scan and SequenceMap as Loops.

use super::ports::{Declared, empty_stack, has_one_axis};
use crate::error::{Result, error};
use crate::program::{Attribute, Constant, ELEMENT, ENTER, Graph, LEAVE, MOVE_AXIS, Node, ROWS, ValueId};
use crate::tensor::{Allowance, DType};

/// The version of the operators that stand for opset 8's Scan. The others mean the same in every version.
const OPSET: i64 = 21;

#[derive(Default)]
pub struct Subgraph<'a> {
    pub inputs: Vec<Declared<'a>>,
    pub nodes: Vec<Node>,
    pub outputs: Vec<Declared<'a>>,
}

/// The nodes that stand for `node` and its subgraphs, which come with the names of their attributes.
pub fn flatten(graph: &mut Graph, node: Node, mut subgraphs: Vec<(&str, Subgraph)>) -> Result<Vec<Node>> {
    // Each node that is written has a copy of the name.
    let ports = subgraphs.iter().map(|(_, subgraph)| 1 + subgraph.inputs.len() + subgraph.outputs.len());
    Allowance::spend(ports.sum(), Allowance::STEP_BYTES + 4 * node.name.len())?;
    let mut take = |name: &str| match subgraphs.iter().position(|(key, _)| *key == name) {
        Some(index) => Ok(subgraphs.swap_remove(index).1),
        None => Err(error!(InvalidModel, "{node}: attribute {name} is missing, or is not a graph")),
    };
    let is_batched = graph.opset_of(&node) < 9;
    let mut writer =
        Writer { graph, name: &node.name, opset: if is_batched { Some(OPSET) } else { node.opset }, nodes: Vec::new() };
    let written = match node.op_type.as_str() {
        "If" => writer.branch(&node, [take("then_branch")?, take("else_branch")?]),
        "Loop" => writer.repeat(node.inputs.clone(), take("body")?, &node.outputs),
        "Scan" if is_batched => writer.batched_scan(&node, take("body")?),
        "Scan" => writer.plain_scan(&node, take("body")?),
        "SequenceMap" => writer.sequence_map(&node, take("body")?),
        _ => {
            // Nothing will run them, but what is unsupported in them is listed too.
            subgraphs.into_iter().try_for_each(|(_, subgraph)| writer.enclose(subgraph, usize::MAX).map(drop))?;
            let mut nodes = writer.nodes;
            nodes.reserve_exact(1);
            nodes.push(node);
            return Ok(nodes);
        }
    };
    written.map(|()| writer.nodes).map_err(|error| error.context(&node))
}

/// A tensor that a scan reads or writes: the axis along which it does, and whether backwards.
type Way = (i64, bool);

struct Writer<'a> {
    graph: &'a mut Graph,
    /// Every node that it writes takes the name of the file's.
    name: &'a str,
    opset: Option<i64>,
    nodes: Vec<Node>,
}

fn given(values: impl IntoIterator<Item = ValueId>) -> Vec<Option<ValueId>> {
    values.into_iter().map(Some).collect()
}

fn all_given(values: &[Option<ValueId>]) -> Result<Vec<ValueId>> {
    values.iter().map(|value| value.ok_or_else(|| error!(InvalidModel, "an input is left out"))).collect()
}

impl Subgraph<'_> {
    fn require(&self, inputs: usize, least_outputs: usize) -> Result<()> {
        if self.inputs.len() != inputs || self.outputs.len() < least_outputs {
            let found = format!("{} inputs and {} outputs", self.inputs.len(), self.outputs.len());
            return Err(error!(InvalidModel, "its subgraph has {found}, but needs {inputs} and {least_outputs}"));
        }
        Ok(())
    }
}

impl Writer<'_> {
    fn value(&mut self) -> ValueId {
        self.graph.add_value(String::new())
    }

    fn list(&mut self, value: i64) -> Result<ValueId> {
        Ok(self.graph.add_constant(Constant::from_bits(DType::I64, &[1], [value as u64].into_iter())?))
    }

    fn push(&mut self, op_type: &str, inputs: Vec<Option<ValueId>>, outputs: Vec<Option<ValueId>>) -> &mut Node {
        let (name, op_type) = (self.name.into(), op_type.into());
        self.nodes.push(Node { name, op_type, opset: self.opset, inputs, outputs, ..Node::default() });
        self.nodes.last_mut().expect("it has just been added")
    }

    /// Writes a node with one output, which is new unless it is given.
    fn apply(
        &mut self,
        op_type: &str,
        inputs: &[ValueId],
        settings: &[(&str, i64)],
        output: Option<ValueId>,
    ) -> ValueId {
        let output = output.unwrap_or_else(|| self.value());
        let attributes = settings.iter().map(|&(name, value)| (name.into(), Attribute::Int(value))).collect();
        self.push(op_type, given(inputs.iter().copied()), given([output])).attributes = attributes;
        output
    }

    /// Gives the nodes that `write` writes, and keeps them out of the list.
    fn apart(&mut self, write: impl FnOnce(&mut Self) -> Result<()>) -> Result<Vec<Node>> {
        let outer = std::mem::take(&mut self.nodes);
        write(self).map(|()| std::mem::replace(&mut self.nodes, outer))
    }

    /// Writes a subgraph between its markers, and gives the value that stands for it.
    fn enclose(&mut self, subgraph: Subgraph, first_stacked: usize) -> Result<Option<ValueId>> {
        let (entered, left) = (self.value(), self.value());
        let after = |first, ports: &[Declared]| given([first].into_iter().chain(ports.iter().map(|port| port.0)));
        self.push(ENTER, Vec::new(), after(entered, &subgraph.inputs));
        self.nodes.extend(subgraph.nodes);
        let empty = |&port: &Declared| Ok((String::new(), Attribute::Tensor(empty_stack(port)?.into())));
        let empty_stacks = subgraph.outputs.iter().skip(first_stacked).map(empty).collect::<Result<_>>()?;
        self.push(LEAVE, after(entered, &subgraph.outputs), given([left])).attributes = empty_stacks;
        Ok(Some(left))
    }

    fn branch(&mut self, node: &Node, branches: [Subgraph; 2]) -> Result<()> {
        let [Some(condition)] = node.inputs[..] else { return Err(error!(InvalidModel, "it takes one input")) };
        let mut inputs = given([condition]);
        for branch in branches {
            branch.require(0, node.outputs.len())?;
            inputs.push(self.enclose(branch, usize::MAX)?);
        }
        self.push("If", inputs, node.outputs.clone());
        Ok(())
    }

    fn repeat(
        &mut self,
        mut inputs: Vec<Option<ValueId>>,
        mut body: Subgraph,
        outputs: &[Option<ValueId>],
    ) -> Result<()> {
        inputs.resize(inputs.len().max(2), None);
        let carried = all_given(&inputs[2..])?.len();
        body.require(2 + carried, 1 + carried.max(outputs.len()))?;
        // A body may declare its counter or its condition as a list of one element.
        for index in 0..2 {
            if has_one_axis(body.inputs[index]) {
                let (scalar, dims) = (self.value(), self.list(1)?);
                let listed = std::mem::replace(&mut body.inputs[index], (scalar, None)).0;
                self.apply("Reshape", &[scalar, dims], &[], Some(listed));
                body.nodes.splice(..0, self.nodes.pop());
            }
        }
        inputs.push(self.enclose(body, 1 + carried)?);
        self.push("Loop", inputs, outputs.into());
        Ok(())
    }

    /// A Loop of so many turns over a body that has neither a counter nor a condition among its inputs and outputs.
    fn count(
        &mut self,
        [turns, counter]: [ValueId; 2],
        initial: &[ValueId],
        mut body: Subgraph,
        outputs: &[Option<ValueId>],
    ) -> Result<()> {
        let condition = self.value();
        body.inputs.splice(..0, [(counter, None), (condition, None)]);
        body.outputs.insert(0, (condition, None));
        self.repeat([vec![Some(turns), None], given(initial.iter().copied())].concat(), body, outputs)
    }

    /// `inputs` are the states, then a tensor for each of `reads`. `writes` is for the outputs after the states.
    fn scan(
        &mut self,
        inputs: &[ValueId],
        [reads, writes]: [&[Way]; 2],
        mut body: Subgraph,
        outputs: &[Option<ValueId>],
    ) -> Result<()> {
        let (initial, scanned) = inputs.split_at(inputs.len() - reads.len());
        body.require(inputs.len(), initial.len().max(outputs.len()))?;
        let rows = |(&x, &(from, reverse)): (&ValueId, &Way)| {
            self.apply(MOVE_AXIS, &[x], &[("from", from), ("reverse", reverse.into())], None)
        };
        let rows = Vec::from_iter(scanned.iter().zip(reads).map(rows));
        let (turns, counter) = (self.apply(ROWS, &rows, &[], None), self.value());
        let elements = body.inputs.split_off(initial.len());
        body.nodes = self.apart(|writer| {
            rows.iter().zip(elements).for_each(|(&x, row)| _ = writer.apply("Gather", &[x, counter], &[], Some(row.0)));
            writer.nodes.append(&mut body.nodes);
            Ok(())
        })?;
        let (states, wanted) = outputs.split_at(initial.len().min(outputs.len()));
        let stacks = Vec::from_iter(wanted.iter().map(|_| self.value()));
        self.count([turns, counter], initial, body, &[states, &given(stacks.iter().copied())].concat())?;
        for ((stack, &output), &(to, reverse)) in stacks.into_iter().zip(wanted).zip(writes) {
            self.apply(MOVE_AXIS, &[stack], &[("to", to), ("reverse", reverse.into())], output);
        }
        Ok(())
    }

    fn plain_scan(&mut self, node: &Node, body: Subgraph) -> Result<()> {
        let inputs = all_given(&node.inputs)?;
        let scanned = scanned_count(node, &inputs)?;
        let stacked = body.outputs.len().saturating_sub(inputs.len() - scanned);
        let reads = ways(node, ["scan_input_axes", "scan_input_directions"], scanned)?;
        let writes = ways(node, ["scan_output_axes", "scan_output_directions"], stacked)?;
        self.scan(&inputs, [&reads, &writes], body, &node.outputs)
    }

    /// Opset 8's is a scan over the batch whose body is a scan over each sequence, up to its length.
    fn batched_scan(&mut self, node: &Node, body: Subgraph) -> Result<()> {
        let mut inputs = all_given(node.inputs.get(1..).unwrap_or_default())?;
        let reads = ways(node, ["axes", "directions"], scanned_count(node, &inputs)?)?;
        let states = inputs.len() - reads.len();
        let mut items = Vec::from_iter(inputs.iter().map(|_| self.value()));
        let mut results = Vec::from_iter(body.outputs.iter().map(|_| self.value()));
        let mut outer = Subgraph { inputs: items.iter().map(|&item| (item, None)).collect(), ..Subgraph::default() };
        let zero = self.list(0)?;
        let length = node.input(0).map(|lengths| (lengths, self.value()));
        inputs.extend(length.map(|(lengths, _)| lengths));
        outer.inputs.extend(length.map(|(_, length)| (length, None)));
        let forwards = vec![(0, false); inputs.len().max(results.len())];
        outer.nodes = self.apart(|writer| {
            let mut padding = None;
            if let Some((_, length)) = length {
                let length = writer.apply("Unsqueeze", &[length, zero], &[], None);
                let longest = writer.apply("Shape", &[items[states]], &[("end", 1)], None);
                let rest = writer.apply("Sub", &[longest, length], &[], None);
                let parts = writer.apply("Concat", &[length, rest], &[("axis", 0)], None);
                padding = Some(writer.apply("Concat", &[zero, rest], &[("axis", 0)], None));
                for item in &mut items[states..] {
                    let whole = std::mem::replace(item, writer.value());
                    writer.push("Split", given([whole, parts]), vec![Some(*item), None]);
                }
            }
            writer.scan(&items, [&reads, &forwards], body, &given(results.iter().copied()))?;
            for result in results.iter_mut().skip(states).filter(|_| padding.is_some()) {
                let short = std::mem::replace(result, writer.value());
                writer.push("Pad", vec![Some(short), padding, None, Some(zero)], given([*result]));
            }
            Ok(())
        })?;
        outer.outputs = results.into_iter().map(|result| (result, None)).collect();
        self.scan(&inputs, [&forwards[..inputs.len()], &forwards], outer, &node.outputs)
    }

    fn sequence_map(&mut self, node: &Node, mut body: Subgraph) -> Result<()> {
        let inputs = all_given(&node.inputs)?;
        body.require(inputs.len(), node.outputs.len())?;
        let &first = inputs.first().ok_or_else(|| error!(InvalidModel, "it has no input"))?;
        let (turns, counter) = (self.apply("SequenceLength", &[first], &[], None), self.value());
        let initial = vec![self.apply("SequenceEmpty", &[], &[], None); body.outputs.len()];
        let mut mapped = Subgraph::default();
        mapped.nodes = self.apart(|writer| {
            for (&input, element) in inputs.iter().zip(&body.inputs) {
                writer.apply(ELEMENT, &[input, counter, turns], &[], Some(element.0));
            }
            writer.nodes.append(&mut body.nodes);
            for &(result, _) in &body.outputs {
                let so_far = writer.value();
                mapped.inputs.push((so_far, None));
                mapped.outputs.push((writer.apply("SequenceInsert", &[so_far, result], &[], None), None));
            }
            Ok(())
        })?;
        self.count([turns, counter], &initial, mapped, &node.outputs)
    }
}

fn scanned_count(node: &Node, inputs: &[ValueId]) -> Result<usize> {
    let (count, most) = (node.required_int("num_scan_inputs")?, inputs.len());
    let fitting = usize::try_from(count).ok().filter(|count| (1..=most).contains(count));
    fitting.ok_or_else(|| error!(InvalidModel, "num_scan_inputs is {count}, but must be 1 to {most}"))
}

fn ways(node: &Node, names: [&str; 2], count: usize) -> Result<Vec<Way>> {
    let [axes, directions] = names.map(|name| match node.ints(name)? {
        Some(list) if list.len() != count => {
            Err(error!(InvalidModel, "{name} has {} entries, not {count}", list.len()))
        }
        list => Ok(list.map_or(vec![0; count], Vec::from)),
    });
    Ok(axes?.into_iter().zip(directions?.into_iter().map(|direction| direction != 0)).collect())
}
