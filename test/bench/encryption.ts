export { myKey, sopsConfig } from '../support/keys';
export { encrypted } from '../support/workspace';
