//! Hashes data as a Merkle tree, so that a large part which many values share is hashed once.
//!
//! Journals hold these digests, so the bytes that are hashed must stay as they are.

use sha2::{Digest, Sha256};

use super::memo::Memo;
use crate::value::{Data, whole};

/// A part of fewer bytes is hashed again faster than it is remembered.
const REMEMBERED_BYTES: usize = 256;

#[derive(Default)]
pub(super) struct Digests {
    known: Memo<[u8; 32]>,
    /// How many bytes have been hashed.
    work: u64,
}

impl Digests {
    /// Hashes `data`. As with `==`, neither the order of keys counts nor whether a whole number is a float.
    pub fn of(&mut self, data: &Data) -> [u8; 32] {
        if let Some(digest) = self.known.get(data) {
            return *digest;
        }
        let mut hasher = Sha256::new();
        let work_before = self.work;
        match data {
            Data::List(items) => {
                hasher.update(b"[");
                for item in items.iter() {
                    self.add(&mut hasher, item);
                }
            }
            Data::Map(map) => {
                let mut entries: Vec<_> = map.iter().collect();
                entries.sort_unstable_by_key(|(key, _)| *key);
                hasher.update(b"{");
                for (key, value) in entries {
                    self.add_bytes(&mut hasher, b'k', key.as_bytes());
                    self.add(&mut hasher, value);
                }
            }
            Data::Str(text) => self.add_bytes(&mut hasher, b's', text.as_bytes()),
            scalar => self.add(&mut hasher, scalar),
        }
        let digest = hasher.finalize().into();
        let work = self.work - work_before;
        if work >= REMEMBERED_BYTES as u64 {
            self.known.insert(data, digest, work);
        }
        digest
    }

    fn add(&mut self, hasher: &mut Sha256, part: &Data) {
        match part {
            Data::Null => self.add_bytes(hasher, b'n', &[]),
            Data::Bool(bool) => self.add_bytes(hasher, b'b', &[u8::from(*bool)]),
            Data::Int(int) => self.add_bytes(hasher, b'i', &int.to_le_bytes()),
            Data::Float(float) => match whole(*float) {
                Some(int) => self.add_bytes(hasher, b'i', &int.to_le_bytes()),
                None => self.add_bytes(hasher, b'f', &float.to_le_bytes()),
            },
            Data::BigInt(int) => match int.to_u64() {
                Ok(exact) => self.add_bytes(hasher, b'u', &exact.to_le_bytes()),
                Err(_) => self.add_bytes(hasher, b'f', &int.to_f64().to_le_bytes()),
            },
            Data::Timestamp(instant) => {
                self.add_bytes(hasher, b't', &instant.unix_nanos().to_le_bytes())
            }
            Data::Duration(duration) => self.add_bytes(hasher, b'd', &duration.0.to_le_bytes()),
            Data::Str(text) if text.len() < REMEMBERED_BYTES => {
                self.add_bytes(hasher, b's', text.as_bytes())
            }
            Data::Str(_) | Data::List(_) | Data::Map(_) => {
                let digest = self.of(part);
                self.add_bytes(hasher, b'#', &digest);
            }
            Data::Opaque(_) => self.add(hasher, &super::shown(part)),
        }
    }

    fn add_bytes(&mut self, hasher: &mut Sha256, kind: u8, bytes: &[u8]) {
        hasher.update([kind]);
        hasher.update((bytes.len() as u64).to_le_bytes());
        hasher.update(bytes);
        self.work += 9 + bytes.len() as u64;
    }
}
