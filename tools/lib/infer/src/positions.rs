//! How far apart two tokens are, as attention is told of it. Near tokens are told apart exactly, and far ones in buckets
//! that grow with the logarithm of the distance.

use crate::layers::{Head, Matrix, block};

/// A bias for each bucket and head, as T5 and MPNet have it.
pub struct Biases {
    pub table: Matrix,
    pub farthest: usize,
}

impl Biases {
    fn bucket(&self, ahead: isize) -> usize {
        let each_way = self.table.nrows() / 2;
        let exact = each_way / 2;
        let distance = ahead.unsigned_abs();
        let share =
            (distance as f32 / exact as f32).ln() / (self.farthest as f32 / exact as f32).ln();
        let far = exact
            .saturating_add((share * (each_way - exact) as f32) as usize)
            .min(each_way.saturating_sub(1));
        let bucket = if distance < exact { distance } else { far };
        if ahead > 0 { bucket + each_way } else { bucket }
    }

    pub fn add(&self, head: &Head, scores: &mut Matrix) {
        let last = scores.nrows() as isize - 1;
        let by_distance: Vec<f32> = (-last..=last)
            .map(|ahead| self.table[[self.bucket(ahead), head.number]])
            .collect();
        for ((from, to), score) in scores.indexed_iter_mut() {
            *score += by_distance[last as usize + to - from];
        }
    }
}

/// DeBERTa's way: each bucket has a key and a query, so that a word asks for a distance, and a distance for a word.
/// They are the same for every text, and so are worked out once.
pub struct Disentangled {
    pub keys: Matrix,
    /// Scaled as the queries of words are.
    pub queries: Matrix,
    pub farthest: usize,
}

impl Disentangled {
    fn bucket(&self, behind: isize) -> usize {
        let middle = self.keys.nrows() as isize / 2;
        let exact = (middle / 2) as f32;
        let distance = behind.abs() as f32;
        let share = (distance / exact).ln() / ((self.farthest as f32 - 1.0) / exact).ln();
        let bucketed = if distance <= exact {
            distance
        } else {
            (share * (exact - 1.0)).ceil() + exact
        };
        middle
            .saturating_add((bucketed as isize).saturating_mul(behind.signum()))
            .clamp(0, self.keys.nrows() as isize - 1) as usize
    }

    pub fn add(&self, head: &Head, scores: &mut Matrix) {
        let last = scores.nrows() as isize - 1;
        let buckets: Vec<usize> = (-last..=last).map(|behind| self.bucket(behind)).collect();
        let lowest = buckets.iter().copied().min().unwrap_or(0);
        let highest = buckets.iter().copied().max().unwrap_or(0);
        let width = head.keys.ncols();
        let needed = |table| {
            block(
                table,
                lowest..highest + 1,
                head.number * width..(head.number + 1) * width,
            )
        };
        let word_to_distance = head.queries.dot(&needed(&self.keys).t());
        let distance_to_word = head.keys.dot(&needed(&self.queries).t());
        for ((from, to), score) in scores.indexed_iter_mut() {
            let bucket = buckets[last as usize + from - to] - lowest;
            *score += word_to_distance[[from, bucket]] + distance_to_word[[to, bucket]];
        }
    }
}
