//! Lets an engine that matches scalars match characters, up to canonical equivalence.

use alloc::{collections::BTreeMap, format, string::String, vec::Vec};
use apus_regex::{Alphabet, escaped};
use regex_syntax::hir::{Class, HirKind};
use unicode_normalization::UnicodeNormalization;

/// The last two planes, which are for private use.
const FIRST_STAND_IN: u32 = 0xf_0000;

/// A character whose normal form is one scalar is that scalar. Any other gets a stand-in when it is first seen.
#[derive(Default)]
pub struct Characters {
    stand_ins: BTreeMap<String, char>,
}

impl Characters {
    pub fn len(&self) -> usize {
        self.stand_ins.len()
    }
}

impl Alphabet for Characters {
    fn character(&mut self, character: &str) -> char {
        if let [byte] = *character.as_bytes() {
            return byte.into();
        }
        let normal: String = character.nfc().collect();
        match normal.parse::<char>() {
            Ok(scalar) if u32::from(scalar) < FIRST_STAND_IN => scalar,
            _ => {
                let next = char::from_u32(FIRST_STAND_IN + self.len() as u32);
                *self.stand_ins.entry(normal).or_insert_with(|| next.expect("a regex met too many distinct characters"))
            }
        }
    }

    fn widen(&mut self, class: String) -> String {
        if self.stand_ins.is_empty() {
            return class;
        }
        let ranges: Vec<_> = match regex_syntax::parse(&class).map(|parsed| parsed.into_kind()) {
            Ok(HirKind::Class(Class::Unicode(members))) => {
                members.iter().map(|range| range.start()..=range.end()).collect()
            }
            _ => return class,
        };
        let is_member =
            |character: &str| character.starts_with(|first| ranges.iter().any(|range| range.contains(&first)));
        let members: String =
            self.stand_ins.iter().filter(|(character, _)| is_member(character)).map(|(_, &it)| escaped(it)).collect();
        format!(r"[[{class}--\x{{{FIRST_STAND_IN:x}}}-\x{{10ffff}}]{members}]")
    }
}
