//! Compresses and decompresses a file's blocks on a given number of threads.
//!
//! The crate's own `from_buffered` and `to_buffered` take either one thread or all that the machine has.

use std::io::Cursor;
use std::sync::Mutex;

use anyhow::{Result, ensure};
use exr::block::UncompressedBlock;
use exr::block::writer::ChunksWriter;
use exr::image::read::image::LayersReader;
use exr::image::write::layers::{LayersWriter, WritableLayers};
use exr::prelude::{FlatImage, Image, ReadChannels, ReadLayers, Vec2};
use rayon::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};
use tachy::denoise::MAX_SIDE;

use super::Part;

/// Otherwise the decoder leaves the missing part of a file black, and reports nothing.
const PEDANTIC: bool = true;

/// The caller sleeps while the pool works.
fn pool(threads: usize) -> Result<ThreadPool> {
    Ok(ThreadPoolBuilder::new().num_threads(threads).build()?)
}

pub fn decode(bytes: &[u8], threads: usize) -> Result<FlatImage> {
    let file = exr::block::read(Cursor::new(bytes), PEDANTIC)?;
    let meta = file.meta_data().clone();
    // The decoder allocates whatever a header claims.
    for header in &meta.headers {
        let Vec2(width, height) = header.layer_size;
        ensure!(width.max(height) <= MAX_SIDE, "it claims {width}x{height} pixels, but a side has at most {MAX_SIDE}");
    }
    let wanted = exr::prelude::read().no_deep_data().largest_resolution_level().all_channels().all_layers();
    let layers = wanted.create_layers_reader(&meta.headers)?;
    let chunks = file.filter_chunks(PEDANTIC, |meta, tile, block| layers.filter_block(meta, tile, block))?;
    let layers = Mutex::new(layers);
    pool(threads)?.install(|| {
        chunks.par_bridge().try_for_each(|chunk| {
            let block = UncompressedBlock::decompress_chunk(chunk?, &meta, PEDANTIC)?;
            layers.lock().expect("a panic ends the command").read_block(&meta.headers, block)
        })
    })?;
    let layer_data = layers.into_inner().expect("a panic ends the command").into_layers();
    Ok(Image { attributes: meta.headers[0].shared_attributes.clone(), layer_data })
}

pub fn encode(image: &Image<Part>, threads: usize) -> Result<Vec<u8>> {
    let headers = image.layer_data.infer_headers(&image.attributes);
    let (part, pool, mut file) = (image.layer_data.create_writer(&headers), pool(threads)?, Cursor::new(Vec::new()));
    exr::block::write(&mut file, headers, true, |meta, writer| {
        let compress = |(position, index)| {
            let block = UncompressedBlock { index, data: part.extract_uncompressed_block(&meta.headers, index) };
            Ok((position, block.compress_to_chunk(&meta.headers)?))
        };
        let blocks = Vec::from_iter(meta.enumerate_ordered_header_block_indices());
        let chunks: exr::error::Result<Vec<_>> = pool.install(|| blocks.into_par_iter().map(compress).collect());
        chunks?.into_iter().try_for_each(|(position, chunk)| writer.write_chunk(position, chunk))
    })?;
    Ok(file.into_inner())
}
