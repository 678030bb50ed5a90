// Runs in the browser, after the React and GraphiQL bundles.
const { GraphiQL, React, ReactDOM } = globalThis;

const url = location.origin + location.pathname;
const container = document.querySelector('#explorer');
const fetcher = GraphiQL.createFetcher({
  url,
  subscriptionUrl: url.replace(/^http/, 'ws'),
  enableIncrementalDelivery: false,
});

ReactDOM.createRoot(container).render(
  React.createElement(
    GraphiQL,
    {
      fetcher,
      defaultTabs: JSON.parse(container.dataset.examples).map((query) => ({ query })),
      defaultEditorToolsVisibility: false,
    },
    React.createElement(GraphiQL.Logo, null, 'Headwater'),
  ),
);
