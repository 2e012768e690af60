//! The bytes of a fitted estimator: a checksum, a description in JSON, a zero, and a part of a model.

use groundsense_core::model::VERSION;
use groundsense_data::{Error, Result};
use groundsense_learn::Words;
use serde::Serialize;
use serde::de::DeserializeOwned;

pub fn seal(description: &impl Serialize, words: &[u8]) -> Vec<u8> {
    let text = serde_json::to_vec(&(VERSION, description)).expect("a description has only texts and numbers");
    let body = [&text, &[0][..], words].concat();
    [&crc32fast::hash(&body).to_le_bytes(), &*body].concat()
}

pub fn unseal<T: DeserializeOwned>(bytes: &[u8]) -> Result<(T, Words)> {
    let open = || {
        let (_, body) = bytes.split_first_chunk().filter(|(sum, body)| crc32fast::hash(body).to_le_bytes() == **sum)?;
        let end = body.iter().position(|&byte| byte == 0)?;
        let (version, description): (u32, T) = serde_json::from_slice(&body[..end]).ok()?;
        (version == VERSION).then(|| (description, Words::from_bytes(&body[end + 1..])))
    };
    open().ok_or_else(|| Error::new("the saved estimator is damaged, or is from another release of groundsense"))
}
