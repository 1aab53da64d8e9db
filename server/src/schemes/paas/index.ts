// opr-paas: the secrets of Paas and PaasNS objects, their cipher, and the namespaces that they reach. No I/O.
export * from './cipher';
export * from './inheritance';
export * from './key-pair';
export * from './object';
export * from './open';
export * from './operator';
export * from './ssh-key';
export * from './state';
export * from './write';
