//! Cutting a repository into the parts that each deserve a page.
//!
//! Folders come first, since they are what the authors meant. Only a folder with too many files of its own is cut
//! further, where its files lean least on each other.

use std::collections::BTreeMap;

use okf_text::paths;

use crate::Repository;

/// Files that belong together.
pub struct Part {
    /// The folder that holds them all.
    pub folder: String,
    /// Their places in the repository, the highest in rank first.
    pub files: Vec<usize>,
    pub rank: f32,
}

struct Cutter<'a> {
    repository: &'a Repository,
    /// The most bytes that a writer is asked to explain in one page.
    largest: usize,
    parts: Vec<Part>,
}

/// The parts, the highest in rank first. Tests are in none.
pub fn of(repository: &Repository) -> Vec<Part> {
    let files: Vec<usize> = (0..repository.files.len())
        .filter(|at| !repository.files[*at].is_test())
        .collect();
    let mut cutter = Cutter {
        repository,
        largest: 0,
        parts: Vec::new(),
    };
    // In steps, so that the parts stay as they are while the code grows.
    cutter.largest = [40_000, 80_000, 200_000]
        [[200_000, 800_000].partition_point(|step| *step < cutter.bytes(&files))];
    let rest = cutter.cut("", files);
    cutter.add(rest);
    cutter.parts.sort_by(|a, b| b.rank.total_cmp(&a.rank));
    cutter.parts
}

impl Cutter<'_> {
    /// A huge file counts for less than its size, so that it still has company.
    fn bytes(&self, files: &[usize]) -> usize {
        let most = if self.largest == 0 {
            usize::MAX
        } else {
            self.largest * 3 / 5
        };
        files
            .iter()
            .map(|at| self.repository.files[*at].bytes.min(most))
            .sum()
    }

    fn is_slight(&self, files: &[usize]) -> bool {
        files.len() < 2 || self.bytes(files) < self.largest / 12
    }

    fn add(&mut self, mut files: Vec<usize>) {
        let all = &self.repository.files;
        files.sort_by(|a, b| all[*b].rank.total_cmp(&all[*a].rank));
        let Some(first) = files.first() else { return };
        let holds_all = |folder: &&str| {
            files
                .iter()
                .all(|at| paths::is_within(&all[*at].path, folder))
        };
        let folder = paths::folders_above(&all[*first].path)
            .find(holds_all)
            .unwrap_or_default()
            .to_owned();
        self.parts.push(Part {
            folder,
            rank: files.iter().map(|at| all[*at].rank).sum(),
            files,
        });
    }

    /// Makes parts of the files below a folder. Gives back what is too slight for one.
    fn cut(&mut self, folder: &str, files: Vec<usize>) -> Vec<usize> {
        if self.is_slight(&files) {
            return files;
        }
        if self.bytes(&files) <= self.largest {
            self.add(files);
            return Vec::new();
        }
        let (mut own, mut inner) = (Vec::new(), BTreeMap::<&str, Vec<usize>>::new());
        for at in files {
            match paths::folders_above(&self.repository.files[at].path)
                .take_while(|it| *it != folder)
                .last()
            {
                Some(below) => inner.entry(below).or_default().push(at),
                None => own.push(at),
            }
        }
        for (below, files) in inner {
            own.extend(self.cut(below, files));
        }
        if self.is_slight(&own) {
            return own;
        }
        self.clusters(own)
            .into_iter()
            .for_each(|cluster| self.add(cluster));
        Vec::new()
    }

    /// Joins files along their strongest ties while the result is not too large, and then pools what is left over.
    fn clusters(&self, files: Vec<usize>) -> Vec<Vec<usize>> {
        if self.bytes(&files) <= self.largest {
            return vec![files];
        }
        let all = &self.repository.files;
        let mut cluster_of: BTreeMap<usize, usize> = files.iter().copied().zip(0..).collect();
        let mut clusters: Vec<Vec<usize>> = files.iter().map(|at| vec![*at]).collect();
        let uses = || {
            files.iter().flat_map(|from| {
                all[*from]
                    .uses
                    .iter()
                    .map(move |it| (*from, it.file, it.weight))
            })
        };
        let mut totals = BTreeMap::<usize, f32>::new();
        for (from, to, weight) in uses() {
            [from, to]
                .into_iter()
                .for_each(|at| *totals.entry(at).or_default() += weight);
        }
        // A tie to a file that everything uses says little.
        let strength = |(from, to, weight): (usize, usize, f32)| {
            (weight / (totals[&from] * totals[&to]).sqrt(), from, to)
        };
        let mut ties: Vec<_> = uses()
            .filter(|(_, to, _)| cluster_of.contains_key(to))
            .map(strength)
            .collect();
        ties.sort_by(|a, b| b.0.total_cmp(&a.0));
        for (_, from, to) in ties {
            let (kept, joined) = (cluster_of[&from], cluster_of[&to]);
            if kept != joined
                && self.bytes(&clusters[kept]) + self.bytes(&clusters[joined]) <= self.largest
            {
                let moved = std::mem::take(&mut clusters[joined]);
                cluster_of.extend(moved.iter().map(|at| (*at, kept)));
                clusters[kept].extend(moved);
            }
        }
        let (slight, mut whole): (Vec<_>, Vec<_>) =
            clusters.into_iter().partition(|it| self.is_slight(it));
        let mut pool = Vec::new();
        for file in slight.into_iter().flatten() {
            pool.push(file);
            whole.extend((self.bytes(&pool) > self.largest).then(|| std::mem::take(&mut pool)));
        }
        match whole
            .iter_mut()
            .min_by_key(|it| self.bytes(it))
            .filter(|_| self.is_slight(&pool))
        {
            Some(smallest) => smallest.extend(pool),
            None => whole.push(pool),
        }
        whole
    }
}
