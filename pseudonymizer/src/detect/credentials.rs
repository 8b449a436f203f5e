//! Credentials that their form or their sentence gives away. Those under a telling key are found as fields, and the
//! rest by their randomness, as codes.

use super::tokens::sub_words;
use super::values::{is_stand_in, quoted};
use super::{Scan, among, leading, line_after, line_before, pattern, range_of, trailing};
use crate::kind::Kind;
use crate::lexicon::Word;
use crate::script::{is_hiragana, is_japanese};

/// How issuers mark their tokens, longest first where one begins another.
const PREFIXES: &str = "sk-ant- sk-proj- sk- sk_live_ sk_test_ rk_live_ rk_test_ pk_live_ pk_test_ whsec_ github_pat_ ghp_ gho_ \
    ghu_ ghs_ ghr_ glpat- glrt- xoxb- xoxp- xoxa- xoxr- xoxs- xapp- AKIA ASIA AIza GOCSPX- ya29. SG. npm_ pypi- hf_ dop_v1_ \
    shpat_ shpss_ sq0atp- sq0csp- dckr_pat_ lin_api_ ntn_ hvs. gsk_ xai- AGE-SECRET-KEY- tskey- eyJ";

pattern!(TOKEN_LIKE = r"[A-Za-z0-9][A-Za-z0-9_.+/~-]{18,}=*");
pattern!(OTHER_FORMATS = r"(?:ssh-(?:rsa|dss|ed25519)|ecdsa-sha2-nistp\d+) (AAAA[A-Za-z0-9+/]+=*)"
    r"|(\$(?:2[abxy]?|[156y]|apr1|argon2i?d?|pbkdf2[a-z0-9-]*|scrypt)\$[A-Za-z0-9$./+=,]{16,})"
    r"|\b(\d{8,10}:AA[A-Za-z0-9_-]{30,})");
pattern!(KEY_BLOCK = r"-----BEGIN [A-Z0-9 ]+-----");
pattern!(HEADER = r"(?i-u)\b(?:bearer|basic|token|apikey) +[A-Za-z0-9._~+/=-]{8,}");
pattern!(FLAG = r"(?i-u)\b(?:mysql[a-z]*|mariadb|sshpass|redis-cli|docker login|curl|wget|mongo[a-z]*|sqlcmd|zip|unzip|7z|ldap[a-z]+"
    r"|htpasswd|openssl|smbclient|az login) ");
pattern!(STATED = r"(?i-u)\b(?:pass(?:word|wd|phrase|code)?s?|pwd?|pin(?: code| number)?|(?:api|secret|access|license|wifi|the|my) key|token|secret"
    r"|(?:seed|recovery) phrase|(?:security|verification|door|access|gate|alarm|backup|2fa|mfa|garage|lockbox|entry|login|recovery|sms|one-time|the) code|otp|cv[vc]|identified by|requirepass|creds|credentials|login)\b"
    r"|(?u:パスワード|パスコード|パスフレーズ|暗証番号|合言葉|トークン|シークレット|キー|認証コード|確認コード|セキュリティコード|パス)");

// `auth=("user", "…")`, `smtp.login("…", "…")`, `setPassword("…")`.
pattern!(
    CALL = r#"(?i-u)(?:auth|log_?in|sign_?in|connect|credential|authenticat|passw|secret|token|api_?key)[a-z_]* ?[=:]? ?[(\[]"#
);
pattern!(
    NAMED_AFTER = r"(?i-u) (?:is|as) (?:the|my|your|our|his|her) (?:[a-z0-9-]+ ){0,2}(?:pass(?:word|code|phrase)|pw|pin|code|otp)\b"
);
// A line of `.pgpass`, and a mail address with its password.
pattern!(
    LOGIN_LINE = r"(?m)^(?:[A-Za-z0-9.*-]+:(?:5432|6432|\*):[A-Za-z0-9_*-]+:[A-Za-z0-9_.-]+|[A-Za-z0-9._+-]+@[a-z0-9-]+\.[a-z.]+):([!-~]{4,64})\r?$"
);
pattern!(IN_CONFIGURATION = r"(?:snmp-server community|\b(?:enable secret|password|key-string|pre-shared-key) [0-9]) ");

