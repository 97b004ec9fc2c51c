/** The layers of `src/`, top first. A folder imports only from rows below its own. */
const rows = [
  ['cli'],
  ['sandbox', 'index.ts'],
  ['server', 'project', 'cell', 'install'],
  ['admission', 'delivery'],
  ['resolver', 'readiness'],
  ['references', 'runtime'],
  ['api', 'kube'],
];

const inside = (folders) => `^src/(${folders.join('|')})(/|$)`;

const layering = rows.flatMap((row, level) =>
  row.map((folder) => ({
    name: `${folder}-imports-downward`,
    severity: 'error',
    from: { path: inside([folder]) },
    to: { path: '^src/', pathNot: inside([folder, ...rows.slice(level + 1).flat()]) },
  })),
);

module.exports = {
  forbidden: [
    ...layering,
    {
      name: 'every-folder-has-a-row',
      severity: 'error',
      from: { path: '^src/', pathNot: inside(rows.flat()) },
      to: {},
    },
    { name: 'no-cycles', severity: 'error', from: {}, to: { circular: true } },
    { name: 'no-dev-dependencies', severity: 'error', from: {}, to: { dependencyTypes: ['npm-dev'] } },
  ],
  options: { doNotFollow: { path: 'node_modules' }, tsPreCompilationDeps: true },
};
