//! Small transformer models from a folder in Hugging Face's layout, run on all cores: an [`Embedder`] gives a text its
//! vector, and an [`Entailer`] says whether one text bears another out or contradicts it.
//!
//! `tokenizers` cuts the text, `safetensors` reads the weights and `ndarray` multiplies them. The layers between are
//! here, since a general runtime takes minutes to build and pads every text to the longest. Here the tokens of many
//! texts are the rows of one matrix, and only attention looks at each text alone. This crate knows no wiki or network.
//!
//! ```
//! use okf_infer::Inference;
//!
//! let inference = Inference { entailment: 0.125, neutral: 0.25, contradiction: 0.625 };
//! assert_eq!((inference.label(), inference.conflict()), ("contradiction", 0.5));
//! ```

mod embedder;
mod encoder;
mod entailer;
mod folder;
mod layers;
mod positions;
mod prefixes;
mod sequences;
mod t5;

pub use embedder::{Embedder, halves};
pub use entailer::{Entailer, Inference};
pub use folder::{NEEDED_FILES, OPTIONAL_FILES, WEIGHTS_FILE};
pub use prefixes::{CARD_FILE, PROMPTS_FILE, Prefixes, Role};
