/** A user's mistake in an object. `type` and `field` are those of a Kubernetes Status cause. */
export interface Fault {
  readonly type:
    | 'Required'
    | 'Invalid'
    | 'Duplicate'
    | 'Forbidden'
    | 'NotFound'
    | 'NotSupported'
    | 'TooMany'
    | 'InternalError';
  /** A field path such as `spec.template.spec.volumes[0].name`. */
  readonly field: string;
  /** What is wrong, then the remedy. */
  readonly message: string;
}
