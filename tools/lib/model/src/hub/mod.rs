//! Finding the folder of a local model, and fetching it from a Hugging Face hub the first time.
//!
//! A model is kept as `models/OWNER/NAME/REVISION/` in the user's cache. The file `revision` beside that folder is
//! written last, so a download that was cut off is never taken for a model.

mod access;

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use okf_infer::{CARD_FILE, NEEDED_FILES, OPTIONAL_FILES, PROMPTS_FILE, WEIGHTS_FILE};
use okf_stream::{note, user_cache};
use okf_text::hash::sha256;
use sha2::Digest;
use ureq::http::Method;

use access::{Access, Response};

/// The files that may ask for prefixes. That of the prompts comes last, so that it vouches for both.
const PREFIX_FILES: [&str; 2] = [CARD_FILE, PROMPTS_FILE];

/// A model on disk.
pub struct Stored {
    pub folder: PathBuf,
    /// The hub's commit or, for a folder of the user's, a hash.
    pub revision: String,
}

/// The model of this name, if it needs no download.
pub fn find(name: &str) -> Result<Option<Stored>> {
    if Path::new(name).is_dir() {
        let revision = fingerprint(Path::new(name))
            .with_context(|| format!("{name} needs {}", NEEDED_FILES.join(", ")))?;
        return Ok(Some(Stored {
            folder: name.into(),
            revision,
        }));
    }
    let home = home_of(name)?;
    let Ok(revision) = std::fs::read_to_string(home.join("revision")) else {
        return Ok(None);
    };
    let folder = home.join(&revision);
    let is_whole = NEEDED_FILES.iter().all(|file| folder.join(file).is_file());
    Ok(is_whole.then_some(Stored { folder, revision }))
}

fn home_of(name: &str) -> Result<PathBuf> {
    let is_allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    let is_plain =
        |part: &str| part.starts_with(char::is_alphanumeric) && part.chars().all(is_allowed);
    let is_id = name
        .split_once('/')
        .is_some_and(|(owner, model)| is_plain(owner) && is_plain(model));
    ensure!(
        is_id,
        "`{name}` is neither a folder nor a Hugging Face id such as OWNER/NAME"
    );
    let cache =
        user_cache::folder().context("there is no cache folder for models; set OKF_CACHE_DIR")?;
    Ok(cache.join("models").join(name))
}

/// Hashing all the weights would take longer than most runs, so they are sampled.
fn fingerprint(folder: &Path) -> Result<String> {
    const SAMPLES: u64 = 256;
    let mut seen = std::fs::read(folder.join("config.json"))?;
    let tokenizer = folder.join("tokenizer.json").metadata()?;
    seen.extend(tokenizer.len().to_le_bytes());
    for file in OPTIONAL_FILES {
        seen.extend(std::fs::read(folder.join(file)).unwrap_or_default());
    }
    let weights = File::open(folder.join(WEIGHTS_FILE))?;
    let size = weights.metadata()?.len();
    for sample in 0..SAMPLES {
        let mut block = [0; 256];
        let length = weights.read_at(&mut block, size / SAMPLES * sample)?;
        seen.extend(&block[..length]);
    }
    Ok(sha256(seen)[..40].to_owned())
}

/// What the hub says of one file.
struct Listed {
    name: &'static str,
    revision: String,
    size: Option<u64>,
    /// Only large files are known by their SHA-256.
    hash: Option<String>,
}

struct Hub<'a> {
    access: Access,
    model: &'a str,
}

/// Downloads a model, after saying what and how much.
pub fn fetch(name: &str) -> Result<Stored> {
    let home = home_of(name)?;
    let hub = Hub::of(name).with_context(|| format!("{name} has not been downloaded"))?;
    let _lock = lock(&home)?;
    if let Some(stored) = find(name)? {
        return Ok(stored);
    }
    let names = [&NEEDED_FILES[..], &OPTIONAL_FILES, &PREFIX_FILES].concat();
    let files = hub.list(&names, None).with_context(|| {
        format!("cannot download {name}; `local:FOLDER` takes a copy of your own")
    })?;
    let revision = files[0].revision.clone();
    let total = files.iter().filter_map(|file| file.size).sum();
    note(format!(
        "downloading {name} ({}) from {} into {}, once",
        HumanBytes(total),
        hub.access.address,
        home.display()
    ));
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
    let folder = home.join(&revision);
    hub.download_all(&files, &folder, &ProgressBar::new(total).with_style(style))?;
    user_cache::keep(&home.join("revision"), revision.as_bytes());
    Ok(Stored { folder, revision })
}

