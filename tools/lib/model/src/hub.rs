//! Finding the folder of a local model, and fetching it from a Hugging Face hub the first time.
//!
//! A model is kept as `models/OWNER/NAME/REVISION/` in the user's cache. The file `revision` beside that folder is
//! written last, so a download that was cut off is never taken for a model.

use std::fs::File;
use std::io::{Read, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use indicatif::{HumanBytes, ProgressBar, ProgressStyle};
use okf_infer::{NEEDED_FILES, OPTIONAL_FILES, WEIGHTS_FILE};
use okf_stream::{note, user_cache};
use okf_text::hash::sha256;
use sha2::Digest;

use crate::endpoint::{is_on_this_machine, variable};
use crate::http::agent_config;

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
    agent: ureq::Agent,
    address: String,
    model: &'a str,
}

/// Downloads a model, after saying what and how much.
pub fn fetch(name: &str) -> Result<Stored> {
    let home = home_of(name)?;
    ensure!(
        variable("HF_HUB_OFFLINE").is_none_or(|it| it == "0"),
        "{name} has not been downloaded, and HF_HUB_OFFLINE is set"
    );
    std::fs::create_dir_all(&home).with_context(|| home.display().to_string())?;
    // Of several processes that start together, one downloads and the others wait.
    let lock = File::create(home.join("lock"))?;
    lock.lock()?;
    if let Some(stored) = find(name)? {
        return Ok(stored);
    }
    let hub = Hub::new(name);
    let files = hub.list().with_context(|| {
        format!("cannot download {name}; `local:FOLDER` takes a copy of your own")
    })?;
    let revision = files[0].revision.clone();
    let total = files.iter().filter_map(|file| file.size).sum();
    note(format!(
        "downloading {name} ({}) from {} into {}, once",
        HumanBytes(total),
        hub.address,
        home.display()
    ));
    let style = ProgressStyle::with_template("{wide_bar} {bytes}/{total_bytes} {eta}")?;
    let progress = ProgressBar::new(total).with_style(style);
    let folder = home.join(&revision);
    for file in &files {
        hub.download(file, &folder, &progress)
            .with_context(|| format!("cannot download {} of {name}", file.name))?;
    }
    progress.finish_and_clear();
    user_cache::keep(&home.join("revision"), revision.as_bytes());
    Ok(Stored { folder, revision })
}

impl Hub<'_> {
    fn new(model: &str) -> Hub<'_> {
        let address = variable("HF_ENDPOINT").unwrap_or_else(|| "https://huggingface.co".into());
        let config = agent_config(is_on_this_machine(&address))
            .max_redirects(5)
            .timeout_recv_response(Some(Duration::from_secs(300)));
        Hub {
            agent: config.build().into(),
            address: address.trim_end_matches('/').to_owned(),
            model,
        }
    }

    fn url(&self, revision: &str, file: &str) -> String {
        format!("{}/{}/resolve/{revision}/{file}", self.address, self.model)
    }

    /// The token is not passed on in a redirect.
    fn signed<B>(request: ureq::RequestBuilder<B>) -> ureq::RequestBuilder<B> {
        match variable("HF_TOKEN") {
            Some(token) => request.header("authorization", format!("Bearer {token}")),
            None => request,
        }
    }

    /// The first answer says at which commit `main` is, and the other files are taken from that.
    fn list(&self) -> Result<Vec<Listed>> {
        let mut files: Vec<Listed> = Vec::new();
        for name in NEEDED_FILES.into_iter().chain(OPTIONAL_FILES) {
            let wanted = files.first().map_or("main", |first| &first.revision);
            let request = Hub::signed(self.agent.head(self.url(wanted, name)));
            let response = request.config().max_redirects(0).build().call()?;
            match response.status().as_u16() {
                200..400 => {}
                403 | 404 if OPTIONAL_FILES.contains(&name) => continue,
                status => bail!("{} answered {status} for its {name}", self.address),
            }
            let header = |name: &str| {
                let value = response.headers().get(name)?.to_str().ok()?;
                Some(value.trim_matches('"').to_owned())
            };
            let is_hash = |text: &str, length: usize| {
                text.len() == length && text.bytes().all(|it| it.is_ascii_hexdigit())
            };
            let known = files.first().map(|first| first.revision.clone());
            let revision = known.or_else(|| header("x-repo-commit"));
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

    fn download(&self, file: &Listed, folder: &Path, progress: &ProgressBar) -> Result<()> {
        let response = Hub::signed(self.agent.get(self.url(&file.revision, file.name))).call()?;
        let status = response.status();
        ensure!(status == 200, "the hub answered {status}");
        let path = folder.join(file.name);
        std::fs::create_dir_all(path.parent().unwrap_or(folder))?;
        let mut written = File::create(path)?;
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
        Ok(written.sync_all()?)
    }
}
