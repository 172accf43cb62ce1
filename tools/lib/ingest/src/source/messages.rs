//! Who said each line of a document, and when.

use okf_text::messages::{Form, Messages, RowDates, Written};

use super::Document;
use crate::records::Format;

impl Document {
    /// Reads who said what, and when.
    pub fn messages(&self) -> Messages {
        self.written().messages()
    }

    /// The dates of its rows, for a table.
    pub(crate) fn row_dates(&self) -> RowDates {
        RowDates::of(&self.written())
    }

    fn written(&self) -> Written<'_> {
        Written {
            text: &self.text,
            form: match self.format {
                Format::Markdown => Form::Markdown,
                Format::Text => Form::Text,
                Format::Data => Form::Data,
                Format::Code => Form::Code,
            },
            outline: (&self.outline.text, self.outline.body()),
            location: self.found.location(),
            title: &self.title,
            date: self.facts.date.as_deref(),
            lang: self.outline.front.text_of("lang"),
            is_converted: self.file_hash.is_some(),
        }
    }
}
