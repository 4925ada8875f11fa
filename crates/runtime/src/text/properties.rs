//! The properties of scalars. The orders here are those of `ScalarProperties.swift.jinja`.

use super::Text;
use icu_properties::props::{self, BinaryProperty, EnumeratedProperty, GeneralCategory, NumericType};

fn scalar(value: u32) -> char {
    char::from_u32(value).unwrap_or_default()
}

macro_rules! tests_of {
    ($($property:ident)*) => { &[$(props::$property::for_char),*] };
}

const FLAGS: &[fn(char) -> bool] = tests_of! {
    ChangesWhenCasefolded ChangesWhenCasemapped ChangesWhenLowercased ChangesWhenNfkcCasefolded
    ChangesWhenTitlecased ChangesWhenUppercased AsciiHexDigit BidiControl BidiMirrored CaseIgnorable
    Cased Dash DefaultIgnorableCodePoint Deprecated Diacritic Emoji EmojiModifier
    EmojiModifierBase EmojiPresentation Extender FullCompositionExclusion GraphemeBase
    GraphemeExtend HexDigit IdContinue IdsBinaryOperator IdsTrinaryOperator IdStart Ideographic
    JoinControl LogicalOrderException Lowercase Math NoncharacterCodePoint PatternSyntax
    PatternWhiteSpace QuotationMark Radical SentenceTerminal SoftDotted TerminalPunctuation
    UnifiedIdeograph Uppercase VariationSelector XidContinue XidStart
};

#[unsafe(no_mangle)]
pub extern "C" fn apus_scalar_has_property(value: u32, property: usize) -> bool {
    FLAGS[property](scalar(value))
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_scalar_is_alphabetic(value: u32) -> bool {
    use GeneralCategory::{LowercaseLetter, OtherLetter, UppercaseLetter};
    // The category is a constant-time lookup that settles nearly every letter.
    matches!(GeneralCategory::for_char(scalar(value)), LowercaseLetter | UppercaseLetter | OtherLetter)
        || props::Alphabetic::for_char(scalar(value))
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_scalar_is_whitespace(value: u32) -> bool {
    scalar(value).is_whitespace()
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_scalar_category(value: u32) -> u8 {
    GeneralCategory::for_char(scalar(value)) as u8
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_scalar_combining_class(value: u32) -> u8 {
    unicode_normalization::char::canonical_combining_class(scalar(value))
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_scalar_numeric_type(value: u32) -> u8 {
    match NumericType::for_char(scalar(value)) {
        NumericType::Decimal => 1,
        NumericType::Digit => 2,
        NumericType::Numeric => 3,
        _ => 0,
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn apus_scalar_numeric_value(value: u32) -> f64 {
    // Decimal digits always come in runs of ten from zero, which covers those newer than the table of values.
    let run =
        (0..=value).rev().take_while(|&value| NumericType::for_char(scalar(value)) == NumericType::Decimal).count();
    if run > 0 {
        return ((run - 1) % 10) as f64;
    }
    match ucd::Codepoint::numeric_value(scalar(value)) {
        Some(ucd::Number::Integer(number)) => number as f64,
        Some(ucd::Number::Rational(numerator, denominator)) => f64::from(numerator) / f64::from(denominator),
        None => f64::NAN,
    }
}

/// Title case is a dedicated letter where there is one, and otherwise upper case up to the first cased letter.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn apus_string_append_titlecase(target: &mut Text, value: u32) {
    let original = scalar(value);
    if !props::ChangesWhenTitlecased::for_char(original) {
        return target.push_scalar(original);
    }
    let categories = icu_properties::CodePointMapData::<GeneralCategory>::new();
    let mut letters = categories.iter_ranges_for_value(GeneralCategory::TitlecaseLetter).flatten().map(scalar);
    if let Some(letter) = letters.find(|letter| letter.to_lowercase().eq(original.to_lowercase())) {
        return target.push_scalar(letter);
    }
    let mut has_capital = false;
    for upper in original.to_uppercase() {
        if has_capital && upper == 'Ι' {
            // Only a subscript iota becomes a second capital like this, and title case leaves it as it was.
            target.push_scalar('\u{345}');
        } else if has_capital {
            upper.to_lowercase().for_each(|lower| target.push_scalar(lower));
        } else {
            target.push_scalar(upper);
        }
        has_capital |= upper.is_uppercase();
    }
}
