import { type ReactNode, useState } from 'react';
import { Moon, Sun } from '../ui/icons';

const STORAGE_KEY = 'headwater.theme';

/** With none kept, the stylesheet follows the system. */
export function applyKeptTheme(): void {
  const theme = localStorage.getItem(STORAGE_KEY);
  if (theme) document.documentElement.dataset.theme = theme;
}

function isDarkNow(): boolean {
  const theme = localStorage.getItem(STORAGE_KEY);
  return theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches;
}

export function ThemeSwitch(): ReactNode {
  const [isDark, setIsDark] = useState(isDarkNow);
  const label = `Switch to the ${isDark ? 'light' : 'dark'} theme`;
  function toggle(): void {
    localStorage.setItem(STORAGE_KEY, isDark ? 'light' : 'dark');
    applyKeptTheme();
    setIsDark(!isDark);
  }
  return (
    <button type="button" className="icon-button" aria-label={label} title={label} onClick={toggle}>
      {isDark ? <Sun /> : <Moon />}
    </button>
  );
}
