export function formatNumber(value) {
  return value.toLocaleString('en-US', value >= 100 ? { maximumFractionDigits: 0 } : { maximumSignificantDigits: 3 });
}

export function formatFigure({ value, unit, note }) {
  return `${formatNumber(value)} ${unit}${note ? ` (${note})` : ''}`;
}