/// The part of a token that only names its issuer.
pub(crate) fn public_prefix(token: &str) -> Option<&'static str> {
    PREFIXES.split(' ').find(|prefix| token.starts_with(prefix))
}

pub(super) fn find_formats(scan: &mut Scan<'_>) {
    let text = scan.text;
    for header in KEY_BLOCK.find_iter(text) {
        if !scan.is_settled(header.start()) {
            scan.hide(header.start()..header.end() + key_block_len(&text[header.end()..]), Kind::Credential);
        }
    }
    for found in TOKEN_LIKE.find_iter(text) {
        let token = found.as_str().trim_end_matches('.');
        let starts = [0].into_iter().chain(token.match_indices('/').map(|(at, _)| at + 1));
        let Some((token, prefix)) = starts.take(16).find_map(|at| Some((&token[at..], public_prefix(&token[at..])?)))
        else {
            continue;
        };
        let body = &token[prefix.len()..];
        // Any JSON in base64 begins like a JWT, and is a blob.
        let is_whole = prefix != "eyJ" || token.contains('.');
        if body.len() >= 12 && is_whole && !scan.is_ordinary_identifier(body) {
            scan.hide(range_of(text, token), Kind::Credential);
        }
    }
    for groups in OTHER_FORMATS.captures_iter(text) {
        for secret in groups.iter().skip(1).flatten() {
            scan.hide(secret.range(), Kind::Credential);
        }
    }
}

/// Up to the closing line, or where a paste was cut short, for as long as there is base64.
fn key_block_len(after_header: &str) -> usize {
    let is_base64 = |c: char| c.is_ascii_alphanumeric() || "+/=".contains(c);
    let next_rule = after_header.find("-----").unwrap_or(after_header.len());
    if let Some(footer) = after_header[next_rule..].strip_prefix("-----END ") {
        let label = leading(footer, |c| c.is_ascii_uppercase() || c.is_ascii_digit() || c == ' ');
        return range_of(after_header, leading(&footer[label.len()..], |c| c == '-')).end;
    }
    let lines = after_header[..next_rule].split_whitespace().map(|line| (line, leading(line, is_base64)));
    let mut end = 0;
    for (line, base64) in lines.take_while(|(_, base64)| base64.len() >= 16 || base64.ends_with('=')) {
        end = range_of(after_header, base64).end;
        if base64.len() < line.len() {
            break;
        }
    }
    end
}

pub(super) fn find_in_context(scan: &mut Scan<'_>) {
    let text = scan.text;
    for found in HEADER.find_iter(text) {
        let value = found.as_str().rsplit(' ').next().unwrap_or(found.as_str()).trim_end_matches('.');
        let in_header = line_before(text, found.start(), 24).to_ascii_lowercase().contains("authorization");
        let is_words = scan.is_ordinary_identifier(value) || value.bytes().all(|byte| byte.is_ascii_lowercase());
        if in_header && !is_stand_in(value) || !is_words {
            scan.hide(range_of(text, value), Kind::Credential);
        }
    }
    for command in FLAG.find_iter(text) {
        short_flags(scan, command.as_str().trim_end(), line_after(text, command.end(), 400));
    }
    for password in LOGIN_LINE.captures_iter(text).filter_map(|groups| groups.get(1)) {
        if !password.as_str().ends_with(".git") {
            scan.hide(password.range(), Kind::Credential);
        }
    }
    for call in CALL.find_iter(text) {
        arguments(scan, call.as_str(), line_after(text, call.end(), 300));
    }
    for label in IN_CONFIGURATION.find_iter(text) {
        let value = leading(line_after(text, label.end(), 200), |c| c.is_ascii_graphic());
        if label.as_str().starts_with("snmp") || !scan.is_ordinary_identifier(value) {
            scan.hide(range_of(text, value), Kind::Credential);
        }
    }
    for label in NAMED_AFTER.find_iter(text) {
        let before = line_before(text, label.start(), 64);
        let digits = trailing(before, |c| c.is_ascii_digit() || " -".contains(c)).trim_start_matches([' ', '-']);
        let word = trailing(before, |c| c.is_ascii_graphic());
        let is_password = !label.as_str().ends_with("code") && looks_secret(scan, word);
        if is_password || digits.len() >= 4 {
            scan.hide(
                range_of(text, if is_password { word.trim_matches(['"', '\'']) } else { digits }),
                Kind::Credential,
            );
        }
    }
    for label in STATED.find_iter(text) {
        let rest = line_after(text, label.end(), 200);
        let value = if rest.starts_with(is_japanese) || label.as_str().starts_with(is_japanese) {
            stated_in_japanese(scan, label.as_str(), rest)
        } else {
            stated_in_english(scan, label.as_str(), rest)
        };
        if let Some(value) = value.filter(|value| !is_stand_in(value)) {
            scan.hide(range_of(text, value), Kind::Credential);
        }
        if among(label.as_str(), "password passwords passwd pw pwd passcode login creds credentials パスワード") {
            near_label(scan, line_before(text, label.start(), 40), rest);
        }
    }
}

