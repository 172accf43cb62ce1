//! The zip of XML parts that an Office, OpenDocument or EPUB file is.

use std::collections::BTreeMap;
use std::io::{Cursor, Read, Write};

use anyhow::Result;
use okf_text::limits;
use quick_xml::events::Event;

/// The parts that hold text, by name. Pictures and other media are left out.
pub struct Package(pub Vec<(String, String)>);

impl Package {
    /// None for a file that is no zip.
    pub fn open(bytes: &[u8]) -> Result<Option<Package>> {
        let Ok(mut zip) = zip::ZipArchive::new(Cursor::new(bytes)) else {
            return Ok(None);
        };
        let mut parts = Vec::new();
        let mut total = 0usize;
        for index in 0..zip.len() {
            let entry = zip.by_index(index)?;
            let name = entry.name().to_owned();
            total = total.saturating_add(entry.size() as usize);
            limits::DOCUMENT.check(total)?;
            if matches!(
                name.rsplit('.').next(),
                Some("xml" | "rels" | "opf" | "vml")
            ) {
                let mut xml = Vec::new();
                let declared = entry.size();
                entry.take(declared).read_to_end(&mut xml)?;
                parts.push((name, encoding_rs::UTF_8.decode(&xml).0.into_owned()));
            }
        }
        Ok(Some(Package(parts)))
    }

    /// The first part whose name ends so.
    pub fn part(&self, ending: &str) -> Option<&str> {
        self.0
            .iter()
            .find(|(name, _)| name.ends_with(ending))
            .map(|(_, xml)| xml.as_str())
    }

    /// A zip of the parts, each as `edit` leaves it.
    pub fn repacked(&self, edit: impl Fn(&str, &str) -> String) -> Result<Vec<u8>> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, xml) in &self.0 {
            zip.start_file(
                name,
                zip::write::SimpleFileOptions::default()
                    .compression_method(zip::CompressionMethod::Stored),
            )?;
            zip.write_all(edit(name, xml).as_bytes())?;
        }
        Ok(zip.finish()?.into_inner())
    }
}

/// An element, with all the text within it.
#[derive(Default)]
pub struct Element {
    pub attributes: BTreeMap<String, String>,
    pub text: String,
}

/// The elements of this name, whatever their prefix.
pub fn elements(xml: &str, name: &str) -> Vec<Element> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let unescaped = |raw: &[u8]| {
        quick_xml::escape::unescape(&String::from_utf8_lossy(raw))
            .unwrap_or_default()
            .into_owned()
    };
    let mut found = Vec::new();
    let mut open: Option<Element> = None;
    loop {
        match (reader.read_event(), &mut open) {
            (Ok(Event::Start(tag)), None) if tag.local_name().as_ref() == name.as_bytes() => {
                let attributes = tag.attributes().flatten().map(|it| {
                    (
                        unescaped(it.key.local_name().as_ref()),
                        unescaped(&it.value),
                    )
                });
                open = Some(Element {
                    attributes: attributes.collect(),
                    text: String::new(),
                });
            }
            (Ok(Event::Text(text)), Some(element)) => element.text += &unescaped(&text),
            (Ok(Event::GeneralRef(entity)), Some(element)) => {
                element.text += &unescaped(&[b"&", &*entity, b";"].concat())
            }
            (Ok(Event::End(tag)), Some(_)) if tag.local_name().as_ref() == name.as_bytes() => {
                found.extend(open.take())
            }
            (Ok(Event::End(tag)), Some(element)) if tag.local_name().as_ref() == b"p" => {
                element.text.push(' ')
            }
            (Ok(Event::Eof) | Err(_), _) => return found,
            _ => {}
        }
    }
}
