// A client that shares no code with SnowClaw: node client.mjs RELAY ISSUER QUESTION, with the credential in ACCOUNT.
// It learns the challenge from a refusal, fetches a token, asks, and prints the answer.

import { createDecipheriv, hkdfSync } from "node:crypto";
import { AuthorizationHeader, WWWAuthenticateHeader, publicVerif } from "@cloudflare/privacypass-ts";
import { Aes128Gcm, CipherSuite, DhkemX25519HkdfSha256, HkdfSha256 } from "@hpke/core";
import { XWing } from "@hpke/hybridkem-x-wing";
import { BHttpDecoder, BHttpEncoder } from "bhttp-js";

const KEMS = { 0x0020: DhkemX25519HkdfSha256, 0x647a: XWing };
const SIGNATURE_SIZE = 64;
const [relay, issuer, question] = process.argv.slice(2);

const bytes = (...parts) => new Uint8Array(Buffer.concat(parts.map((part) => Buffer.from(part))));

async function call(url, request) {
  const response = await fetch(url, request);
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return Buffer.from(await response.arrayBuffer());
}

// RFC 9458, sections 4.3 and 4.4.
async function exchange(config, request) {
  const kem = new KEMS[config.readUInt16BE(1)]();
  const suiteAt = 3 + kem.publicKeySize + 2;
  const header = bytes(config.subarray(0, 3), config.subarray(suiteAt, suiteAt + 4));
  const sender = await new CipherSuite({ kem, kdf: new HkdfSha256(), aead: new Aes128Gcm() }).createSenderContext({
    recipientPublicKey: await kem.deserializePublicKey(bytes(config.subarray(3, 3 + kem.publicKeySize)).buffer),
    info: bytes("message/bhttp request\0", header).buffer,
  });
  const sealed = await sender.seal(bytes(await new BHttpEncoder().encodeRequest(request)).buffer);
  const headers = { "content-type": "message/ohttp-req" };
  const reply = await call(relay, { method: "POST", headers, body: bytes(header, sender.enc, sealed) });

  const secret = bytes(await sender.export(bytes("message/bhttp response").buffer, 16));
  const derive = (label, size) => bytes(hkdfSync("sha256", secret, bytes(sender.enc, reply.subarray(0, 16)), label, size));
  const opener = createDecipheriv("aes-128-gcm", derive("key", 16), derive("nonce", 12)).setAuthTag(reply.subarray(-16));
  return new BHttpDecoder().decodeResponse(bytes(opener.update(reply.subarray(16, -16)), opener.final()));
}

async function fetchToken({ challenge, tokenKey }) {
  const directory = JSON.parse(await call(new URL("/.well-known/private-token-issuer-directory", issuer)));
  const client = new publicVerif.Client(publicVerif.BlindRSAMode.PSS);
  const signed = await call(new URL(directory["issuer-request-uri"], issuer), {
    method: "POST",
    headers: { "content-type": "application/private-token-request", authorization: `Bearer ${process.env.ACCOUNT}` },
    body: (await client.createTokenRequest(challenge, tokenKey)).serialize(),
  });
  return client.finalize(client.deserializeTokenResponse(bytes(signed)));
}

const bundle = JSON.parse((await call(new URL("/keys", relay))).subarray(SIGNATURE_SIZE));
const body = JSON.stringify({ messages: [{ role: "user", content: question }] });
const ask = (headers) =>
  exchange(
    Buffer.from(bundle.ohttp_key, "base64url"),
    new Request("https://gateway.invalid/v1/chat/completions", { method: "POST", headers, body }),
  );

const [challenge] = WWWAuthenticateHeader.parse((await ask({})).headers.get("www-authenticate"));
const answer = await ask({ authorization: new AuthorizationHeader(await fetchToken(challenge)).toString() });
console.log((await answer.json()).choices[0].message.content);
