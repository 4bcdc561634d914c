//! Cutting an image into overlapping tiles, as few as fit the memory.

use std::ops::Range;

use super::network::ALIGNMENT;
use crate::error::{Result, error};

/// The program holds the network once for each tile.
const MAX_TILES: usize = 1024;

/// How one side of the image is cut.
#[derive(Clone, Copy)]
struct Cut {
    side: usize,
    count: usize,
    /// The side of a tile, with its margins. The last one may be shorter.
    tile: usize,
    margin: usize,
}

/// A tile along one side.
#[derive(Clone)]
pub struct Piece {
    pub read: Range<usize>,
    /// The part that is far enough from the cuts.
    pub kept: Range<usize>,
}

impl Cut {
    /// `None` if fewer tiles of the same size would do.
    fn new(side: usize, count: usize, margin: usize) -> Option<Self> {
        let tile = (side + 2 * margin * (count - 1)).div_ceil(count).next_multiple_of(ALIGNMENT);
        let needed = count == 1 || (tile > 2 * margin && (count - 2) * (tile - 2 * margin) + tile < side);
        needed.then_some(Self { side, count, tile, margin })
    }

    fn pieces(self) -> impl Iterator<Item = Piece> + Clone {
        let Self { side, count, tile, margin } = self;
        (0..count).map(move |index| {
            let start = index * tile - index * 2 * margin;
            let first = if index == 0 { 0 } else { start + margin };
            let end = if index + 1 == count { side } else { start + tile - margin };
            Piece { read: start..side.min(start + tile), kept: first..end }
        })
    }

    fn computed(self) -> usize {
        self.side + 2 * self.margin * (self.count - 1)
    }
}

/// The cuts of the height and of the width.
#[derive(Clone, Copy)]
pub struct Tiling([Cut; 2]);

impl Tiling {
    pub fn whole(size: [usize; 2]) -> Self {
        Self(size.map(|side| Cut::new(side, 1, 0).expect("one tile always serves")))
    }

    pub fn counts(self) -> [usize; 2] {
        self.0.map(|cut| cut.count)
    }

    pub fn tile_pixels(self) -> usize {
        self.0[0].tile * self.0[1].tile
    }

    /// The rows and columns of each tile.
    pub fn tiles(self) -> impl Iterator<Item = [Piece; 2]> {
        self.0[0].pieces().flat_map(move |rows| self.0[1].pieces().map(move |columns| [rows.clone(), columns]))
    }

    /// The least that it can need, if `other` needs `bytes`. Memory grows no faster than a tile's sides.
    fn least_bytes(self, other: Self, bytes: usize) -> usize {
        let shrink =
            |bytes: u128, (ours, theirs): (&Cut, Cut)| bytes * ours.tile.min(theirs.tile) as u128 / theirs.tile as u128;
        self.0.iter().zip(other.0).fold(bytes as u128, shrink) as usize
    }

    /// Finds the tiling that computes the fewest pixels within `cap`. `attempt` gives a result, and its memory.
    pub fn search<T>(
        size: [usize; 2],
        margin: usize,
        cap: usize,
        mut attempt: impl FnMut(Self) -> Result<(T, usize)>,
    ) -> Result<(Self, T, usize)> {
        let cuts = |side, most| (1..=most).filter_map(move |count| Cut::new(side, count, margin));
        let across = |rows: Cut| cuts(size[1], MAX_TILES / rows.count).map(move |columns| (Self([rows, columns]), 0));
        // Each with the least that it is known to need.
        let mut tilings = Vec::from_iter(cuts(size[0], MAX_TILES).flat_map(across));
        tilings.sort_by_key(|(Self([rows, columns]), _)| rows.computed() * columns.computed());
        while let Some(&(tiling, _)) = tilings.iter().find(|(_, least)| *least <= cap) {
            let (result, bytes) = attempt(tiling)?;
            if bytes <= cap {
                return Ok((tiling, result, bytes));
            }
            tilings.iter_mut().for_each(|(other, least)| *least = other.least_bytes(tiling, bytes).max(*least));
        }
        let ([height, width], least) = (size, tilings.iter().map(|(_, least)| *least).min().unwrap_or(0));
        Err(error!(MemoryError, "{width}x{height} pixels need {least} bytes or more even in tiles; the cap is {cap}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn pieces_are_aligned_keep_their_margins_and_cover_the_side_once() {
        for (side, count) in (1..1500).flat_map(|side| (1..12).map(move |count| (side, count))) {
            let Some(cut) = Cut::new(side, count, 96) else { continue };
            let end = cut.pieces().fold(0, |next, Piece { read, kept }| {
                assert!(kept.start == next && !kept.is_empty() && read.len() <= cut.tile, "{side} in {count}");
                assert!(read.start % ALIGNMENT == 0 && (read.end == side || read.len() % ALIGNMENT == 0));
                assert!(read.start == 0 || read.start + 96 <= kept.start);
                assert!(kept.end == side || kept.end + 96 <= read.end);
                kept.end
            });
            assert_eq!(end, side);
        }
    }

    #[test]
    fn the_search_wastes_least_and_tries_few() {
        let search = |cap, bytes: fn(Tiling) -> usize| {
            let mut tried = 0;
            let found = Tiling::search([2160, 3840], 96, cap, |tiling| Ok((tried += 1, bytes(tiling))));
            found.map(|(tiling, ..)| (tiling.counts(), tried))
        };
        assert_eq!(search(usize::MAX, Tiling::tile_pixels).unwrap(), ([1, 1], 1));
        assert_eq!(search(2160 * 2016, Tiling::tile_pixels).unwrap(), ([1, 2], 2));
        assert_eq!(search(1_700_000, Tiling::tile_pixels).unwrap(), ([2, 3], 2));
        let (counts, tried) = search(1200, |tiling| tiling.0[1].tile).unwrap();
        assert!(counts == [1, 4] && tried <= 6, "{counts:?} after {tried}");
        assert!(search(1000, Tiling::tile_pixels).unwrap_err().message().contains("the cap is 1000"));
    }
}
