//! Changes that leave a model well formed: to its attributes, shapes, types, constants and wiring.

use std::collections::BTreeMap;
use std::fs;
use std::sync::LazyLock;

use fastrand::Rng;
use prost::Message;
use tachy::{DType, Tensor};

use crate::common::proto::{self, Attribute, Graph, Node};
use crate::common::{Model, stored};

const VOCABULARY_FILE: &str = "vocabulary";

/// A node for each operator, with all the attributes that the seeds give it.
static VOCABULARY: LazyLock<Vec<Node>> =
    LazyLock::new(|| Graph::decode(&fs::read(VOCABULARY_FILE).unwrap()[..]).unwrap().node);

/// Operators that no seed has are found among the strings of the library's `source`.
pub fn save_vocabulary(models: Vec<proto::Model>, source: &str) {
    let is_name = |word: &&str| word.rsplit('.').next().unwrap().starts_with(char::is_uppercase) && !word.contains(' ');
    let mut all = BTreeMap::from_iter(source.split('"').filter(is_name).map(|name| (name.to_owned(), Vec::new())));
    for node in models.into_iter().filter_map(|model| model.graph).flat_map(|graph| graph.node) {
        let known: &mut Vec<Attribute> = all.entry(node.op_type).or_default();
        for attribute in node.attribute.into_iter().filter(|attribute| attribute.encoded_len() < 300) {
            let is_new = !known.iter().any(|it| (&it.name, &it.s, &it.strings) == (&attribute.name, &attribute.s, &attribute.strings));
            known.extend(is_new.then_some(attribute));
        }
    }
    let node = all.into_iter().map(|(op_type, attribute)| Node { op_type, attribute, ..Node::default() }).collect();
    fs::write(VOCABULARY_FILE, Graph { node, ..Graph::default() }.encode_to_vec()).unwrap();
}

/// Mostly small, and else near a power of two or a limit.
pub fn integer(rng: &mut Rng) -> i64 {
    let power = match rng.u8(..8) {
        0..5 => return rng.i64(-2..6),
        5 => rng.u32(3..8),
        6 => rng.u32(8..64),
        _ => [31, 32, 39, 40, 62, 63][rng.usize(..6)],
    };
    (1i64 << power).wrapping_add(rng.i64(-1..2)).wrapping_mul(if rng.u8(..4) == 0 { -1 } else { 1 })
}

fn real(rng: &mut Rng) -> f32 {
    let special = [f32::NAN, f32::INFINITY, f32::NEG_INFINITY, f32::MAX, f32::MIN, 1e-30, 1e-6, 0.5];
    if rng.bool() { integer(rng) as f32 } else { special[rng.usize(..special.len())] }
}

fn copy<T: Message + Default>(message: &T) -> T {
    T::decode(&message.encode_to_vec()[..]).unwrap()
}

fn change_list<T>(list: &mut Vec<T>, rng: &mut Rng, mut new: impl FnMut(&mut Rng) -> T) {
    match (rng.u8(..10), list.len()) {
        (0, len) | (_, len @ 0) => list.insert(rng.usize(..=len), new(rng)),
        (1, len) => drop(list.remove(rng.usize(..len))),
        (2, len) => list.swap(rng.usize(..len), rng.usize(..len)),
        (3, _) => list.fill_with(|| new(rng)),
        (_, len) => list[rng.usize(..len)] = new(rng),
    }
}

fn change_attribute(attribute: &mut Attribute, rng: &mut Rng) -> Option<()> {
    match attribute.kind {
        Attribute::INT => attribute.i = Some(integer(rng)),
        Attribute::FLOAT => attribute.f = Some(real(rng)),
        Attribute::INTS => change_list(&mut attribute.ints, rng, integer),
        Attribute::FLOATS => change_list(&mut attribute.floats, rng, real),
        Attribute::STRING => change_list(&mut attribute.s, rng, |rng| b"ijkb.,-> "[rng.usize(..9)]),
        Attribute::STRINGS => change_list(&mut attribute.strings, rng, |_| b"Relu".into()),
        Attribute::TENSOR => change_tensor(attribute.t.as_mut()?, rng)?,
        _ => change_graph(attribute.g.as_mut()?, rng)?,
    }
    Some(())
}

fn value_of(tensor: &proto::Tensor) -> Option<Tensor> {
    Tensor::from_onnx_bytes(&tensor.encode_to_vec()).ok().map(|(_, value)| value)
}

/// The values repeat to fill the new shape, which may be huge if it is empty.
fn reshape(tensor: &mut proto::Tensor, dims: Vec<i64>) -> Option<()> {
    let value = value_of(tensor)?;
    let bytes = dims.iter().try_fold(value.dtype().size(), |bytes, &size| bytes.checked_mul(size.try_into().ok()?));
    let source = if value.bytes().is_empty() { &[0] } else { value.bytes() };
    let raw_data = source.iter().copied().cycle().take(bytes.filter(|&bytes| bytes <= 4096)?).collect();
    *tensor = proto::Tensor { dims, raw_data, ..stored(&tensor.name, &value) };
    Some(())
}

fn retype(tensor: &mut proto::Tensor, dtype: DType) -> Option<()> {
    *tensor = stored(&tensor.name, &value_of(tensor)?.cast(dtype).ok()?);
    Some(())
}

fn change_tensor(tensor: &mut proto::Tensor, rng: &mut Rng) -> Option<()> {
    let mut dims = tensor.dims.clone();
    match rng.u8(..8) {
        0 => retype(tensor, rng.choice(DType::ALL)?),
        1..4 => {
            change_list(&mut dims, rng, integer);
            reshape(tensor, dims)
        }
        _ => {
            let mut value = value_of(tensor)?;
            let new = match value.dtype().is_float() {
                true => Tensor::from_slice(&[], &[real(rng)]),
                false => Tensor::from_slice(&[], &[integer(rng)]),
            };
            let new = new.ok()?.cast(value.dtype()).ok()?;
            rng.choice(value.bytes_mut().chunks_exact_mut(new.bytes().len()))?.copy_from_slice(new.bytes());
            *tensor = stored(&tensor.name, &value);
            Some(())
        }
    }
}

