//! Asking for tokens blindly: one at a time (RFC 9578 §6.1), or as a generic batch
//! (draft-ietf-privacypass-batched-tokens §6).

use blind_rsa_signatures::{BlindMessage, BlindSignature, BlindingResult, Secret};
use rand::CryptoRng;
use serde::{Deserialize, Serialize};

use crate::{
    Digest, Malformed, base64url,
    token::{Nonce, RSA_SIZE, TYPE, Token, TokenKey, signed_part},
    varint,
};

/// The most tokens that one batch may ask for.
pub const MAX_BATCH: usize = 256;
/// The size of the largest batch, asked for or signed.
pub const MAX_BATCH_SIZE: usize = 8 + MAX_BATCH * REQUEST_SIZE;
/// The response field in which the issuer states the account's remaining credit.
pub const CREDIT_FIELD: &str = "snowclaw-credit";
const REQUEST_SIZE: usize = 3 + RSA_SIZE;

/// The issuer's signature on a blinded message.
pub type Signature = [u8; RSA_SIZE];

/// All that the issuer sees of a token.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TokenRequest {
    /// The last byte of the key's id.
    pub short_key_id: u8,
    /// The number to sign.
    pub blinded: [u8; RSA_SIZE],
}

impl TokenRequest {
    /// Reads one request.
    pub fn decode(bytes: &[u8]) -> Result<Self, Malformed> {
        let (&short_key_id, blinded) =
            bytes.strip_prefix(&TYPE).and_then(<[u8]>::split_first).ok_or(Malformed("token type"))?;
        Ok(Self { short_key_id, blinded: blinded.try_into().map_err(|_| Malformed("token request"))? })
    }

    /// Writes one request.
    pub fn encode(&self) -> Vec<u8> {
        [&TYPE[..], &[self.short_key_id], &self.blinded].concat()
    }

    /// Reads a batch of requests.
    pub fn decode_batch(bytes: &[u8]) -> Result<Vec<Self>, Malformed> {
        batch_content(bytes)?.chunks(REQUEST_SIZE).map(Self::decode).collect()
    }

    /// Writes a batch of requests.
    pub fn encode_batch(requests: impl IntoIterator<Item = Self>) -> Vec<u8> {
        batch(&requests.into_iter().flat_map(|request| request.encode()).collect::<Vec<u8>>())
    }
}

/// Writes the response to a batch: for each request its signature, or that it got none.
pub fn encode_signatures(signatures: &[Option<Signature>]) -> Vec<u8> {
    let mut content = Vec::with_capacity(signatures.len() * REQUEST_SIZE);
    for signature in signatures {
        content.push(signature.is_some().into());
        if let Some(signature) = signature {
            content.extend_from_slice(&TYPE);
            content.extend_from_slice(signature);
        }
    }
    batch(&content)
}

/// Reads the response to a batch.
pub fn decode_signatures(bytes: &[u8]) -> Result<Vec<Option<Signature>>, Malformed> {
    let mut content = batch_content(bytes)?;
    let mut signatures = Vec::new();
    while let Some(&present) = content.split_off_first() {
        let signed = content.strip_prefix(&TYPE).and_then(<[u8]>::split_first_chunk);
        match (present, signed) {
            _ if signatures.len() == MAX_BATCH => return Err(Malformed("batch")),
            (0, _) => signatures.push(None),
            (1, Some((&signature, rest))) => {
                signatures.push(Some(signature));
                content = rest;
            }
            _ => return Err(Malformed("batch")),
        }
    }
    Ok(signatures)
}

/// A token that waits for its signature. It holds the blinding secret, which is all that links the request to the token.
///
/// It can be stored, so that the very same request is made again after a crash.
#[derive(Serialize, Deserialize)]
pub struct Unsigned {
    #[serde(with = "base64url")]
    nonce: Nonce,
    #[serde(with = "base64url")]
    challenge: Digest,
    #[serde(with = "base64url")]
    blinded: [u8; RSA_SIZE],
    #[serde(with = "base64url")]
    unblinder: Vec<u8>,
}

impl Unsigned {
    /// Draws a nonce, a salt and a blind from `rng`, in that order.
    pub fn new(key: &TokenKey, challenge: Digest, rng: &mut impl CryptoRng) -> Result<Self, Malformed> {
        let mut nonce = Nonce::default();
        rng.fill_bytes(&mut nonce);
        let blinding =
            key.rsa.blind(rng, signed_part(&nonce, &challenge, &key.id())).map_err(|_| Malformed("token key"))?;
        let blinded = blinding.blind_message.0.try_into().map_err(|_| Malformed("token key"))?;
        Ok(Self { nonce, challenge, blinded, unblinder: blinding.secret.0 })
    }

    /// What to send to the issuer.
    pub fn request(&self, key: &TokenKey) -> TokenRequest {
        TokenRequest { short_key_id: key.short_id(), blinded: self.blinded }
    }

    /// Unblinds the signature, and checks that `key` made it. An issuer that signs with a key of the user's own fails here.
    pub fn finalize(self, key: &TokenKey, signature: &Signature) -> Result<Token, Malformed> {
        let blinding = BlindingResult {
            blind_message: BlindMessage(self.blinded.to_vec()),
            secret: Secret(self.unblinder),
            msg_randomizer: None,
        };
        let signed = signed_part(&self.nonce, &self.challenge, &key.id());
        let unblinded = key.rsa.finalize(&BlindSignature(signature.to_vec()), &blinding, signed).ok();
        let signature = unblinded.and_then(|signature| signature.0.try_into().ok()).ok_or(Malformed("signature"))?;
        Ok(Token { nonce: self.nonce, challenge: self.challenge, key_id: key.id(), signature })
    }
}

fn batch(content: &[u8]) -> Vec<u8> {
    let mut batch = Vec::with_capacity(content.len() + 4);
    varint::put_prefixed(&mut batch, content);
    batch
}

fn batch_content(mut bytes: &[u8]) -> Result<&[u8], Malformed> {
    let content =
        varint::take_prefixed(&mut bytes).filter(|content| (1..=MAX_BATCH * REQUEST_SIZE).contains(&content.len()));
    content.filter(|_| bytes.is_empty()).ok_or(Malformed("batch"))
}
