//! Answers and vectors on disk. Each file appears whole or not at all, and any of them may be deleted.

use std::collections::HashMap;
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use okf_stream::parallel;
use okf_stream::user_cache::{self, keep};
use okf_text::hash::sha256;

/// The hexadecimal hash in front of each stored vector.
const KEY_LENGTH: usize = 64;
/// How much of a key is held in memory to find its vector.
const KEY_START: usize = 16;

/// The part of the cache that belongs to one model on one server.
pub struct Cache(Option<PathBuf>);

impl Cache {
    pub fn open(identity: &str, is_wanted: bool) -> Cache {
        let top = user_cache::folder().filter(|_| is_wanted);
        Cache(top.map(|top| top.join(&sha256(identity)[..16])))
    }

    fn answer_path(&self, question: &str) -> Option<PathBuf> {
        let key = sha256(question);
        let answers = self.0.as_ref()?.join(user_cache::ANSWERS);
        Some(answers.join(&key[..2]).join(&key[2..]))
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
        let folder = self.0.as_ref().map(|top| top.join(user_cache::VECTORS));
        let entries = folder.iter().flat_map(std::fs::read_dir).flatten();
        let paths: Vec<PathBuf> = entries.flatten().map(|entry| entry.path()).collect();
        let mut vectors = Vectors {
            folder,
            files: Vec::new(),
            places: HashMap::new(),
        };
        let listed = parallel::map_apart(&paths, |path| (path.clone(), contents_of(path)));
        for (path, contents) in listed {
            let Some((length, keys)) = contents.split_first_chunk() else {
                continue;
            };
            let file = vectors.files.len();
            for (index, key) in keys.as_chunks().0.iter().enumerate() {
                vectors.places.insert(*key, (file, index));
            }
            vectors.files.push((path, vector_size(length)));
        }
        vectors
    }
}

/// The bytes in one vector, from the length with which its file starts.
fn vector_size(length: &[u8; 4]) -> usize {
    u32::from_le_bytes(*length) as usize * 4
}

/// The length of the vectors in a file, and how each one's key starts. That is kept beside the file, so that one query
/// does not cost the reading of every vector.
fn contents_of(path: &Path) -> Vec<u8> {
    let folder = path
        .parent()
        .unwrap_or(path)
        .with_file_name(user_cache::VECTOR_KEYS);
    let kept = folder.join(path.file_name().unwrap_or_default());
    std::fs::read(&kept).unwrap_or_else(|_| {
        let bytes = std::fs::read(path).unwrap_or_default();
        let Some((length, stored)) = bytes.split_first_chunk() else {
            return Vec::new();
        };
        let entries = stored.chunks_exact(KEY_LENGTH + vector_size(length));
        let mut contents = length.to_vec();
        contents.extend(entries.flat_map(|entry| &entry[..KEY_START]));
        keep(&kept, &contents);
        contents
    })
}

/// Where each stored vector is. The vectors themselves stay on disk.
pub struct Vectors {
    folder: Option<PathBuf>,
    /// Each file, with the bytes in one of its vectors.
    files: Vec<(PathBuf, usize)>,
    /// By the start of each key: its file, and its place in that.
    places: HashMap<[u8; KEY_START], (usize, usize)>,
}

impl Vectors {
    pub fn get(&self, text: &str) -> Option<Vec<f32>> {
        let key = sha256(text);
        let start = key.as_bytes().first_chunk::<KEY_START>()?;
        let (file, index) = *self.places.get(start)?;
        let (path, size) = &self.files[file];
        let file = std::fs::File::open(path).ok()?;
        let length = KEY_LENGTH + size;
        // A damaged list may claim any length.
        let mut bytes = vec![0; length.min(file.metadata().ok()?.len() as usize)];
        let offset = (4 + index * length) as u64;
        file.read_exact_at(&mut bytes, offset).ok()?;
        let (numbers, _) = bytes.strip_prefix(key.as_bytes())?.as_chunks();
        Some(numbers.iter().copied().map(f32::from_le_bytes).collect())
    }

    /// Stores vectors of one length.
    pub fn keep(&self, texts: &[String], vectors: &[Vec<f32>]) {
        let Some((folder, first)) = self.folder.as_ref().zip(vectors.first()) else {
            return;
        };
        let mut bytes = (first.len() as u32).to_le_bytes().to_vec();
        for (text, vector) in texts.iter().zip(vectors) {
            bytes.extend(sha256(text).bytes());
            bytes.extend(vector.iter().flat_map(|number| number.to_le_bytes()));
        }
        keep(&folder.join(sha256(&bytes)), &bytes);
    }
}
