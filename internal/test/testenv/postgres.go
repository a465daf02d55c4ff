package testenv

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"sync"
	"testing"

	"github.com/lib/pq"
)

// Postgres returns the URL of a fresh database, which is dropped when the test ends.
//
// With a nil prepare the database is empty. Otherwise it is a copy of a template on which
// prepare ran, once in this process. Functions are told apart by their code, so what
// prepare does must not depend on the variables that it captures.
func Postgres(t testing.TB, prepare func(url string) error) string {
	t.Helper()
	if !insideMain.Load() {
		t.Fatal("testenv.Postgres needs a TestMain that calls testenv.Main, to stop the server afterwards")
	}
	c, template, err := shared.template(requirePostgres(t), prepare)
	if err != nil {
		t.Fatal(err)
	}
	name, err := c.create(template)
	if err != nil {
		t.Fatalf("creating a database: %v", err)
	}
	t.Cleanup(func() {
		if err := c.drop(name); err != nil {
			t.Errorf("dropping the test's database: %v", err)
		}
	})
	return c.url(name)
}

// requirePostgres returns the folder of PostgreSQL's programs.
func requirePostgres(t testing.TB) string {
	t.Helper()
	bin, found := postgresFolder()
	if !found {
		missing(t, "PostgreSQL", `run "apt-get install postgresql" or "brew install postgresql@17"`)
	}
	return bin
}

// emptyTemplate is the pristine database that every cluster has.
const emptyTemplate = "template0"

var (
	postgresFolder = sync.OnceValues(findPostgres)
	shared         sharedCluster
)

// sharedCluster is the one cluster of a test process, started on first use.
type sharedCluster struct {
	mu        sync.Mutex
	cluster   *cluster
	startErr  error
	templates map[uintptr]string
}

// template returns the cluster, and the name of the database that prepare has filled.
func (s *sharedCluster) template(bin string, prepare func(url string) error) (*cluster, string, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.templates == nil {
		s.templates = map[uintptr]string{0: emptyTemplate} // A nil function's address is 0.
		s.cluster, s.startErr = startCluster(bin, false)
	}
	if s.startErr != nil {
		return nil, "", fmt.Errorf("starting PostgreSQL: %w", s.startErr)
	}
	code := reflect.ValueOf(prepare).Pointer()
	if _, prepared := s.templates[code]; !prepared {
		name, err := s.cluster.createTemplate(prepare)
		if err != nil {
			return nil, "", fmt.Errorf("preparing the template database: %w", err)
		}
		s.templates[code] = name
	}
	return s.cluster, s.templates[code], nil
}

func (s *sharedCluster) close() error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.cluster == nil {
		return nil
	}
	return s.cluster.close()
}

func (c *cluster) createTemplate(prepare func(url string) error) (string, error) {
	name, err := c.create(emptyTemplate)
	if err != nil {
		return "", err
	}
	if err := prepare(c.url(name)); err != nil {
		return "", err
	}
	// A database cannot be copied while anyone is connected to it.
	return name, c.disconnect(name)
}

// disconnect ends every connection to a database, and lets nobody in again.
func (c *cluster) disconnect(name string) error {
	if err := c.exec("ALTER DATABASE " + pq.QuoteIdentifier(name) + " ALLOW_CONNECTIONS false"); err != nil {
		return err
	}
	return c.exec("SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = " + pq.QuoteLiteral(name))
}

func (c *cluster) drop(name string) error {
	const syntaxError = "42601"
	drop := "DROP DATABASE " + pq.QuoteIdentifier(name)
	err := c.exec(drop + " WITH (FORCE)")
	if pqErr, ok := errors.AsType[*pq.Error](err); ok && pqErr.Code == syntaxError { // PostgreSQL 12 cannot force it.
		return errors.Join(c.disconnect(name), c.exec(drop))
	}
	return err
}

func (c *cluster) create(template string) (string, error) {
	name := "test_" + strings.ToLower(rand.Text())
	return name, c.exec("CREATE DATABASE " + pq.QuoteIdentifier(name) + " TEMPLATE " + pq.QuoteIdentifier(template))
}

func (c *cluster) exec(statement string) error {
	_, err := c.admin.ExecContext(context.Background(), statement)
	return err
}

// DumpPostgres returns a database as SQL that any driver can run, on older servers too.
func DumpPostgres(t testing.TB, url string) []byte {
	t.Helper()
	dump := exec.CommandContext(t.Context(), filepath.Join(requirePostgres(t), "pg_dump"), "--inserts", "--no-owner", "--no-privileges", "--dbname", url)
	dump.Stderr = t.Output()
	script, err := dump.Output()
	if err != nil {
		t.Fatalf("pg_dump: %v", err)
	}
	// Only psql knows the first, and only PostgreSQL 17 and later the second.
	return regexp.MustCompile(`(?m)^(\\(un)?restrict |SET transaction_timeout ).*\n`).ReplaceAll(script, nil)
}
