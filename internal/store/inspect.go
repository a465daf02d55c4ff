package store

import (
	"database/sql"
	"errors"
	"os"

	"entgo.io/ent/dialect"
	entsql "entgo.io/ent/dialect/sql"
	"github.com/lib/pq"

	"github.com/andon/andon/ent"
)

// Inspect lets read query a database as it is, without creating or migrating it.
func Inspect(config Config, read func(*ent.Client) error) error {
	driver, err := connectAsIs(config)
	if err != nil {
		return err
	}
	return errors.Join(read(ent.NewClient(ent.Driver(driver))), driver.Close())
}

func connectAsIs(config Config) (*entsql.Driver, error) {
	if config.PostgresURL != "" {
		connector, err := pq.NewConnector(config.PostgresURL)
		if err != nil {
			return nil, errPostgresURL
		}
		return entsql.OpenDB(dialect.Postgres, sql.OpenDB(connector)), nil
	}
	if _, err := os.Stat(config.SQLitePath); err != nil {
		return nil, err
	}
	db, err := sql.Open("sqlite", sqliteDSN(config.SQLitePath, "_pragma=query_only(1)"))
	if err != nil {
		return nil, err
	}
	return entsql.OpenDB(dialect.SQLite, db), nil
}
