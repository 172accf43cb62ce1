//! Answers and vectors on disk. Each file appears whole or not at all, and any of them may be deleted.

use std::collections::HashMap;
use std::os::unix::fs::FileExt;
use std::path::PathBuf;

use okf_stream::user_cache::{self, keep};
use okf_text::hash::sha256;

/// The hexadecimal hash in front of each stored vector.
const KEY_LENGTH: usize = 64;

/// The part of the cache that belongs to one model on one server.
pub struct Cache(Option<PathBuf>);

impl Cache {
    pub fn open(identity: &str, is_wanted: bool) -> Cache {
        let top = user_cache::folder();
        Cache(
            top.filter(|_| is_wanted)
                .map(|top| top.join(&sha256(identity)[..16])),
        )
    }

    fn answer_path(&self, question: &str) -> Option<PathBuf> {
        let key = sha256(question);
        Some(
            self.0
                .as_ref()?
                .join("answers")
                .join(&key[..2])
                .join(&key[2..]),
        )
    }

    pub fn answer(&self, question: &str) -> Option<String> {
        std::fs::read_to_string(self.answer_path(question)?).ok()
    }

    pub fn keep_answer(&self, question: &str, answer: &str) {
        if let Some(path) = self.answer_path(question) {
            keep(&path, answer.as_bytes());
        }
    }

    /// Lists the stored vectors. A file holds those of one call: their length, then each after its key.
    pub fn vectors(&self) -> Vectors {
        let mut vectors = Vectors {
            folder: self.0.as_ref().map(|top| top.join("vectors")),
            files: Vec::new(),
            places: HashMap::new(),
        };
        for entry in vectors
            .folder
            .iter()
            .flat_map(std::fs::read_dir)
            .flatten()
            .flatten()
        {
            let bytes = std::fs::read(entry.path()).unwrap_or_default();
            let Some((length, stored)) = bytes.split_first_chunk() else {
                continue;
            };
            let size = u32::from_le_bytes(*length) as usize * 4;
            for (index, stored) in stored.chunks_exact(KEY_LENGTH + size).enumerate() {
                let offset = 4 + index * stored.len() + KEY_LENGTH;
                vectors.places.insert(
                    stored[..KEY_LENGTH].into(),
                    (vectors.files.len(), offset as u64),
                );
            }
            vectors.files.push((entry.path(), size));
        }
        vectors
    }
}

/// Where each stored vector is. The vectors themselves stay on disk.
pub struct Vectors {
    folder: Option<PathBuf>,
    /// Each file, with the bytes in one of its vectors.
    files: Vec<(PathBuf, usize)>,
    places: HashMap<Box<[u8]>, (usize, u64)>,
}

impl Vectors {
    pub fn get(&self, text: &str) -> Option<Vec<f32>> {
        let (file, offset) = *self.places.get(sha256(text).as_bytes())?;
        let (path, size) = &self.files[file];
        let mut bytes = vec![0; *size];
        std::fs::File::open(path)
            .ok()?
            .read_exact_at(&mut bytes, offset)
            .ok()?;
        Some(
            bytes
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes)
                .collect(),
        )
    }

    /// Stores vectors of one length.
    pub fn keep(&self, texts: &[&str], vectors: &[Vec<f32>]) {
        let Some((folder, first)) = self.folder.as_ref().zip(vectors.first()) else {
            return;
        };
        let mut bytes = (first.len() as u32).to_le_bytes().to_vec();
        for (text, vector) in texts.iter().zip(vectors) {
            bytes.extend(
                sha256(text)
                    .bytes()
                    .chain(vector.iter().flat_map(|number| number.to_le_bytes())),
            );
        }
        keep(&folder.join(sha256(&bytes)), &bytes);
    }
}
