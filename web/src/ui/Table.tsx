import type { ReactNode } from "react";
import { List, type ListProps } from "./List";

interface Props<Row> {
  label: string;
  rows: readonly Row[];
  rowKey: (row: Row) => string | number;
  /** Each column's cell, by its heading. */
  columns: Record<string, (row: Row) => ReactNode>;
  /** The heading of the column that takes the spare width. */
  main: string;
}

/** A long name breaks into lines, or it would push the later columns out of sight. */
const wrapped = (cell: ReactNode) => (cell && typeof cell === "string" ? <span className="names">{cell}</span> : cell);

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
                <td key={heading} data-heading={heading} className={heading === main ? "main" : undefined}>
                  {heading === main ? cell(row) : wrapped(cell(row))}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}

type PagedProps<Data, Row> = Omit<Props<Row>, "rows" | "rowKey"> & Omit<ListProps<Data, Row>, "from" | "children">;

/** One page of a connection as a table, the newest first. */
export function PagedTable<Data, Row extends { id: string }>({ query, pick, empty, ...table }: PagedProps<Data, Row>) {
  return (
    <List query={query} pick={pick} from="newest" empty={empty}>
      {(rows) => <Table rows={rows} rowKey={({ id }) => id} {...table} />}
    </List>
  );
}
