import { TestEnvironment } from 'jest-environment-node';

/**
 * Jest would load the server and its libraries anew for each file, which takes longer than most files' tests. So
 * `importBuilt` gives a built module or a package from outside its sandbox, where it stays loaded and optimised.
 */
export default class WithBuiltModules extends TestEnvironment {
  async setup() {
    await super.setup();
    this.global.importBuilt = (name) => import(name.endsWith('.js') ? `../../dist/${name}` : name);
  }
}
