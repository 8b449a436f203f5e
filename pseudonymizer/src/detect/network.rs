//! What its form shows to be a link, a mail address, a network address or a host.

use std::net::Ipv6Addr;
use std::ops::Range;

use super::labels::Field;
use super::tokens::sub_words;
use super::url::{self, UrlParts};
use super::values::Syntax;
use super::{Scan, among, leading, line_after, line_before, pattern, range_of, trailing};
use crate::kind::Kind;
use crate::script::{Case, is_japanese, is_letter_or_digit};

pattern!(LINK = r"(?:\bjdbc:)?\b[A-Za-z][A-Za-z0-9+]{1,24}://[!#-&(-;=?-\[\]-_a-~\u{A0}-\u{2FF}]+");
pattern!(SPELLED_MAIL = r"(?i-u)\b[a-z0-9][a-z0-9._+-]{0,63}(?:(?: dot | ?[\[(]dot[\])] ?)[a-z0-9]+){0,3}"
    r"(?: at | ?[\[({<](?:at|@)[\])}>] ?| @ |_at_|(?u: ?\(?アット(?:マーク)?\)? ?|[★☆●■◎]))"
    r"[a-z0-9-]+(?:(?: dot | ?[\[({<](?:dot|\.)[\])}>] ?|\.|(?u: ?ドット ?))[a-z0-9-]+){1,6}");
pattern!(IPV4 = r"\d{1,3}(?:(?:\.|\[\.\])\d{1,3}){3,}");
pattern!(IPV6 = r"[0-9A-Fa-f]{0,4}(?::[0-9A-Fa-f]{0,4}){2,8}(?:\.\d{1,3}){0,3}");
pattern!(MAC = r"\b(?:[0-9A-Fa-f]{2}(?:[:-][0-9A-Fa-f]{2}){5,}|[0-9a-f]{4}\.[0-9a-f]{4}\.[0-9a-f]{4})\b");
pattern!(DOTTED = r"[A-Za-z0-9][A-Za-z0-9-]*(?:\.[A-Za-z0-9][A-Za-z0-9-]*)+");

/// Endings that are mostly a file's or a field's, although someone sells domains under them.
const NOT_SUFFIXES: &str = "py rs sh md pl pm so cc go ps ml mk am in ac tf zip mov java map name id is as at to do no it be by \
    me my on or us pub new run now next data date day log save open read call post show style click link page host email \
    phone app dev test build select search store total group global properties security services network info art py pid \
    md5 bar foo top int cab fit win one how moe play stream target tools video work world family menu news center car";
const INTERNAL_SUFFIXES: &str = "internal local lan corp intranet intra localdomain home private example svc consul";

pub(super) fn find_links_and_addresses(scan: &mut Scan<'_>) {
    let text = scan.text;
    for found in LINK.find_iter(text) {
        link(scan, range_of(text, without_closing_punctuation(found.as_str())));
    }
    for at in memchr::memchr_iter(b'@', text.as_bytes()) {
        at_sign(scan, at);
    }
    let mut from = 0;
    while let Some(found) = SPELLED_MAIL.find_at(text, from) {
        let spelled = found.as_str();
        let suffix = trailing(spelled, |c| c.is_ascii_alphabetic());
        // "Look at docs.rs" is no address.
        let is_plain_at = spelled.contains(" at ") && !spelled.contains("dot");
        let owner = leading(spelled, |c| c != ' ');
        let is_owner = owner.contains(['.', '_']) || !scan.lexicons.is_ordinary(owner);
        let has_suffix = among(suffix, "com org net edu gov io jp uk de fr co ca au info example")
            || !is_plain_at && url::has_public_suffix(&format!("a.{suffix}"));
        // In "reach me at kei dot sato at …" the address begins later.
        let is_early = among(owner, "me us him her them") && spelled.contains(" at ");
        from = if is_early { found.start() + owner.len() } else { found.end() };
        if has_suffix && !is_early && (!is_plain_at || is_owner) && !scan.is_settled(found.start()) {
            scan.hide(found.range(), Kind::Email);
        }
    }
    for found in MAC.find_iter(text).filter(|found| !among(found.as_str(), "ff:ff:ff:ff:ff:ff 00:00:00:00:00:00")) {
        scan.hide(found.range(), Kind::Mac);
    }
    for found in IPV6.find_iter(text) {
        ipv6(scan, found.as_str());
    }
    for found in IPV4.find_iter(text) {
        ipv4(scan, found.as_str());
    }
}

fn without_closing_punctuation(mut link: &str) -> &str {
    for (open, close) in [('(', ')'), ('[', ']'), ('{', '}')] {
        let mut depth = 0;
        let unmatched = |c| {
            depth += i32::from(c == open) - i32::from(c == close);
            depth < 0
        };
        // Anything may stand in a password.
        let from = link.rfind('@').unwrap_or(0);
        link = &link[..link[from..].find(unmatched).map_or(link.len(), |at| from + at)];
    }
    // The next cell of a table is not part of the link.
    let from = link.rfind(['@', '?']).unwrap_or(0);
    link = &link[..link[from..].find([',', '|']).map_or(link.len(), |at| from + at)];
    link.trim_end_matches(['.', ',', ';', ':', '!', '?', '*', '_'])
}

