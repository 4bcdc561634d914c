//! A reversible change to SPIR-V that makes it a third smaller once compressed. `build.rs` includes this file too.

/// How far back compression looks, which is past the dictionary from the end of a module.
pub const WINDOW_BYTES: u32 = 512 << 10;
/// What comes before a module's first instruction.
pub const HEADER_WORDS: usize = 5;

/// Exchanges the IDs near the last result with their distances from it, so that repeated code looks the same.
///
/// `is_done` says whether `words` have been through this already, which it then undoes.
pub fn exchange(words: &mut [u32], is_done: bool) {
    const WINDOW: u32 = 256;
    /// Where distances start. No window of IDs reaches it.
    const DISTANCES: u32 = 2 << 16;
    let (mut rest, mut first) = (&mut words[HEADER_WORDS..], 0);
    while let Some(&head) = rest.first() {
        let (instruction, ids) = (rest.split_off_mut(..(head >> 16) as usize).expect("it is whole"), first);
        for (index, word) in instruction.iter_mut().enumerate().skip(1) {
            let given = *word;
            for (from, to) in [(ids, DISTANCES), (DISTANCES, ids)] {
                *word = if (from..from + WINDOW).contains(&given) { given - from + to } else { *word };
            }
            // Most instructions have their result here.
            if index == 2 {
                first = (if is_done { *word } else { given } % (1 << 16)).saturating_sub(WINDOW / 2);
            }
        }
    }
}