/// Of the strings given to a login, the last is the password and the one before it the user.
fn arguments(scan: &mut Scan<'_>, callee: &str, arguments: &str) {
    let listed = arguments.split([')', ']']).next().unwrap_or(arguments).split(',').map(str::trim);
    let values: Vec<Option<&str>> =
        listed.filter(|item| quoted(item).is_some() || !item.contains(['=', '{'])).map(quoted).collect();
    let callee = callee.to_ascii_lowercase();
    let is_login = ["auth", "log", "sign", "conn", "cred"].iter().any(|start| callee.starts_with(start));
    let (user, password) = match values[..] {
        [_, user, Some(password), _] if callee.starts_with("conn") => (user, password),
        [.., user, Some(password)] if is_login && (user.is_some() || !callee.starts_with("conn")) => (user, password),
        [Some(secret)]
            if !is_login
                && callee.ends_with('(')
                && !secret.contains(' ')
                && (callee.starts_with("passw") || looks_secret(scan, secret)) =>
        {
            (None, secret)
        }
        _ => return,
    };
    if password.len() >= 3 && !is_stand_in(password) {
        scan.hide(range_of(scan.text, password), Kind::Credential);
        user.into_iter().for_each(|user| scan.user(user));
    }
}

/// However the sentence is put, a word in it that looks like a password is one.
fn near_label(scan: &mut Scan<'_>, before: &str, after: &str) {
    let after = after.split(['。', '"', '=']).next().unwrap_or(after);
    let words = before.split(' ').skip(1).chain(after.split(|c: char| !c.is_ascii_graphic())).take(24);
    for word in words.map(|word| word.trim_matches(['.', ',', ';', ':', '?', '(', ')', '\'', '`'])) {
        let is_plain = word.chars().all(|c| c.is_ascii_alphanumeric() || "!#$%&*+^-_".contains(c));
        let has_word = sub_words(word)
            .any(|part| part.len() > 3 && !scan.is_vocabulary(part) && part.contains(char::is_alphabetic));
        let is_mixed = word.contains(|c: char| c.is_ascii_digit()) && has_word && word.starts_with(char::is_alphabetic);
        let range = range_of(scan.text, word);
        if word.len() >= 7 && is_plain && is_mixed && !scan.is_vocabulary(word) && !scan.is_settled(range.start) {
            scan.hide(range, Kind::Credential);
        }
    }
}

