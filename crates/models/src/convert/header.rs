//! Encodes a GGUF header. candle's writer needs every tensor in memory at once.

use candle_core::quantized::gguf_file::Value;

use super::Planned;
use crate::gguf::Metadata;

pub(super) const ALIGNMENT: usize = 32;
const VERSION: u32 = 3;

pub(super) fn encode(metadata: &Metadata, tensors: &[Planned]) -> Vec<u8> {
    let mut header = b"GGUF".to_vec();
    header.extend(VERSION.to_le_bytes());
    put_size(&mut header, tensors.len());
    put_size(&mut header, metadata.0.len());
    let mut entries: Vec<_> = metadata.0.iter().collect();
    entries.sort_by_key(|(key, _)| *key);
    for (key, value) in entries {
        put_text(&mut header, key);
        header.extend(type_code(value).to_le_bytes());
        put_value(&mut header, value);
    }
    let mut offset = 0;
    for tensor in tensors {
        put_text(&mut header, &tensor.name);
        header.extend((tensor.source.shape.len() as u32).to_le_bytes());
        tensor.source.shape.iter().rev().for_each(|&size| put_size(&mut header, size));
        header.extend(tensor.encoding.code().to_le_bytes());
        put_size(&mut header, offset);
        offset += tensor.bytes().next_multiple_of(ALIGNMENT);
    }
    header.resize(header.len().next_multiple_of(ALIGNMENT), 0);
    header
}

fn put_size(header: &mut Vec<u8>, size: usize) {
    header.extend((size as u64).to_le_bytes());
}

fn put_text(header: &mut Vec<u8>, text: &str) {
    put_size(header, text.len());
    header.extend(text.as_bytes());
}

fn type_code(value: &Value) -> u32 {
    match value {
        Value::U32(_) => 4,
        Value::I32(_) => 5,
        Value::F32(_) => 6,
        Value::Bool(_) => 7,
        Value::String(_) => 8,
        Value::Array(_) => 9,
        _ => unreachable!("descriptions use no other types"),
    }
}

fn put_value(header: &mut Vec<u8>, value: &Value) {
    match value {
        Value::U32(number) => header.extend(number.to_le_bytes()),
        Value::I32(number) => header.extend(number.to_le_bytes()),
        Value::F32(number) => header.extend(number.to_le_bytes()),
        Value::Bool(truth) => header.push(u8::from(*truth)),
        Value::String(text) => put_text(header, text),
        Value::Array(items) => {
            header.extend(type_code(items.first().unwrap_or(&Value::String(String::new()))).to_le_bytes());
            put_size(header, items.len());
            items.iter().for_each(|item| put_value(header, item));
        }
        _ => unreachable!("descriptions use no other types"),
    }
}
