// YAML as kubectl reads it: 1.1 booleans, octals and merges, but no dates and no base 60.
import {
  boolYaml11Tag,
  defineMappingTag,
  defineScalarTag,
  FAILSAFE_SCHEMA,
  mapTag,
  mergeTag,
  NOT_RESOLVED,
  nullYaml11Tag,
} from 'js-yaml';

const INTEGER = /^([-+]?)(0x[\da-f]+|0b[01]+|0o?[0-7]+)$/i;
const DECIMAL = /^[-+]?(\.\d+|\d+(\.\d*)?)(e[-+]?\d+)?$/i;

const numberTag = defineScalarTag('tag:yaml.org,2002:float', {
  implicit: true,
  implicitFirstChars: [...'+-.0123456789'],
  identify: () => false,
  resolve(source) {
    const text = source.replaceAll('_', '');
    const [, sign, digits] = INTEGER.exec(text) ?? [];
    if (digits) return Number(digits.replace(/^0(?=\d)/, '0o')) * (sign === '-' ? -1 : 1);
    return DECIMAL.test(text) && Number.isFinite(Number(text)) ? Number(text) : NOT_RESOLVED;
  },
});

const otherTags = defineScalarTag('', {
  matchByTagPrefix: true,
  identify: () => false,
  resolve: (source) => source,
});

const mergedKeys = new WeakMap<object, Set<unknown>>();

/** A merge overrides the keys written above it. With duplicate keys allowed, only a merge asks `has`. */
const mappingTag = defineMappingTag(mapTag.tagName, {
  ...mapTag,
  finalize: undefined,
  has(mapping, key) {
    const merged = mergedKeys.get(mapping) ?? new Set();
    const known = merged.has(key);
    mergedKeys.set(mapping, merged.add(key));
    return known;
  },
});

export const KUBECTL_DIALECT = {
  schema: FAILSAFE_SCHEMA.withTags(
    nullYaml11Tag,
    boolYaml11Tag,
    numberTag,
    { ...numberTag, tagName: 'tag:yaml.org,2002:int', implicit: false },
    mergeTag,
    mappingTag,
    otherTags,
  ),
  /** The last of two equal keys wins. */
  json: true,
  /** `outlineOf` bounds what aliases and merges add. */
  maxTotalMergeKeys: -1,
};
