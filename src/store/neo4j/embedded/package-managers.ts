import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export type Tool = 'Java' | 'Maven';

interface PackageManager {
  program: string;
  /** The words before the package names. */
  install: string;
  packages: Record<Tool, string>;
  refresh?: string;
  needsRoot: boolean;
}

const RPM_PACKAGES = { Java: 'java-21-openjdk-headless', Maven: 'maven' };

const PACKAGE_MANAGERS: PackageManager[] = [
  {
    program: 'apt-get',
    refresh: 'update',
    // Debian and Ubuntu releases differ in which Java they carry, and `satisfy` takes the first there is.
    install: 'satisfy -y',
    packages: { Java: "'openjdk-21-jre-headless | openjdk-17-jre-headless | default-jre-headless'", Maven: 'maven' },
    needsRoot: true,
  },
  { program: 'dnf', install: 'install -y', packages: RPM_PACKAGES, needsRoot: true },
  { program: 'zypper', install: 'install -y', packages: RPM_PACKAGES, needsRoot: true },
  { program: 'pacman', install: '-S --needed', packages: { Java: 'jdk21-openjdk', Maven: 'maven' }, needsRoot: true },
  { program: 'apk', install: 'add', packages: { Java: 'openjdk21-jre-headless', Maven: 'maven' }, needsRoot: true },
  { program: 'brew', install: 'install', packages: { Java: 'temurin@21', Maven: 'maven' }, needsRoot: false },
  { program: 'choco', install: 'install -y', packages: { Java: 'temurin21', Maven: 'maven' }, needsRoot: false },
];

export function isOnPath(program: string): boolean {
  const endings = process.platform === 'win32' ? ['.exe', '.cmd'] : [''];
  const folders = (process.env.PATH ?? '').split(delimiter).filter(Boolean);
  return folders.some((folder) => endings.some((ending) => existsSync(join(folder, program + ending))));
}

/** The shell command that installs `tools` on this system, if its package manager is a known one. */
export function installCommand(tools: Tool[]): string | undefined {
  const manager = PACKAGE_MANAGERS.find(({ program }) => isOnPath(program));
  if (!manager) return undefined;
  const program = manager.needsRoot && process.getuid?.() !== 0 ? `sudo ${manager.program}` : manager.program;
  const install = [program, manager.install, ...tools.map((tool) => manager.packages[tool])].join(' ');
  return manager.refresh ? `${program} ${manager.refresh} && ${install}` : install;
}