/// A stated password of plain words runs on to the end of its clause.
fn with_following_words<'t>(scan: &Scan<'_>, first: &'t str, from_here: &'t str) -> &'t str {
    let clause = leading(from_here, |c| c.is_ascii_alphanumeric() || c == ' ');
    let is_content = |word: &&str| !word.is_empty() && !scan.lexicons.word(word).any(Word::FUNCTION | Word::VOCABULARY);
    let last =
        clause.split(' ').take(5).take_while(is_content).last().filter(|_| first.chars().all(char::is_alphabetic));
    last.map_or(first, |last| &from_here[..range_of(from_here, last).end.max(first.len())])
}

/// Long flags are fields. What a short one means depends on the command.
fn short_flags(scan: &mut Scan<'_>, command: &str, arguments: &str) {
    let flags = match command.to_ascii_lowercase().as_str() {
        "curl" | "wget" => "-u --user -U --proxy-user",
        "redis-cli" => "-a",
        "sqlcmd" | "zip" | "unzip" => "-P",
        "openssl" => "-k -pass -passin -passout",
        "smbclient" => "-U",
        ldap if ldap.starts_with("ldap") => "-w",
        _ => "-p",
    };
    // To these, `-p word` is a prompt and a database.
    let must_touch = command.starts_with("mysql") || among(command, "mariadb 7z");
    for argument in arguments.split(' ') {
        let Some(flag) =
            flags.split(' ').find(|flag| argument == *flag || flag.len() == 2 && argument.starts_with(flag))
        else {
            continue;
        };
        let rest = line_after(scan.text, range_of(scan.text, argument).start + flag.len(), 200);
        let rest = if must_touch { rest } else { rest.trim_start() };
        let value = quoted(rest).unwrap_or_else(|| leading(rest, |c| c.is_ascii_graphic() && !"\"`".contains(c)));
        let login = value.split_once([':', '%']).filter(|_| flag.contains(['u', 'U']) || command == "openssl");
        if let Some((user, _)) = login.filter(|_| command != "openssl") {
            scan.user(user);
        }
        let secret = login.map_or(value, |(_, password)| password);
        if !is_stand_in(secret) && (login.is_some() || !flag.contains(['u', 'U'])) {
            scan.hide(range_of(scan.text, secret), Kind::Credential);
        }
    }
}

/// "The password for the router is …", "changed my PIN to …", "password hunter2".
fn stated_in_english<'t>(scan: &Scan<'_>, label: &str, rest: &'t str) -> Option<&'t str> {
    let label = label.to_ascii_lowercase();
    let is_password = label.starts_with("passw") || label.starts_with("passc") || among(&label, "pw requirepass");
    let is_phrase = label.ends_with("phrase");
    let is_number = label.starts_with("pin") || label.ends_with(" code") || among(&label, "otp cvv cvc passcode");
    // "Forgot the password? It's …"
    let resumed = rest.strip_prefix(['?', ',', '.', '!']).unwrap_or(rest);
    let resumed = [" its", " it's", " it is", " Its", " It's", " It is"].iter().find_map(|it| resumed.strip_prefix(it));
    let rest = resumed.or(rest.strip_prefix("'s")).unwrap_or(rest);
    let (mut linked, mut adjacent, mut in_clause) = (resumed.is_some(), resumed.is_none(), false);
    for word in rest.strip_prefix(' ')?.split(' ').filter(|word| !word.is_empty()).take(9) {
        let from_here = &rest[range_of(rest, word).start..];
        let bare = leading(word, |c| !is_japanese(c) && c != '"').trim_end_matches(['.', ',', ';', ')', '?', ':']);
        if among(bare, "is was are be to as - -> =>") || word == "=" && !adjacent {
            linked = true;
            in_clause = false;
            adjacent = word == "to" || word == "as";
            continue;
        }
        if linked && among(bare, "now still just currently literally actually set probably simply always") {
            continue;
        }
        let is_strong = linked && !adjacent;
        if (linked || adjacent) && !in_clause {
            if let Some(value) =
                quoted(from_here).filter(|_| is_password || is_phrase || is_strong || label == "identified by")
            {
                return Some(value);
            }
            if is_phrase && is_strong && !describes_state(scan, bare) {
                let phrase = leading(from_here, |c| !".,;(\"".contains(c));
                return phrase.split(" and the ").next().map(str::trim_end);
            }
            let digits = bare.bytes().all(|byte| byte.is_ascii_digit() || is_number && b"#*-".contains(&byte));
            let is_secret = match digits {
                true => {
                    bare.len() >= if label.starts_with("cv") { 3 } else { 4 }
                        && (is_number || is_password || label == "pass")
                }
                false if is_password && is_strong => bare.len() >= 4 && !describes_state(scan, bare),
                false => looks_secret(scan, bare) && (is_password || is_strong || bare.contains(char::is_numeric)),
            };
            if digits && is_number && (is_secret || bare.len() == 3) {
                let groups =
                    leading(from_here, |c| c.is_ascii_digit() || " #*-".contains(c)).trim_end_matches([' ', '-']);
                return (is_secret || groups.len() > 4).then_some(groups);
            }
            if is_secret {
                return Some(with_following_words(scan, bare, from_here));
            }
        }
        // Only "for …" and the like may stand between the label and its verb.
        in_clause |= among(bare, "for on of at from i we you") || linked && adjacent;
        if !in_clause || word.ends_with(['.', '?', ',']) {
            return None;
        }
        if word.ends_with(':') {
            (linked, in_clause) = (true, false);
        } else {
            linked = false;
        }
        adjacent = false;
    }
    None
}

