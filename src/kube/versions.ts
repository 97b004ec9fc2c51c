/**
 * Orders two resourceVersions of one resource on one cluster. Kubernetes defines them as decimal
 * integers of any size that rise with each write. An absent one is older than any other.
 */
export function isOlder(left: string | undefined = '', right: string | undefined = ''): boolean {
  return left.length === right.length ? left < right : left.length < right.length;
}

export function newestOf(left: string, right: string | undefined): string {
  return right !== undefined && isOlder(left, right) ? right : left;
}
