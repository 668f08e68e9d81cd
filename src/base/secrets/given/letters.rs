//! Whether a run of letters could be a word, or was drawn at random.

/// How rare each pair of letters is: a row for the first letter, and a digit for the second, from
/// `a` to `z`. A digit is the pair's information in bits, less 7 and kept within 0 to 9, over the
/// SCOWL list of American English.
const RARITY: [&[u8; 26]; 26] = [
    b"61114324163010616000223524", // a
    b"13771898269177299236288959", // b
    b"09381990191298097241299948", // c
    b"25630646069355269326355948", // d
    b"03101224365010324001423235", // e
    b"28992299199299299354299949", // f
    b"27981832299253289236397949", // g
    b"16870697198455189343395939", // h
    b"12010217674110025200427592", // i
    b"49994999599999499999499999", // j
    b"36881785297474579637596959", // k
    b"05530557094045159623247819", // l
    b"02680698199635119738298959", // m
    b"15100304053452155500345746", // n
    b"23224325373110127011122445", // o
    b"17770782198277129133297959", // p
    b"99999999999999999999299999", // q
    b"03220435073322037201245928", // r
    b"15160561183223214600273939", // s
    b"05370571098255169112284925", // t
    b"23232438286120529111869675", // u
    b"29990999299899399889689979", // v
    b"26862783297574379447899979", // w
    b"59594996499999649994689779", // x
    b"45454767498444549535696897", // y
    b"49992998399699599999799974", // z
];
/// With this allowance for each pair and for the whole word, about 99 words of that list in 100
/// pass, and about 3 in 100 random strings of ten letters.
const FOR_EACH_PAIR: usize = 2;
const FOR_A_WORD: usize = 6;

pub(crate) fn is_pronounceable(word: &str) -> bool {
    let letters = word.as_bytes();
    if !letters.iter().all(u8::is_ascii_alphabetic)
        || !word.contains(|c| "aeiouyAEIOUY".contains(c))
    {
        return false;
    }
    let rarity: usize = letters
        .windows(2)
        .map(|pair| usize::from(RARITY[alphabet_index(pair[0])][alphabet_index(pair[1])] - b'0'))
        .sum();
    rarity <= FOR_EACH_PAIR * (letters.len() - 1) + FOR_A_WORD
}

fn alphabet_index(letter: u8) -> usize {
    usize::from(letter.to_ascii_lowercase() - b'a')
}