/// 「パスワードは…です」「暗証番号を…に変更」
fn stated_in_japanese<'t>(scan: &Scan<'_>, label: &str, rest: &'t str) -> Option<&'t str> {
    let particle = leading(rest, |c| is_hiragana(c) || " 、:→".contains(c));
    let rest = &rest[particle.len()..];
    let is_password =
        label.starts_with("パスワ") || among(label, "合言葉 パスフレーズ パスコード 暗証番号 pw password pass pin");
    if let Some(value) = quoted(rest).filter(|_| is_password && particle.len() <= 9) {
        return Some(value);
    }
    let value = leading(rest, |c| c.is_ascii_graphic() && c != '"').trim_end_matches(['.', ',', ')']);
    let is_amount = rest[value.len()..].starts_with(['文', '桁', '回', '日', '個', '年', '件']);
    let is_secret = match label {
        "パス" => !value.contains(['/', '\\']) && looks_secret(scan, value),
        _ if is_password => value.len() >= 4 && !scan.is_vocabulary(value),
        _ => looks_secret(scan, value) || label.ends_with("コード") && value.len() >= 3 && value.parse::<u64>().is_ok(),
    };
    (is_secret && particle.len() <= 12 && !is_amount).then_some(value)
}

/// In "the password is wrong" there is no password.
pub(super) fn describes_state(scan: &Scan<'_>, word: &str) -> bool {
    let known = scan.lexicons.word(word);
    let is_inflected = ["ed", "ing", "ly", "able", "less", "ive"].iter().any(|ending| word.ends_with(ending));
    known.any(Word::FUNCTION | Word::VOCABULARY)
        || known.is_ordinary() && is_inflected
        || among(
            word,
            "wrong incorrect correct invalid valid right fine okay empty blank weak strong long short good bad safe secure \
             insecure unsafe reset sent lost stolen known unknown different same optional visible hidden shown kept written \
             plain plaintext null case due old new ready given taken found left gone simple complex hard easy random unique \
             necessary mandatory enough better best present absent part read built meant made stale public private",
        )
}

/// It is no word, number or name in code that a sentence about passwords would hold.
fn looks_secret(scan: &Scan<'_>, word: &str) -> bool {
    let has_symbol = word.trim_end_matches('!').contains(['!', '@', '#', '$', '%', '^', '&', '*', '+']);
    let is_mixed = word.contains(char::is_numeric) && word.contains(char::is_alphabetic);
    word.len() >= 6
        && !word.contains(['(', '`', '='])
        && !scan.is_vocabulary(word)
        && (has_symbol || is_mixed || word.contains(char::is_alphabetic) && !scan.is_ordinary_identifier(word))
}
