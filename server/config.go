package server

import (
	"cmp"
	"fmt"
	"log/slog"
	"path/filepath"

	"github.com/andon/andon/internal/engine"
	"github.com/andon/andon/internal/engine/notify"
	"github.com/andon/andon/internal/llm"
	"github.com/andon/andon/internal/llm/sdk"
	"github.com/andon/andon/internal/spec/definition"
	"github.com/andon/andon/internal/storage/evidence"
	"github.com/andon/andon/internal/storage/store"
)

const (
	databaseFile   = "andon.db"
	signingKeyFile = "signing-key.pem"
)

// Config is what one replica starts from.
type Config struct {
	// DataDir holds the signing key and, without a DatabaseURL, the SQLite database.
	DataDir     string
	DatabaseURL string
	RedisURL    string
	// DatabaseConnections is the most that this replica opens to PostgreSQL. Zero leaves it to the store.
	DatabaseConnections int
	// OwnerToken is made an owner's, unless it has been revoked.
	OwnerToken string
	// LocalToken is an owner's secret that only this process accepts.
	LocalToken string
	// Model, if set, replaces Settings.DefaultModel.
	Model    string
	Settings Settings
	// Getenv finds providers' keys, receivers' secrets and the collector of traces. Without it there are none.
	Getenv func(name string) string
	Logger *slog.Logger
	// AdjustEngine, if set, has the last word on the engine. It is how a fake clock gets in.
	AdjustEngine func(*engine.Config)
}

func (c Config) store() store.Config {
	return store.Config{SQLitePath: filepath.Join(c.DataDir, databaseFile), PostgresURL: c.DatabaseURL, PostgresConnections: c.DatabaseConnections}
}

func (c Config) defaultModel() string {
	return cmp.Or(c.Model, c.Settings.DefaultModel, definition.RulesModel)
}

func (c Config) getenv(name string) string {
	if c.Getenv == nil {
		return ""
	}
	return c.Getenv(name)
}

func (c Config) catalog() *llm.Catalog {
	return llm.NewCatalog(c.Settings.Models, sdk.Official{}, c.getenv)
}

func (c Config) receivers() (receivers []*notify.Receiver, err error) {
	for i, config := range c.Settings.Notify {
		receiver, err := config.Resolve(c.getenv)
		if err != nil {
			return nil, fmt.Errorf("notify[%d] cannot be used: %w", i, err)
		}
		receivers = append(receivers, receiver)
	}
	return receivers, nil
}

// engine refuses a default model or a receiver that could never answer, and prepares the data folder.
func (c Config) engine(settings Settings, logger *slog.Logger) (engine.Config, error) {
	catalog := c.catalog()
	if name := c.defaultModel(); name != definition.RulesModel {
		if err := catalog.CheckModel(name); err != nil {
			return engine.Config{}, fmt.Errorf("the default model cannot be used: %w", err)
		}
	}
	receivers, err := c.receivers()
	if err != nil {
		return engine.Config{}, err
	}
	if err := c.makeDataDir(); err != nil {
		return engine.Config{}, err
	}
	key, err := evidence.LoadKey(c.SigningKeyPath())
	if err != nil {
		return engine.Config{}, err
	}
	config := engine.Config{
		Store: c.store(), RedisURL: c.RedisURL, SigningKey: key, LocalToken: c.LocalToken, DataDir: c.DataDir, Receivers: receivers,
		Models: catalog, DefaultModel: c.defaultModel(), ReadableEvidence: settings.ReadableEvidence, Autonomy: settings.PlannerAutonomy,
		MaxDefinitionBytes: settings.Limits.BodyBytes, MaxItems: settings.Limits.OrderItems,
		FeedRetention: settings.FeedRetention, KeyRetention: settings.IdempotencyKeyRetention, WorkRetention: settings.WorkRetention,
		Logger: logger,
	}
	if c.AdjustEngine != nil {
		c.AdjustEngine(&config)
	}
	return config, nil
}

// SigningKeyPath returns the file in the data folder that signs evidence.
func (c Config) SigningKeyPath() string { return filepath.Join(c.DataDir, signingKeyFile) }
