//! The score of each symbol for a question: BM25 of its own words and of its whole file, and what points at it.

use okf_outline::kinds;
use okf_text::analyse::{self, SATURATION};
use okf_text::identifiers;
use rustc_hash::FxHashMap;

use super::index::{IN_NAME, IN_OUTER, IS_NAME};
use super::pointers::Pointer;
use super::subjects::Subject;
use super::{Code, Query};

pub fn k(name: &str, usual: f32) -> f32 {
    static ALL: std::sync::LazyLock<FxHashMap<String, f32>> = std::sync::LazyLock::new(|| {
        std::env::vars()
            .filter_map(|(k, v)| Some((k.strip_prefix("K_")?.to_owned(), v.parse().ok()?)))
            .collect()
    });
    ALL.get(name).copied().unwrap_or(usual)
}

/// The words of the question that a statement has, by their places in it, and what that statement is about.
pub struct Loan {
    pub terms: Vec<usize>,
    pub subjects: Vec<Subject>,
}

/// How well each passage fits.
pub struct Ranking {
    pub scores: Vec<f32>,
    /// How much each term of the query tells, in its order. One that stands nowhere would tell most.
    pub weights: Vec<f32>,
}

fn saturated(times: f32, length: f32, share: f32) -> f32 {
    times * (SATURATION + 1.0) / (times + SATURATION * (1.0 - share + share * length))
}

fn scale_to_best(scores: &mut [f32], factor: impl Fn(usize) -> f32) {
    let scaled = scores.iter().enumerate().map(|(at, it)| it * factor(at));
    let best = scaled.fold(f32::MIN_POSITIVE, f32::max);
    scores.iter_mut().for_each(|it| *it /= best);
}

impl Code {
    /// The places in a query of the terms that a text has.
    pub(super) fn terms_in(
        &self,
        query: &Query,
        text: &str,
        matcher: &mut okf_text::vocabulary::Matcher,
    ) -> Vec<usize> {
        let mut found = Vec::new();
        identifiers::each_word(text, |word| {
            matcher.each_term(word, |term| found.push(term))
        });
        Vec::from_iter((0..query.terms.len()).filter(|at| found.contains(&query.terms[*at].number)))
    }

