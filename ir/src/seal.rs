//! A checksum on the bitcode that irmut writes. With it a corpus of many thousand files is known to
//! be intact without a child process for each. It is a well-formed block of an unassigned kind,
//! which LLVM's readers skip. It guards against accidents, not forgery.

const BLOCK_KIND: u64 = 105;

/// ENTER_SUBBLOCK, the kind, 2-bit abbreviation ids, and a length of two words.
const HEADER: u64 = 1 | BLOCK_KIND << 2 | 2 << 10 | 2 << 32;

fn block_for(code: &[u8]) -> [u8; 16] {
    let hash = xxhash_rust::xxh3::xxh3_64(code);
    // UNABBREV_RECORD, code 1, eight operands of five bits each; the last two bits are END_BLOCK.
    let record = (0..8).fold(3 | 1 << 2 | 8 << 8, |bits, i| bits | (hash >> (5 * i) & 31) << (14 + 6 * i));
    (u128::from(HEADER) | u128::from(record) << 64).to_le_bytes()
}

pub fn append(code: &mut Vec<u8>) {
    code.extend(block_for(code));
}

/// Whether `bytes` are bitcode just as irmut wrote it, which [`Module::parse`](crate::Module::parse) can be given.
pub fn is_sealed(bytes: &[u8]) -> bool {
    bytes.split_last_chunk().is_some_and(|(code, block)| *block == block_for(code))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Module;

    #[test]
    fn any_changed_byte_breaks_the_seal() {
        let code = Module::parse("define void @f() { ret void }").unwrap().to_bitcode();
        assert!(is_sealed(&code) && Module::parse(&code).is_ok());
        for at in 0..code.len() {
            let mut corrupt = code.clone();
            corrupt[at] ^= 4;
            assert!(!is_sealed(&corrupt), "byte {at}");
        }
    }
}
