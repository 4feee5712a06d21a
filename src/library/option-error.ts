/** The caller's options are at fault, not the data. */
export class OptionError extends Error {}
