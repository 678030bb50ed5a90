// Node cannot make a certificate, and the tests may need nothing but Node, Java and Maven.
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

function der(tag, ...parts) {
  const body = Buffer.concat(parts.map((part) => Buffer.from(part)));
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const ECDSA_SHA256 = sequence(der(6, [0x2a, 0x86, 0x48, 0xce, 0x3d, 4, 3, 2]));
const COMMON_NAME = der(6, [0x55, 4, 3]);
const FOR_LOOPBACK = sequence(der(6, [0x55, 0x1d, 0x11]), der(4, sequence(der(0x87, [127, 0, 0, 1]))));

/** A certificate for 127.0.0.1 that is its own CA, and its key, as PEM. */
export function selfSigned(commonName, passphrase?) {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const name = sequence(der(0x31, sequence(COMMON_NAME, der(0x0c, commonName))));
  const body = sequence(
    der(0xa0, der(2, [2])),
    der(2, [1]),
    ECDSA_SHA256,
    name,
    sequence(der(0x17, '200101000000Z'), der(0x18, '99991231235959Z')),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(FOR_LOOPBACK)),
  );
  const signed = sequence(body, ECDSA_SHA256, der(3, [0], sign('sha256', body, privateKey)));
  return {
    cert: new X509Certificate(signed).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem', ...(passphrase && { cipher: 'aes-256-cbc', passphrase }) }),
  };
}
