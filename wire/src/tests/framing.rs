//! What is written is read back, however the bytes are split, and sizes say no more than they should.

use proptest::{collection::vec, prelude::*};

use super::{cuts, seeded, split, token};
use crate::{
    chunks::{self, WholeChunks},
    inner::{self, PIECE, PieceWriter, ResponseReader, SIZES},
    issuance::{self, MAX_BATCH, TokenRequest},
    sse::{self, Event},
    token::Token,
    varint,
};

fn data(events: &[u8], cuts: &[usize]) -> Vec<String> {
    let mut decoder = sse::Decoder::default();
    let events = split(events, cuts).into_iter().flat_map(|part| decoder.push(part).unwrap());
    events
        .map(|event| if let Event::Data(data) = event { String::from_utf8(data).unwrap() } else { "!".into() })
        .collect()
}

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_length_is_read_back(value in (0..62_u32, any::<u64>()).prop_map(|(bits, value)| (value % (2 << bits)) as usize)) {
        let mut bytes = Vec::new();
        varint::put(&mut bytes, value);
        prop_assert_eq!(varint::take(&mut &bytes[..bytes.len() - 1]), None);
        prop_assert_eq!(varint::take(&mut bytes.as_slice()), Some(value));
    }

    #[test]
    fn a_request_has_one_of_a_few_sizes_and_is_read_back(size in (0..20_u32, any::<usize>()).prop_map(|(bits, n)| n % (1 << bits))) {
        let content = vec![b'x'; size];
        let message = inner::encode_request("gateway.example", &token(), &content);
        prop_assert!(SIZES.contains(&message.len()));
        let request = inner::Request::decode(&message).unwrap();
        prop_assert_eq!(Token::from_header(request.fields.get("Authorization").unwrap()), Ok(token()));
        prop_assert!(request.content == content);
    }

    #[test]
    fn a_whole_response_is_read_back_however_it_is_split(status in 200..600_u16, content: Vec<u8>, cuts in cuts()) {
        let message = inner::encode_response(status, &[("retry-after", "3")], &content);
        let mut reader = ResponseReader::default();
        let read: Vec<u8> = split(&message, &cuts).into_iter().flat_map(|part| reader.push(part).unwrap()).collect();
        let head = reader.head().unwrap();
        prop_assert_eq!((head.status, head.fields.get("retry-after"), read), (status, Some("3"), content));
        prop_assert!(reader.is_complete() && message.len() == SIZES[0]);
    }

    #[test]
    fn a_stream_is_whole_pieces_and_is_read_back_however_it_is_split(texts in vec("[a-z雪]{1,400}", 1..5), cuts in cuts()) {
        let (mut writer, mut message) = (PieceWriter::default(), Vec::new());
        for text in &texts {
            let pieces = writer.write(&format!("data: {text}\n\n"), false);
            prop_assert_eq!(pieces.len() % PIECE, 0);
            prop_assert!(text.len() > 400 || pieces.len() == PIECE);
            message.extend(pieces);
        }
        let mut reader = ResponseReader::default();
        let content: Vec<u8> = split(&message, &cuts).into_iter().flat_map(|part| reader.push(part).unwrap()).collect();
        prop_assert_eq!(data(&content, &[]), texts);
        prop_assert!(!reader.is_complete());
        reader.push(&writer.write("", true)).unwrap();
        prop_assert!(reader.is_complete());
    }

    #[test]
    fn events_are_the_same_under_any_line_end_and_split(
        texts in vec("[a-z:雪]{1,9}", 0..6),
        end in prop::sample::select(&["\n", "\r\n", "\r"][..]),
        cuts in cuts(),
    ) {
        let event = |text| format!(": ping{end}{end}event: e{end}data: {text}{end}data:{text}{end}{end}");
        let stream = format!("\u{feff}{}data: unfinished{end}", texts.iter().map(event).collect::<String>());
        let expected: Vec<_> = texts.iter().map(|text| format!("{text}\n{text}")).collect();
        prop_assert_eq!(data(stream.as_bytes(), &cuts), expected);
    }

    #[test]
    fn sealed_bytes_are_passed_on_only_up_to_the_end_of_a_chunk(sizes in vec(17..600_usize, 0..6), cuts in cuts()) {
        let (mut message, mut ends) = (vec![9; 16], vec![0, 16]);
        for size in sizes {
            varint::put_prefixed(&mut message, &vec![9; size]);
            ends.push(message.len());
        }
        let last = message.len();
        prop_assert!(!chunks::are_whole(&message[16..]));
        message.extend([0; 17]);
        prop_assert!(chunks::are_whole(&message[16..]));
        let (mut chunks, mut passed) = (WholeChunks::after(16), Vec::new());
        for part in split(&message, &cuts) {
            passed.extend(chunks.push(part).unwrap());
            prop_assert!(ends.contains(&passed.len()) || passed.len() > last);
        }
        prop_assert_eq!(passed, message);
    }

    #[test]
    fn a_batch_and_its_signatures_are_read_back(items in vec(any::<(u8, bool)>(), 1..9)) {
        let requests: Vec<_> = items.iter().map(|&(n, _)| TokenRequest { short_key_id: n, blinded: [n; 256] }).collect();
        prop_assert_eq!(TokenRequest::decode_batch(&TokenRequest::encode_batch(requests.clone())), Ok(requests));
        let signatures: Vec<_> = items.iter().map(|&(n, is_signed)| is_signed.then_some([n; 256])).collect();
        prop_assert_eq!(issuance::decode_signatures(&issuance::encode_signatures(&signatures)), Ok(signatures));
    }
}

#[test]
fn what_is_past_a_limit_is_refused() {
    let batch = |count| TokenRequest::encode_batch(vec![TokenRequest { short_key_id: 0, blinded: [0; 256] }; count]);
    assert_eq!(
        [0, MAX_BATCH, MAX_BATCH + 1].map(|n| TokenRequest::decode_batch(&batch(n)).is_ok()),
        [false, true, false]
    );
    assert!(issuance::decode_signatures(&issuance::encode_signatures(&[None; MAX_BATCH + 1])).is_err());
    assert!(sse::Decoder::default().push(&vec![b'x'; 2 << 20]).is_err());
    assert!(ResponseReader::default().push(&inner::encode_response(200, &[("a", &"b".repeat(9000))], b"")).is_err());
    // A chunk with nothing in it but its tag, and one longer than any receiver takes.
    assert!(WholeChunks::after(0).push(&[16]).is_err() && WholeChunks::after(0).push(&[0x80, 1, 0, 0]).is_err());
}