/// Puts nodes before one of a node's inputs, so that it reads a view, a computed tensor or a huge one.
fn prepend(graph: &mut Graph, rng: &mut Rng) -> Option<()> {
    let (a, b, new) = (integer(rng), integer(rng), format!("t{}", rng.u16(..)));
    let node = rng.choice(&mut graph.node)?;
    let input = rng.choice(&mut node.input)?;
    let call = match rng.u8(..8) {
        0 => "Transpose @".into(),
        1 => format!("Slice @ [{a}] [{b}] [{}] [{}]", rng.i8(-3..3), integer(rng)),
        2 => format!("Expand @ [{a},1,1]"),
        3 => format!("Expand @ [{a},{b},1,1]"),
        4 => format!("Concat @ @ axis={}", rng.i8(-3..3)),
        5 => format!("Unsqueeze @ [{}]", rng.i8(-3..3)),
        6 => "Add @ @".into(),
        _ => "Relu @".into(),
    };
    let mut added = Model::new(0).nodes(&format!("{new} = {call}")).0.graph?;
    let rename = |name: &mut String| *name = if name == "@" { input.clone() } else { format!("{new}{name}") };
    added.node[0].input.iter_mut().chain(added.initializer.iter_mut().map(|weight| &mut weight.name)).for_each(rename);
    *input = new;
    graph.node.append(&mut added.node);
    graph.initializer.append(&mut added.initializer);
    Some(())
}

/// Adds another input of the corpus, and lets it read one of the outputs.
fn append(graph: &mut Graph, rng: &mut Rng) -> Option<()> {
    let bytes = fs::read(format!("corpus/{}", rng.u16(..2500))).ok()?;
    let (mut other, suffix) = (proto::Model::decode(&bytes[..]).ok()?.graph?, rng.lowercase());
    let names = other.node.iter_mut().flat_map(|node| node.input.iter_mut().chain(&mut node.output));
    let names = names.chain(other.initializer.iter_mut().map(|weight| &mut weight.name));
    let names = names.chain(other.input.iter_mut().chain(&mut other.output).map(|port| &mut port.name));
    names.filter(|name| !name.is_empty()).for_each(|name| name.push(suffix));
    *other.node.first_mut()?.input.first_mut()? = graph.output.pop()?.name;
    graph.merge(&other.encode_to_vec()[..]).ok()
}

fn change_graph(graph: &mut Graph, rng: &mut Rng) -> Option<()> {
    let made = graph.node.iter().flat_map(|node| &node.output);
    let names = Vec::from_iter(made.chain(graph.initializer.iter().map(|weight| &weight.name)).cloned());
    let any_name = |rng: &mut Rng| names.get(rng.usize(..=names.len())).cloned().unwrap_or_default();
    let node = rng.choice(&mut graph.node)?;
    match rng.u8(..32) {
        0..7 => change_attribute(rng.choice(&mut node.attribute)?, rng)?,
        7..10 => {
            let known = VOCABULARY.iter().find(|known| known.op_type == node.op_type)?;
            let mut new = copy(rng.choice(&known.attribute)?);
            rng.bool().then(|| change_attribute(&mut new, rng));
            node.attribute.retain(|old| old.name != new.name);
            node.attribute.push(new);
        }
        10 => drop(node.attribute.remove(rng.choice(0..node.attribute.len())?)),
        11 => node.op_type = rng.choice(&*VOCABULARY)?.op_type.clone(),
        12 | 13 => change_list(&mut node.input, rng, any_name),
        14 => {
            let name = format!("o{}", rng.u8(..));
            node.output.push(name.clone());
            graph.output.push(proto::ValueInfo { name, value_type: None });
        }
        15 => change_list(&mut graph.output, rng, |rng| proto::ValueInfo { name: any_name(rng), value_type: None }),
        16 | 17 => {
            let name = rng.choice(&graph.initializer)?.name.clone();
            let was_input = graph.input.extract_if(.., |port| port.name == name).count() > 0;
            graph.input.extend((!was_input).then_some(proto::ValueInfo { name, value_type: None }));
        }
        18..21 => {
            // The same change to all tensors keeps them fitting each other.
            let dims = &rng.choice(&graph.initializer)?.dims;
            let (old, new) = (*rng.choice(dims)?, integer(rng));
            for weight in &mut graph.initializer {
                reshape(weight, weight.dims.iter().map(|&size| if size == old { new } else { size }).collect());
            }
        }
        21 => {
            let (old, new) = (rng.choice(&graph.initializer)?.data_type, rng.choice(DType::ALL)?);
            graph.initializer.iter_mut().filter(|it| it.data_type == old).try_for_each(|it| retype(it, new))?;
        }
        22 | 23 => prepend(graph, rng)?,
        24 => append(graph, rng)?,
        _ => change_tensor(rng.choice(&mut graph.initializer)?, rng)?,
    }
    Some(())
}

pub fn mutate(input: &[u8], rng: &mut Rng) -> Option<Vec<u8>> {
    let mut model = proto::Model::decode(input).ok()?;
    match rng.u8(..32) {
        0 | 1 => return None,
        2 => model.ir_version = rng.i64(0..4),
        3 => rng.choice(&mut model.opset_import)?.version = rng.i64(1..28),
        _ => (0..20).find_map(|_| change_graph(model.graph.as_mut()?, rng))?,
    }
    Some(model.encode_to_vec())
}
