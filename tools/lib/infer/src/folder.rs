//! The files of a model. Every shape is checked as it is read, so that no later step can meet one that does not fit.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use ndarray::{Array1, Array2};
use safetensors::{Dtype, SafeTensors};
use serde::de::DeserializeOwned;

use crate::layers::{Linear, Norm};

/// The file with the weights.
pub const WEIGHTS_FILE: &str = "model.safetensors";
/// The files that every model has.
pub const NEEDED_FILES: [&str; 3] = ["config.json", "tokenizer.json", WEIGHTS_FILE];
/// Those in which an embedding model says how its vectors are made.
pub const OPTIONAL_FILES: [&str; 3] = [
    "modules.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
];

pub fn read(folder: &Path, name: &str) -> Result<Vec<u8>> {
    let path = folder.join(name);
    std::fs::read(&path).with_context(|| path.display().to_string())
}

pub fn json<T: DeserializeOwned>(folder: &Path, name: &str) -> Result<T> {
    serde_json::from_slice(&read(folder, name)?)
        .with_context(|| folder.join(name).display().to_string())
}

/// Null if the file is not there.
pub fn optional_json(folder: &Path, name: &str) -> Result<serde_json::Value> {
    if folder.join(name).try_exists()? {
        json(folder, name)
    } else {
        Ok(serde_json::Value::Null)
    }
}

/// The tensors of a model, by name.
pub struct Weights<'a>(SafeTensors<'a>);

impl<'a> Weights<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Weights<'a>> {
        Ok(Weights(
            SafeTensors::deserialize(bytes).context(WEIGHTS_FILE)?,
        ))
    }

    /// A model with a head has its encoder under the name of its family.
    fn find(&self, name: &str) -> Option<safetensors::tensor::TensorView<'a>> {
        ["", "bert.", "roberta.", "deberta.", "mpnet."]
            .iter()
            .find_map(|family| self.0.tensor(&format!("{family}{name}")).ok())
    }

    pub fn has(&self, name: &str) -> bool {
        self.find(&format!("{name}.weight")).is_some()
    }

    fn numbers(&self, name: &str) -> Result<(Vec<usize>, Vec<f32>)> {
        let tensor = self
            .find(name)
            .with_context(|| format!("the model has no {name}"))?;
        let pairs = tensor.data().as_chunks().0.iter().copied();
        let numbers = match tensor.dtype() {
            Dtype::F32 => tensor
                .data()
                .as_chunks()
                .0
                .iter()
                .copied()
                .map(f32::from_le_bytes)
                .collect(),
            Dtype::F16 => pairs
                .map(|bytes| half::f16::from_le_bytes(bytes).to_f32())
                .collect(),
            Dtype::BF16 => pairs
                .map(|bytes| half::bf16::from_le_bytes(bytes).to_f32())
                .collect(),
            other => bail!("{name} is of type {other:?}; only floats of 16 and 32 bits are read"),
        };
        Ok((tensor.shape().to_vec(), numbers))
    }

    fn vector(&self, name: &str, length: usize) -> Result<Array1<f32>> {
        let (shape, numbers) = self.numbers(name)?;
        ensure!(
            shape == [length],
            "{name} has the shape {shape:?}, and not [{length}]"
        );
        Ok(numbers.into())
    }

    /// A matrix with at least one row.
    pub fn table(&self, name: &str, columns: usize) -> Result<Array2<f32>> {
        let (shape, numbers) = self.numbers(&format!("{name}.weight"))?;
        match *shape {
            [rows, found] if rows > 0 && found == columns => {
                Ok(Array2::from_shape_vec((rows, columns), numbers)?)
            }
            _ => bail!("{name} has the shape {shape:?}, and not {columns} columns"),
        }
    }

    fn bias(&self, name: &str, length: usize) -> Result<Array1<f32>> {
        let name = format!("{name}.bias");
        if self.find(&name).is_some() {
            self.vector(&name, length)
        } else {
            Ok(Array1::zeros(length))
        }
    }

    pub fn linear(&self, name: &str, inputs: usize, outputs: usize) -> Result<Linear> {
        let weight = self.table(name, inputs)?;
        ensure!(
            weight.nrows() == outputs,
            "{name} has {} outputs, and not {outputs}",
            weight.nrows()
        );
        Ok(Linear {
            weight,
            bias: self.bias(name, outputs)?,
        })
    }

    pub fn norm(&self, name: &str, width: usize, epsilon: f32) -> Result<Norm> {
        let scale = self.vector(&format!("{name}.weight"), width)?;
        Ok(Norm {
            scale,
            shift: self.bias(name, width)?,
            epsilon,
            centres: true,
        })
    }
}
