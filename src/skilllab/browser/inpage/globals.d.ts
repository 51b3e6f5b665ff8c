/** The first reference of this document, so that no two documents share one. */
declare const REF_BASE: number;
/** Sends a JSON message to Python. */
declare function tellLab(message: string): void;