/// A private host hides the whole link. On a public one, the other layers look at the path as at any text.
fn link(scan: &mut Scan<'_>, range: Range<usize>) {
    const PROFILES: &str = "twitter.com x.com facebook.com instagram.com linkedin.com youtube.com reddit.com google.com \
        medium.com slack.com zoom.us paypal.com qiita.com zenn.dev";
    let link = &scan.text[range.clone()];
    let Some(parts) = UrlParts::of(link) else { return };
    let (host, tail) = (&link[parts.host.clone()], &link[parts.tail.clone()]);
    let is_profile = among(url::domain(host), PROFILES) && tail.len() > 1;
    if !url::is_public(host) || is_profile || !parts.user.is_empty() || !parts.password.is_empty() {
        return scan.hide(range, Kind::Url);
    }
    scan.settle(range.start..range.start + parts.tail.start);
    let owner = leading(tail.trim_start_matches('/'), |c| is_letter_or_digit(c) || "-_".contains(c));
    if among(host, "github.com gitlab.com bitbucket.org") && !scan.is_vocabulary(leading(owner, is_letter_or_digit)) {
        scan.user(owner);
    }
}

/// A mail address, a login such as `mina@build-07`, or a handle.
fn at_sign(scan: &mut Scan<'_>, at: usize) {
    let text = scan.text;
    if scan.is_settled(at) {
        return;
    }
    let before = line_before(text, at, 80);
    let owner = trailing(before, |c| is_letter_or_digit(c) || "._%+-'".contains(c));
    // Mailing lists put one address inside another: `bounce+kei=example.com@…`.
    let wrapped = trailing(before, |c| is_letter_or_digit(c) || "._+-=".contains(c));
    let owner = if wrapped.split('=').next().is_some_and(|start| start.contains('+')) { wrapped } else { owner };
    let owner = owner.rsplit("..").next().unwrap_or(owner).trim_start_matches(|c| !is_letter_or_digit(c));
    let place = leading(line_after(text, at + 1, 255), |c| is_letter_or_digit(c) || ".-_".contains(c));
    let place = place.split("..").next().unwrap_or(place).trim_end_matches(|c| !is_letter_or_digit(c));
    let place_range = range_of(text, place);
    let suffix = place.rsplit('.').next().unwrap_or(place);
    if place.is_empty() && owner.is_empty() {
        // Some programs put a space after the sign. Prose does too: "lunch @ noon".
        let handle = leading(line_after(text, at + 1, 40).trim_start(), |c| is_letter_or_digit(c) || c == '_');
        if handle.starts_with(char::is_alphabetic) && handle.contains(|c: char| c == '_' || c.is_ascii_digit()) {
            scan.user(handle);
        }
    } else if place.is_empty()
        || !place.contains(char::is_alphabetic) && !url::is_generic_user(owner) && place.split('.').count() != 4
    {
        // A package's version, or a price.
    } else if owner.is_empty() {
        let after = &text[place_range.end..];
        // A decorator has its line to itself, and a tag such as `@param` is one word.
        let is_decorator =
            before.trim().is_empty() && line_after(text, place_range.end, 8).trim().is_empty() || before.ends_with('(');
        let is_tag = sub_words(place).count() == 1 || place.contains('-');
        let is_code = after.starts_with(['(', '/'])
            || scan.is_vocabulary(place) && !scan.is_name_word(place)
            || (is_decorator || is_tag) && scan.is_ordinary_identifier(place) && !scan.is_name_word(place);
        if place.contains('.') && url::has_public_suffix(place) && !among(suffix, NOT_SUFFIXES) {
            let owner = trailing(before, is_japanese);
            scan.hide(
                range_of(text, owner).start..place_range.end,
                if owner.is_empty() { Kind::Host } else { Kind::Email },
            );
        } else if !is_code {
            scan.hide(place_range, Kind::User);
        }
    } else if place.contains('.') && suffix.len() > 1 && suffix.chars().all(char::is_alphabetic) {
        if owner == "git" && url::is_public(place) || among(suffix, "png jpg svg service socket") {
            scan.settle(at - owner.len()..place_range.end);
        } else {
            scan.hide(at - owner.len()..place_range.end, Kind::Email);
        }
    } else if among(place, "tcp unix") && text[place_range.end..].starts_with('(') {
        // Go's `user:password@tcp(host)`.
        if let Some((user, password)) =
            trailing(before, |c| c.is_ascii_graphic() && !"\"`=".contains(c)).split_once(':')
        {
            scan.user(user);
            scan.field(Field::Secret, password, Syntax::Delimited);
        }
    } else if !(among(place, "latest next main master stable beta sha256") || place.len() < 4 && place.starts_with('v'))
    {
        if !url::is_generic_user(owner) && place.contains(|c: char| !c.is_ascii_hexdigit()) {
            scan.hide(range_of(text, owner), Kind::User);
        }
        if place.contains(char::is_alphabetic) && !url::is_public(place) {
            scan.hide(place_range, Kind::Host);
        }
    }
}