/// Adds the files that name a model's prefixes to a download that was made without them.
pub fn fetch_prompts(name: &str, stored: &Stored) -> Result<()> {
    if Path::new(name).is_dir() || stored.folder.join(PROMPTS_FILE).is_file() {
        return Ok(());
    }
    let fetch = || {
        let (hub, _lock) = (Hub::of(name)?, lock(&home_of(name)?)?);
        let files = hub.list(&PREFIX_FILES, Some(&stored.revision))?;
        hub.download_all(&files, &stored.folder, &ProgressBar::hidden())
    };
    fetch().with_context(|| format!("the hub must be asked once which prefixes {name} wants"))
}

/// Of several processes that start together, one downloads and the others wait.
fn lock(home: &Path) -> Result<File> {
    std::fs::create_dir_all(home).with_context(|| home.display().to_string())?;
    let lock = File::create(home.join("lock"))?;
    lock.lock()?;
    Ok(lock)
}

impl Hub<'_> {
    fn of(model: &str) -> Result<Hub<'_>> {
        let access = Access::open()?;
        Ok(Hub { access, model })
    }

    fn ask(&self, method: &Method, revision: &str, file: &str) -> Result<Response> {
        let path = format!("{}/resolve/{revision}/{file}", self.model);
        self.access.ask(method, &path)
    }

    /// With no revision, the first answer says at which commit `main` is, and the other files are taken from that.
    fn list(&self, names: &[&'static str], revision: Option<&str>) -> Result<Vec<Listed>> {
        let mut files: Vec<Listed> = Vec::new();
        for &name in names {
            let known = revision.or(files.first().map(|first| first.revision.as_str()));
            let response = self.ask(&Method::HEAD, known.unwrap_or("main"), name)?;
            match response.status().as_u16() {
                200..400 => {}
                403 | 404 if !NEEDED_FILES.contains(&name) => continue,
                status => {
                    let (address, advice) = (&self.access.address, self.access.advice(status));
                    bail!("{address} answered {status} for its {name}{advice}")
                }
            }
            let header = |name: &str| {
                let value = response.headers().get(name)?.to_str().ok()?;
                Some(value.trim_matches('"').to_owned())
            };
            let is_hash = |text: &str, length: usize| {
                text.len() == length && text.bytes().all(|it| it.is_ascii_hexdigit())
            };
            let revision = known.map(str::to_owned).or_else(|| header(access::COMMIT));
            let revision = revision.filter(|revision| is_hash(revision, 40));
            let own_size = || header("content-length").filter(|_| response.status() == 200);
            let size = header("x-linked-size").or_else(own_size);
            let tag = header("x-linked-etag").or_else(|| header("etag"));
            files.push(Listed {
                name,
                revision: revision.context("the hub does not say which revision it has")?,
                size: size.and_then(|size| size.parse().ok()),
                hash: tag.filter(|tag| is_hash(tag, 64)),
            });
        }
        Ok(files)
    }

    /// A model with no file of prompts is given an empty one, which shows that the hub has been asked.
    fn download_all(&self, files: &[Listed], folder: &Path, progress: &ProgressBar) -> Result<()> {
        for file in files {
            self.download(file, folder, progress)
                .with_context(|| format!("cannot download {} of {}", file.name, self.model))?;
        }
        progress.finish_and_clear();
        if files.iter().all(|file| file.name != PROMPTS_FILE) {
            user_cache::keep(&folder.join(PROMPTS_FILE), b"{}");
        }
        Ok(())
    }

    fn download(&self, file: &Listed, folder: &Path, progress: &ProgressBar) -> Result<()> {
        let response = self.ask(&Method::GET, &file.revision, file.name)?;
        let status = response.status().as_u16();
        let advice = self.access.advice(status);
        ensure!(status == 200, "the hub answered {status}{advice}");
        let path = folder.join(file.name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let partial = path.with_extension("part");
        let mut written = File::create(&partial)?;
        let mut body = progress.wrap_read(response.into_body().into_reader());
        let mut hasher = sha2::Sha256::new();
        let mut block = vec![0; 1 << 20];
        while let length @ 1.. = body.read(&mut block)? {
            hasher.update(&block[..length]);
            written.write_all(&block[..length])?;
        }
        let size = written.metadata()?.len();
        let is_whole = match &file.hash {
            Some(hash) => *hash == hex::encode(hasher.finalize()),
            None => file.size.is_none_or(|listed| listed == size),
        };
        ensure!(is_whole, "it arrived damaged; try again");
        written.sync_all()?;
        Ok(std::fs::rename(partial, path)?)
    }
}
