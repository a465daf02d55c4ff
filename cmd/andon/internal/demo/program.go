package demo

import (
	"archive/zip"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/andon/andon/internal/agent/worker"
	"github.com/andon/andon/internal/base/domain"
)

// Files and folders in the workspace.
const (
	ledgersDir  = "ledgers"
	totalsDir   = "totals"
	reportFile  = "report.txt"
	archiveFile = "ledgers.zip"
	archiveLock = "ledgers.zip.lock"
)

const pollInterval = 100 * time.Millisecond

// Program is what the demo's workers run. It does one station's work in the current folder.
func Program(ctx context.Context, stdin io.Reader) error {
	var input worker.Input
	if err := json.NewDecoder(stdin).Decode(&input); err != nil {
		return fmt.Errorf("read the run from standard input: %w", err)
	}
	artifacts, err := work(ctx, input)
	var result worker.Result
	if errors.Is(err, errQuotaSpent) {
		result = worker.Result{Code: domain.CodeProviderFailed, Message: err.Error(), RetryAfter: time.Now().Add(quotaResetsIn)}
	} else if err != nil {
		result = worker.Result{Code: domain.CodeRuntimeError, Message: err.Error()}
	} else if result.Artifacts, err = json.Marshal(artifacts); err != nil {
		return err
	}
	encoded, err := json.Marshal(result)
	if err != nil {
		return err
	}
	return os.WriteFile(os.Getenv(worker.EnvResult), encoded, 0o600)
}

// artifacts holds whatever a station produces.
type artifacts struct {
	Total   *int   `json:"total,omitzero"`
	Unread  *int   `json:"unread,omitzero"`
	Report  string `json:"report,omitzero"`
	Archive string `json:"archive,omitzero"`
	Payment string `json:"payment,omitzero"`
}

func work(ctx context.Context, input worker.Input) (artifacts, error) {
	switch input.Run.Station {
	case "ledgers/total":
		// Told that the last go failed, the clerk looks at the header before it reads.
		return totalLedger(ctx, input, reading{sniffSeparator: input.LastFailure != nil})
	case "repair/clean":
		return totalLedger(ctx, input, reading{sniffSeparator: true, stripCurrency: true})
	case "report/write":
		return artifacts{Report: reportFile}, writeReport()
	case "archive/pack":
		return artifacts{Archive: archiveFile}, packLedgers(ctx)
	case "letters/send":
		return artifacts{}, sendLetter()
	case "payments/pay":
		outcome, err := payInvoice(ctx, input.Card.Input)
		return artifacts{Payment: outcome}, err
	default:
		return artifacts{}, fmt.Errorf("the demo's program has no work for station %s", input.Run.Station)
	}
}

func writeReport() error {
	totals, err := os.ReadDir(totalsDir)
	if err != nil {
		return err
	}
	var report strings.Builder
	for _, entry := range totals {
		total, err := os.ReadFile(filepath.Join(totalsDir, entry.Name()))
		if err != nil {
			return err
		}
		fmt.Fprintf(&report, "%s %s\n", entry.Name(), total)
	}
	return os.WriteFile(reportFile, []byte(report.String()), 0o600)
}

func packLedgers(ctx context.Context) error {
	lock := flock.New(archiveLock)
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	file, err := os.Create(archiveFile)
	if err != nil {
		return err
	}
	archive := zip.NewWriter(file)
	return errors.Join(archive.AddFS(os.DirFS(ledgersDir)), archive.Close(), file.Close())
}