fn ipv4(scan: &mut Scan<'_>, found: &str) {
    let text = scan.text;
    // tcpdump writes the port as a fifth number.
    let address = found.match_indices('.').nth(3).map_or(found, |(dot, _)| &found[..dot]);
    let range = range_of(text, address);
    let before = line_before(text, range.start, 16).to_ascii_lowercase();
    let product = trailing(before.strip_suffix('/').unwrap_or_default(), |c| c.is_ascii_alphabetic());
    let is_version = among(product, "chrome safari edg firefox opr")
        || ["version ", "version=", "version: ", " v", "=="].iter().any(|cue| before.ends_with(cue));
    let in_range = address.split(['.', '[', ']']).all(|octet| octet.is_empty() || octet.parse::<u8>().is_ok());
    if scan.is_settled(range.start) || text[range.end..].starts_with(|c: char| c.is_ascii_digit()) {
        return;
    }
    if is_version || url::is_public(address) || among(address, "10.0.0.0 172.16.0.0 192.168.0.0") {
        scan.settle(range);
    } else if (in_range && found.split('.').count() <= 5 || before.contains("ip"))
        && !before.ends_with(|c: char| c.is_ascii_digit())
    {
        let is_phone = found.len() > address.len() && address.starts_with('0');
        scan.hide(if is_phone { range_of(text, found) } else { range }, if is_phone { Kind::Phone } else { Kind::Ip });
    }
}

fn ipv6(scan: &mut Scan<'_>, found: &str) {
    let text = scan.text;
    let inner = |candidate: &str| candidate.parse::<Ipv6Addr>().is_ok();
    let without_label = found.split_once(':').map_or(found, |(_, rest)| rest);
    let without_port = found.rsplit_once(':').map_or(found, |(start, _)| start);
    let Some(address) = [found, without_label, without_port].into_iter().find(|candidate| inner(candidate)) else {
        return;
    };
    let range = range_of(text, address);
    let in_word =
        text[..range.start].ends_with(is_letter_or_digit) || text[range.end..].starts_with(is_letter_or_digit);
    // `a::b` and `[1::2]` are code.
    let is_substantial = address.len() > 6 && address.contains(|c: char| c.is_ascii_digit());
    if is_substantial && !in_word && !address.contains('.') && !scan.is_settled(range.start) {
        scan.hide(range, Kind::Ip);
    }
}

pub(super) fn find_dotted_hosts(scan: &mut Scan<'_>) {
    for found in DOTTED.find_iter(scan.text) {
        dotted(scan, found.as_str());
    }
}

/// A host name, as against a file's name or a path in code.
fn dotted(scan: &mut Scan<'_>, name: &str) {
    let text = scan.text;
    let range = range_of(text, name);
    let Some((stem, suffix)) = name.rsplit_once('.').filter(|_| name.len() <= 253 && !scan.is_settled(range.start))
    else {
        return;
    };
    let (before, after) =
        (&text[..range.start], line_after(text, range.end, if text[range.end..].starts_with('/') { 2048 } else { 8 }));
    let path = leading(after, |c| c.is_ascii_graphic() && !"\"'<>`\\".contains(c));
    let path = if path.starts_with('/') && !before.ends_with('/') { without_closing_punctuation(path) } else { "" };
    if url::is_public(name) {
        return link(scan, range.start..range.end + path.len());
    }
    let is_code = after.starts_with(['(', '_'])
        || before.ends_with(['_', '$'])
        || among(leading(name, |c| c != '.'), "self this java javax com org");
    let is_internal =
        among(suffix, INTERNAL_SUFFIXES) && !among(stem, "env config settings threading docker-compose rc");
    let has_port = after
        .strip_prefix(':')
        .is_some_and(|port| among(leading(port, |c| c.is_ascii_digit()), "22 80 443 3306 5432 6379 8080 8443"));
    let is_likely = match among(suffix, NOT_SUFFIXES) || suffix.len() > 3 && scan.lexicons.is_ordinary(suffix) {
        // In prose a missing space makes `done.It`.
        false => Case::of(suffix) == Case::Lower || Case::of(name) == Case::Upper || among(suffix, "com net org"),
        true => {
            let is_sold = among(suffix, "app dev me info us it in be at cloud tech online site shop");
            name.starts_with("www.")
                || has_port && !among(suffix, "py rs go java sh pl cc")
                || is_sold && (stem.contains('-') || !scan.is_ordinary_identifier(stem))
        }
    };
    if is_code || !(is_internal || is_likely && stem.len() > 1 && url::has_public_suffix(name)) {
        return;
    }
    scan.hide(range.start..range.end + path.len(), if path.is_empty() { Kind::Host } else { Kind::Url });
}
