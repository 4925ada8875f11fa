//! The names and ages of scalars. Their tables are large, so they are in this archive, which few programs load.

use alloc::{format, string::ToString, vec::Vec};
use regex_syntax::hir::{Class, ClassUnicode, HirKind};

use crate::system::Mutex;

/// The names that Unicode has corrected, from its `NameAliases.txt`.
const CORRECTIONS: &[(u32, &str)] = &[
    (0x01a2, "LATIN CAPITAL LETTER GHA"),
    (0x01a3, "LATIN SMALL LETTER GHA"),
    (0x0616, "ARABIC SMALL HIGH LIGATURE ALEF WITH YEH BARREE"),
    (0x0709, "SYRIAC SUBLINEAR COLON SKEWED LEFT"),
    (0x0cde, "KANNADA LETTER LLLA"),
    (0x0e9d, "LAO LETTER FO FON"),
    (0x0e9f, "LAO LETTER FO FAY"),
    (0x0ea3, "LAO LETTER RO"),
    (0x0ea5, "LAO LETTER LO"),
    (0x0fd0, "TIBETAN MARK BKA- SHOG GI MGO RGYAN"),
    (0x11ec, "HANGUL JONGSEONG YESIEUNG-KIYEOK"),
    (0x11ed, "HANGUL JONGSEONG YESIEUNG-SSANGKIYEOK"),
    (0x11ee, "HANGUL JONGSEONG SSANGYESIEUNG"),
    (0x11ef, "HANGUL JONGSEONG YESIEUNG-KHIEUKH"),
    (0x1bbd, "SUNDANESE LETTER ARCHAIC I"),
    (0x2118, "WEIERSTRASS ELLIPTIC FUNCTION"),
    (0x2448, "MICR ON US SYMBOL"),
    (0x2449, "MICR DASH SYMBOL"),
    (0x2b7a, "LEFTWARDS TRIANGLE-HEADED ARROW WITH DOUBLE VERTICAL STROKE"),
    (0x2b7c, "RIGHTWARDS TRIANGLE-HEADED ARROW WITH DOUBLE VERTICAL STROKE"),
    (0xa015, "YI SYLLABLE ITERATION MARK"),
    (0xaa6e, "MYANMAR LETTER KHAMTI LLA"),
    (0xfe18, "PRESENTATION FORM FOR VERTICAL RIGHT WHITE LENTICULAR BRACKET"),
    (0x122d4, "CUNEIFORM SIGN NU11 TENU"),
    (0x122d5, "CUNEIFORM SIGN NU11 OVER NU11 BUR OVER BUR"),
    (0x12327, "CUNEIFORM SIGN KALAM"),
    (0x1680b, "BAMUM LETTER PHASE-A MAEMGBIEE"),
    (0x16881, "BAMUM LETTER PHASE-B PUNGGAAM"),
    (0x1688e, "BAMUM LETTER PHASE-B NGGOM"),
    (0x168dc, "BAMUM LETTER PHASE-C SHETFON"),
    (0x1697d, "BAMUM LETTER PHASE-E NGGOP"),
    (0x16e56, "MEDEFAIDRIN CAPITAL LETTER H"),
    (0x16e57, "MEDEFAIDRIN CAPITAL LETTER NG"),
    (0x16e76, "MEDEFAIDRIN SMALL LETTER H"),
    (0x16e77, "MEDEFAIDRIN SMALL LETTER NG"),
    (0x1b001, "HENTAIGANA LETTER E-1"),
    (0x1d0c5, "BYZANTINE MUSICAL SYMBOL FTHORA SKLIRON CHROMA VASIS"),
    (0x1e899, "MENDE KIKAKUI SYLLABLE M172 MBO"),
    (0x1e89a, "MENDE KIKAKUI SYLLABLE M174 MBOO"),
];

/// Writes a name or its correction, and gives its length, which is zero if there is none.
#[unsafe(no_mangle)]
pub extern "C" fn apus_regex_scalar_name(scalar: u32, is_alias: bool, name: &mut [u8; 128]) -> usize {
    let text = match scalar {
        _ if is_alias => CORRECTIONS.iter().find(|(value, _)| *value == scalar).map(|(_, alias)| alias.to_string()),
        0x17000..=0x187f7 | 0x18d00..=0x18d08 => Some(format!("TANGUT IDEOGRAPH-{scalar:X}")),
        _ => char::from_u32(scalar).and_then(unicode_names2::name).map(|name| name.to_string()),
    };
    text.unwrap_or_default().bytes().zip(name).map(|(byte, place)| *place = byte).count()
}

/// Ten times the version of Unicode that first assigned a scalar, or zero.
#[unsafe(no_mangle)]
pub extern "C" fn apus_regex_scalar_age(scalar: u32) -> usize {
    static VERSIONS: Mutex<Vec<(usize, ClassUnicode)>> = Mutex::new(Vec::new());
    let assigned = |version: usize| {
        let parsed = regex_syntax::parse(&format!(r"\p{{age=V{}_{}}}", version / 10, version % 10)).ok()?;
        if let HirKind::Class(Class::Unicode(class)) = parsed.into_kind() { Some((version, class)) } else { None }
    };
    VERSIONS.with(|versions| {
        if versions.is_empty() {
            versions.extend((11..250).filter(|version| version % 10 < 4).filter_map(assigned));
        }
        let has = |class| char::from_u32(scalar).is_some_and(|scalar| crate::stepper::contains(class, scalar));
        versions.iter().find(|(_, class)| has(class)).map_or(0, |(version, _)| *version)
    })
}
