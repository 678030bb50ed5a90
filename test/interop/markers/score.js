// Compares where markers arrived with what a lineage tool says. Each pair of a marker and a written column counts once.

export const emptyScore = () => ({
  statements: 0,
  reached: 0,
  certain: 0,
  possible: 0,
  silent: 0,
  false: 0,
  needless: 0,
});

/**
 * Adds a warehouse to a score, and gives its silent misses and false tags. `shown` gives the `certain` and the `possible`
 * markers of a column. `needless` counts the possible ones that did not arrive.
 */
export function addWarehouse(score, { tables, statements }, shown) {
  const faults = [];
  score.statements += statements.length;
  for (const { target, sql } of statements) {
    for (const [column, arrived] of Object.entries(tables[target])) {
      const { certain, possible } = shown(target, column);
      for (const marker of new Set([...arrived, ...certain, ...possible])) {
        const [isCertain, isPossible] = [certain.includes(marker), possible.includes(marker)];
        const hasArrived = arrived.includes(marker);
        const verdict = hasArrived
          ? isCertain
            ? 'certain'
            : isPossible
              ? 'possible'
              : 'silent'
          : isCertain
            ? 'false'
            : 'needless';
        score.reached += Number(hasArrived);
        score[verdict] += 1;
        if (verdict !== 'certain') faults.push({ verdict, marker, target, column, sql });
      }
    }
  }
  return faults;
}

export const falseShare = (score) => score.false / (score.certain + score.false);
