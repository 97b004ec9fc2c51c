// Kubernetes' own rules for names and other short texts.
import { isIP } from 'node:net';
import { MAX_DEPLOYMENT_NAME } from '../../api/keys.ts';

export interface Syntax {
  test(text: string): boolean;
  /** Completes "use …". */
  readonly advice: string;
}

/** The length is checked first, which also bounds the pattern's work. */
function syntax(pattern: RegExp, maxLength: number, advice: string): Syntax {
  return {
    test: (text) => text.length <= maxLength && pattern.test(text),
    advice: Number.isFinite(maxLength) ? `at most ${maxLength} ${advice}` : advice,
  };
}

const LABEL = '[a-z0-9](?:[-a-z0-9]*[a-z0-9])?';
const ENDS = 'with a letter or digit at each end';

export const DNS_LABEL = syntax(new RegExp(`^${LABEL}$`), 63, `lowercase letters, digits and "-", ${ENDS}`);

export const DNS_SUBDOMAIN = syntax(
  new RegExp(`^${LABEL}(?:\\.${LABEL})*$`),
  253,
  `lowercase letters, digits, "-" and ".", ${ENDS}`,
);

export const DEPLOYMENT_NAME = syntax(
  new RegExp(`^(?=[a-z])${LABEL}$`),
  MAX_DEPLOYMENT_NAME,
  'lowercase letters, digits and "-", starting with a letter and not ending with "-"',
);

export const PORT_NAME = syntax(
  /^(?=.*[a-z])[a-z0-9]+(?:-[a-z0-9]+)*$/,
  15,
  `lowercase letters, digits and single "-", with at least one letter, and ${ENDS}`,
);

export const LABEL_VALUE = syntax(
  /^[A-Za-z0-9](?:[-\w.]*[A-Za-z0-9])?$/,
  63,
  `letters, digits, "-", "_" and ".", ${ENDS}`,
);

export const LABEL_KEY: Syntax = {
  test(text) {
    const slash = text.indexOf('/');
    return (slash < 0 || DNS_SUBDOMAIN.test(text.slice(0, slash))) && LABEL_VALUE.test(text.slice(slash + 1));
  },
  advice: `an optional DNS name and "/", then ${LABEL_VALUE.advice}`,
};

export const ANNOTATION_KEY: Syntax = { ...LABEL_KEY, test: (text) => LABEL_KEY.test(text.toLowerCase()) };

export const DATA_KEY = syntax(
  /^(?!\.$|\.\.)[-\w.]+$/,
  253,
  'letters, digits, "-", "_" and ".", not starting with ".."',
);

export const ENV_NAME = syntax(/^[ -<>-~]+$/, Infinity, 'printable ASCII characters other than "="');
export const ENV_PREFIX = syntax(
  /^[A-Za-z_]\w*$/,
  Infinity,
  'letters, digits and "_", not starting with a digit',
);
export const IMAGE = syntax(/^\S+$/, Infinity, 'an image reference with no white space');
export const MOUNT_PATH = syntax(/^\//, Infinity, 'an absolute path');

export const ITEM_PATH: Syntax = {
  test: (text) => !/^\/|^\.\.|\/\.\.(\/|$)/.test(text),
  advice: 'a relative path that has no ".." element and does not start with ".."',
};

export const CIDR: Syntax = {
  test(text) {
    const [, address = '', bits] = /^([^/%]+)\/(0|[1-9]\d{0,2})$/.exec(text) ?? [];
    const family = isIP(address);
    return family !== 0 && Number(bits) <= (family === 4 ? 32 : 128);
  },
  advice: 'a CIDR such as 10.0.0.0/8 or 2001:db8::/64',
};