    pub(super) fn rank(
        &self,
        query: &Query,
        paths: &[&str],
        pointers: &[Pointer],
        loans: &[Loan],
    ) -> Ranking {
        let index = &self.index;
        let owners = Vec::from_iter(
            index
                .files
                .iter()
                .enumerate()
                .flat_map(|(file, own)| own.clone().map(move |_| file as u32)),
        );
        let sizes = Vec::from_iter(index.files.iter().map(|own| {
            index.entries[own.clone()]
                .iter()
                .map(|it| it.length as f32)
                .sum::<f32>()
        }));
        let total = sizes.iter().sum::<f32>().max(1.0);
        let (usual, usual_size) = (total / owners.len() as f32, total / sizes.len() as f32);
        let mut lent = vec![Vec::new(); query.terms.len()];
        for loan in loans {
            loan.terms
                .iter()
                .for_each(|at| lent[*at].extend(&loan.subjects));
        }
        let (mut scores, mut of_files) = (vec![0.0; owners.len()], vec![0.0; sizes.len()]);
        let mut weights = Vec::new();
        let (name, outer, b, file_b, path, whole, plain) = (
            k("NAME", 2.0),
            k("OUTER", 1.0),
            k("B", 0.6),
            k("FB", 0.6),
            k("PATH", 1.0),
            k("WHOLE", 0.5),
            k("PLAIN", 0.3),
        );
        for (term, lent) in query.terms.iter().zip(lent) {
            let mut list = index.postings[term.number as usize].clone();
            for Subject { file, passage } in lent {
                let text = passage.unwrap_or(index.files[file].start) as u32;
                match list.binary_search_by_key(&text, |it| it.text) {
                    Ok(at) => list[at].weights[0] = list[at].weights[0].saturating_add(2),
                    Err(at) => list.insert(
                        at,
                        okf_cache::postings::Posting {
                            text,
                            weights: [2, 0],
                        },
                    ),
                }
            }
            let by_file = Vec::from_iter(
                list.chunk_by(|a, b| owners[a.text as usize] == owners[b.text as usize]),
            );
            let weight = term.stress * analyse::rarity(owners.len(), list.len());
            let in_files = term.stress * analyse::rarity(sizes.len(), by_file.len());
            let namesakes = list.iter().filter(|it| it.weights[1] >= IS_NAME).count();
            let as_name =
                whole * if term.is_code { 1.0 } else { plain } * weight / (namesakes as f32).sqrt();
            let is_path = |it: &&okf_cache::postings::Posting| {
                index.files[owners[it.text as usize] as usize].start == it.text as usize
            };
            let in_paths =
                term.stress * analyse::rarity(sizes.len(), list.iter().filter(is_path).count());
            for own in by_file {
                let (file, mut in_file) = (owners[own[0].text as usize] as usize, 0.0);
                for posting in own {
                    let ([times, elsewhere], at) = (posting.weights, posting.text as usize);
                    let (is_in_name, is_in_outer) = (
                        elsewhere % IS_NAME >= IN_NAME,
                        elsewhere % IN_NAME >= IN_OUTER,
                    );
                    in_file += f32::from(times);
                    if at == index.files[file].start {
                        of_files[file] += path
                            * in_paths
                            * (f32::from(is_in_name) + k("FOLDER", 0.5) * f32::from(is_in_outer));
                        continue;
                    }
                    let length = 1.0 - b + b * index.entries[at].length as f32 / usual;
                    let times = f32::from(times) / length
                        + name * f32::from(is_in_name)
                        + outer * f32::from(is_in_outer);
                    scores[at] += weight * saturated(times, 1.0, 0.0)
                        + if elsewhere >= IS_NAME { as_name } else { 0.0 };
                }
                of_files[file] += in_files * saturated(in_file, sizes[file] / usual_size, file_b);
            }
            weights.push(weight);
        }
        let is_of_tests = query.is_of_tests();
        let factors = Vec::from_iter(paths.iter().map(|path| match kinds::is_test(path) {
            true if is_of_tests => 1.0,
            true => k("TEST", 0.5),
            false if is_of_tests || kinds::is_aside(path) => k("EXAMPLE", 0.7),
            false => 1.0,
        }));
        scale_to_best(&mut scores, |at| factors[owners[at] as usize]);
        scale_to_best(&mut of_files, |at| factors[at]);
        of_files.iter_mut().for_each(|it| *it *= k("FILE", 1.0));
        let (mut at_files, mut at_passages) = (
            FxHashMap::<usize, f32>::default(),
            FxHashMap::<usize, f32>::default(),
        );
        for Pointer {
            file,
            passage,
            sureness,
        } in pointers
        {
            let own = at_files.entry(*file).or_default();
            *own = own.max(*sureness);
            at_passages.extend(passage.map(|it| (it, *sureness)));
        }
        let spread = (at_files.len() as f32).powf(k("SPREAD", 0.5));
        at_files
            .into_iter()
            .for_each(|(at, it)| of_files[at] += k("POINT", 0.5) * it / spread);
        at_passages
            .into_iter()
            .for_each(|(at, it)| scores[at] += k("FRAME", 0.3) * it);
        for (file, own) in index.files.iter().enumerate() {
            // A file that only its path speaks for is shown by its start.
            if let [_, first, rest @ ..] = &mut scores[own.clone()]
                && of_files[file] > 0.0
                && rest.iter().all(|it| *it == 0.0)
            {
                *first += f32::MIN_POSITIVE;
            }
            for score in scores[own.clone()].iter_mut().filter(|it| **it > 0.0) {
                *score = (*score + of_files[file]) * factors[file];
            }
        }
        Ranking { scores, weights }
    }
}
