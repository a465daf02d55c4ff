import type { ReactNode } from "react";

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
  /** Each column's cell, by its heading. */
  columns: Record<string, (row: Row) => ReactNode>;
  /** The heading of the column that takes the spare width. */
  main: string;
}

export function Table<Row>({ label, rows, rowKey, columns, main }: Props<Row>) {
  const all = Object.entries(columns);
  return (
    <div className="table" role="group" aria-label={label} tabIndex={0}>
      <table aria-label={label}>
        <thead>
          <tr>
            {all.map(([heading]) => (
              <th key={heading} scope="col">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={rowKey(row)}>
              {all.map(([heading, cell]) => (
                <td key={heading} className={heading === main ? "main" : undefined}>
                  {cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
