// Limits where a webhook may post. The address is checked as the socket opens, so DNS cannot change after the check.
import { lookup } from 'node:dns';
import { BlockList, isIP, type LookupFunction } from 'node:net';

function blockListOf(...ranges: string[]): BlockList {
  const list = new BlockList();
  for (const [address = '', bits] of ranges.flatMap((line) => line.split(' ')).map((range) => range.split('/'))) {
    list.addSubnet(address, Number(bits), isIP(address) === 6 ? 'ipv6' : 'ipv4');
  }
  return list;
}

/** Addresses at which clouds hand out credentials, such as link-local ones, and those that are not one host. */
const NEVER = blockListOf(
  '169.254.0.0/16 fe80::/10 fd00:ec2::/32 100.100.100.200/32',
  '0.0.0.0/8 ::/128 224.0.0.0/3 ff00::/8',
);
/** The last line holds ranges that wrap an IPv4 address. BlockList itself unwraps ::ffff:0:0/96. */
const PRIVATE = blockListOf(
  '10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 172.16.0.0/12 192.0.0.0/24 192.168.0.0/16 198.18.0.0/15 fc00::/7 fec0::/10',
  '::/96 64:ff9b::/96 64:ff9b:1::/48 2001::/32 2002::/16',
);

function problemWithAddress(address: string, allowsPrivate: boolean): string | undefined {
  const family = isIP(address) === 6 ? 'ipv6' : 'ipv4';
  if (NEVER.check(address, family)) return `${address} is no address that a webhook may use.`;
  if (allowsPrivate || !PRIVATE.check(address, family)) return undefined;
  return `${address} is a private address. To allow those, start the server with --private-webhooks.`;
}

/** Checks as much of a URL as is possible without asking DNS. */
export function problemWithUrl(text: string, allowsPrivate: boolean): string | undefined {
  const url = URL.canParse(text) ? new URL(text) : undefined;
  if (url?.protocol !== 'http:' && url?.protocol !== 'https:') return 'A destination is an http or https URL.';
  const host = url.hostname === 'localhost' ? '127.0.0.1' : url.hostname.replace(/^\[|\]$/g, '');
  return isIP(host) ? problemWithAddress(host, allowsPrivate) : undefined;
}

export function guardedLookup(allowsPrivate: boolean): LookupFunction {
  return (hostname, options, callback) =>
    lookup(hostname, { ...options, all: true }, (error, found) => {
      if (error) return callback(error, []);
      const problem = found.map(({ address }) => problemWithAddress(address, allowsPrivate)).find(Boolean);
      if (problem) return callback(new Error(problem), []);
      return options.all ? callback(null, found) : callback(null, found[0]?.address ?? '', found[0]?.family);
    });
}
