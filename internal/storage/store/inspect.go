package store

import (
	"context"
	"database/sql"
	"errors"
	"os"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"

	"github.com/andon/andon/ent"
)

// Inspect lets read query one snapshot of a database as it is, without creating or migrating it.
func Inspect(ctx context.Context, config Config, read func(*ent.Client) error) (err error) {
	driver, err := connectAsIs(config)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, driver.Close()) }()
	snapshot, err := driver.DB().BeginTx(ctx, &sql.TxOptions{Isolation: sql.LevelRepeatableRead, ReadOnly: true})
	if err != nil {
		return err
	}
	defer snapshot.Rollback() //nolint:errcheck // There is nothing to keep.
	return read(ent.NewClient(ent.Driver(entsql.NewDriver(driver.Dialect(), entsql.Conn{ExecQuerier: snapshot}))))
}

func connectAsIs(config Config) (*entsql.Driver, error) {
	if config.PostgresURL != "" {
		db, err := connectPostgres(config.PostgresURL)
		if err != nil {
			return nil, err
		}
		return entsql.OpenDB(dialect.Postgres, db), nil
	}
	if _, err := os.Stat(config.SQLitePath); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", sqliteDSN(config.SQLitePath, "_pragma=query_only(1)&_pragma=foreign_keys(1)"))
	if err != nil {
		return nil, err
	}
	return entsql.OpenDB(dialect.SQLite, db), nil
}
