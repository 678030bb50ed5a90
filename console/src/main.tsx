import './styles/index.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { cache } from './api/queries';
import { messageOf } from './api/request';
import { finishSignIn } from './session/oidc';
import { Session } from './session/session';
import { Shell } from './shell/shell';
import { applyKeptTheme } from './shell/theme';

function show(problem?: string): void {
  createRoot(document.querySelector('#console') as HTMLElement).render(
    <QueryClientProvider client={cache}>
      <Session problem={problem}>
        <Shell />
      </Session>
    </QueryClientProvider>,
  );
}

applyKeptTheme();
finishSignIn().then(
  () => show(),
  (error: unknown) => show(messageOf(error)),
);
